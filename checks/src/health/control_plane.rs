//! The check `health/control-plane`, which reports that part of the control plane is down.

use holdshort_model::facts::{Nodes, Pods, Readiness};

use super::{CONTROL_PLANE_PODS, report_down_static_pods};
use holdshort_engine::prelude::*;

pub struct ControlPlane;

impl Check for ControlPlane {
    const ID: &'static str = "health/control-plane";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "Part of the control plane is down",
        trigger: "The API server's /readyz fails, or the static pod of an API server, controller manager or \
            scheduler is not Ready or is missing on a control-plane node that is Ready.",
        why: "An upgrade takes down one control-plane node at a time and relies on the others.",
        fix: "Read that component's log on its node, and fix it before any other node is touched.",
        sources: &["https://kubernetes.io/docs/reference/using-api/health-checks/"],
    };
    type Facts<'a> = (Option<&'a Readiness>, Option<(&'a Pods, Part<'a, Nodes>)>);

    fn run(change: &Change, (readiness, cluster): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        change.require_cluster()?;
        out.examined(readiness.iter().count());
        let failing: Vec<_> = readiness
            .iter()
            .flat_map(|readiness| &readiness.failing)
            .filter(|name| !name.starts_with("etcd"))
            .collect();
        if !failing.is_empty() {
            out.finding(Blocker, "Component/kube-apiserver", "the API server says that it is not ready")
                .evidence(failing.iter().map(|name| format!("/readyz fails its {name} check")))
                .on_objects(&failing);
        }
        let Some((pods, nodes)) = cluster else { return Ok(()) };
        for name in CONTROL_PLANE_PODS {
            report_down_static_pods(name, change, (pods, &nodes), out, |down, all| {
                format!("{name} has no Ready pod on {down} of {}", count(all, "node"))
            });
        }
        Ok(())
    }
}
