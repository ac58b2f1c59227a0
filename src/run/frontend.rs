//! Implements the executor's `Frontend`: provides the real clock, and forwards the run's events to the observer.

use std::pin::pin;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use holdshort_runner::{Entry, Frontend, Run, StepKey};

use crate::{Error, Holdshort, RunObserver};

/// The user is notified of a read that takes longer than this.
const SLOW: Duration = Duration::from_secs(1);

pub struct ObservedFrontend {
    began: Instant,
    observer: Box<dyn RunObserver>,
}

impl ObservedFrontend {
    pub fn new(holdshort: &Holdshort) -> Result<Self, Error> {
        Ok(Self { began: Instant::now(), observer: holdshort.observer.executing()? })
    }
}

impl Frontend for ObservedFrontend {
    fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    fn sleep(&self, time: Duration) -> BoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(time))
    }

    fn interruption(&self) -> BoxFuture<'_, ()> {
        self.observer.interruption()
    }

    fn recorded(&self, entry: &Entry, run: &Run) {
        self.observer.recorded(entry, run);
    }

    fn waiting(&self, step: Option<&StepKey>, what: &str) {
        self.observer.waiting(step, what);
    }

    fn reading(&self, step: Option<&StepKey>, what: &str) {
        self.observer.reading(step, what);
    }
}

/// Awaits `read`, and notifies the user if it is slow. This is for the reads that happen before a run executes.
pub async fn notify_if_slow<T>(holdshort: &Holdshort, awaited: &str, read: impl Future<Output = T>) -> T {
    let mut read = pin!(read);
    match tokio::time::timeout(SLOW, &mut read).await {
        Ok(value) => value,
        Err(_) => {
            holdshort.notify(&format!("Waiting for {awaited}."));
            read.await
        }
    }
}
