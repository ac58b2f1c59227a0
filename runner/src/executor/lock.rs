//! Manages the cluster's lock, a Kubernetes Lease that keeps out runs whose journals are in other stores. A successful
//! write to it also proves that etcd accepts writes.

use std::time::Duration;

use holdshort_model::Cause;
use holdshort_model::Gap;
use holdshort_model::run::{LOCK_NAME, LOCK_NAMESPACE, LockState, RunLock, StartedAttempt};
use jiff::{SignedDuration, Timestamp};

use super::Executor;
use super::wait::{PollResult, Stop};
use crate::{Advice, RUNBOOK_SPAN, Scope, State, why_not_take_over};

/// How many times a write is retried after a conflict with another writer.
const MAX_CONFLICTS: usize = 5;

enum LockFailure {
    HeldByAnother(Box<RunLock>),
    /// The lock has an attempt of this run that the journal lacks.
    LaterAttempt(Box<StartedAttempt>),
    Unavailable(Gap),
}

impl Executor<'_> {
    /// Takes the lock when a process starts or resumes the run. If the API server is down the run goes on without it,
    /// since its retry may be the repair.
    pub(super) async fn acquire_lock(&mut self) -> Result<(), Stop> {
        if let Err(details) = self.consider_take_over().await {
            return Err(self.halt("another run holds the cluster, and is alive", details, Advice::OtherRun));
        }
        self.lock_if_possible(None).await
    }

    /// Writes the lock before anything is changed, and halts if it cannot. `attempt` is the attempt that is about to
    /// start.
    pub(super) async fn require_lock(&mut self, attempt: Option<&StartedAttempt>) -> Result<(), Stop> {
        let mut poller = self.new_poller(Duration::ZERO, self.recovery_timeout());
        while let Some(gap) = self.lock_or_halt(attempt).await? {
            let details = vec![self.reword_if_restarting(gap.clone()).to_string()];
            if self.poll(&mut poller, &details).await? == PollResult::TimedOut {
                let lease = format!("the Lease {LOCK_NAMESPACE}/{LOCK_NAME} cannot be written");
                return Err(if gap.is_transient() {
                    self.halt(
                        format!("etcd may not be accepting writes: {lease}"),
                        details,
                        Advice::RestoreQuorum,
                    )
                } else {
                    self.halt(lease, details, Advice::Fix)
                });
            }
        }
        Ok(())
    }

    /// Tries once to write the lock. Halts if another run holds it, but not if it cannot be read or written.
    pub(super) async fn lock_if_possible(&mut self, attempt: Option<&StartedAttempt>) -> Result<(), Stop> {
        self.lock_or_halt(attempt).await.map(drop)
    }

    /// Publishes the run's state in the lock, if this process holds it. A failure is ignored.
    pub(super) async fn refresh_lock(&mut self, state: LockState) {
        self.last_lock_write = self.backends.frontend.elapsed();
        if self.is_api_server_down || self.run().spec.cluster.uid.is_none() {
            return;
        }
        let process = self.journal.writer();
        if let Ok(Some(stored)) = self.backends.lock.read_lock().await
            && stored.lock.is_held()
            && stored.lock.process_uid == process
        {
            let lock = RunLock { state, renewed_at: Timestamp::now(), ..stored.lock };
            self.backends.lock.write_lock(&lock, Some(&stored.revision)).await.ok();
        }
    }

    pub(super) async fn release_lock_of_finished_run(&mut self) -> Result<(), Stop> {
        // The next `step` command is a separate run, and must still notice a control-plane node that has gone in
        // between.
        let validity = if self.run().spec.scope == Scope::Line { RUNBOOK_SPAN } else { SignedDuration::ZERO };
        let until = Timestamp::now().checked_add(validity).ok();
        let finished = RunLock { control_plane_until: until, ..self.new_lock(LockState::Released) };
        let mut poller = self.new_poller(Duration::ZERO, self.recovery_timeout());
        // Another run that has taken the lock over keeps it.
        while let Err(LockFailure::Unavailable(gap)) = self.write_lock(finished.clone()).await {
            // The credentials for a new cluster may not have RBAC permission for Leases.
            if self.run().spec.is_create() && gap.cause == Cause::Denied {
                break;
            }
            let details = vec![gap.to_string()];
            if self.poll(&mut poller, &details).await? == PollResult::TimedOut {
                return Err(self.halt(
                    "every step is done, but the cluster's Lease cannot be released",
                    details,
                    Advice::Fix,
                ));
            }
        }
        Ok(())
    }

    /// The cluster may no longer exist, so a failure to release the lock does not stop the run from being abandoned.
    pub(super) async fn release_lock_of_abandoned_run(&mut self) -> Result<(), Stop> {
        self.consider_take_over().await.ok();
        match self.write_lock(self.new_lock(LockState::Released)).await {
            Ok(()) | Err(LockFailure::LaterAttempt(_)) => Ok(()),
            Err(LockFailure::HeldByAnother(other)) => {
                self.note(format!("the cluster's Lease stays with {other}")).await
            }
            Err(LockFailure::Unavailable(gap)) => {
                let remedy =
                    "`holdshort abandon --take-over --context CONTEXT` releases it once the cluster answers";
                self.note(format!("the cluster's Lease could not be released ({gap}); {remedy}")).await
            }
        }
    }

    /// With `--take-over`, checks that the lock's holder is gone. The error is the evidence that it is alive.
    async fn consider_take_over(&mut self) -> Result<(), Vec<String>> {
        if !self.options.take_over || self.run().spec.cluster.uid.is_none() {
            return Ok(());
        }
        self.backends.frontend.reading(None, "the cluster's Lease");
        let stored = self.backends.lock.read_lock().await.ok().flatten();
        let Some(other) = stored.map(|stored| stored.lock).filter(|lock| !self.may_take_lock(lock)) else {
            return Ok(());
        };
        if let Some(why) = why_not_take_over(&other, self.backends).await {
            return Err(other.details().into_iter().chain([why]).collect());
        }
        self.taken_over_process = Some(other.process_uid);
        Ok(())
    }

    /// Returns the gap if the lock cannot be read or written.
    async fn lock_or_halt(&mut self, attempt: Option<&StartedAttempt>) -> Result<Option<Gap>, Stop> {
        let lock = RunLock { last_attempt: attempt.cloned(), ..self.new_lock(LockState::Running) };
        match self.write_lock(lock).await {
            Ok(()) => Ok(None),
            Err(LockFailure::Unavailable(gap)) => Ok(Some(gap)),
            Err(LockFailure::LaterAttempt(later)) => {
                self.require_complete_journal(Some(*later)).await.map(|()| None)
            }
            Err(LockFailure::HeldByAnother(other)) => {
                Err(self.halt("another run holds the cluster", other.details(), Advice::OtherRun))
            }
        }
    }

    async fn write_lock(&mut self, mut lock: RunLock) -> Result<(), LockFailure> {
        // A run that creates a cluster has nothing to lock until the API server has responded.
        if self.run().spec.cluster.uid.is_none() {
            return Ok(());
        }
        self.last_lock_write = self.backends.frontend.elapsed();
        self.backends.frontend.reading(self.current_key(), "the cluster's Lease");
        for _ in 0..MAX_CONFLICTS {
            let stored = self.backends.lock.read_lock().await.map_err(LockFailure::Unavailable)?;
            let (found, revision) = stored.map(|stored| (stored.lock, stored.revision)).unzip();
            let found = found.unwrap_or_default();
            if !self.may_take_lock(&found) {
                return Err(LockFailure::HeldByAnother(found.into()));
            }
            if let Some(earlier) = found.last_attempt.filter(|attempt| attempt.run_uid == lock.run_uid) {
                if lock.is_held() && !self.run().tokens.contains(&earlier.token) {
                    return Err(LockFailure::LaterAttempt(earlier.into()));
                }
                lock.last_attempt.get_or_insert(earlier);
            }
            // The API server stores nothing for an update that changes nothing, and etcd would then go untested.
            lock.renewed_at = Timestamp::now();
            if self
                .backends
                .lock
                .write_lock(&lock, revision.as_deref())
                .await
                .map_err(LockFailure::Unavailable)?
            {
                return Ok(());
            }
        }
        Err(LockFailure::Unavailable(Gap::new(
            Cause::ServerError,
            "another client keeps updating the Lease",
            "",
        )))
    }

    /// Whether this process may overwrite the lock that it found in the cluster.
    fn may_take_lock(&self, found: &RunLock) -> bool {
        let run = self.run();
        // A process of this run that our journal does not list is working from another copy of the journal.
        let is_this_run = found.run_uid == run.uid
            && (run.holders.contains(&found.process_uid) || found.state == LockState::Halted);
        !found.is_held()
            || is_this_run
            || self.options.ended_runs.contains(&found.run_uid)
            || self.taken_over_process.as_ref() == Some(&found.process_uid)
    }

    fn new_lock(&self, state: LockState) -> RunLock {
        let run = self.run();
        let (host, pid) = match &run.state {
            State::Held(holder) => (holder.host.clone(), holder.pid),
            _ => Default::default(),
        };
        RunLock {
            state,
            run_uid: run.uid.clone(),
            run: self.journal.id,
            store: self.options.store_name.clone(),
            process_uid: self.journal.writer().to_owned(),
            host,
            pid,
            renewed_at: Timestamp::now(),
            last_attempt: None,
            control_plane: run.hop.control_plane().map(|member| member.name.clone()).collect(),
            control_plane_size: run.hop.control_plane_size,
            control_plane_until: None,
        }
    }
}
