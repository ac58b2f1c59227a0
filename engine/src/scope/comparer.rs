//! Compares nodes with the plan's target state, using the same comparison as a run and `verify`.

use std::collections::BTreeSet;

use holdshort_model::facts::Node;
use holdshort_model::plan::Pool;
use holdshort_model::target::{Aspect, ClusterState, Target};
use holdshort_model::{Facts, Version};

use super::{Effect, describes_nodes};
use crate::Change;
use crate::target::cluster_state;

pub struct Comparer {
    target: Target,
    cluster: ClusterState,
    from: Version,
    pub control_plane_moves: bool,
}

impl Comparer {
    /// Returns `None` if the plan states only versions, or if the cluster was not read completely.
    pub fn new(change: &Change, facts: &Facts) -> Option<Self> {
        let plan = &change.plan;
        if plan.components.is_empty() && !plan.pools.iter().any(describes_nodes) {
            return None;
        }
        Some(Self {
            target: Target::at(plan, change.to().ok()?, &BTreeSet::new()),
            cluster: cluster_state(change, facts).ok()?,
            from: change.from().ok()?.clone(),
            control_plane_moves: change.moves_control_plane(),
        })
    }

    pub fn effect_on(&self, node: &Node, pool: &Pool) -> Option<Effect> {
        let comparison = self.target.compare_node(&self.cluster, &node.name);
        let needs_new_node = |aspect| !matches!(aspect, Aspect::Version | Aspect::Labels);
        if comparison.unmet.iter().any(|difference| needs_new_node(difference.aspect)) {
            return Some(Effect::Replaced);
        }
        // A file that upgrades a cluster repeats the image and size of every pool, including pools that it does not
        // upgrade.
        let is_restated = self.control_plane_moves
            && pool.image_version.is_none()
            && pool.launch_template_version.is_none();
        (!comparison.unverified.is_empty() && !is_restated).then_some(Effect::MayBeReplaced)
    }

    /// Whether a component of the node itself, such as containerd, is to change while Kubernetes does not.
    pub fn has_old_component(&self, node: &Node) -> bool {
        self.target.compare_node(&self.cluster, &node.name).unverified.is_empty()
            && self.target.may_have_hidden_difference(&self.cluster, &node.name, &self.from)
    }
}
