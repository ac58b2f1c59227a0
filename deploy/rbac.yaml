# What holdshort reads, but for Helm's Secrets and the kubelets' metrics.
# Bind it to whoever runs the checks:
#   kubectl create clusterrolebinding holdshort --clusterrole=holdshort --user=NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdshort
rules:
  - apiGroups: [""]
    resources: [events, namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [endpoints, nodes, services]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kubeadm-config]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list]
  - apiGroups: [crd.k8s.amazonaws.com]
    resources: [eniconfigs]
    verbs: [list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, volumeattachments]
    verbs: [list]
  # To see who still writes these through an API that is to be removed. Only their metadata is fetched.
  - apiGroups: [autoscaling, batch, flowcontrol.apiserver.k8s.io, networking.k8s.io, node.k8s.io, policy, storage.k8s.io]
    resources: [cronjobs, csistoragecapacities, flowschemas, horizontalpodautoscalers, ingresses, podsecuritypolicies,
      prioritylevelconfigurations, runtimeclasses]
    verbs: [list]
  - nonResourceURLs: [/apis, /metrics, /readyz, /version]
    verbs: [get]
