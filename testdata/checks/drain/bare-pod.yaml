- case: a pod with no owner
  pods: &pods
    - {template: {workload: Pod/apps/debug}, pods: [{name: debug, node: w1}]}
  finds: [warning drain/bare-pod Cluster/base]
  says: [Pod/apps/debug on w1]

- case: its pool is not drained
  plan: {pools: [{name: general, drain: false}]}
  pods: *pods
