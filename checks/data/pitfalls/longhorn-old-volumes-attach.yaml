holdshort: 1
id: longhorn-old-volumes-attach
title: volumes made by old releases do not attach
severity: warning
evidence: maintainer
component: longhorn
images: [longhornio/longhorn-manager, rancher/mirrored-longhornio-longhorn-manager]
affected: ["1.7.0"]
fixed: ["1.7.1"]
when:
  - not: {action: create}
  - unseen: "a volume was made before Longhorn 1.4.4 or 1.5.2"
why: >
  Such a volume stays in Attaching, so a pod that a drain moves does not start again.
fix: >
  Skip 1.7.0, and use 1.7.1 or later.
sources:
  - https://github.com/longhorn/website/blob/HEAD/content/docs/archives/1.7.0/important-notes/_index.md
  - https://github.com/longhorn/longhorn/blob/HEAD/CHANGELOG/CHANGELOG-1.7.1.md
examples:
  matching:
    kubernetes: {from: "1.29", to: "1.30"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.7.0"
  not_matching:
    kubernetes: {from: "1.29", to: "1.30"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.7.1"
