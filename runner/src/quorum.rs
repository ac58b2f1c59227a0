//! The quorum rule: while one control-plane node or etcd member is down, no other is touched. No flag overrides this.

use holdshort_model::facts::Role;
use holdshort_model::run::{Outage, Part, View};

use crate::{Attempt, Hop, Step, Work};

#[derive(Debug, PartialEq, Eq)]
pub enum QuorumStatus {
    /// No other control-plane node shows an outage. That does not yet prove that they are alive.
    Healthy,
    /// The step's own earlier attempt took its node out of the quorum. A retry cannot make that worse, and is how it
    /// gets repaired.
    Repair,
    /// Other control-plane nodes are down. There is a line for each.
    Degraded(Vec<String>),
}

/// `step` is `None` at the end of a hop.
pub fn status(view: &View, hop: &Hop, step: Option<&Step>, attempt: Option<&Attempt>) -> QuorumStatus {
    let is_retry = attempt.is_some_and(|attempt| attempt.has_run);
    // A step without `for_each` needs every control-plane node to be up. Only its retry on a single-node control
    // plane is exempt.
    let exempt_node =
        step.and_then(|step| own_node(hop, step).filter(|_| is_retry || step.key.node.is_some()));
    let (own_outages, others): (Vec<_>, Vec<_>) =
        outages(view, hop).into_iter().partition(|(name, _)| Some(*name) == exempt_node);
    let is_out_of_quorum = own_outages.iter().any(|(_, outage)| matches!(outage, Outage::Member(_)));
    if is_out_of_quorum && attempt.is_some_and(may_be_a_repair) {
        QuorumStatus::Repair
    } else if others.is_empty() {
        QuorumStatus::Healthy
    } else {
        QuorumStatus::Degraded(
            others.into_iter().map(|(_, Outage::Member(why) | Outage::ApiServer(why))| why).collect(),
        )
    }
}

fn may_be_a_repair(attempt: &Attempt) -> bool {
    attempt.has_run && !attempt.seen_healthy
}

/// The only control-plane node that the step can touch. A step without `for_each` could touch any, so it has one only
/// if the cluster has just one.
pub fn own_node<'a>(hop: &'a Hop, step: &'a Step) -> Option<&'a str> {
    match (&step.work, step.node()) {
        (Work::Cloud(_), _) => None,
        (_, Some(member)) => (member.role == Role::ControlPlane).then_some(&member.name),
        (_, None) => {
            hop.control_plane().next().filter(|_| hop.control_plane_size == 1).map(|only| only.name.as_str())
        }
    }
}

/// The other control-plane nodes that are down. Empty if `node` is itself down, or is not in the control plane.
pub fn others_down(view: &View, hop: &Hop, node: &str) -> Vec<String> {
    let outages = outages(view, hop);
    let is_up = hop.control_plane().any(|member| member.name == node)
        && outages.iter().all(|(name, _)| *name != node);
    outages.into_iter().filter(|_| is_up).map(|(name, _)| name.to_owned()).collect()
}

/// A node that is gone counts as down until a new one has taken its place.
fn outages<'a>(view: &'a View, hop: &'a Hop) -> Vec<(&'a str, Outage)> {
    let is_missing_nodes = view.control_plane().count() < hop.control_plane_size;
    let gone = hop.control_plane().filter(|member| is_missing_nodes && view.node(&member.name).is_none());
    let gone = gone.map(|member| {
        (member.name.as_str(), Outage::Member(format!("control-plane node {} is gone", member.name)))
    });
    view.control_plane()
        .filter_map(|node| Some((node.name.as_str(), node.outage.clone()?)))
        .chain(gone)
        .collect()
}

/// Whether the step may have stopped the API server, and cannot touch any other control-plane node.
pub fn may_have_stopped_the_api_server(hop: &Hop, step: &Step) -> bool {
    match &step.work {
        Work::Cloud(operation) => operation.part == Part::ControlPlane,
        Work::Command(command) => {
            own_node(hop, step).is_some() || (command.node.is_none() && hop.control_plane_size == 0)
        }
    }
}
