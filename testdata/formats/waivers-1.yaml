holdshort: 1
waivers:
  - check: version/never-released
    subject: Component/etcd
    cluster: prod-eu
    owner: platform
    reason: our own build
    until: 2026-10-01
  - {check: health/etcd, owner: platform, reason: etcd is outside the cluster, until: 2026-10-01}
