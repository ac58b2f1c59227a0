- case: Karpenter's annotation warns, and the autoscaler's is a note
  pods:
    - {template: {workload: Job/apps/train, refusal: karpenter.sh/do-not-disrupt}, pods: [{name: a, node: w1}]}
    - {template: {workload: Deployment/apps/web, refusal: cluster-autoscaler.kubernetes.io/safe-to-evict}, pods: [{name: b, node: w1}]}
  finds: [warning drain/refuses-disruption Cluster/base, note drain/refuses-disruption Cluster/base]
  says: [Job/apps/train on w1]

- case: on a DaemonSet it stops no drain
  pods:
    - {template: {workload: DaemonSet/apps/logs, refusal: karpenter.sh/do-not-disrupt}, pods: [{name: a, node: w1}]}
