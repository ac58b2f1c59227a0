//! Keeps blocking work off the caller's runtime, and applies `--timeout` to the work that has no deadline of its own:
//! reading files, and evaluating checks.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use crate::error::Error;

/// The minimum time limit here. A very short `--timeout` is meant for the network, and must still leave time to report
/// what was not read.
const MIN_LIMIT: Duration = Duration::from_secs(1);
/// The stack size of a worker thread, which is the same as a main thread's.
pub const STACK_SIZE: usize = 8 << 20;

/// Lets work on a worker thread use the caller's runtime, and report a timeout to the async function that waits for it.
pub struct Worker {
    runtime: Handle,
    files_timed_out: UnboundedSender<()>,
}

/// Runs `work` on a new thread. A panic there is passed on to the caller.
pub async fn on_own_thread<T: Send + 'static>(
    work: impl FnOnce(&Worker) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let (files_timed_out, mut timeouts) = unbounded_channel();
    let worker = Worker { runtime: Handle::current(), files_timed_out };
    let (done, result) = oneshot::channel();
    let run = move || done.send(panic::catch_unwind(AssertUnwindSafe(|| work(&worker)))).is_ok();
    thread::Builder::new().stack_size(STACK_SIZE).spawn(run).map_err(Error::io("start a thread"))?;
    tokio::select! {
        Ok(result) = result => result.unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Some(()) = timeouts.recv() => Err(files_not_read()),
        else => Err(Error::usage("a thread ended without a result")),
    }
}

impl Worker {
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(Box::pin(work))
    }

    /// Fails if `read` takes longer than the limit. A read from a pipe that never closes cannot be interrupted, so the
    /// caller gets its error while this thread is still blocked.
    pub fn reading_files<T>(
        &self,
        limit: Option<Duration>,
        read: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(limit) = limit else { return read() };
        let (is_reading, ended) = mpsc::channel::<()>();
        let files_timed_out = self.files_timed_out.clone();
        let watch = move || {
            let is_late = ended.recv_timeout(limit.max(MIN_LIMIT)) == Err(RecvTimeoutError::Timeout);
            if is_late {
                files_timed_out.send(()).ok();
            }
            is_late
        };
        let watcher = thread::Builder::new().spawn(watch).map_err(Error::io("start a thread"))?;
        let result = read();
        drop(is_reading);
        if watcher.join().unwrap_or(true) { Err(files_not_read()) } else { result }
    }
}

fn files_not_read() -> Error {
    Error::usage("the files were not read within --timeout; raise it, or give fewer files")
}

/// `None` if `work` takes longer than the limit, or cannot be started. Its thread is then left to finish.
pub fn within<T: Send + 'static>(limit: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (is_working, ended) = mpsc::channel::<()>();
    let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let _is_working = is_working;
        work()
    });
    let worker = worker.ok()?;
    if ended.recv_timeout(limit.max(MIN_LIMIT)) == Err(RecvTimeoutError::Timeout) {
        return None;
    }
    Some(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
}
