//! A plan that changes nothing cannot fail, so what the checks find does not stand in its way.

use holdshort_model::changes::{ChangeAction, PlannedChange};
use holdshort_model::facts::{Manifests, Nodes};
use holdshort_model::plan::Unsettled;
use holdshort_model::report::CheckResult;
use holdshort_model::{Area, Facts, Finding};

use crate::prelude::*;

/// A step, a manifest or something that a reader remarked on may change what the table does not show.
pub fn holds(change: &Change, facts: &Facts, table: &[PlannedChange]) -> bool {
    let has_manifests = !facts.get::<Manifests>().whole().is_err_and(|gap| gap.cause == Cause::NotApplicable);
    let saw_nodes = facts.get::<Nodes>().whole().is_ok();
    let is_unexpanded_pool_value = |(path, why): (&String, &Unsettled)| {
        path.starts_with("pools[") && *why == Unsettled::UnexpandedVariable
    };
    table.iter().all(|row| row.action == ChangeAction::LeftAlone)
        && (saw_nodes || change.plan.kubernetes.unchanged)
        && !change.plan.provenance.unsettled.iter().any(is_unexpanded_pool_value)
        && change.plan.steps.is_empty()
        && change.plan.remarks.is_empty()
        && !has_manifests
}

/// Whoever names a target that the cluster has reached may be about to run an installer again, so there the
/// blockers and gaps still count.
pub fn excuse(change: &Change, findings: &mut [Finding], checks: &mut [CheckResult]) {
    let runs_nothing = change.plan.kubernetes.unchanged;
    // The `plan/` checks still count. They ask whether the plan was understood, and is for this cluster.
    for finding in findings.iter_mut().filter(|finding| finding.area() != Area::Plan) {
        if finding.severity == Warning || (finding.severity == Blocker && runs_nothing) {
            finding.evidence.push(format!("it would be a {} if the plan changed anything", finding.severity));
            finding.severity = Note;
        }
    }
    for check in checks.iter_mut().filter(|_| runs_nothing) {
        let doubts_plan =
            |gap: &Gap| matches!(gap.cause, Cause::Unsettled | Cause::Unparsable) && !gap.routine;
        check.withholds_go &= Area::of(&check.id) == Area::Plan && check.gaps.iter().any(doubts_plan);
    }
}
