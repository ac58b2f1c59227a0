//! How a call of `apply` or `resume` ended.

use holdshort_model::Gap;
use holdshort_model::report::Verdict;
use holdshort_model::text::printable;
use holdshort_runner::{Run, State};

use crate::Holdshort;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunOutcome {
    /// Every step is done and the cluster is at the target, through this call or an earlier one.
    Finished,
    /// The cluster already matches the plan, so no run was needed.
    NothingToDo,
    /// `dry_run` was set, and the preflight said go. Nothing was written.
    DryRun,
    /// The preflight or the approval said no-go. Nothing was started.
    NoGo,
    /// Something that matters could not be read. Nothing was started.
    Incomplete,
    /// The run stopped before its end, or another process holds the run's lock or the cluster's.
    Halted,
    /// The run was abandoned.
    Abandoned,
}

impl RunOutcome {
    pub(crate) fn of_run(run: &Run) -> Self {
        match run.state {
            State::Finished => Self::Finished,
            State::Abandoned => Self::Abandoned,
            State::Held(_) | State::Halted(_) => Self::Halted,
        }
    }

    /// The outcome of a preflight whose verdict is not go.
    pub(crate) fn from_failed_preflight(verdict: Verdict) -> Self {
        if verdict == Verdict::NoGo { Self::NoGo } else { Self::Incomplete }
    }

    /// The outcome of a run that cannot begin because something could not be read. This also reports the gap to the
    /// observer.
    pub(crate) fn not_started(holdshort: &Holdshort, gap: &Gap) -> Self {
        holdshort.notify(&printable(&format!("Nothing was started: {gap}")));
        Self::Incomplete
    }
}
