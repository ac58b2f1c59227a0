//! Compares the image release and the launch template that nodes were created from with a target.

use std::collections::BTreeSet;

use super::image::release_numbers;
use super::{Aspect, ClusterState, Comparison, ImageVersion, NodeTarget, PoolTarget};
use crate::facts::Node;
use crate::text::join_truncated;

/// Whether the value matches the target, and a clause that describes the value. `None` if the value cannot be read.
type Reading = Option<(bool, String)>;

/// Compares one node. The node's own values take precedence, and the cloud's record of its pool is the fallback.
pub(super) fn add_node(
    target: &NodeTarget,
    cluster: &ClusterState,
    node: &Node,
    comparison: &mut Comparison,
) {
    let (name, labels, pool) = (&node.name, cluster.labels_of(&node.name), node.group());
    let mut add = |aspect, wanted: String, reading: Reading| {
        let (is_met, seen) = reading.unzip();
        let seen = seen.unwrap_or_else(|| format!("{name} does not report this value"));
        comparison.add(is_met, &format!("Pool/{pool}"), aspect, wanted, seen);
    };
    if let Some(wanted) = wanted_image(target, cluster, pool) {
        let reading =
            image_of_node(&wanted, target, cluster, node).or_else(|| image_of_pool(&wanted, cluster, pool));
        add(Aspect::ImageVersion, wanted.to_string(), reading);
    }
    if let Some(wanted) = &target.launch_template {
        let own = cluster.image_namings.template_id(labels, wanted);
        let own = own.map(|id| (id == wanted, format!("{name} is from {id}")));
        add(Aspect::LaunchTemplate, wanted.clone(), own.or_else(|| template_of_pool(wanted, cluster, pool)));
    }
    if let Some(wanted) = &target.launch_template_version {
        let own = cluster.image_namings.template_version(labels).filter(|_| is_number(wanted));
        let own = own.map(|version| (version == wanted, format!("{name} is from version {version}")));
        let reading = own.or_else(|| template_version_of_pool(wanted, cluster, pool));
        add(Aspect::LaunchTemplate, format!("version {wanted}"), reading);
    }
    if target.is_replaced {
        add(Aspect::Replacement, "new nodes".to_owned(), None);
    }
}

/// Compares the cloud's record of a pool. That record determines the pool's next node, so it matters even when the pool
/// is empty.
pub(super) fn add_pool(
    pool: &PoolTarget,
    cluster: &ClusterState,
    nodes: &[&Node],
    comparison: &mut Comparison,
) {
    let (Some(target), name) = (&pool.nodes, &pool.name) else { return };
    let mut add = |aspect, wanted: String, reading: Reading| {
        if reading.is_some() || nodes.is_empty() {
            let (is_met, seen) = reading.unzip();
            let seen = seen.unwrap_or_else(|| format!("pool {name} has no node to read this value from"));
            comparison.add(is_met, &format!("Pool/{name}"), aspect, wanted, seen);
        }
    };
    if let Some(wanted) = wanted_image(target, cluster, name) {
        let image_ids = BTreeSet::from_iter(nodes.iter().filter_map(|node| cluster.image_id_of(node)));
        // A release of a node group has exactly one AMI, so a second AMI is left over from before the change.
        let mixed = (image_ids.len() > 1)
            .then(|| (false, format!("its nodes run several AMIs: {}", join_truncated(image_ids))));
        add(
            Aspect::ImageVersion,
            wanted.to_string(),
            mixed.or_else(|| image_of_pool(&wanted, cluster, name)),
        );
    }
    if let Some(wanted) = &target.launch_template {
        add(Aspect::LaunchTemplate, wanted.clone(), template_of_pool(wanted, cluster, name));
    }
    if let Some(wanted) = &target.launch_template_version {
        add(
            Aspect::LaunchTemplate,
            format!("version {wanted}"),
            template_version_of_pool(wanted, cluster, name),
        );
    }
}

fn wanted_image(target: &NodeTarget, cluster: &ClusterState, pool: &str) -> Option<ImageVersion> {
    let latest = cluster.cloud_pools.get(pool).and_then(|pool| pool.latest_image.clone());
    match (target.image_version.clone()?, latest) {
        (ImageVersion::Latest, Some(latest)) => Some(ImageVersion::AtLeast(latest)),
        (stated, _) => Some(stated),
    }
}

fn image_of_node(wanted: &ImageVersion, target: &NodeTarget, cluster: &ClusterState, node: &Node) -> Reading {
    let name = &node.name;
    if let Some(image) = node.node_image.as_ref().filter(|image| release_numbers(image).is_some()) {
        return Some((wanted.is_met_by(image)?, format!("{name} runs {image}")));
    }
    let image_id = cluster.image_id_of(node);
    if let Some(old) = image_id.filter(|image_id| target.old_image_id.as_ref() == Some(image_id)) {
        return Some((false, format!("{name} still runs {old}")));
    }
    let ImageVersion::Exactly(release) = wanted else { return None };
    let is_older =
        node.kubelet.valid()?.compare(&cluster.image_namings.kubernetes_of_release(release)?).is_lt();
    is_older.then(|| (false, format!("{name} has the older kubelet {}", node.kubelet)))
}

fn image_of_pool(wanted: &ImageVersion, cluster: &ClusterState, pool: &str) -> Reading {
    let found = cluster.cloud_pools.get(pool)?.image_version.as_ref()?;
    Some((wanted.is_met_by(found)?, format!("the cloud has pool {pool} at {found}")))
}

fn template_of_pool(wanted: &String, cluster: &ClusterState, pool: &str) -> Reading {
    let names = &cluster.cloud_pools.get(pool)?.launch_template;
    Some((names.contains(wanted), format!("the cloud has pool {pool} on {}", names.first()?)))
}

fn template_version_of_pool(wanted: &str, cluster: &ClusterState, pool: &str) -> Reading {
    let found =
        cluster.cloud_pools.get(pool)?.launch_template_version.as_ref().filter(|_| is_number(wanted))?;
    Some((found == wanted, format!("the cloud has pool {pool} at version {found}")))
}

/// EC2 also accepts `$Latest` and `$Default`, which no node or node group reports.
fn is_number(version: &str) -> bool {
    version.parse::<u64>().is_ok()
}
