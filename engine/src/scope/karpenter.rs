//! Decides whether Karpenter, or a cloud's managed Karpenter, replaces a node automatically after the control plane is
//! upgraded.

use std::collections::BTreeMap;

use holdshort_model::facts::{KARPENTER_POOL, KarpenterPools, Labels, Node};

use crate::platform::NodeKind;
use crate::prelude::*;

/// What keeps Karpenter from replacing a node that is behind the control plane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle<'a> {
    /// The node image is pinned, by the EC2NodeClass with this name.
    PinnedImage(&'a str),
    ZeroBudget,
    DoNotDisrupt,
}

/// Whether the change makes Karpenter treat its nodes as drifted. The node image usually depends only on the minor
/// version.
pub fn drifts(change: &Change) -> bool {
    let (Ok(from), Ok(to)) = (change.from(), change.to()) else { return false };
    if change.profile().is_ok_and(|profile| profile.nodes.karpenter_follows_patches) {
        from.compare(to).is_lt()
    } else {
        from.minor() < to.minor()
    }
}

pub fn obstacle<'a>(karpenter: &'a KarpenterPools, node: &Node) -> Option<Obstacle<'a>> {
    let pool = karpenter.pools.get(node.group());
    if let Some(class) = pool.and_then(|pool| pool.pinned_by.as_deref()) {
        Some(Obstacle::PinnedImage(class))
    } else if pool.is_some_and(|pool| pool.at_once(1) == 0) {
        Some(Obstacle::ZeroBudget)
    } else {
        karpenter.do_not_disrupt.contains(&node.name).then_some(Obstacle::DoNotDisrupt)
    }
}

/// The nodes that Karpenter owns, of those given.
pub fn nodes<'a>(
    change: &Change,
    nodes: impl Iterator<Item = &'a Node>,
    labels: &BTreeMap<String, Labels>,
) -> impl Iterator<Item = &'a Node> {
    nodes.filter(|node| {
        labels.get(&node.name).is_some_and(|own| {
            own.contains_key(KARPENTER_POOL) || change.registry.node_kind(node, own) == NodeKind::OfKarpenter
        })
    })
}
