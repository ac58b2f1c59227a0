//! The check `plan/unjudged-change`, which reports that the plan makes a change that may evict pods and that no check
//! can evaluate.

use holdshort_engine::prelude::*;
use holdshort_engine::scope::unexpanded_values;
use holdshort_model::plan::RemarkKind;

use super::report_unread;

pub struct UnjudgedChange;

impl Check for UnjudgedChange {
    const ID: &'static str = "plan/unjudged-change";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The plan makes a change that may evict pods and that no check can evaluate",
        trigger: "A Terraform plan changes a pool that cannot be matched to its cluster, a node count that it does \
            not show, a NoExecute taint, or nodes through a resource that holdshort does not read. Or a pool's \
            image, size or count is an unexpanded variable, and its nodes would otherwise be unchanged. The result \
            is then unknown; this check has no findings.",
        why: "Nodes may be replaced or removed, and their drain has not been simulated.",
        fix: "Review that change yourself, then waive this check.",
        sources: &[],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let remedy = "state it in a holdshort plan, or review it yourself; then waive plan/unjudged-change";
        let mut has_gap = report_unread(change, RemarkKind::StrayPart, remedy, out);
        for (index, pool) in change.plan.pools.iter().enumerate().filter(|_| !change.is_create()) {
            let is_upgraded = change.moves_control_plane() && change.plan.lower_version(pool).is_none();
            for key in unexpanded_values(&change.plan, index).filter(|_| !is_upgraded) {
                out.gap(gaps::unexpanded_variable().about(format!("`{key}` of pool {}", pool.name)));
                has_gap = true;
            }
        }
        if has_gap { Ok(()) } else { Err(Gap::not_applicable("the plan has no change of that kind")) }
    }
}
