# Include this, then extend the job and give it an image that was built from holdshort's Dockerfile:
#   preflight:
#     extends: .holdshort
#     image: {name: registry.example/holdshort:0.1.0}
#     variables: {HOLDSHORT_FILES: plan.yaml}
# The other variables are at the top of deploy/ci/gate.
.holdshort:
  image:
    name: holdshort
    entrypoint: [""]
  variables:
    HOLDSHORT_REPORTS: holdshort-report
  script:
    - holdshort-gate
  artifacts:
    when: always
    expose_as: holdshort
    paths: [holdshort-report/]
    reports:
      junit: holdshort-report/report.xml
