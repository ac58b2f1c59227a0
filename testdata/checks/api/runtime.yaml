- case: dockershim
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.24.3}
  nodes: [{name: m1, kubelet: 1.23.6}, {name: w1, kubelet: 1.23.6, runtime: "docker://20.10.7"}, {name: w2, kubelet: 1.23.6}]
  facts:
    kubernetes/server: {version: 1.23.6}
  finds:
    - blocker api/runtime Pool/general
  says: ["w1 runs docker://20.10.7"]

- case: cri-dockerd
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.24.3}
  nodes: [{name: m1, kubelet: 1.23.6}, {name: w1, kubelet: 1.23.6, runtime: "docker://20.10.7", has_cri_dockerd: true}, {name: w2, kubelet: 1.23.6}]
  facts:
    kubernetes/server: {version: 1.23.6}

- case: containerd 1.5
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.26.1}
  nodes: [{name: m1, kubelet: 1.25.3}, {name: w1, kubelet: 1.25.3, runtime: "containerd://1.5.9"}, {name: w2, kubelet: 1.25.3}]
  facts:
    kubernetes/server: {version: 1.25.3}
  finds:
    - blocker api/runtime Pool/general

- case: a current containerd
  nodes: [{name: w1, runtime: "containerd://1.7.27"}]

- case: a newer containerd is installed after the hop
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.26.1}
    components: [{name: containerd, version: 1.7.27, after: "1.26"}]
  nodes: [{name: m1, kubelet: 1.25.3}, {name: w1, kubelet: 1.25.3, runtime: "containerd://1.5.9"}, {name: w2, kubelet: 1.25.3}]
  facts:
    kubernetes/server: {version: 1.25.3}
  finds: [blocker api/runtime Pool/general]

- case: a newer containerd is installed before the hop
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.26.1}
    components: [{name: containerd, version: 1.7.27, before: "1.26"}]
  nodes: [{name: m1, kubelet: 1.25.3}, {name: w1, kubelet: 1.25.3, runtime: "containerd://1.5.9"}, {name: w2, kubelet: 1.25.3}]
  facts:
    kubernetes/server: {version: 1.25.3}
