//! Decides whether the cluster's lock may be taken from another run.

use std::time::Duration;

use futures::future::{Either, select};
use holdshort_model::run::{LockState, RunLock};
use jiff::{SignedDuration, Timestamp};

use crate::process::Process;
use crate::{Backends, Holder};

/// How often a run that is waiting renews the cluster's lock.
pub const LOCK_RENEWAL: Duration = Duration::from_secs(10);
/// How long to wait for the holder to renew the lock.
const RENEWAL_WAIT: Duration = Duration::from_secs(30);
/// If the last renewal is older than this, there is no need to wait. The margin allows for clock skew.
const STALE_LOCK_AGE: SignedDuration = SignedDuration::from_mins(5);

/// With `--take-over` the user says that the other run is gone. Returns any evidence that it is still alive.
pub async fn why_not_take_over(lock: &RunLock, backends: Backends<'_>) -> Option<String> {
    if let Some(output) = lock.last_attempt.as_ref().and_then(|attempt| attempt.output.as_ref())
        && backends.launcher.poll(output).await == Ok(Process::Running)
    {
        return Some("that step's command is still running on this machine".to_owned());
    }
    let holder = Holder { id: lock.process_uid.clone(), host: lock.host.clone(), pid: lock.pid };
    if lock.state != LockState::Running
        || holder.is_dead()
        || Timestamp::now().duration_since(lock.renewed_at) > STALE_LOCK_AGE
    {
        return None;
    }
    let began = backends.frontend.elapsed();
    while backends.frontend.elapsed().saturating_sub(began) < RENEWAL_WAIT {
        backends
            .frontend
            .waiting(None, &format!("{}s, to see whether {lock} renews its Lease", RENEWAL_WAIT.as_secs()));
        if let Either::Left(_) =
            select(backends.frontend.interruption(), backends.frontend.sleep(Duration::from_secs(1))).await
        {
            return Some("the wait to see whether it renews its Lease was interrupted".to_owned());
        }
        match backends.lock.read_lock().await {
            Ok(Some(now)) if now.lock.is_held() && now.lock != *lock => {
                return Some("it has just renewed the Lease, so it is alive".to_owned());
            }
            Ok(Some(now)) if now.lock.is_held() => {}
            Ok(_) => return None,
            Err(gap) => return Some(format!("its Lease cannot be read: {gap}")),
        }
    }
    None
}
