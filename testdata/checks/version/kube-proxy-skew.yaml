- case: left behind long ago
  pods:
    - template: {workload: DaemonSet/kube-system/kube-proxy, containers: [{name: main, image: "example.com/kube-proxy:v1.30.0-minimal-eksbuild.3"}]}
      pods: [{name: kube-proxy-a, node: w1}, {name: kube-proxy-b, node: w2}]
  finds:
    - blocker version/kube-proxy-skew DaemonSet/kube-system/kube-proxy
  says: ["2 pods"]

- case: nothing moves it over four hops
  pods:
    - template: {workload: DaemonSet/kube-system/kube-proxy, containers: [{name: main, image: "example.com/kube-proxy:v1.33.4"}]}
      pods: [{name: kube-proxy-a, node: w1}, {name: kube-proxy-b, node: w2}]
  plan:
    kubernetes: {to: "1.37", via: ["1.34", "1.35", "1.36"]}
  finds:
    - blocker version/kube-proxy-skew DaemonSet/kube-system/kube-proxy

- case: kubeadm moves it at each hop
  pods:
    - template: {workload: DaemonSet/kube-system/kube-proxy, containers: [{name: main, image: "example.com/kube-proxy:v1.33.4"}]}
      pods: [{name: kube-proxy-a, node: w1}, {name: kube-proxy-b, node: w2}]
  plan:
    kubernetes: {to: "1.37", via: ["1.34", "1.35", "1.36"]}
  facts:
    kubernetes/distribution: {platform: kubeadm, sign: the fixture says so}

- case: a tag that says nothing
  pods:
    - template: {workload: DaemonSet/kube-system/kube-proxy, containers: [{name: main, image: "example.com/kube-proxy:latest"}]}
      pods: [{name: kube-proxy-a, node: w1}, {name: kube-proxy-b, node: w2}]
  status: unknown

- case: listed, but at the version that it has
  pods: &proxy
    - template: {workload: DaemonSet/kube-system/kube-proxy, containers: [{name: main, image: "example.com/kube-proxy:v1.33.4"}]}
      pods: [{name: kube-proxy-a, node: w1}, {name: kube-proxy-b, node: w2}]
  plan:
    kubernetes: {to: "1.37", via: ["1.34", "1.35", "1.36"]}
    components: [{name: kube-proxy, version: 1.33.4}]
  nodes: [{name: m1, kubelet: 1.33.4}]
  finds: [blocker version/kube-proxy-skew DaemonSet/kube-system/kube-proxy]
