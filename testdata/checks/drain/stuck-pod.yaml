- case: terminating for a month
  pods:
    - {template: {workload: Deployment/apps/web}, pods: [{name: a, node: w1, deleting: 2026-09-01T00:00:00Z}]}
  finds: [warning drain/stuck-pod Cluster/base]
  says: [apps/a on w1 is Terminating]

- case: within its grace period
  pods:
    - {template: {workload: Deployment/apps/web}, pods: [{name: a, node: w1, deleting: 2026-10-01T12:00:20Z}]}
