- case: two parts swapped
  plan:
    components: [{name: etcd, version: 2.5.2}]
  finds:
    - blocker version/never-released Component/etcd
  says: ["no such release: etcd 2.5.2; did you mean 2.2.5?"]

- case: past the end of a closed line
  plan:
    action: create
    kubernetes: {to: 1.30.41}
  finds:
    - blocker version/never-released Component/kubernetes
    - warning version/end-of-life Component/kubernetes
  says: ["did you mean 1.30.14?"]

- case: in an image's tag
  plan:
    components: [{name: coredns, image: "example.com/coredns:v1.8.70"}]
  finds:
    - blocker version/never-released Component/coredns

- case: an RKE2 revision that was not made
  plan:
    cluster: {platform: rke2}
    kubernetes: {to: 1.34.2+rke2r4}
  finds:
    - blocker version/never-released Component/kubernetes
  says: ["1.34.2+rke2r1"]

- case: newer than the data
  plan:
    kubernetes: {to: "1.34.90"}
  status: unknown

- case: a vendor build of a real release
  plan:
    components: [{name: coredns, version: v1.11.4-eksbuild.2}]

- case: a long-term-support build of AKS
  plan:
    action: create
    cluster: {platform: aks}
    kubernetes: {to: 1.30.100}
  finds:
    - warning version/end-of-life Component/kubernetes
  status: unknown

- case: known by its image alone
  plan:
    components: [{name: store, image: "example.com/etcd:v2.5.2"}]
  finds:
    - blocker version/never-released Component/store

- case: the version exists, and the tag that is installed does not
  plan:
    components: [{name: etcd, version: 3.5.21, image: "example.com/etcd:v2.5.2"}]
  finds:
    - blocker version/never-released Component/etcd
  says: ["components[0].image is"]
