- case: the budget allows one eviction, and the replacement fits nowhere
  facts: &facts
    kubernetes/attach-limits: {}
    kubernetes/budgets: &one
      - {namespace: apps, name: web, selector: [{key: app, operator: In, values: [web]}], limit: {max_unavailable: 1}}
  nodes: &full
    - {name: m1, taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}], allocatable: &room {cpu: 2200, pods: 110}}
    - {name: w1, allocatable: *room}
    - {name: w2, allocatable: *room}
  pods: &web
    - template: {workload: Deployment/apps/web, labels: {app: web}, constraints: &big {requests: {cpu: 1000}}}
      pods: &four [{name: a, node: w1}, {name: b, node: w1}, {name: c, node: w2}, {name: d, node: w2}]
  finds: &blocks [blocker drain/stall PodDisruptionBudget/apps/web]
  says:
    - "the drain of w1 will stall: pod apps/b waits for a replacement"
    - "w2: less than the 1000m of cpu that it requests is free"
    - "m1: it does not tolerate the taint node-role.kubernetes.io/control-plane"
    - "Add 1 node like w1 for the duration of the upgrade; or, in the PodDisruptionBudget, set maxUnavailable: 2."

- case: a surge node takes the replacements
  plan: {pools: [{name: general, max_surge: 1}]}
  facts: *facts
  nodes: *full
  pods: *web

- case: two nodes at once, with no surge
  plan: {pools: [{name: general, max_unavailable: 2}]}
  facts: *facts
  nodes: *full
  pods: *web
  finds: *blocks

- case: a pool that the plan leaves alone
  plan: {pools: [{name: other}]}
  facts: *facts
  nodes:
    - {name: w1, allocatable: *room}
    - {name: w2, allocatable: *room}
    - {name: w3, kubelet: 1.33.4, pool: other, cpus: 4, memory_mib: 7950}
  pods: *web

- case: a step that does not drain
  plan: {steps: [{id: up, for_each: workers, run: [up], drain: false}]}
  facts: *facts
  nodes: *full
  pods: *web

- case: an autoscaler may add a node
  facts: *facts
  nodes: *full
  pods:
    - {template: {workload: Deployment/apps/web, labels: {app: web}, constraints: *big}, pods: *four}
    - {template: {workload: DaemonSet/policy/cluster-autoscaler}, pods: [{name: scaler, node: m1}]}
  finds: &warns [warning drain/stall PodDisruptionBudget/apps/web]
  says: [cluster-autoscaler may add a node]

- case: another scheduler
  facts: *facts
  nodes: *full
  pods:
    - {template: {workload: Deployment/apps/web, labels: {app: web}, constraints: {requests: {cpu: 1000}, scheduler: volcano}}, pods: *four}
  finds: *warns
  says: [the scheduler volcano has rules of its own]

- case: RKE2 does not drain unless it is told to
  facts:
    kubernetes/distribution: {platform: rke2, sign: the fixture says so}
    kubernetes/attach-limits: {}
    kubernetes/budgets: *one
  nodes: *full
  pods: *web
  finds: *warns

- case: on AKS one surge node is enough, and none is not
  plan: {cluster: {platform: aks}, pools: [{name: general, max_surge: 0, max_unavailable: 1}]}
  facts: &aks
    kubernetes/distribution: {platform: aks, sign: the fixture says so}
    kubernetes/attach-limits: {}
    kubernetes/budgets: *one
  nodes: *full
  pods: *web
  finds: *blocks
  says: [Raise the surge of pool general from 0 to 1]

- case: on AKS a pool with only max_unavailable has no surge
  plan: {cluster: {platform: aks}, pools: [{name: general, max_unavailable: 1}]}
  facts: *aks
  nodes: *full
  pods: *web
  finds: *blocks

- case: an AKS pool that is only named may surge by more than is usual
  plan: {cluster: {platform: aks}, pools: [{name: general}]}
  facts: *aks
  nodes: *full
  pods:
    - template: {workload: Deployment/apps/web, labels: {app: web}, constraints: {requests: {cpu: 2000}}}
      pods: *four
  finds: *warns
  says: [the cloud was not asked how this pool surges]

- case: a budget that allows nothing, which no surge helps
  plan: {pools: [{name: general, max_surge: 2}]}
  facts:
    kubernetes/attach-limits: {}
    kubernetes/budgets: [{namespace: apps, name: web, selector: [], limit: {min_available_percent: 80}}]
  nodes: *full
  pods: *web
  finds: *blocks
  says: [allows no eviction, "set minAvailable: 3"]

- case: the same budget, owned by an operator
  plan: {pools: [{name: general, max_surge: 2}]}
  facts:
    kubernetes/attach-limits: {}
    kubernetes/budgets: [{namespace: apps, name: web, selector: [], limit: {min_available: 4}, owner: Cluster}]
  nodes: *full
  pods: *web
  finds: *warns
  says: [an operator]

- case: a pod that crashes has spent the budget
  plan: {pools: [{name: general, max_surge: 1}]}
  facts: *facts
  nodes: *full
  pods:
    - template: &small {workload: Deployment/apps/web, labels: {app: web}}
      pods: [{name: a, node: w1}, {name: b, node: w2, state: not-ready, waiting: CrashLoopBackOff}]
  finds: *blocks
  says: [b on w2 is not Ready, AlwaysAllow]

- case: one that has only just started may yet become ready
  plan: {pools: [{name: general, max_surge: 1}]}
  facts: *facts
  nodes: *full
  pods:
    - template: *small
      pods: [{name: a, node: w1}, {name: b, node: w2, state: not-ready, created: 2026-10-01T11:59:50Z}]
  finds: *warns

- case: a pod that is starting does not hide the autoscaler
  facts: *facts
  nodes: *full
  pods:
    - template: {workload: Deployment/apps/web, labels: {app: web}, constraints: *big}
      pods: [{name: a, node: w1}, {name: b, node: w1}, {name: c, node: w2}, {name: d, node: w2, state: not-ready, created: 2026-10-01T11:59:50Z}]
    - {template: {workload: DaemonSet/policy/cluster-autoscaler}, pods: [{name: scaler, node: m1}]}
  finds: *warns
  says: [cluster-autoscaler may add a node]

- case: a taint that was set by hand on one node is not on a surge node
  plan: {cluster: {platform: aks}, pools: [{name: general, max_surge: 1}]}
  facts: *aks
  nodes:
    - {name: w1, allocatable: *room, taints: [{key: maintenance, effect: NoSchedule}]}
    - {name: w2, allocatable: *room}
  pods:
    - template: {workload: Deployment/apps/web, labels: {app: web}, constraints: *big}
      pods: [{name: c, node: w2}, {name: d, node: w2}]

- case: a Job may finish and make room
  facts: *facts
  nodes: *full
  pods:
    - template: {workload: Deployment/apps/web, labels: {app: web}, constraints: *big}
      pods: [{name: a, node: w1}, {name: b, node: w1}, {name: c, node: w2}]
    - {template: {workload: Job/apps/report, constraints: *big}, pods: [{name: job, node: w2}]}
  finds: *warns
  says: [a Job may finish]

- case: another pool may grow
  plan: {pools: [{name: general}, {name: burst, max_count: 10, drain: false}]}
  facts: *facts
  nodes:
    - {name: w1, allocatable: *room}
    - {name: w2, allocatable: *room}
    - {name: x1, kubelet: 1.33.4, pool: burst, allocatable: {cpu: 500, pods: 110}}
  pods: *web
  finds: *warns

- case: a node that has just joined may yet take pods
  facts: *facts
  nodes:
    - {name: w1, allocatable: *room}
    - {name: w2, allocatable: *room}
    - {name: w3, kubelet: 1.33.4, pool: general, allocatable: *room, created: 2026-10-01T11:59:50Z, taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}
  pods: *web
  finds: *warns

- case: a critical pod that its own twin keeps out preempts nothing
  facts:
    kubernetes/attach-limits: {}
    kubernetes/node-labels: {w1: {kubernetes.io/hostname: w1}, w2: {kubernetes.io/hostname: w2}}
    kubernetes/budgets: [{namespace: apps, name: web, selector: [], limit: {max_unavailable: 0}}]
  nodes: *full
  pods:
    - {template: *small, pods: *four}
    - template:
        workload: Deployment/policy/operator
        constraints: {priority: 2000000000, anti_affinity: [{pods: [], key: kubernetes.io/hostname}]}
      pods: [{name: one, node: w1}, {name: two, node: w2}]
  finds: *blocks
