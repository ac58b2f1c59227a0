use holdshort_model::Version;
use holdshort_model::facts::{Pods, Workload};

use super::SKEW_POLICY;
use super::skew::first_breach;
use crate::detect::{group_by, is_system};
use crate::prelude::*;

pub struct KubeProxySkew;

impl Check for KubeProxySkew {
    const ID: &'static str = "version/kube-proxy-skew";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The kube-proxy DaemonSet would be too far from the API server",
        trigger: "At some hop kube-proxy is newer than the API server, or more than three minors behind it \
            (two, below 1.25). On EKS and generic clusters it is taken to stay as it is, unless the plan lists \
            a later minor of it. Static kube-proxy pods go with their kubelets: see health/kube-proxy.",
        why: "An old kube-proxy can ask for APIs that are gone, and Services then stop following their pods.",
        fix: "Bring kube-proxy to the control plane's version first, and again after each hop.",
        sources: &[SKEW_POLICY],
    };
    type Facts<'a> = Part<'a, Pods>;

    fn run(change: &Change, pods: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let is_proxy = |workload: &Workload| {
            workload.kind == "DaemonSet" && workload.name.starts_with("kube-proxy") && is_system(workload)
        };
        let proxies = pods.all().filter(|(template, _)| is_proxy(&template.workload));
        let groups = group_by(proxies, |(template, _)| {
            let version = template.main_container("kube-proxy").and_then(|container| container.version());
            (&template.workload, version.as_ref().map(Version::minor))
        });
        for ((workload, minor), pods) in groups {
            let Some(minor) = minor else {
                out.gap(gaps::unversioned().about(workload.subject()));
                continue;
            };
            let planned = change.plan.components.iter().any(|component| {
                component.name == "kube-proxy" && component.release().is_none_or(|own| own.minor() > minor)
            });
            let follows = planned || !matches!(change.platform()?, Platform::Eks | Platform::Generic);
            if let Some(breach) = first_breach(change, minor, follows)? {
                out.finding(Blocker, workload.subject(), format!("kube-proxy {breach}"))
                    .evidence([format!(
                        "{} at {minor}: {}",
                        count(pods.len(), "pod"),
                        some_of(pods.iter().map(|(_, pod)| &pod.name))
                    )])
                    .aspect(minor);
            }
        }
        Ok(())
    }
}
