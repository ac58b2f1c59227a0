//! The check `drain/stuck-pod`, which reports that pods that are stuck terminating will delay the drain.

use std::collections::BTreeSet;

use holdshort_engine::detect::is_system;
use holdshort_engine::prelude::*;
use holdshort_engine::rollout::NodeFacts;
use holdshort_model::facts::Pods;

use super::DRAINING;

pub struct StuckPod;

impl Check for StuckPod {
    const ID: &'static str = "drain/stuck-pod";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Pods that are stuck terminating will delay the drain",
        trigger: "A pod on a Ready node that the plan drains has been terminating for five minutes past its grace \
            period. System pods are left to health/system-pod.",
        why: "A drain waits until each pod is gone, and some installers wait for ever.",
        fix: "Look for a finalizer whose controller is gone, or a volume that will not unmount.",
        sources: &[DRAINING],
    };
    type Facts<'a> = (NodeFacts<'a>, Part<'a, Pods>);

    fn run(change: &Change, (node_facts, pods): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let schedule = node_facts.schedule(change)?;
        out.examined(schedule.node_count());
        let drained =
            schedule.rollouts.iter().flat_map(|rollout| &rollout.nodes).filter(|node| node.is_ready());
        let drained = BTreeSet::from_iter(drained.map(|node| &node.name));
        let stuck = pods.all().filter(|(template, pod)| {
            pod.deleting.is_some_and(|due| !change.clock.is_recent(due))
                && pod.node.as_ref().is_some_and(|node| drained.contains(node))
                && !(template.workload.is_per_node() || is_system(&template.workload))
        });
        let lines = Vec::from_iter(
            stuck.map(|(template, pod)| format!("{}/{}", template.workload.namespace, pod.describe())),
        );
        if !lines.is_empty() {
            let message =
                format!("the drain will wait for {} that should be gone already", count(lines.len(), "pod"));
            out.finding(Warning, change.subject(), message).on_pods(lines.len()).evidence(lines);
        }
        Ok(())
    }
}
