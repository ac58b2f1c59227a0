holdshort: 1
id: longhorn-node-webhook-deadlock
title: its webhook can keep the network from starting on a new or rebooted node
severity: warning
evidence: maintainer
component: longhorn
images: [longhornio/longhorn-manager, rancher/mirrored-longhornio-longhorn-manager]
affected: ["1.11.0"]
fixed: ["1.11.1"]
when:
  - not: {build: [hotfix]}
why: >
  The webhook checks changes to Nodes and needs the pod network, while the network plugin must change the Node to
  start. The instance managers of this release also leak memory.
fix: >
  Upgrade to 1.11.1 or later before you restart nodes. Or use longhorn-manager:v1.11.0-hotfix-1 with
  longhorn-instance-manager:v1.11.0-hotfix-2.
sources:
  - https://github.com/longhorn/website/blob/HEAD/content/docs/1.11.0/important-notes/_index.md
  - https://github.com/longhorn/longhorn/blob/HEAD/CHANGELOG/CHANGELOG-1.11.1.md
  - https://github.com/longhorn/longhorn/issues/12578
examples:
  matching:
    kubernetes: {to: "1.34"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.11.0"
  not_matching:
    kubernetes: {to: "1.34"}
    components:
      - name: longhorn
        image: "longhornio/longhorn-manager:v1.11.1"
