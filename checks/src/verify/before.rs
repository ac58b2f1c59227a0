//! The summary of the `--before` snapshot that `verify` compares the cluster with.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::target::resized_pools;
use holdshort_engine::{Clock, Engine};
use holdshort_model::facts::{BatchWorkloads, Nodes, Pods, Workload, Workloads};
use holdshort_model::{Fact, Facts, Gap, Plan, Snapshot};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::replicas::Replicas;
use super::{late_snapshot, lost_volume};

#[derive(Serialize, Deserialize)]
pub struct Before {
    pub(super) taken_at: Timestamp,
    /// The evidence that the snapshot is already at the target. `None` if it is not.
    pub(super) sign_of_target: Option<String>,
    pub(super) workloads: BTreeMap<Workload, EarlierReplicas>,
    pub(super) nodes: Nodes,
    /// The subjects of the claims and volumes that were broken already.
    pub(super) broken_storage: BTreeSet<String>,
    /// The pools for which the plan sets a different node count from the one in the snapshot.
    pub(super) resized: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub struct EarlierReplicas {
    pub available: usize,
    pub unavailable: usize,
    pub ready_pods: usize,
    /// For a DaemonSet or a static pod, its Ready pods in each pool.
    pub ready_pods_by_pool: BTreeMap<String, usize>,
    pub is_settled: bool,
}

impl Fact for Before {
    const ID: &'static str = "verify/before";
}

impl Before {
    /// `plan` is the one that is being verified, which need not be the snapshot's own.
    pub fn of(engine: &Engine, plan: &Plan, snapshot: &Snapshot) -> Result<Self, Gap> {
        let (change, facts) = engine.derive(plan, &snapshot.facts, Clock::at(snapshot.taken_at));
        let (nodes, pods) = (facts.get::<Nodes>().whole()?, facts.get::<Pods>().whole()?);
        let resized = resized_pools(&change, &facts);
        Ok(Self {
            taken_at: snapshot.taken_at,
            sign_of_target: late_snapshot::evidence_of_target(plan, &change, &facts, &resized),
            workloads: earlier_replicas(nodes, pods, &facts, change.clock),
            nodes: nodes.clone(),
            broken_storage: lost_volume::broken_subjects(&facts),
            resized,
        })
    }

    /// Whether the snapshot was taken before the change. One that is already at the target may include damage from the
    /// change, so it cannot show that a problem existed before.
    pub fn predates_change(&self) -> bool {
        self.sign_of_target.is_none()
    }
}

/// Summarises each workload's replicas. A snapshot from an earlier holdshort release has no workload statuses, so their
/// pods are counted instead.
fn earlier_replicas(
    nodes: &Nodes,
    pods: &Pods,
    facts: &Facts,
    clock: Clock,
) -> BTreeMap<Workload, EarlierReplicas> {
    let (statuses, batch) = (facts.get::<Workloads>().value(), facts.get::<BatchWorkloads>().value());
    let summarise = |replicas: Replicas| {
        let mut ready_pods_by_pool = BTreeMap::new();
        if replicas.workload.is_per_node() {
            for node in replicas.ready.iter().filter_map(|pod| nodes.named(pod.node.as_ref()?)) {
                *ready_pods_by_pool.entry(node.group().to_owned()).or_default() += 1;
            }
        }
        let available = replicas.available.max(replicas.ready.len());
        let earlier = EarlierReplicas {
            available,
            unavailable: replicas.wanted.saturating_sub(available),
            ready_pods: replicas.ready.len(),
            ready_pods_by_pool,
            is_settled: replicas.is_settled(),
        };
        (replicas.workload.clone(), earlier)
    };
    Replicas::for_all_workloads(nodes, pods, statuses, batch, None, clock)
        .into_iter()
        .map(summarise)
        .collect()
}
