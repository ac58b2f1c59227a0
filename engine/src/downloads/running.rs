//! Adds the images of running pods to the list of downloads, because an evicted pod may be rescheduled on a node that
//! has never pulled its image.

use std::collections::BTreeSet;

use holdshort_model::facts::{Node, NodePlatform, Nodes, Pod, Pods, Template};
use holdshort_model::{Cause, Gap, ImageRef};

use super::{Downloads, Image, Need, Platforms, Reason};
use crate::Change;
use crate::detect::{group_by, is_system};

pub fn add(downloads: &mut Downloads, change: &Change, pods: &Pods, nodes: Option<&Nodes>) {
    let incoming: BTreeSet<String> = downloads.images.iter().map(|new| new.image.name().to_owned()).collect();
    let (removed, installed): (Vec<_>, Vec<_>) = change.plan.components.iter().partition(|it| it.remove);
    let removed: BTreeSet<&str> = removed.iter().map(|component| component.name.as_str()).collect();
    let planned: Vec<ImageRef> = installed.iter().filter_map(|component| component.image_ref()).collect();
    let removed_pools = change.plan.pools.iter().filter(|pool| pool.remove);
    let removed_pools: BTreeSet<&str> = removed_pools.map(|pool| pool.name.as_str()).collect();
    let is_removed = |node: &Node| removed_pools.contains(node.group());
    let untainted_platforms: Platforms = nodes
        .into_iter()
        .flat_map(Nodes::machines)
        .filter(|node| !node.tainted && !is_removed(node))
        .map(|node| platform_after(change, node))
        .collect();

    let uses = pods.groups.iter().flat_map(|group| {
        let pulled = group.template.containers.iter().filter(|container| !container.never_pulled);
        let images: BTreeSet<ImageRef> =
            pulled.filter_map(|container| container.image.parse().ok()).collect();
        images.into_iter().map(move |image| (image, group))
    });
    let uses = group_by(uses, |(image, group)| (image.clone(), &group.template.workload));
    let running: BTreeSet<&ImageRef> = uses.keys().map(|(image, _)| image).collect();
    for new in &mut downloads.images {
        new.already_runs = running.contains(&new.image);
    }
    for ((image, workload), uses) in uses {
        let is_planned = change.plan.components.iter().any(|component| component.name == workload.name);
        let replaced = (is_system(workload) || is_planned) && incoming.contains(image.name());
        let pods: Vec<(&Template, &Pod)> =
            uses.iter().flat_map(|(_, group)| group.pods.iter().map(|pod| (&group.template, pod))).collect();
        let hosts: Vec<&Node> = pods.iter().filter_map(|(_, pod)| nodes?.named(pod.node.as_ref()?)).collect();
        // A DaemonSet's pod is not rescheduled when its node is removed.
        let starts_again =
            |node: &&&Node| change.touches(node) && !(workload.is_per_node() && is_removed(node));
        // During an upgrade, a pod that is not scheduled yet may end up on a new node.
        let is_placed = !hosts.is_empty() || (nodes.is_some() && change.plan.kubernetes.unchanged);
        let is_not_restarted = is_placed && !hosts.iter().any(|node| starts_again(&node));
        if replaced || is_not_restarted || pods.is_empty() || removed.contains(workload.name.as_str()) {
            continue;
        }
        let platforms: Platforms =
            hosts.iter().filter(starts_again).map(|node| platform_after(change, node)).collect();
        let may_move_elsewhere = !workload.is_per_node() && pods.iter().any(|(template, _)| !template.pinned);
        let cannot_pull = |pod: &Pod| pod.waits_for("ImagePullBackOff") || pod.waits_for("ErrImagePull");
        let may_be_replaced = planned
            .iter()
            .any(|new| (new.registry(), new.repository()) == (image.registry(), image.repository()));
        let reason = Reason::Running {
            pods: pods.len(),
            all_ready: pods.iter().all(|(_, pod)| pod.is_serving())
                && hosts.iter().all(|node| node.platform == platform_after(change, node)),
            nothing_to_lose: workload.kind == "Job"
                || may_be_replaced
                || (!is_system(workload) && pods.iter().all(|(_, pod)| cannot_pull(pod))),
            has_pull_secrets: pods.iter().any(|(template, _)| template.has_pull_secrets),
        };
        downloads.images.push(Image {
            image,
            need: Need { subject: workload.subject(), reason },
            possible_platforms: if may_move_elsewhere && !platforms.is_empty() {
                &untainted_platforms - &platforms
            } else {
                Platforms::new()
            },
            platforms,
            already_runs: true,
        });
    }
    note_unreadable_images(downloads, pods);
}

fn note_unreadable_images(downloads: &mut Downloads, pods: &Pods) {
    for template in pods.groups.iter().map(|group| &group.template) {
        let mut pulled = template.containers.iter().filter(|container| !container.never_pulled);
        if pulled.any(|container| container.image.parse::<ImageRef>().is_err()) {
            let gap =
                Gap::new(Cause::Unparsable, "a pod's image is not a valid image reference", "correct it");
            downloads.gaps.push(gap.routine().about(template.workload.stable_subject()));
        }
    }
}

/// Returns the node's platform after the change. A plan can move a pool to another CPU architecture.
fn platform_after(change: &Change, node: &Node) -> NodePlatform {
    let pool = change.plan.pools.iter().find(|pool| pool.name == node.group());
    NodePlatform::new(
        &node.platform.os,
        pool.and_then(|pool| pool.arch.as_ref()).unwrap_or(&node.platform.arch),
    )
}
