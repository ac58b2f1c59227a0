//! Maps verdicts and run outcomes to exit codes. Exit code 2, for errors, is set in `run_with`.

use holdshort_model::report::Verdict;

use crate::RunOutcome;

#[derive(Clone, Copy)]
pub enum Exit {
    /// Also used for a run that has ended, and for a command that has no verdict.
    Go = 0,
    NoGo = 1,
    Incomplete = 3,
    /// The run is halted, or another process holds it.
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
