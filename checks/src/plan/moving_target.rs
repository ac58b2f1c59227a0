//! The check `plan/moving-target`, which reports that the version can change after the review.

use holdshort_model::plan::RemarkKind;

use super::report_remarks;
use holdshort_engine::prelude::*;

pub struct MovingTarget;

impl Check for MovingTarget {
    const ID: &'static str = "plan/moving-target";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "The version can change after the review",
        trigger: "The file follows a channel, or a label such as stable or latest, in place of a version.",
        why: "The version that gets installed may differ from the one that was checked.",
        fix: "Pin the version in the file.",
        sources: &[],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        report_remarks(change, RemarkKind::MovingTarget, Warning, out)
    }
}
