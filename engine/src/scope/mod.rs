//! Works out which nodes a change affects, by comparing the plan's target state with the cluster.

mod comparer;
pub mod karpenter;
mod left_alone;
mod members;
mod table;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use holdshort_model::facts::{KarpenterPools, Node, NodeLabels, Nodes, Role};
use holdshort_model::plan::{ForEach, Pool};
use holdshort_model::{Facts, Plan, WrittenVersion};

use self::comparer::Comparer;
use self::left_alone::pools_left_alone;
use self::members::Members;
pub use self::table::table;
use crate::Change;
use crate::detect::group_by;
use crate::target::resized_pools;

/// What happens to a node, apart from being upgraded to the plan's target version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The node is updated, because of its pool's own version, a component on it, or a step of the plan.
    Updated,
    /// It gets another image, size or launch template.
    Replaced,
    /// The plan states an image, size or launch template, and the node does not show whether it already has it.
    MayBeReplaced,
    /// Karpenter replaces the node after the control plane is upgraded.
    Follows,
    Removed,
    /// Its pool shrinks, and the platform chooses which nodes go.
    MayBeRemoved,
}

#[derive(Clone, Copy)]
pub struct Resize {
    pub from: usize,
    pub to: usize,
}

#[derive(Default)]
pub struct Scope {
    /// The pools that do not follow the plan's target version.
    pools_left_alone: BTreeSet<String>,
    /// The effect on each node, by node name.
    effects: HashMap<String, Effect>,
    /// The plan's pools that get new or updated nodes for another reason than the target version.
    changed_pools: BTreeSet<String>,
    resizes: BTreeMap<String, Resize>,
    /// The index of each pool in the plan, by pool name.
    pool_indexes: HashMap<String, usize>,
    /// For a Terraform pool that no node label names: the pool that each node is assumed to be in, by node name.
    assumed_pools: HashMap<String, String>,
    /// The nodes that Karpenter will not replace, in pools that the plan does not name.
    held_back: HashSet<String>,
    pub saw_karpenter_pools: bool,
}

impl Scope {
    pub fn of(change: &Change, facts: &Facts) -> Self {
        let plan = &change.plan;
        let nodes = facts.get::<Nodes>().value().map_or(&[][..], |nodes| nodes);
        let no_labels = BTreeMap::new();
        let labels = facts.get::<NodeLabels>().value().map_or(&no_labels, |labels| &labels.0);
        let groups = group_by(nodes, |node| node.group());
        let mut scope = Self {
            pools_left_alone: pools_left_alone(plan, &groups),
            pool_indexes: plan.pools.iter().enumerate().map(|(at, pool)| (pool.name.clone(), at)).collect(),
            ..Self::default()
        };
        if change.is_create() {
            return scope;
        }
        let members = Members::of(change, &groups, labels);
        let comparer = Comparer::new(change, facts);
        let resized = resized_pools(change, facts);
        for (index, pool) in plan.pools.iter().enumerate() {
            let is_unsettled = |key| plan.provenance.unsettled.contains_key(&format!("pools[{index}].{key}"));
            let hides_values =
                is_unsettled(Pool::OTHER_SETTINGS) || unexpanded_values(plan, index).next().is_some();
            let hidden = HiddenValues {
                hides_name: is_unsettled("name"),
                hides_values: hides_values && !change.moves_control_plane(),
            };
            scope.add_pool(pool, hidden, &members, comparer.as_ref(), resized.contains(&pool.name));
        }
        let machines = nodes.iter().filter(|node| node.role != Role::Virtual);
        if let Some(pool) = plan.cluster.control_plane.as_ref().filter(|_| !change.moves_control_plane()) {
            let servers = machines.clone().filter(|node| node.role == Role::ControlPlane);
            for node in servers.filter(|node| may_differ(node, pool)) {
                scope.effects.entry(node.name.clone()).or_insert(Effect::MayBeReplaced);
            }
        }
        for node in machines.clone() {
            let is_updated = comparer.as_ref().is_some_and(|comparer| comparer.has_old_component(node))
                || (plan.kubernetes.unchanged && has_step(plan, node));
            if is_updated {
                scope.effects.entry(node.name.clone()).or_insert(Effect::Updated);
            }
        }
        if karpenter::drifts(change) {
            // If the NodePools could not be read, Karpenter is assumed to replace every node.
            let pools = facts.get::<KarpenterPools>().value();
            scope.saw_karpenter_pools = pools.is_some();
            for node in karpenter::nodes(change, machines, labels).filter(|node| change.is_behind(node)) {
                if pools.is_none_or(|pools| karpenter::obstacle(pools, node).is_none()) {
                    scope.effects.entry(node.name.clone()).or_insert(Effect::Follows);
                } else if scope.index_of(node.group()).is_none() {
                    scope.held_back.insert(node.name.clone());
                }
            }
        }
        scope
    }

    fn add_pool(
        &mut self,
        pool: &Pool,
        hidden: HiddenValues,
        members: &Members,
        comparer: Option<&Comparer>,
        is_resized: bool,
    ) {
        let own = members.nodes_of(pool);
        let is_unmatched = own.is_empty();
        let nodes = if is_unmatched { members.possible_nodes_of(pool, hidden.hides_name) } else { &own[..] };
        let resize = resize(pool, own.len(), is_resized);
        self.resizes.extend(resize.map(|resize| (pool.name.clone(), resize)));
        let is_shrunk = resize.is_some_and(|resize| resize.to < resize.from);
        let is_replaced =
            pool.replace.is_some() || pool.was.as_ref().is_some_and(|was| has_other_nodes(was, pool));
        let has_new_version = pool.was.as_ref().is_none_or(|was| was.version != pool.version);
        let version = pool.version.as_ref().and_then(WrittenVersion::valid).filter(|_| has_new_version);
        let has_other_version = |node: &Node| {
            version.zip(node.kubelet.valid()).is_some_and(|(wanted, kubelet)| kubelet.compare(wanted).is_ne())
        };
        let compared = |node: &Node| match comparer {
            _ if hidden.hides_values => Some(Effect::MayBeReplaced),
            _ if pool.was.is_some() || !describes_nodes(pool) => None,
            Some(comparer) if !is_unmatched => comparer.effect_on(node, pool),
            Some(comparer) if comparer.control_plane_moves => None,
            _ => may_differ(node, pool).then_some(Effect::MayBeReplaced),
        };
        let mut is_changed = is_replaced;
        for node in nodes {
            let effect = if pool.remove {
                Some(if is_unmatched { Effect::MayBeRemoved } else { Effect::Removed })
            } else if is_replaced {
                Some(if is_unmatched { Effect::MayBeReplaced } else { Effect::Replaced })
            } else {
                compared(node).or(has_other_version(node).then_some(Effect::Updated))
            };
            is_changed |= effect.is_some() && !pool.remove;
            if let Some(effect) = effect.or(is_shrunk.then_some(Effect::MayBeRemoved)) {
                // If a node may belong to either of two pools, the pool that drains all its nodes takes precedence.
                if self.effect_on(node).is_none_or(|known| known == Effect::MayBeRemoved) {
                    self.effects.insert(node.name.clone(), effect);
                    if is_unmatched && pool.was.is_some() {
                        self.assumed_pools.insert(node.name.clone(), pool.name.clone());
                    }
                }
            }
        }
        if is_changed {
            self.changed_pools.insert(pool.name.clone());
        }
    }

    pub fn effect_on(&self, node: &Node) -> Option<Effect> {
        self.effects.get(&node.name).copied()
    }

    pub fn assumed_pool_of(&self, node: &Node) -> Option<&str> {
        self.assumed_pools.get(&node.name).map(String::as_str)
    }

    pub fn is_held_back(&self, node: &Node) -> bool {
        self.held_back.contains(&node.name)
    }

    /// Whether Karpenter is only assumed to replace the node, because the NodePools could not be read.
    pub fn may_be_held_back(&self, node: &Node) -> bool {
        !self.saw_karpenter_pools && self.effect_on(node) == Some(Effect::Follows)
    }

    pub fn resize_of(&self, pool: &str) -> Option<Resize> {
        self.resizes.get(pool).copied()
    }

    pub fn keeps_version_of(&self, pool: &str) -> bool {
        self.pools_left_alone.contains(pool)
    }

    pub fn changes_nodes_of(&self, pool: &str) -> bool {
        self.changed_pools.contains(pool)
    }

    pub fn index_of(&self, pool: &str) -> Option<usize> {
        self.pool_indexes.get(pool).copied()
    }
}

/// Which values of one pool are missing from the plan, for example because they are unexpanded variables.
#[derive(Clone, Copy)]
struct HiddenValues {
    hides_name: bool,
    hides_values: bool,
}

/// Returns the pool's keys that determine its nodes and whose values are unexpanded variables.
pub fn unexpanded_values(plan: &Plan, index: usize) -> impl Iterator<Item = &'static str> {
    let keys = ["size", "image", "image_version", "launch_template", "launch_template_version", "count"];
    keys.into_iter().filter(move |key| plan.provenance.is_unexpanded(&format!("pools[{index}].{key}")))
}

/// Whether the pool states a value that only a new node can have.
fn describes_nodes(pool: &Pool) -> bool {
    pool.settings_that_replace_nodes().iter().any(|value| value.is_some())
}

/// Whether the node may differ from the pool's settings. This is used when the full comparison with the target is not
/// possible, so only the machine size can be compared.
fn may_differ(node: &Node, pool: &Pool) -> bool {
    let [size, others @ ..] = pool.settings_that_replace_nodes();
    let has_size = |size: &String| node.size.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(size));
    others.iter().any(|value| value.is_some()) || size.as_ref().is_some_and(|size| !has_size(size))
}

fn has_other_nodes(was: &Pool, pool: &Pool) -> bool {
    was.settings_that_replace_nodes()
        .into_iter()
        .zip(pool.settings_that_replace_nodes())
        .any(|(old, new)| new.is_some() && old != new)
}

fn resize(pool: &Pool, nodes: usize, is_resized: bool) -> Option<Resize> {
    let to = pool.count.filter(|_| !pool.remove && !pool.add)? as usize;
    let from = match &pool.was {
        Some(was) => was.count? as usize,
        None if is_resized => nodes,
        None => return None,
    };
    (from != to).then_some(Resize { from, to })
}

/// Whether a step with this `for_each` runs on the node.
pub fn covers(plan: &Plan, each: &ForEach, node: &Node) -> bool {
    let in_plan = node.role == Role::ControlPlane || plan.upgrades_pool(node.group());
    each.covers(&node.name, node.role, node.group(), in_plan)
}

fn has_step(plan: &Plan, node: &Node) -> bool {
    plan.steps.iter().filter_map(|step| step.for_each.as_ref()).any(|each| covers(plan, each, node))
}
