//! The journal's format: one entry for each thing that happened, or is about to.

use std::collections::BTreeSet;
use std::fmt;

use holdshort_model::Plan;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Charter, Hop, Member, StepKey};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub holdshort_journal: u32,
    pub number: u64,
    pub at: Timestamp,
    /// The id of the holder that wrote it.
    pub by: String,
    pub event: Event,
}

impl Entry {
    pub const FORMAT: u32 = 1;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// Takes the lease too.
    Began {
        holder: Holder,
        charter: Box<Charter>,
        hop: Hop,
    },
    Acquired {
        holder: Holder,
        took_over: bool,
    },
    Heartbeat,
    /// A create has an API server.
    Identified {
        server: String,
        uid: String,
    },
    Amended {
        plan: Box<Plan>,
        redacted: BTreeSet<String>,
    },
    Accepted {
        problems: BTreeSet<String>,
    },
    HopBegan(Hop),
    /// Nodes that came after the hop began.
    Joined(Vec<Member>),
    /// Written before the cordon is.
    Cordoning {
        node: String,
    },
    Uncordoned {
        node: String,
    },
    /// Written before anything is started.
    Intent {
        step: StepKey,
        token: String,
        /// Where a command's output goes.
        output: Option<String>,
        /// The system pods that must serve again afterwards.
        had: BTreeSet<String>,
    },
    /// The cloud's name for the operation.
    Following {
        handle: String,
    },
    Ended(Outcome),
    /// What was last seen down of the control plane, while the started step's own node was up.
    OthersDown(Vec<String>),
    Done {
        step: StepKey,
        proof: Proof,
        replacement: Option<Member>,
    },
    HopDone,
    /// Releases the lease, as do the two below.
    Halted(Halt),
    Finished,
    Abandoned,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder {
    pub id: String,
    pub host: String,
    pub pid: u32,
}

impl Holder {
    pub fn this_process() -> Self {
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        Self { id: uuid::Uuid::new_v4().to_string(), host, pid: std::process::id() }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "process {} on {}", self.pid, self.host)
    }
}

/// What became of an action. Whether its step is done is for the cluster to say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Succeeded,
    Failed(String),
    /// It was turned down, and changed nothing.
    Refused(String),
    /// The cloud has no trace of the request.
    NotStarted,
    Unknown(String),
}

/// Why a step counts as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proof {
    /// The cluster, the step's `done` command or, for an add-on, the cloud showed it afterwards.
    Verified,
    /// They showed it beforehand, and nothing was run.
    Found,
    /// Its exit code is all that there is to go by.
    ExitCode,
    EarlierRun,
    NodeGone,
    /// The user passed `--assume-done`.
    Assumed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Halt {
    pub step: Option<StepKey>,
    pub reason: String,
    pub seen: Vec<String>,
    pub advice: Advice,
}

/// The way on from a halt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    /// Nothing is wrong.
    Resume,
    /// Mend what was seen, then resume.
    Mend,
    /// The same, or else accept the problems with these ids.
    MendOrAccept(BTreeSet<String>),
    /// Bring the control plane back. No flag gets past this.
    RestoreQuorum,
    /// The step's command or operation goes on by itself, and a resume waits for it.
    StillRunning,
    /// Only a person can tell whether to run the step again.
    Decide,
}
