//! The check `drain/goes-dark`, which reports that workloads lose their replicas in the drain.

use super::DISRUPTIONS;
use super::forecast::DrainInputs;
use holdshort_engine::prelude::*;

pub struct GoesDark;

impl Check for GoesDark {
    const ID: &'static str = "drain/goes-dark";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Workloads lose their replicas in the drain",
        trigger: "In every simulation of the drain, pods that are running now end up unschedulable. That warns. \
            Workloads that temporarily have no ready replica are a note.",
        why: "No PodDisruptionBudget protects them, so the upgrade succeeds and the service is down.",
        fix: "Make room for the pods, or loosen the rule that keeps them off the nodes.",
        sources: &[DISRUPTIONS],
    };
    type Facts<'a> = DrainInputs<'a>;

    fn run(change: &Change, inputs: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let forecast = inputs.forecast(change)?;
        out.examined(forecast.nodes);
        if !forecast.stranded.is_empty() {
            let message = format!(
                "the drain leaves pods of {} with no node",
                count(forecast.stranded.len(), "workload")
            );
            out.finding(Warning, change.subject(), message)
                .evidence(forecast.stranded.iter().map(|(_, line)| line))
                .on_objects(forecast.stranded.iter().map(|(workload, _)| workload))
                .aspect("for good");
        }
        if let (number @ 1.., lines) = &forecast.with_downtime {
            let message = format!("{} will have no ready replica for a time", count(*number, "workload"));
            out.finding(Note, change.subject(), message)
                .evidence(lines)
                .fix("Where that matters, run two replicas or more under a PodDisruptionBudget.");
        }
        Ok(())
    }
}
