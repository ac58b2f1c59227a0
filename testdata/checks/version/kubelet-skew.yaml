- case: four minors behind
  nodes:
    - {name: w2, kubelet: 1.30.5}
  finds:
    - blocker version/kubelet-skew Pool/general
  says: ["4 minors behind", "w2"]

- case: three minors behind, below 1.25
  facts:
    kubernetes/server: {version: 1.26.3}
    kubernetes/nodes: [{name: old, kubelet: 1.24.9}]
  plan:
    kubernetes: {to: "1.27"}
  finds:
    - blocker version/kubelet-skew Pool/workers
    - warning version/end-of-life Component/kubernetes
  says: ["the limit is 2"]

- case: a pool that is left alone, at the last hop
  plan:
    kubernetes: {to: "1.37", via: ["1.34", "1.35", "1.36"]}
    pools: [{name: general}]
  nodes:
    - {name: w2, pool: gpu}
  finds:
    - blocker version/kubelet-skew Pool/gpu
  says: ["API server at 1.37"]

- case: newer than the target
  nodes:
    - {name: w2, kubelet: 1.35.0}
  finds:
    - blocker version/kubelet-skew Pool/general
  says: ["newer than"]

- case: a virtual kubelet
  nodes:
    - {name: virtual, kubelet: 1.19.10-vk, role: virtual}

- case: pools that follow each hop
  plan:
    kubernetes: {to: "1.37", via: ["1.34", "1.35", "1.36"]}

- case: ahead of the control plane, and not of the target
  nodes:
    - {name: w2, kubelet: 1.34.3}
  finds:
    - warning version/kubelet-skew Pool/general

- case: a pool that the plan keeps back, with a node that is further back still
  plan:
    kubernetes: {to: "1.35", via: ["1.34"]}
    pools: [{name: general, version: "1.32"}]
  nodes:
    - {name: w1, kubelet: 1.31.3}
    - {name: w2, kubelet: 1.32.3}
  finds:
    - blocker version/kubelet-skew Pool/general
    - warning version/unfinished-upgrade Cluster/base
  says: ["API server at 1.35", "w1"]
