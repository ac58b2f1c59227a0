//! The check `verify/no-nodes`, which reports that no node is schedulable, or every worker is gone.

use holdshort_engine::Hint;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Node, Nodes, Role};

use super::{Before, EXISTED_BEFORE};

pub struct NoNodes;

/// Kubernetes sets taints with these prefixes on a node that cannot run pods. Other taints only reserve a node for the
/// pods that tolerate them.
const CONDITION_TAINT_PREFIXES: [&str; 2] = ["node.kubernetes.io/", "node.cloudprovider.kubernetes.io/"];

impl Check for NoNodes {
    const ID: &'static str = "verify/no-nodes";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "No node is schedulable, or every worker is gone",
        trigger: "Every node is not Ready, cordoned, being deleted, tainted by Kubernetes as unable to run pods, or \
            a tainted control-plane node. Or the snapshot has Ready workers that the plan does not remove, and the \
            cluster has none.",
        why: "A cluster with no nodes passes the checks on node versions and health, yet no pod can start.",
        fix: "Uncordon or fix the nodes. If they are gone, find out in the cloud or the installer's log why no new \
            ones have joined.",
        sources: &["https://kubernetes.io/docs/concepts/architecture/nodes/"],
    };
    type Facts<'a> = (&'a Nodes, Hint<'a, Before>);

    fn run(change: &Change, (nodes, Hint(before)): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        // An empty list of nodes counts as examined too.
        out.examined(nodes.len().max(1));
        let is_ready_worker = |node: &&Node| node.role == Role::Worker && node.is_ready();
        let is_kept = |node: &&Node| change.planned_pool(node.group()).is_none_or(|pool| !pool.remove);
        let had_workers =
            before.map_or(0, |before| before.nodes.iter().filter(is_ready_worker).filter(is_kept).count());
        let has_lost_workers = had_workers > 0 && !nodes.iter().any(|node| is_ready_worker(&node));
        let can_take_pods = |nodes: &Nodes| nodes.iter().any(|node| unschedulable_reason(node).is_none());
        if can_take_pods(nodes) && !has_lost_workers {
            return Ok(());
        }
        let existed_before = !has_lost_workers
            && before.is_some_and(|before| before.predates_change() && !can_take_pods(&before.nodes));
        let message =
            if has_lost_workers { "the cluster has no Ready worker left" } else { "no node can take pods" };
        out.finding(if existed_before { Note } else { Blocker }, change.subject(), message)
            .evidence(has_lost_workers.then(|| format!("it had {}", count(had_workers, "Ready worker"))))
            .evidence(nodes.is_empty().then_some("it has no nodes"))
            .evidence(
                nodes
                    .iter()
                    .filter_map(|node| Some(format!("{} {}", node.name, unschedulable_reason(node)?))),
            )
            .evidence(existed_before.then_some(EXISTED_BEFORE));
        Ok(())
    }
}

/// Why no new pod can be scheduled on the node, or `None` if one can.
fn unschedulable_reason(node: &Node) -> Option<String> {
    let condition_taint = node
        .taints
        .iter()
        .find(|taint| CONDITION_TAINT_PREFIXES.iter().any(|prefix| taint.key.starts_with(prefix)));
    if !node.is_ready() {
        Some("is not Ready".to_owned())
    } else if node.cordoned {
        Some("is cordoned".to_owned())
    } else if node.leaving {
        Some("is being removed".to_owned())
    } else if node.role == Role::ControlPlane && node.tainted {
        Some("is a control-plane node with a taint".to_owned())
    } else {
        condition_taint.map(|taint| format!("has the taint {}", taint.key))
    }
}
