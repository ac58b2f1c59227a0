//! The lock that a run holds in its cluster, so that a run from another store or machine can see it.

use std::fmt;

use futures::future::BoxFuture;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Fact, Gap, Version};

/// Where the lock is kept. Every cluster has the `default` namespace, and managed platforms let users write to it.
pub const LOCK_NAMESPACE: &str = "default";
pub const LOCK_NAME: &str = "holdshort-run";

pub trait LockStore: Send + Sync {
    /// Returns `None` if no run has ever locked the cluster.
    fn read_lock(&self) -> BoxFuture<'_, Result<Option<StoredLock>, Gap>>;

    /// A compare-and-swap: false if the stored lock is no longer at `revision`, where `None` means absent.
    fn write_lock<'a>(
        &'a self,
        lock: &'a RunLock,
        revision: Option<&'a str>,
    ) -> BoxFuture<'a, Result<bool, Gap>>;
}

#[derive(Clone, Debug)]
pub struct StoredLock {
    pub lock: RunLock,
    pub revision: String,
}

/// The contents of the lock. It stays held while its run is halted, and never expires by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunLock {
    pub state: LockState,
    /// Identifies the run across all stores.
    pub run_uid: String,
    /// The run's number in `store`.
    pub run: u64,
    pub store: String,
    /// The id under which the holding process writes to the journal.
    pub process_uid: String,
    pub host: String,
    pub pid: u32,
    pub renewed_at: Timestamp,
    pub last_attempt: Option<StartedAttempt>,
    /// The run's control-plane nodes, so that the next run notices if one is gone.
    pub control_plane: Vec<String>,
    pub control_plane_size: usize,
    /// Set when a run finishes. After this time the control plane may have been made smaller on purpose.
    pub control_plane_until: Option<Timestamp>,
}

impl Fact for RunLock {
    const ID: &'static str = "kubernetes/run-lock";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LockState {
    #[default]
    Released,
    Running,
    Halted,
}

impl RunLock {
    pub fn is_held(&self) -> bool {
        self.state != LockState::Released
    }

    /// What is known about the holder, one clause on each line.
    pub fn details(&self) -> Vec<String> {
        let state = match self.state {
            LockState::Running => format!("it last reported at {:.0}", self.renewed_at),
            LockState::Halted => format!("it halted at {:.0}", self.renewed_at),
            LockState::Released => format!("it ended at {:.0}", self.renewed_at),
        };
        let step = self
            .last_attempt
            .iter()
            .map(|attempt| format!("the last step that it started is {}", attempt.step));
        [format!("the Lease {LOCK_NAMESPACE}/{LOCK_NAME} names {self}"), state]
            .into_iter()
            .chain(step)
            .collect()
    }
}

impl fmt::Display for RunLock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.run_uid.is_empty() {
            return f.write_str("a holder whose details cannot be read");
        }
        write!(f, "run {} of {} (process {} on {})", self.run, self.store, self.pid, self.host)
    }
}

/// A record, outside the journal, that a step was started. It shows when a journal has lost entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartedAttempt {
    pub run_uid: String,
    /// The number of the journal entry that recorded the intent to start the step.
    pub entry: u64,
    pub token: String,
    pub hop: Option<Version>,
    pub step: StepKey,
    pub output: Option<String>,
}

/// Names a step within one target version of one cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StepKey {
    pub id: String,
    pub node: Option<String>,
}

impl fmt::Display for StepKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node {
            Some(node) => write!(f, "{} on {node}", self.id),
            None => f.write_str(&self.id),
        }
    }
}
