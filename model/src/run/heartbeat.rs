//! Evidence that a node is alive now. The `Ready` condition is not enough, as it lags a failure by 40 to 50 seconds.

use std::time::Duration;

/// How long `Ready` must hold on a node that has no Lease and posts no new status. The node controller marks a
/// silent node within 50 seconds, and may first have to elect a new leader.
const READY_HOLD: Duration = Duration::from_secs(90);

/// A node's latest heartbeat. Its times come from the node's clock, which may be wrong, so they are only compared with
/// each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heartbeat {
    /// A kubelet renews its Lease four times in each `duration`.
    Lease { renewed_at: Option<String>, duration: Duration },
    /// The node has no Lease. This is the `lastHeartbeatTime` of its `Ready` condition.
    NodeStatus { posted_at: String },
    /// The node has neither a Lease nor a status heartbeat, so no kubelet has ever reported for it.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SignOfLife {
    LeaseRenewed,
    StatusPosted,
    ReadyHeld,
    ReadyAlone,
}

impl Heartbeat {
    /// Returns the evidence that the node has been alive since `earlier` was read, which was `waited` ago. The caller
    /// must also check that the node is Ready.
    pub fn sign_of_life(&self, earlier: &Self, waited: Duration) -> Option<SignOfLife> {
        match (earlier, self) {
            (_, Self::Lease { .. }) => (self != earlier).then_some(SignOfLife::LeaseRenewed),
            (Self::Lease { .. }, _) | (Self::NodeStatus { .. }, Self::Absent) => None,
            (_, Self::NodeStatus { .. }) if self != earlier => Some(SignOfLife::StatusPosted),
            (_, Self::NodeStatus { .. }) => (waited >= READY_HOLD).then_some(SignOfLife::ReadyHeld),
            (Self::Absent, Self::Absent) => Some(SignOfLife::ReadyAlone),
        }
    }

    /// The time within which a live node produces new evidence.
    pub fn due_within(&self) -> Duration {
        match self {
            Self::Lease { duration, .. } => *duration,
            Self::NodeStatus { .. } => READY_HOLD,
            Self::Absent => Duration::ZERO,
        }
    }

    /// Describes the last heartbeat of a node that has produced no new evidence.
    pub fn describe_silence(&self, node: &str) -> String {
        match self {
            Self::Lease { renewed_at: None, .. } => {
                format!("{node} has not renewed its Lease since the Lease was created")
            }
            Self::Lease { renewed_at: Some(renewed_at), .. } => {
                format!("{node} has not renewed its Lease since {renewed_at}")
            }
            Self::NodeStatus { posted_at } => {
                format!("{node} has no Lease, and has not posted its status since {posted_at}")
            }
            Self::Absent => format!("{node} has no Lease or heartbeat any more"),
        }
    }
}

impl SignOfLife {
    /// Returns a sentence that says which evidence was accepted for `nodes`.
    pub fn describe(self, nodes: &str) -> String {
        let evidence = match self {
            Self::LeaseRenewed => "a renewed Lease".to_owned(),
            Self::StatusPosted => "a new status heartbeat, since there is no Lease".to_owned(),
            Self::ReadyHeld => format!("Ready held for {}s, since there is no Lease", READY_HOLD.as_secs()),
            Self::ReadyAlone => "the Ready condition alone, since there is no Lease or heartbeat".to_owned(),
        };
        format!("evidence of life from {nodes}: {evidence}")
    }
}
