//! The check `verify/no-nodes`, which reports that no node can take pods, or every worker is gone.

use holdshort_engine::Hint;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Node, Nodes, Role};

use super::{AS_BEFORE, Before};

pub struct NoNodes;

/// Kubernetes sets the taints with these prefixes on a node that is not fit for pods. Others set a node aside for the
/// pods that tolerate them.
const UNFIT_TAINTS: [&str; 2] = ["node.kubernetes.io/", "node.cloudprovider.kubernetes.io/"];

impl Check for NoNodes {
    const ID: &'static str = "verify/no-nodes";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "No node can take pods, or every worker is gone",
        trigger: "Every node is not Ready, cordoned, being deleted, tainted as unfit, or a tainted control-plane node. \
            Or the snapshot has Ready workers that the plan does not remove, and the cluster has none.",
        why: "With no node left, none is off the target and none is unhealthy, yet no pod can start.",
        fix: "Uncordon or fix the nodes. If they are gone, find out in the cloud or the installer's log why no new \
            ones have joined.",
        sources: &["https://kubernetes.io/docs/concepts/architecture/nodes/"],
    };
    type Facts<'a> = (&'a Nodes, Hint<'a, Before>);

    fn run(change: &Change, (nodes, Hint(before)): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        // An empty list of nodes is judged too.
        out.examined(nodes.len().max(1));
        let is_ready_worker = |node: &&Node| node.role == Role::Worker && node.is_ready();
        let is_kept = |node: &&Node| change.planned_pool(node.group()).is_none_or(|pool| !pool.remove);
        let had_workers =
            before.map_or(0, |before| before.nodes.iter().filter(is_ready_worker).filter(is_kept).count());
        let has_lost_workers = had_workers > 0 && !nodes.iter().any(|node| is_ready_worker(&node));
        let can_take_pods = |nodes: &Nodes| nodes.iter().any(|node| obstacle(node).is_none());
        if can_take_pods(nodes) && !has_lost_workers {
            return Ok(());
        }
        let is_as_before = !has_lost_workers
            && before.is_some_and(|before| before.predates_change() && !can_take_pods(&before.nodes));
        let message =
            if has_lost_workers { "the cluster has no Ready worker left" } else { "no node can take pods" };
        out.finding(if is_as_before { Note } else { Blocker }, change.subject(), message)
            .evidence(has_lost_workers.then(|| format!("it had {}", count(had_workers, "Ready worker"))))
            .evidence(nodes.is_empty().then_some("it has no nodes"))
            .evidence(nodes.iter().filter_map(|node| Some(format!("{} {}", node.name, obstacle(node)?))))
            .evidence(is_as_before.then_some(AS_BEFORE));
        Ok(())
    }
}

/// Why no new pod can go to the node.
fn obstacle(node: &Node) -> Option<String> {
    let unfit =
        node.taints.iter().find(|taint| UNFIT_TAINTS.iter().any(|prefix| taint.key.starts_with(prefix)));
    if !node.is_ready() {
        Some("is not Ready".to_owned())
    } else if node.cordoned {
        Some("is cordoned".to_owned())
    } else if node.leaving {
        Some("is being removed".to_owned())
    } else if node.role == Role::ControlPlane && node.tainted {
        Some("is a control-plane node with a taint".to_owned())
    } else {
        unfit.map(|taint| format!("has the taint {}", taint.key))
    }
}
