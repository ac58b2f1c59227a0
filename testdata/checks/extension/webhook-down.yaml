- case: two webhooks of one backend, told once
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 0}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]
      - configuration: ValidatingWebhookConfiguration/gate
        name: all.example.com
        backend: {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 0}
        rules: [{operations: [CREATE], groups: ["*"], resources: ["*/*"]}]
  finds:
    - blocker extension/webhook-down ValidatingWebhookConfiguration/gate
  says: ["Service/policy/gate has no ready endpoint", "pods/eviction", "all.example.com"]

- case: left behind by an uninstall
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: missing-service, service: {namespace: policy, name: gate}}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]
  finds:
    - blocker extension/webhook-down ValidatingWebhookConfiguration/gate
  says: ["does not exist"]

- case: it guards only its own resources
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 0}
        rules: [{operations: [CREATE], groups: [cert-manager.io], resources: ["*"]}]
  finds:
    - warning extension/webhook-down ValidatingWebhookConfiguration/gate

- case: no namespace has opted in
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 0}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]
        namespaces: [{key: inject, operator: Exists}]
  finds:
    - warning extension/webhook-down ValidatingWebhookConfiguration/gate

- case: no pod has opted in
  pods:
    - template: {workload: Deployment/apps/web, containers: [{name: main, image: "example.com/app:1"}]}
      pods: [{name: web-a, node: w1}]
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 0}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]
        objects: [{key: inject, operator: Exists}]
  finds:
    - warning extension/webhook-down ValidatingWebhookConfiguration/gate

- case: a URL
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: external}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]
  finds:
    - warning extension/webhook-down ValidatingWebhookConfiguration/gate
  says: [its backend cannot be checked]

- case: a URL that guards only its own resources
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: external}
        rules: [{operations: [CREATE], groups: [example.com], resources: [widgets]}]
  status: unknown

- case: it is up, and every call fails
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 1}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]
    kubernetes/webhook-calls:
      - {webhook: gate.example.com, events: [{subject: ReplicaSet/apps/web, count: 14, last_seen: 2026-10-01T11:58:00Z}]}
  finds:
    - blocker extension/webhook-down ValidatingWebhookConfiguration/gate

- case: a Service that may not be read
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: unseen, gap: {cause: denied, detail: denied}}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]
  status: unknown

- case: it is up
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 1}
        rules: [{operations: [CREATE], groups: [""], resources: ["pods"]}]

- case: one crashed controller, told once
  pods:
    - template: {workload: Deployment/policy/gate, labels: {app: gate}, critical: true}
      pods: [{name: gate-a, node: w1, state: not-ready, waiting: CrashLoopBackOff}]
  facts:
    kubernetes/admission-webhooks:
      - configuration: ValidatingWebhookConfiguration/gate
        name: gate.example.com
        backend: &down {kind: service, service: {namespace: policy, name: gate}, selector: {app: gate}, ready_endpoints: 0}
        rules: [{operations: [CREATE], groups: [""], resources: [pods]}]
    kubernetes/conversion-webhooks: [{crd: widgets.example.com, versions: [v1, v2], backend: *down}]
  finds:
    - blocker extension/webhook-down ValidatingWebhookConfiguration/gate
  says: [CrashLoopBackOff, widgets.example.com]

- case: the one namespace that has opted in is empty
  facts:
    kubernetes/admission-webhooks:
      - configuration: MutatingWebhookConfiguration/injector
        name: injector.example.com
        backend: {kind: missing-service, service: {namespace: policy, name: injector}}
        rules: [{operations: [CREATE], groups: [""], resources: [pods]}]
        namespaces: [{key: kubernetes.io/metadata.name, operator: In, values: [apps]}]
  finds:
    - warning extension/webhook-down MutatingWebhookConfiguration/injector
