//! The check `plan/run-in-progress`, which reports that a holdshort run holds the cluster's lock.

use holdshort_engine::Background;
use holdshort_engine::prelude::*;
use holdshort_model::check_ids;
use holdshort_model::run::RunLock;

pub struct RunInProgress;

impl Check for RunInProgress {
    const ID: &'static str = check_ids::RUN_IN_PROGRESS;
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A holdshort run holds the cluster's lock",
        trigger: "The Lease default/holdshort-run is held by a run that is in progress or has halted.",
        why: "Two changes at once can take two control-plane nodes down together. `apply` and `step` do not start a \
            second run, but other tools ignore the Lease.",
        fix: "Wait for that run, continue it with `holdshort resume`, or end it with `holdshort abandon`. If its \
            journal is lost, `holdshort abandon --take-over --context CONTEXT` releases the Lease.",
        sources: &[],
    };
    type Facts<'a> = Background<'a, RunLock>;

    fn run(change: &Change, Background(lock): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(1);
        if lock.is_held() {
            out.finding(Warning, change.subject(), format!("a run is in progress: {lock}"))
                .evidence(lock.details());
        }
        Ok(())
    }
}
