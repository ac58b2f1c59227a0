//! The exit codes other than 2, which is for errors.

use holdshort_model::report::Verdict;

use crate::RunOutcome;

#[derive(Clone, Copy)]
pub enum Exit {
    /// Also for a run that has ended, and for a command that gives no verdict.
    Go = 0,
    NoGo = 1,
    Incomplete = 3,
    /// Or held by another process.
    Halted = 4,
}

impl From<RunOutcome> for Exit {
    fn from(outcome: RunOutcome) -> Self {
        match outcome {
            RunOutcome::Finished | RunOutcome::NothingToDo | RunOutcome::DryRun | RunOutcome::Abandoned => {
                Self::Go
            }
            RunOutcome::NoGo => Self::NoGo,
            RunOutcome::Incomplete => Self::Incomplete,
            RunOutcome::Halted => Self::Halted,
        }
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Go => Self::Go,
            Verdict::NoGo => Self::NoGo,
            Verdict::Incomplete => Self::Incomplete,
        }
    }
}
