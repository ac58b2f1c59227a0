//! Which releases of Kubernetes a change installs, and on which machines.

use holdshort_model::facts::{Node, Nodes};
use holdshort_model::plan::Pool;
use holdshort_model::{Gap, Version, WrittenVersion};

use super::targets::Targets;
use crate::Change;
use crate::detect::group_by;

/// Returns each version that is installed, with the machines that get it. These are the hops or, if the control plane
/// keeps its version, the version of each pool that gets new or upgraded nodes.
pub fn by_release(change: &Change, nodes: Option<&Nodes>) -> Result<Vec<(Version, Targets)>, Gap> {
    let machines = nodes.into_iter().flat_map(Nodes::machines);
    if change.is_create() || !change.plan.kubernetes.unchanged {
        let targets = Targets::of(machines.filter(|node| change.touches(node)), &change.plan.pools);
        return Ok(change.hops()?.into_iter().map(|hop| (hop.clone(), targets.clone())).collect());
    }
    let groups = group_by(machines.clone(), |node| node.group());
    // A pool may select its nodes with a selector, or its name may not appear in any node label.
    let unlisted =
        machines.filter(|node| change.touches(node) && change.planned_pool(node.group()).is_none());
    let unlisted: Vec<&Node> = unlisted.collect();
    let mut releases: Vec<(&Version, Vec<&Node>, Vec<&Pool>)> = Vec::new();
    for pool in change.plan.pools.iter().filter(|pool| installs_nodes(change, pool)) {
        let members = match groups.get(pool.name.as_str()) {
            Some(named) => named.as_slice(),
            None if pool.add => &[],
            None => &unlisted,
        };
        let kubelets = members.iter().filter_map(|node| node.kubelet.valid());
        let present = kubelets.max_by_key(|kubelet| kubelet.sort_key());
        let version = match pool.version.as_ref().and_then(WrittenVersion::valid).or(present) {
            Some(version) => version,
            None => change.from().or_else(|_| change.to())?,
        };
        match releases.iter_mut().find(|(known, ..)| *known == version) {
            Some((_, nodes, pools)) => {
                nodes.extend(members);
                pools.push(pool);
            }
            None => releases.push((version, members.to_vec(), vec![pool])),
        }
    }
    Ok(releases
        .into_iter()
        .map(|(version, nodes, pools)| (version.clone(), Targets::of(nodes, pools)))
        .collect())
}

fn installs_nodes(change: &Change, pool: &Pool) -> bool {
    let grows = change.scope.resize_of(&pool.name).is_some_and(|resize| resize.to > resize.from);
    // The pool's nodes may not have been read, or it may have none just now.
    let has_new_version =
        pool.version.is_some() && pool.was.as_ref().is_none_or(|was| was.version != pool.version);
    !pool.remove && (pool.add || grows || has_new_version || change.scope.changes_nodes_of(&pool.name))
}
