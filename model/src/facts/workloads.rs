//! Facts about the desired and current state of workloads, including the progress of their rollouts.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Condition, Workload, is_default};

list_fact! {
    /// The Deployments, StatefulSets and DaemonSets that are not being deleted.
    Workloads(WorkloadStatus) = "kubernetes/workloads"
}

list_fact! {
    /// The bare pods and the owners, other than Jobs, whose pods are meant to end: a pod is not restarted when it
    /// exits, or a bare one has succeeded.
    BatchWorkloads(Workload) = "kubernetes/batch-workloads"
}

impl Workloads {
    pub const KINDS: [&str; 3] = ["DaemonSet", "Deployment", "StatefulSet"];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkloadStatus {
    pub workload: Workload,
    /// Reveals a write between two reads, even one that restored the same counts. This field is not stored.
    #[serde(skip)]
    pub resource_version: String,
    /// The workload's `replicas` or, for a DaemonSet, the number of nodes that should run it.
    pub wanted: u32,
    pub available: u32,
    /// The controller still has old pods to replace. This is false if the workload is paused, has the `OnDelete`
    /// strategy, or has reached its partition.
    #[serde(skip_serializing_if = "is_default")]
    pub is_updating: bool,
    /// `observedGeneration` is behind, so the status describes an earlier spec.
    #[serde(skip_serializing_if = "is_default")]
    pub is_unobserved: bool,
    /// The status changed while the cluster was being read, which shows that the controller is active.
    #[serde(skip_serializing_if = "is_default")]
    pub is_changing: bool,
    /// A Deployment's `Available` condition: no more than `maxUnavailable` of its pods are unavailable.
    #[serde(skip_serializing_if = "is_default")]
    pub has_minimum_available: bool,
    /// The time by which a Deployment's rollout must next make progress.
    #[serde(skip_serializing_if = "is_default")]
    pub progress_deadline: Option<Timestamp>,
    /// A Deployment's `Progressing` condition, if that is false.
    #[serde(skip_serializing_if = "is_default")]
    pub not_progressing: Option<Condition>,
    /// A Deployment's `ReplicaFailure` condition, which says why its pods cannot be created.
    #[serde(skip_serializing_if = "is_default")]
    pub replica_failure: Option<Condition>,
}
