//! Finds the nodes of the plan's pools.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::facts::{KARPENTER_POOL, Labels, Node, Role};
use holdshort_model::plan::Pool;

use crate::Change;
use crate::platform::NodeKind;

/// The nodes, by the name of their pool.
pub type Groups<'a> = BTreeMap<&'a str, Vec<&'a Node>>;

pub struct Members<'a> {
    groups: &'a Groups<'a>,
    labels: &'a BTreeMap<String, Labels>,
    /// The workers in none of the plan's pools.
    unlisted: Vec<&'a Node>,
    /// The unlisted workers that have no pool label.
    unlabelled: Vec<&'a Node>,
    /// The workers that no cloud or Karpenter manages.
    self_managed: Vec<&'a Node>,
    /// The plan's pool names may not match node labels, so a name without a match does not show which nodes are meant.
    names_may_be_wrong: bool,
}

impl<'a> Members<'a> {
    pub fn of(change: &Change, groups: &'a Groups<'a>, labels: &'a BTreeMap<String, Labels>) -> Self {
        let plan = &change.plan;
        let names = BTreeSet::from_iter(plan.pools.iter().map(|pool| pool.name.as_str()));
        let workers = groups.values().flatten().copied().filter(|node| node.role == Role::Worker);
        let unlisted = Vec::from_iter(workers.clone().filter(|node| !names.contains(node.group())));
        let is_managed = |node: &&Node| {
            labels.get(&node.name).is_some_and(|own| {
                own.contains_key(KARPENTER_POOL) || change.registry.node_kind(node, own) != NodeKind::Ordinary
            })
        };
        let is_typed_by_hand = plan.provenance.formats.is_empty();
        Self {
            groups,
            labels,
            unlabelled: unlisted.iter().copied().filter(|node| node.pool.is_none()).collect(),
            unlisted,
            self_managed: workers.filter(|node| !is_managed(node)).collect(),
            names_may_be_wrong: !plan.pool_names_match_node_labels()
                || (is_typed_by_hand && !names.iter().any(|name| groups.contains_key(name))),
        }
    }

    pub fn nodes_of(&self, pool: &Pool) -> Vec<&'a Node> {
        let Some(selector) = &pool.selector else {
            return self.groups.get(pool.name.as_str()).cloned().unwrap_or_default();
        };
        let is_selected = |node: &&Node| self.labels.get(&node.name).is_some_and(|it| selector.matches(it));
        self.groups.values().flatten().copied().filter(is_selected).collect()
    }

    /// Returns the nodes that a pool may refer to when its name matches no node. A wrong name must not exclude the
    /// intended nodes from the checks.
    pub fn possible_nodes_of(&self, pool: &Pool, hides_name: bool) -> &[&'a Node] {
        let was_empty = pool.was.as_ref().is_some_and(|was| was.count == Some(0));
        if pool.add || pool.selector.is_some() || was_empty {
            &[]
        } else if hides_name || (self.names_may_be_wrong && !pool.remove) {
            &self.unlisted
        } else if pool.was.is_some() {
            &self.self_managed
        } else {
            &self.unlabelled
        }
    }
}
