//! Finds the pools that are not upgraded to the plan's target version.

use std::collections::BTreeSet;

use holdshort_model::facts::Node;
use holdshort_model::plan::Pool;
use holdshort_model::{Plan, Version};

use super::members::Groups;

/// Returns the pools that the plan omits or keeps at an older version.
///
/// A mistyped pool name must not exclude the intended nodes from the checks. So if none of the plan's pool names
/// matches a node, no pool counts as omitted. If only some do not match, nodes without a pool label do not count as
/// omitted.
pub fn pools_left_alone(plan: &Plan, groups: &Groups) -> BTreeSet<String> {
    let names = plan.pools.iter().filter(|pool| !pool.add).map(|pool| pool.name.as_str());
    let (matched, unmatched): (BTreeSet<_>, BTreeSet<_>) = names.partition(|name| groups.contains_key(name));
    let stays = |pool: &&Pool| {
        plan.lower_version(pool).or_else(|| kept_patch(plan, pool)).is_some_and(|own| {
            let mut members = groups.get(pool.name.as_str()).into_iter().flatten();
            members.all(|node| node.kubelet.valid().is_some_and(|kubelet| own.compare(kubelet).is_eq()))
        })
    };
    let pinned = BTreeSet::from_iter(plan.pools.iter().filter(stays).map(|pool| pool.name.as_str()));
    let is_left = |node: &&&Node| {
        let is_unlisted = !matched.is_empty() && !matched.contains(node.group());
        pinned.contains(node.group()) || (is_unlisted && (node.pool.is_some() || unmatched.is_empty()))
    };
    groups.values().flatten().filter(is_left).map(|node| node.group().to_owned()).collect()
}

/// The patch below the target that a Terraform plan leaves the pool at.
fn kept_patch<'a>(plan: &Plan, pool: &'a Pool) -> Option<&'a Version> {
    let own =
        pool.version.as_ref().filter(|_| pool.was.as_ref().is_some_and(|was| was.version == pool.version));
    let target = plan.kubernetes.to.as_ref()?.valid()?;
    own?.valid().filter(|own| own.compare(target).is_lt())
}
