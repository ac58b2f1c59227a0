//! The check `version/kube-proxy-skew`, which reports that the kube-proxy DaemonSet would violate the version skew
//! policy.

use holdshort_engine::detect::{group_by, is_system};
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Pods, Workload};
use holdshort_model::{Minor, Version};

use super::SKEW_POLICY;
use super::skew::{first_violation, max_minors_behind};

pub struct KubeProxySkew;

impl Check for KubeProxySkew {
    const ID: &'static str = "version/kube-proxy-skew";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The kube-proxy DaemonSet would violate the version skew policy",
        trigger: "At some hop kube-proxy is newer than the API server, or more than three minors behind it (two, \
            below 1.25). On EKS and generic clusters it is assumed to keep its version, unless the plan lists a \
            later minor of it. A version that the plan installs is checked too, with or without a cluster. Static \
            kube-proxy pods are upgraded with their kubelets: see health/kube-proxy.",
        why: "An old kube-proxy can call APIs that were removed, and then stops updating Service routing when pods \
            change.",
        fix: "Bring kube-proxy to the control plane's version first, and again after each hop.",
        sources: &[SKEW_POLICY],
    };
    type Facts<'a> = Option<Part<'a, Pods>>;

    fn run(change: &Change, pods: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(0);
        let is_proxy = |workload: &Workload| {
            workload.kind == "DaemonSet" && workload.name.starts_with("kube-proxy") && is_system(workload)
        };
        let proxies =
            pods.iter().flat_map(|pods| pods.all()).filter(|(template, _)| is_proxy(&template.workload));
        let groups = group_by(proxies, |(template, _)| {
            let version = template.main_container("kube-proxy").and_then(|container| container.version());
            (&template.workload, version.as_ref().map(Version::minor))
        });
        check_planned_versions(change, &Vec::from_iter(groups.keys().filter_map(|(_, minor)| *minor)), out)?;
        for ((workload, minor), pods) in groups {
            let Some(minor) = minor else {
                out.gap(gaps::unversioned().about(workload.subject()));
                continue;
            };
            out.examined(1);
            let planned = change.plan.components.iter().any(|component| {
                component.name == "kube-proxy" && component.release().is_none_or(|own| own.minor() > minor)
            });
            let is_upgraded_each_hop = planned || change.profile()?.components.upgrades_kube_proxy;
            if let Some(violation) = first_violation(change, minor, is_upgraded_each_hop)? {
                out.finding(Blocker, workload.subject(), format!("kube-proxy {violation}"))
                    .evidence([format!(
                        "{} at {minor}: {}",
                        count(pods.len(), "pod"),
                        join_with_commas(pods.iter().map(|(_, pod)| &pod.name))
                    )])
                    .on_nodes(pods.iter().filter_map(|(_, pod)| pod.node.as_ref()))
                    .aspect(minor);
            }
        }
        Ok(())
    }
}

/// Compares each kube-proxy that the plan installs with the API server that it will first run with. A minor that is in
/// `running` is skipped, because it is checked through its pods.
fn check_planned_versions(change: &Change, running: &[Minor], out: &mut Outcome) -> Result<(), Gap> {
    let planned = change.plan.components.iter().filter(|it| it.name == "kube-proxy" && !it.remove);
    for component in planned.filter(|it| it.was.is_none() || it.was != it.version) {
        let Some(minor) =
            component.release().map(|release| release.minor()).filter(|it| !running.contains(it))
        else {
            continue;
        };
        let api_server = match (&component.before, &component.after) {
            (_, Some(after)) => after.minor(),
            (Some(before), None) => {
                let earlier = change.hops()?.into_iter().rfind(|hop| hop.minor() < before.minor());
                earlier.map_or_else(|| change.from(), Ok)?.minor()
            }
            (None, None) => change.to()?.minor(),
        };
        out.examined(1);
        let problem = match api_server.ahead_of(minor) {
            Some(behind) if behind < 0 => "be newer than".to_owned(),
            Some(behind) if behind > max_minors_behind(minor) => format!("be {behind} minors behind"),
            _ => continue,
        };
        out.finding(
            Blocker,
            component.subject(),
            format!("kube-proxy {minor} would {problem} the API server at {api_server}"),
        )
        .evidence(component.build().map(|build| format!("the plan installs {build}")))
        .fix(format!("Give kube-proxy a release of {api_server}."))
        .aspect(minor);
    }
    Ok(())
}
