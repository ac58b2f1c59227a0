holdshort: 1
id: longhorn-recurring-jobs
title: its recurring jobs can fail
severity: warning
evidence: maintainer
component: longhorn
images: [longhornio/longhorn-manager, rancher/mirrored-longhornio-longhorn-manager]
affected: ["1.9.0"]
fixed: ["1.9.1"]
when:
  - not: {build: [hotfix]}
why: >
  Jobs in the default group fail, so the snapshots and backups that you count on for the upgrade may not exist.
fix: >
  Use 1.9.1 or later, or the image longhorn-manager:v1.9.0-hotfix-1. Check the date of the last backup.
sources:
  - https://github.com/longhorn/website/blob/HEAD/content/docs/archives/1.9.0/important-notes/_index.md
  - https://github.com/longhorn/longhorn/blob/HEAD/CHANGELOG/CHANGELOG-1.9.1.md
examples:
  matching:
    kubernetes: {to: "1.32"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.9.0"
  not_matching:
    kubernetes: {to: "1.32"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.9.1"
