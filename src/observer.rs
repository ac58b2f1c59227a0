//! How the library tells its caller what is happening. The command line implements these to draw on the terminal.

use futures::future::{self, BoxFuture};
use holdshort_model::Progress;
use holdshort_model::report::Report;
use holdshort_runner::{Entry, Run, StepKey};

use crate::Error;
use crate::report::run::{Preview, Status};

/// Every method is optional. An error from one ends the call that it came from, before that call's next write.
pub trait Observer: Send + Sync {
    /// Something that the user should know and that is in no report, as one or more lines of text.
    fn notice(&self, _message: &str) {}

    /// A cluster or a fleet is about to be read. The result gets the progress, and is dropped when the read ends.
    fn reading(&self, _heading: &str) -> Box<dyn Progress> {
        Box::new(())
    }

    /// `apply` has its preflight's report. Nothing is started unless the verdict is go.
    fn preflight(&self, _report: &Report) -> Result<(), Error> {
        Ok(())
    }

    /// `apply` has worked out the steps and gates of a new run.
    fn preview(&self, _preview: &Preview) -> Result<(), Error> {
        Ok(())
    }

    /// `apply` is about to start or continue a run. Return an error to keep it from doing so.
    fn confirm(&self, _question: &str) -> Result<(), Error> {
        Ok(())
    }

    /// A run is about to execute. The result gets its events, and is dropped when the run stops.
    fn executing(&self) -> Result<Box<dyn RunObserver>, Error> {
        Ok(Box::new(()))
    }

    /// Where the run stands as `apply` or `resume` returns: why it halted, and how to continue.
    fn status(&self, _status: &Status) -> Result<(), Error> {
        Ok(())
    }
}

/// Follows one run while it executes. Every method is optional.
pub trait RunObserver: Send + Sync {
    /// Resolves when the run is to stop at its next safe point, and at once on every later call.
    fn interruption(&self) -> BoxFuture<'_, ()> {
        Box::pin(future::pending())
    }

    /// An entry has been written to the journal. [`describe_event`](crate::describe_event) puts it in words.
    fn recorded(&self, _entry: &Entry, _run: &Run) {}

    /// The run is waiting, and this is what for.
    fn waiting(&self, _step: Option<&StepKey>, _what: &str) {}

    /// A request has been sent. It is worth showing only if it is slow and no wait has been reported.
    fn reading(&self, _step: Option<&StepKey>, _what: &str) {}
}

impl Observer for () {}

impl RunObserver for () {}
