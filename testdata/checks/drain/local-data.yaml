- case: a local volume on a node that is replaced
  plan: {pools: [{name: general, max_surge: 1}]}
  facts: &facts
    kubernetes/volumes: [{name: disk, claim: apps/data-db-0, is_local: true}]
  pods: &pods
    - {template: {workload: StatefulSet/apps/db, claims: [data-db-0]}, pods: [{name: db-0, node: w1}]}
  finds: [warning drain/local-data Cluster/base]
  says: [StatefulSet/apps/db on w1]

- case: in place the disk stays
  facts: *facts
  pods: *pods

- case: an emptyDir, and a DaemonSet's, which no drain evicts
  pods:
    - {template: {workload: Deployment/apps/web, has_scratch: true}, pods: [{name: a, node: w1}]}
    - {template: {workload: DaemonSet/apps/logs, has_scratch: true}, pods: [{name: b, node: w1}]}
  finds: [note drain/local-data Cluster/base]
  says: [of 1 workload]
