//! The check `health/etcd`, which reports that etcd is down, or has lost a member.

use holdshort_model::facts::{Nodes, Pods, Readiness};

use super::{ETCD_PODS, report_down_static_pods};
use holdshort_engine::prelude::*;

pub struct Etcd;

impl Check for Etcd {
    const ID: &'static str = "health/etcd";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "etcd is down, or has lost a member",
        trigger: "The API server's /readyz fails its etcd check, or an etcd static pod is not Ready or is missing on \
            a control-plane node that is Ready. /readyz stays healthy with one member of three down, so if the \
            members do not run in pods, their health is unknown.",
        why: "With one member of three down, upgrading a second loses the quorum and takes the cluster down.",
        fix: "Bring the member back, or replace it, and take a snapshot before any other node is touched.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = (Option<&'a Readiness>, Option<(&'a Pods, Part<'a, Nodes>)>);

    fn run(change: &Change, (readiness, cluster): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        change.require_cluster()?;
        if let Some(readiness) = readiness {
            let is_etcd = |name: &&String| name.starts_with("etcd");
            let failing: Vec<_> = readiness.failing.iter().filter(is_etcd).collect();
            out.examined(failing.len() + readiness.passing.iter().filter(is_etcd).count());
            if !failing.is_empty() {
                out.finding(Blocker, "Component/etcd", "the API server fails its readiness check of etcd")
                    .evidence(failing.iter().map(|name| format!("/readyz fails its {name} check")))
                    .on_objects(&failing);
            } else if !readiness.passing.iter().any(|name| is_etcd(&name)) {
                out.gap(Gap::new(Cause::NotVisible, "/readyz has no check of etcd", "").strict_only());
            }
        }
        let Some((pods, nodes)) = cluster else { return Ok(()) };
        for name in ETCD_PODS {
            report_down_static_pods(name, change, (pods, &nodes), out, |down, all| {
                format!("etcd has no Ready pod for {down} of {}", count(all, "member"))
            });
        }
        let has_no_etcd_pods = ETCD_PODS.iter().all(|name| pods.static_pods(name).next().is_none());
        if has_no_etcd_pods && !change.profile()?.is_managed {
            Err(gaps::hidden_etcd_members())
        } else {
            Ok(())
        }
    }
}
