//! Finds the parts of a plan that the EKS driver cannot apply, or that EKS would reject after the run has started.

use std::collections::BTreeSet;
use std::fmt::Display;

use aws_sdk_eks::types::Nodegroup;
use holdshort_model::facts::cloud_pools::{PoolComparison, downgrade, pool_nodes, surge_text, unknown_pools};
use holdshort_model::facts::{Node, NodeLabels, Pods};
use holdshort_model::plan::{NodesOrPercent, Pool};
use holdshort_model::target::{ImageVersion, PoolRequest, compare_releases, without_restated_values};
use holdshort_model::text::join_with_commas;
use holdshort_model::{Facts, Gap, Minor, Plan, Request, Version, WrittenVersion};

use super::addons::Addon;
use super::route::{Inventory, updates_of};
use super::{groups, launched};
use crate::facts::EKS_COMPUTE_TYPE;
use crate::images::kubernetes_of_eks_release;
use crate::sdk::call::Session;
use crate::sdk::eks;

const EKS: &str = "EKS";
const LAST_AMAZON_LINUX_2: Minor = Minor::new(1, 32);

pub async fn problems(aws: &Session, cluster: &Inventory, request: Request<'_>) -> Result<Vec<String>, Gap> {
    let (plan, facts) = (request.plan, request.earlier);
    let Some(target) = plan.kubernetes.to.as_ref().and_then(WrittenVersion::valid) else {
        return Ok(Vec::new());
    };
    let names = Vec::from_iter(cluster.groups.keys().map(String::as_str));
    let mut problems = unknown_pools(EKS, plan, &names, facts);
    problems.extend(downgrade(EKS, target, &cluster.version));
    for addon in &cluster.addons {
        problems.extend(addon_problem(plan, addon, cluster.version.minor(), target));
    }
    for (name, group) in &cluster.groups {
        let sent =
            groups::request(plan, name, group, target).and_then(|pool_request| sent_version(&pool_request));
        if ami_type(group).starts_with("AL2_") && sent.is_some_and(|sent| sent.minor() > LAST_AMAZON_LINUX_2)
        {
            problems.push(format!(
                "Pool {name}: EKS has no Amazon Linux 2 image for {}, and cannot change a node group's AMI type. \
                 Replace the node group first, or leave it out of `pools`.",
                target.minor()
            ));
        }
    }
    for stated in plan.pools.iter().filter(|pool| !pool.add && !pool.remove) {
        let stated = &without_restated_values(plan, stated);
        let mut comparison = PoolComparison::new(EKS, stated);
        let nodes = pool_nodes(facts, &stated.name);
        if let Some(group) = cluster.groups.get(&stated.name) {
            let pool_request = groups::request(plan, &stated.name, group, target).unwrap_or_default();
            let has_new_template = pool_request.template_version.as_deref().is_some_and(|version| {
                group.launch_template().is_some_and(|template| template.version() != Some(version))
            });
            // With a custom AMI, the launch template decides the Kubernetes version, and only the new nodes show it.
            if !(has_new_template && groups::has_custom_ami(group)) {
                let actual = group.version().and_then(|version| version.parse::<Version>().ok());
                comparison.require_version(sent_version(&pool_request).as_ref(), actual.as_ref());
            }
            check_release(&mut comparison, stated, group, &pool_request);
            check_template(&mut comparison, stated, group);
            compare_scaling(&mut comparison, stated, group, facts);
            let mut rest = stated.clone();
            if has_new_template {
                rest.size.take_if(|_| group.instance_types().is_empty());
                rest.image.take_if(|image| groups::has_custom_ami(group) && image.starts_with("ami-"));
            }
            compare_machines(aws, &mut comparison, &rest, group, &nodes).await?;
        } else if !nodes.is_empty() {
            comparison.refuse_image_and_template(
                "it is not a managed node group, so apply sends no request for it",
            );
        }
        if let Some(lower) = plan.lower_version(stated).filter(|_| !plan.kubernetes.unchanged)
            && nodes.iter().any(|node| is_auto_mode(facts, node))
        {
            let reason = "Auto Mode replaces its nodes as soon as the control plane is upgraded";
            comparison.refuse("version", lower, reason, "Remove the key.");
        }
        problems.extend(comparison.into_problems());
    }
    Ok(problems)
}

/// EKS accepts only a minor version, and chooses the patch itself.
fn sent_version(pool_request: &PoolRequest) -> Option<Version> {
    pool_request.version.as_ref()?.parse().ok()
}

/// The rules are those of UpdateNodegroupVersion in the EKS API reference.
fn check_release(
    comparison: &mut PoolComparison,
    stated: &Pool,
    group: &Nodegroup,
    pool_request: &PoolRequest,
) {
    let Some(release) = &stated.image_version else { return };
    let built_for = kubernetes_of_eks_release(release).map(|version| version.minor());
    let sent = sent_version(pool_request).map(|version| version.minor());
    let newer = group
        .release_version()
        .filter(|own| compare_releases(release, own).is_some_and(|order| order.is_lt()));
    let (reason, remedy) = if groups::has_custom_ami(group) {
        (
            "the node group's launch template has a custom AMI".to_owned(),
            "Set `launch_template_version` instead.",
        )
    } else if ImageVersion::stated(release) == ImageVersion::Latest {
        return;
    } else if !PoolRequest::can_hold(release) {
        ("that is not the name of a release".to_owned(), "Use one such as 1.33.5-20261001, or `latest`.")
    } else if let Some((built_for, sent)) = built_for.zip(sent).filter(|(built_for, sent)| built_for != sent)
    {
        (
            format!("that is for Kubernetes {built_for}, and the node group will be at {sent}"),
            "Correct the release.",
        )
    } else if let Some(own) = newer.filter(|_| pool_request.version == group.version) {
        (
            format!("EKS has {own}, and does not go back to an earlier release"),
            "Replace the node group instead.",
        )
    } else {
        return;
    };
    comparison.refuse("image_version", release, &reason, remedy);
}

fn check_template(comparison: &mut PoolComparison, stated: &Pool, group: &Nodegroup) {
    let template = group.launch_template();
    let (id, name) = (template.and_then(|it| it.id()), template.and_then(|it| it.name()));
    if let Some(other) =
        stated.launch_template.as_deref().filter(|stated| ![id, name].contains(&Some(stated)))
    {
        comparison.refuse_change("launch_template", other, id);
    }
    let Some(version) = &stated.launch_template_version else { return };
    let (reason, remedy) = if template.is_none() {
        (
            "the node group was created without a launch template, and EKS cannot add one",
            "Replace the node group.",
        )
    } else if version.parse::<u64>().is_err() {
        ("only a numbered version can be verified", "Use the version number.")
    } else {
        return;
    };
    comparison.refuse("launch_template_version", version, reason, remedy);
}

/// Simulates the add-on's updates through every hop, so that a missing upgrade path is found before the run starts.
fn addon_problem(plan: &Plan, addon: &Addon, current: Minor, target: &Version) -> Option<String> {
    let stops = plan.kubernetes.via.iter().filter_map(WrittenVersion::valid);
    let hops = stops.filter(|stop| (current..target.minor()).contains(&stop.minor())).chain([target]);
    let (mut addon, mut from) = (addon.clone(), current);
    for hop in hops {
        match updates_of(&addon, plan, from, hop) {
            Ok(mut updates) => {
                if let Some((_, release)) =
                    updates.after_control_plane.pop().or(updates.before_control_plane.pop())
                {
                    addon.version = release;
                }
            }
            Err(why) => {
                return Some(format!(
                    "{why}. Set another release in `components`, or update the add-on first."
                ));
            }
        }
        from = hop.minor();
    }
    None
}

fn compare_scaling(comparison: &mut PoolComparison, stated: &Pool, group: &Nodegroup, facts: &Facts) {
    let actual = eks::node_group(stated.name.clone(), group).shape;
    if let Some(surge) = stated.max_surge {
        let remedy = "Remove the key: the surge follows from the group's zones and its `maxUnavailable`.";
        comparison.refuse(
            "max_surge",
            surge_text(surge),
            "a managed node group has no surge setting",
            remedy,
        );
    }
    // The fact keeps EKS's `maxUnavailable` in `max_surge`.
    let unavailable = actual.max_surge.unwrap_or(NodesOrPercent::Nodes(1));
    let count = actual.count.unwrap_or(0);
    for (key, value) in
        [("max_unavailable", stated.max_unavailable), ("at_once", stated.at_once.map(NodesOrPercent::Nodes))]
    {
        if let Some(value) = value.filter(|value| value.of(count) != unavailable.of(count)) {
            let reason = format!("EKS has {}, and apply does not change that", surge_text(unavailable));
            let remedy = "Set it first with `aws eks update-nodegroup-config`, or correct the plan.";
            comparison.refuse(key, surge_text(value), &reason, remedy);
        }
    }
    let scaling = group.scaling_config();
    let can_scale = scaling.is_some_and(|scaling| scaling.min_size() < scaling.max_size());
    if !(can_scale && may_have_autoscaler(facts)) {
        comparison.require_equal("count", stated.count, actual.count);
    }
    let max_count = scaling.and_then(|scaling| scaling.max_size()?.try_into().ok());
    comparison.require_equal("max_count", stated.max_count, max_count);
    comparison.require_equal("spot", stated.spot, Some(actual.spot == Some(true)));
}

/// Values that come from a launch template are compared with the node group's running instances.
async fn compare_machines(
    aws: &Session,
    comparison: &mut PoolComparison<'_>,
    stated: &Pool,
    group: &Nodegroup,
    nodes: &[&Node],
) -> Result<(), Gap> {
    let instances =
        Vec::from_iter(nodes.iter().filter_map(|node| node.provider_id.as_ref()?.rsplit('/').next()));
    if let Some(size) = &stated.size {
        let sizes = match group.instance_types() {
            [] => nodes.iter().filter_map(|node| node.size.clone()).collect(),
            listed => listed.iter().cloned().collect(),
        };
        require_among(comparison, "size", size, &sizes);
    }
    if let Some(gib) = &stated.disk_gib {
        let sizes = match group.disk_size().and_then(|gib| u32::try_from(gib).ok()).filter(|gib| *gib > 0) {
            Some(actual) => BTreeSet::from([actual]),
            None => launched::disk_sizes(aws, &instances).await?,
        };
        require_among(comparison, "disk_gib", gib, &sizes);
    }
    match (&stated.image, ami_type(group)) {
        (Some(image), "CUSTOM") if image.starts_with("ami-") => {
            require_among(comparison, "image", image, &launched::amis(aws, &instances).await?);
        }
        // An eksctl file specifies only the AMI family, such as `AL2_`.
        (Some(image), actual) if image.ends_with('_') && actual.starts_with(image.as_str()) => {}
        (image, actual) => comparison.require_equal("image", image.as_deref(), Some(actual)),
    }
    Ok(())
}

/// `actual` is empty if the node group has no instances. There is then nothing to compare with or to replace.
fn require_among<T: Ord + Display>(
    comparison: &mut PoolComparison,
    key: &str,
    stated: &T,
    actual: &BTreeSet<T>,
) {
    if !actual.is_empty() && !actual.contains(stated) {
        comparison.refuse_change(key, stated, Some(join_with_commas(actual)));
    }
}

fn ami_type(group: &Nodegroup) -> &str {
    group.ami_type().map_or("", |kind| kind.as_str())
}

/// Every node group has a minimum and a maximum size, so only the cluster's pods show whether an autoscaler runs.
fn may_have_autoscaler(facts: &Facts) -> bool {
    facts.get::<Pods>().whole().ok().is_none_or(Pods::has_cluster_autoscaler)
}

fn is_auto_mode(facts: &Facts, node: &Node) -> bool {
    let labels = facts.get::<NodeLabels>().value();
    labels
        .and_then(|labels| labels.0.get(&node.name)?.get(EKS_COMPUTE_TYPE))
        .is_some_and(|kind| kind == "auto")
}
