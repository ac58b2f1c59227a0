//! Adds the files and images that the plan's components name to the list of downloads.

use std::collections::BTreeSet;

use holdshort_model::facts::Nodes;
use holdshort_model::plan::Component;
use holdshort_model::{Cause, Gap};

use super::targets::{Targets, or_default};
use super::{Downloads, File, Image, Need, Platforms, Reason, new_nodes, unknown_architecture};
use crate::{Change, gaps};

pub fn add(downloads: &mut Downloads, change: &Change, nodes: Option<&Nodes>) {
    let machines = nodes.into_iter().flat_map(Nodes::machines);
    // If Kubernetes keeps its version, a changed component also runs on the nodes that the change does not touch.
    let hosts = machines.filter(|node| change.plan.kubernetes.unchanged || change.touches(node));
    let targets = Targets::of(hosts, &change.plan.pools);
    let installs_nodes = !new_nodes::by_release(change, nodes).is_ok_and(|releases| releases.is_empty());
    for (index, component) in change.plan.components.iter().enumerate() {
        let keeps_version = component.was.is_some() && component.was == component.version;
        if component.remove || (keeps_version && !installs_nodes) {
            continue;
        }
        let need = Need { subject: component.subject(), reason: Reason::Planned };
        let (platforms, possible_platforms) = placement(component, &targets);
        let unexpanded =
            |field| change.plan.provenance.is_unexpanded(&format!("components[{index}].{field}"));
        let url = component.url.as_ref().map(|url| component.with_version(url.expose()));
        let image = component.image.as_ref().map(|_| component.image_ref());
        if ["url", "image", "sha256"].into_iter().any(unexpanded) || url == Some(None) || image == Some(None)
        {
            downloads.gaps.push(gaps::unexpanded_variable().about(&need.subject));
        }
        if let Some(url) = url.flatten() {
            add_files(downloads, component, &url, &need, &platforms);
        }
        if let Some(image) = image.flatten() {
            downloads.images.push(Image { possible_platforms, ..Image::new(image, need, platforms) });
        }
    }
}

/// Returns the platforms that a component must run on, and those that it might also run on. Most components never run
/// on Windows, so in a cluster with Linux pools, Windows is required only if the component names a Windows pool.
fn placement(component: &Component, targets: &Targets) -> (Platforms, Platforms) {
    if !component.pools.is_empty() {
        (targets.of_pools(&component.pools), Platforms::new())
    } else if component.name == "etcd" {
        (targets.control_plane(), Platforms::new())
    } else if targets.linux().is_empty() {
        (targets.all(), Platforms::new())
    } else {
        targets.all().into_iter().partition(|platform| platform.is_linux())
    }
}

fn add_files(
    downloads: &mut Downloads,
    component: &Component,
    template: &str,
    need: &Need,
    platforms: &Platforms,
) {
    if platforms.is_empty() && template.contains("{arch}") {
        downloads.gaps.push(unknown_architecture().about(&need.subject));
    }
    let urls: BTreeSet<String> = or_default(platforms.clone())
        .iter()
        .map(|platform| template.replace("{os}", &platform.os).replace("{arch}", &platform.arch))
        .collect();
    let sha256 = component.sha256.clone().filter(|_| urls.len() == 1);
    if sha256 != component.sha256 {
        let detail = "one sha256 is given for the files of several platforms";
        let remedy = "list the component once for each platform, with `pools`";
        downloads.gaps.push(Gap::new(Cause::Unsettled, detail, remedy).about(&need.subject));
    }
    downloads
        .files
        .extend(urls.into_iter().map(|url| File { sha256: sha256.clone(), ..File::new(url, need.clone()) }));
}
