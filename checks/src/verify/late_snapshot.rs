//! The check `verify/late-snapshot`, which reports that the snapshot is already at the target.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;
use holdshort_engine::target::cluster_state;
use holdshort_model::facts::{Node, Nodes};
use holdshort_model::target::Target;
use holdshort_model::{Facts, Plan, Version};

use super::Before;

pub struct LateSnapshot;

impl Check for LateSnapshot {
    const ID: &'static str = "verify/late-snapshot";
    const DOC: Doc = Doc {
        worst: Note,
        title: "The snapshot is already at the target",
        trigger: "In the --before snapshot an API server is at the target, unless the cluster is managed and none of \
            its nodes is. For a change that keeps the version, everything in the snapshot already matches the \
            target.",
        why: "A pipeline that is run again takes its snapshot after the change. What the change broke would then seem \
            to have been broken before.",
        fix: "Pass the snapshot that was taken before the change began, and keep a later run from overwriting it.",
        sources: &["https://kubernetes.io/docs/tasks/administer-cluster/cluster-upgrade/"],
    };
    type Facts<'a> = &'a Before;

    fn run(change: &Change, before: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        change.to()?;
        out.examined(1);
        if let Some(evidence) = &before.sign_of_target {
            let message =
                "the --before snapshot is already at the target, so no problem counts as pre-existing";
            out.finding(Note, change.subject(), message)
                .evidence([format!("when it was taken, at {:.0}, {evidence}", before.taken_at)]);
        }
        Ok(())
    }
}

/// Returns a clause that says why the snapshot is already at the target, or `None` if it is not. `change` is `plan`
/// resolved against the snapshot's `facts`.
pub fn evidence_of_target(
    plan: &Plan,
    change: &Change,
    facts: &Facts,
    resized: &BTreeSet<String>,
) -> Option<String> {
    let (to, versions) = (change.to().ok()?, &plan.kubernetes);
    if change.plan.kubernetes.unchanged || (versions.from.is_some() && versions.from == versions.to) {
        let comparison = Target::at(&change.plan, to, resized).compare(&cluster_state(change, facts).ok()?);
        return comparison
            .unmet
            .is_empty()
            .then(|| "everything in the cluster matched the target".to_owned());
    }
    let chooses_patch = change.profile().is_ok_and(|profile| profile.versions.chooses_patch);
    let to = if chooses_patch { to.minor().into() } else { to.clone() };
    let is_at_target = |version: &Version| version.compare(&to).is_ge();
    let api_server = change.furthest().ok().filter(|version| is_at_target(version))?;
    // A cloud upgrades the control plane separately, and the nodes often follow in a later change.
    let is_behind = |node: &Node| !node.kubelet.valid().is_some_and(is_at_target);
    let mut nodes = facts.get::<Nodes>().whole().ok()?.machines().peekable();
    let are_all_nodes_behind = nodes.peek().is_some() && nodes.all(is_behind);
    if change.is_managed() && are_all_nodes_behind {
        return None;
    }
    Some(format!("an API server was at {api_server}"))
}
