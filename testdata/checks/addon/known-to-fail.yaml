- case: through a mirror
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.26.1}
  nodes: [{name: m1, kubelet: 1.25.3}, {name: w1, kubelet: 1.25.3}, {name: w2, kubelet: 1.25.3}]
  facts:
    kubernetes/server: {version: 1.25.3}
  pods:
    - template: {workload: Deployment/apps/addon, containers: [{name: main, image: "mirror.example/ghcr/kedacore/keda:2.8.1"}]}
      pods: [{name: addon-a, node: w1}]
  finds:
    - blocker addon/known-to-fail Deployment/apps/addon
  says: ["keda 2.8.1 fails on Kubernetes 1.26", "which supports both 1.25 and 1.26"]

- case: the plan installs a chart of it that the data does not list
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.26.1}
    components: [{name: keda, version: 2.10.9, chart: true}]
  nodes: [{name: m1, kubelet: 1.25.3}, {name: w1, kubelet: 1.25.3}, {name: w2, kubelet: 1.25.3}]
  facts:
    kubernetes/server: {version: 1.25.3}
  pods:
    - template: {workload: Deployment/apps/addon, containers: [{name: main, image: "mirror.example/ghcr/kedacore/keda:2.8.1"}]}
      pods: [{name: addon-a, node: w1}]
  finds:
    - warning addon/known-to-fail Deployment/apps/addon

- case: the plan replaces its release with a chart whose version is not known yet
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.26.1}
    components: [{name: keda, chart: true}]
  nodes: [{name: m1, kubelet: 1.25.3}, {name: w1, kubelet: 1.25.3}, {name: w2, kubelet: 1.25.3}]
  facts:
    kubernetes/server: {version: 1.25.3}
    kubernetes/helm-releases: [{namespace: apps, name: keda, chart: keda, chart_version: 2.8.2}]
  pods:
    - template: {workload: Deployment/apps/addon, containers: [{name: main, image: "mirror.example/ghcr/kedacore/keda:2.8.1"}]}
      pods: [{name: addon-a, node: w1}]
  finds:
    - warning addon/known-to-fail Deployment/apps/addon

- case: the target is before the failure
  as_of: 2021-01-01
  plan:
    kubernetes: {to: 1.25.3}
  nodes: [{name: m1, kubelet: 1.24.3}, {name: w1, kubelet: 1.24.3}, {name: w2, kubelet: 1.24.3}]
  facts:
    kubernetes/server: {version: 1.24.3}
  pods:
    - template: {workload: Deployment/apps/addon, containers: [{name: main, image: "mirror.example/ghcr/kedacore/keda:2.8.1"}]}
      pods: [{name: addon-a, node: w1}]
