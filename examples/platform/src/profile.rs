//! How an Acme cluster is recognised, and how Acme upgrades its nodes. The generic checks go by this.

use holdshort::checks::platform::{
    GENERIC, NodeRules, PlatformProfile, PoolToRoll, Rollout, RolloutStrategy,
};
use holdshort::model::Detection;

const POOL_LABEL: &str = "acme.example/pool";

pub const ACME: PlatformProfile = PlatformProfile {
    name: "acme",
    title: "Acme",
    detection: Detection { node_labels: &[POOL_LABEL], pool_labels: &[POOL_LABEL], ..Detection::NONE },
    is_managed: true,
    nodes: NodeRules { rollout, keeps_machines: false, ..GENERIC.nodes },
    ..GENERIC
};

/// Acme starts a new node for every old one before it drains any.
fn rollout(pool: &PoolToRoll) -> Rollout {
    Rollout::new(RolloutStrategy::Replaced, pool.nodes.len(), 0)
}
