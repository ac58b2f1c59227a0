//! How a run cordons and drains nodes.

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::{Gap, check_ids};

/// Every call is idempotent, and every read is strongly consistent.
pub trait NodeDriver: Send + Sync {
    /// Marks the cordon with `owner` in the same write. A node that is cordoned already is left as it is.
    fn cordon<'a>(&'a self, node: &'a str, owner: &'a str) -> BoxFuture<'a, Result<(), Gap>>;

    /// Uncordons the node only if its cordon is marked with `owner`.
    fn uncordon<'a>(&'a self, node: &'a str, owner: &'a str) -> BoxFuture<'a, Result<(), Gap>>;

    /// Lists the pods that a drain would evict from `node`, or from every node if that is `None`. This excludes static
    /// pods, DaemonSet pods, and finished pods that are not being deleted.
    fn evictable_pods<'a>(&'a self, node: Option<&'a str>) -> BoxFuture<'a, Result<Vec<EvictablePod>, Gap>>;

    fn evict<'a>(&'a self, pod: &'a EvictablePod) -> BoxFuture<'a, Result<Eviction, Gap>>;

    /// False once the pod has been deleted, even if another has its name by then.
    fn exists<'a>(&'a self, pod: &'a EvictablePod) -> BoxFuture<'a, Result<bool, Gap>>;
}

/// A pod that a drain evicts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EvictablePod {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub node: String,
    /// The pod's Deployment or other controller, as `Kind/namespace/name`. For a CronJob's Job, this is the CronJob.
    pub workload: String,
    pub is_terminating: bool,
    pub losses: Vec<Loss>,
}

impl EvictablePod {
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}

/// Something that an eviction destroys permanently. Part of the journal format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// No controller will recreate the pod.
    BarePod,
    /// The pod has an `emptyDir` on the node's disk.
    EmptyDirData,
}

impl Loss {
    pub const ALL: [Self; 2] = [Self::BarePod, Self::EmptyDirData];

    /// The flag by which the user consents to this loss.
    pub fn flag(self) -> &'static str {
        match self {
            Self::BarePod => "--delete-bare-pods",
            Self::EmptyDirData => "--delete-emptydir-data",
        }
    }

    /// The check that reports this loss. A waiver of its finding also counts as consent.
    pub fn check(self) -> &'static str {
        match self {
            Self::BarePod => check_ids::BARE_POD,
            Self::EmptyDirData => check_ids::LOCAL_DATA,
        }
    }

    /// A clause that follows the pod's name in a message.
    pub fn describe(self) -> &'static str {
        match self {
            Self::BarePod => "has no controller to make it again",
            Self::EmptyDirData => "has data in an emptyDir",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Eviction {
    Begun,
    /// The API server refused for now, usually because of a PodDisruptionBudget. The text is its message.
    Refused(String),
}
