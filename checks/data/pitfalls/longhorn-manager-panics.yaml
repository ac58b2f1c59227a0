holdshort: 1
id: longhorn-manager-panics
title: its manager can crash over and over on a nil pointer
severity: warning
evidence: maintainer
component: longhorn
images: [longhornio/longhorn-manager, rancher/mirrored-longhornio-longhorn-manager]
affected: ["1.10.0", "1.10.1"]
fixed: ["1.10.2"]
when:
  - not: {build: [hotfix]}
why: >
  On 1.10.0 the crash can stop new share-manager pods, which serve ReadWriteMany volumes. 1.10.1 can still crash,
  and can leave the migration of a block volume stuck.
fix: >
  Use 1.10.2 or later, or the image longhorn-manager:v1.10.1-hotfix-2.
sources:
  - https://github.com/longhorn/website/blob/HEAD/content/docs/archives/1.10.0/important-notes/_index.md
  - https://github.com/longhorn/website/blob/HEAD/content/docs/archives/1.10.1/important-notes/_index.md
  - https://github.com/longhorn/longhorn/blob/HEAD/CHANGELOG/CHANGELOG-1.10.2.md
  - https://github.com/longhorn/longhorn/issues/12233
examples:
  matching:
    kubernetes: {to: "1.33"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.10.0"
  not_matching:
    kubernetes: {to: "1.33"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.10.2"
