//! The check `drain/bare-pod`, which reports that pods that nothing owns will be gone for good.

use holdshort_engine::prelude::*;
use holdshort_engine::rollout::NodeFacts;
use holdshort_model::check_ids;
use holdshort_model::facts::Pods;

use super::{DRAINING, by_workload, evicted, workloads};

pub struct BarePod;

impl Check for BarePod {
    const ID: &'static str = check_ids::BARE_POD;
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Pods that nothing owns will be gone for good",
        trigger: "A pod with no owner runs on a node that the plan drains.",
        why: "Nothing makes it again once it is evicted, and `kubectl drain` refuses its node without --force.",
        fix: "Give each a controller, such as a Deployment, or delete those that are no longer needed.",
        sources: &[DRAINING],
    };
    type Facts<'a> = (NodeFacts<'a>, Part<'a, Pods>);

    fn run(change: &Change, (node_facts, pods): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let schedule = node_facts.schedule(change)?;
        out.examined(schedule.node_count());
        let bare = evicted(&schedule, &pods, |template| template.workload.is_bare());
        let lines = by_workload(&bare);
        if !lines.is_empty() {
            let message =
                format!("the drain deletes {} that nothing will make again", count(lines.len(), "pod"));
            out.finding(Warning, change.subject(), message).evidence(lines).on_objects(workloads(&bare));
        }
        Ok(())
    }
}
