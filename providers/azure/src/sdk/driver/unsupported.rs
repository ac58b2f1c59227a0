//! Finds the parts of a plan that the AKS driver cannot apply, or that AKS would reject after the run has started.

use holdshort_model::facts::cloud_pools::{PoolComparison, downgrade, pool_nodes, surge_text, unknown_pools};
use holdshort_model::plan::Pool;
use holdshort_model::target::{ImageVersion, without_restated_values};
use holdshort_model::{Request, Version, WrittenVersion};

use super::route::{Cluster, UpgradeSettings, is_zero};
use crate::facts::AksPool;
use crate::sdk::read::aks::{WirePool, equals_ignoring_case};

const AKS: &str = "AKS";

pub fn problems(cluster: &Cluster, request: Request<'_>) -> Vec<String> {
    let plan = request.plan;
    let Some(target) = plan.kubernetes.to.as_ref().and_then(WrittenVersion::valid) else { return Vec::new() };
    let names = Vec::from_iter(cluster.aks.pools.iter().map(|pool| pool.shape.name.as_str()));
    let mut problems = unknown_pools(AKS, plan, &names, request.earlier);
    problems.extend(downgrade(AKS, target, &cluster.version));
    if let Some(problem) = cluster.pools_left_out(plan, target) {
        problems.push(format!("{problem}. List every pool, or remove `pools`."));
    }
    for (pool, details) in cluster.aks.pools.iter().zip(&cluster.details) {
        let stated = plan.pools.iter().find(|stated| stated.name == pool.shape.name && !stated.remove);
        let Some(stated) = &stated.map(|stated| without_restated_values(plan, stated)) else { continue };
        let mut comparison = PoolComparison::new(AKS, stated);
        compare_machines(&mut comparison, stated, pool, details, request);
        let actual =
            details.current_orchestrator_version.as_ref().and_then(|text| text.parse::<Version>().ok());
        let pool_request = cluster.request(plan, pool, target);
        let sent = pool_request
            .as_ref()
            .and_then(|pool_request| pool_request.version.as_ref()?.parse::<Version>().ok());
        let changes_version =
            sent.as_ref().is_some_and(|sent| actual.as_ref().is_none_or(|own| own.compare(sent).is_ne()));
        comparison.require_version(sent.as_ref(), actual.as_ref());
        if sent.is_some() && (changes_version || stated.image_version.is_none()) {
            check_upgrade_settings(&mut comparison, stated, pool, details);
        } else if UpgradeSettings::changed(stated, &pool.shape).is_some() {
            let (reason, remedy) = match pool_request {
                Some(_) => (
                    "an upgrade of the node image takes no settings",
                    "Set it first with `az aks nodepool update`.",
                ),
                None => ("apply sends no request for this pool", "Remove the key."),
            };
            refuse_settings(&mut comparison, stated, reason, remedy);
        }
        if pool_request.is_some() {
            check_image(&mut comparison, stated, pool, cluster.latest_image(&stated.name), changes_version);
            comparison.refuse_template("AKS has no launch templates");
        } else {
            comparison.refuse_image_and_template("apply sends no request for this pool");
        }
        if stated.force {
            comparison.refuse("force", true, "apply never asks AKS to force an upgrade", "Remove the key.");
        }
        problems.extend(comparison.into_problems());
    }
    let others =
        plan.pools.iter().filter(|pool| !pool.add && !pool.remove && !names.contains(&pool.name.as_str()));
    for stated in others.filter(|pool| !pool_nodes(request.earlier, &pool.name).is_empty()) {
        let mut comparison = PoolComparison::new(AKS, stated);
        comparison.refuse_image_and_template("AKS does not list the pool, so apply sends no request for it");
        problems.extend(comparison.into_problems());
    }
    problems
}

/// `changes_version` is whether the pool's Kubernetes version changes, which also installs the latest image.
fn check_image(
    comparison: &mut PoolComparison,
    stated: &Pool,
    pool: &AksPool,
    latest: Option<&str>,
    changes_version: bool,
) {
    let Some(release) = &stated.image_version else { return };
    let wanted = ImageVersion::stated(release);
    let keeps_image = !changes_version && equals_ignoring_case(&pool.image, release);
    let (reason, remedy) = match latest {
        _ if keeps_image => return,
        Some(latest) if wanted.is_met_by(latest) != Some(false) => return,
        Some(latest) => {
            (format!("AKS upgrades a pool only to its latest image, {latest}"), "Use that, or `latest`.")
        }
        None => ("AKS reports no latest image for the pool".to_owned(), "Remove the key."),
    };
    comparison.refuse("image_version", release, &reason, remedy);
}

fn compare_machines(
    comparison: &mut PoolComparison,
    stated: &Pool,
    pool: &AksPool,
    details: &WirePool,
    request: Request<'_>,
) {
    // AKS reports no VM size or count for a pool of standalone VMs, so both are taken from its nodes.
    let (actual, nodes) = (&pool.shape, pool_nodes(request.earlier, &stated.name));
    let size = actual.size.clone().or_else(|| nodes.iter().find_map(|node| node.size.clone()));
    if let Some(stated) = stated.size.as_ref().filter(|stated| !equals_ignoring_case(&size, stated)) {
        comparison.refuse_change("size", stated, size.as_ref());
    }
    if let Some(stated) = stated.image.as_ref().filter(|image| {
        !equals_ignoring_case(&pool.image, image) && !equals_ignoring_case(&pool.os_sku, image)
    }) {
        comparison.refuse_change("image", stated, pool.os_sku.as_ref());
    }
    if details.enable_auto_scaling != Some(true) {
        comparison.require_equal("count", stated.count, actual.count.or(nodes.len().try_into().ok()));
    }
    comparison.require_equal("disk_gib", stated.disk_gib, details.os_disk_gib);
    comparison.require_equal("max_count", stated.max_count, actual.max_count);
    comparison.require_equal("max_pods", stated.max_pods, actual.max_pods);
    comparison.require_equal("spot", stated.spot, Some(actual.spot == Some(true)));
}

/// The driver sends `max_surge` and `max_unavailable`, so only what AKS does not accept is refused. The rules are from
/// https://github.com/MicrosoftDocs/azure-aks-docs/blob/HEAD/articles/aks/upgrade-aks-node-pools-rolling.md
fn check_upgrade_settings(
    comparison: &mut PoolComparison,
    stated: &Pool,
    pool: &AksPool,
    details: &WirePool,
) {
    let Some(wanted) = UpgradeSettings::changed(stated, &pool.shape) else { return };
    let (reason, remedy) = match (is_zero(wanted.max_surge), is_zero(wanted.max_unavailable)) {
        _ if pool.shape.spot == Some(true) => {
            ("AKS neither surges nor drains a spot pool", "Remove the key.")
        }
        (_, false) if equals_ignoring_case(&details.mode, "System") => {
            ("AKS allows no unavailable nodes in a system pool", "Use only `max_surge`.")
        }
        (true, true) => ("AKS needs either `max_surge` or `max_unavailable` above 0", "Raise one of them."),
        (false, false) => (
            "AKS accepts `max_surge` and `max_unavailable` together only as a preview",
            "Set both in the plan, one of them as 0.",
        ),
        _ => return,
    };
    refuse_settings(comparison, stated, reason, remedy);
}

fn refuse_settings(comparison: &mut PoolComparison, stated: &Pool, reason: &str, remedy: &str) {
    if let Some(value) = stated.max_unavailable {
        comparison.refuse("max_unavailable", surge_text(value), reason, remedy);
    } else if let Some(value) = stated.max_surge {
        comparison.refuse("max_surge", surge_text(value), reason, remedy);
    }
}
