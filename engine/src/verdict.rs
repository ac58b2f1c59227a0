//! Turns findings and gaps into a status for each check, and into the overall verdict.

use holdshort_model::report::{CheckResult, Status, Verdict};
use holdshort_model::{Cause, Finding, Gap, Severity};

use crate::{Description, Outcome};

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub fail_on: Severity,
    /// If set, every gap prevents a `go` verdict, including strict-only gaps.
    pub strict: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self { fail_on: Severity::Blocker, strict: false }
    }
}

impl Policy {
    pub(crate) fn result(self, check: &Description, outcome: &Outcome) -> CheckResult {
        let mut gaps: Vec<Gap> = outcome.gaps().collect();
        let failed = outcome.drafts.iter().any(|draft| draft.severity > Severity::Note);
        if failed {
            // A check that found a problem does apply, even if some part of it does not.
            gaps.retain(|gap| gap.cause != Cause::NotApplicable);
        } else if gaps.iter().any(|gap| gap.cause == Cause::NotApplicable) {
            // What a check could not read does not matter once the check is known not to apply.
            gaps.retain(|gap| gap.cause == Cause::NotApplicable);
        }
        if outcome.examined == Some(0) && gaps.is_empty() && !failed {
            gaps.push(Gap::not_applicable("there is nothing of this kind to examine"));
        }
        let status = if failed {
            Status::Failed
        } else if gaps.iter().any(Gap::is_unknown) {
            Status::Unknown
        } else if gaps.is_empty() {
            Status::Passed
        } else {
            Status::Skipped
        };
        let could_fail = check.worst >= self.fail_on;
        CheckResult {
            id: check.id.clone(),
            status,
            examined: outcome.examined,
            reason: (!gaps.is_empty())
                .then(|| gaps.iter().map(Gap::to_string).collect::<Vec<_>>().join("; ")),
            makes_incomplete: gaps
                .iter()
                .any(|gap| gap.is_unknown() && (self.strict || (could_fail && !gap.strict_only))),
            gaps,
            waiver: None,
        }
    }

    pub fn verdict(self, findings: &[Finding], checks: &[CheckResult]) -> Verdict {
        if findings.iter().any(|finding| finding.fails(self.fail_on)) {
            Verdict::NoGo
        } else if checks.iter().any(|check| check.makes_incomplete) {
            Verdict::Incomplete
        } else {
            Verdict::Go
        }
    }
}
