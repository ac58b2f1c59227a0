//! The part of `plan/cluster-mismatch` that holds a plan's name and ids against the cluster that answered.

use holdshort_engine::identity::{ClusterIdentity, ClusterName, IdentityComparison, compare_endpoint};
use holdshort_engine::prelude::*;
use holdshort_model::Facts;
use holdshort_model::facts::ExistingCluster;

use super::written_at;

pub fn compare(change: &Change, facts: &Facts, out: &mut Outcome) {
    let cluster = &change.plan.cluster;
    let ClusterIdentity { names, mut comparisons, plan_has_cloud_name } = ClusterIdentity::of(change, facts);
    // Another address may be a proxy or a tunnel to the same cluster, so only an equal one says anything.
    comparisons.extend(compare_endpoint(change, facts).filter(|endpoint| endpoint.is_equal));
    comparisons.extend(compare_name(change, names));
    let differences = Vec::from_iter(comparisons.iter().filter(|it| !it.is_equal));
    // A plan of ours that names no platform may use the name only as a label for reports.
    let is_clouds_name = !change.plan.provenance.formats.is_empty()
        || cluster.id.is_some()
        || plan_has_cloud_name
        || change
            .plan
            .provenance
            .origins
            .get("cluster.platform")
            .is_some_and(|origin| origin.location().is_some());
    if !differences.is_empty() {
        let is_certain = is_clouds_name || differences.iter().any(|it| it.path != "cluster.name");
        let lines = differences.iter().flat_map(|IdentityComparison { path, stated, seen, .. }| {
            [format!("the plan has {stated}{}", written_at(change, path)), seen.clone()]
        });
        let message = format!("the plan is for {}, but another cluster answered", change.name());
        out.finding(if is_certain { Blocker } else { Warning }, change.subject(), message)
            .evidence(lines)
            .aspect("identity");
    } else if comparisons.is_empty()
        && let Some(name) = cluster.name.as_ref().filter(|_| change.is_managed())
        && cluster.context.as_ref().is_none_or(|context| context != name)
    {
        let detail = "nothing shows that the cluster which answered is the one that the plan names";
        out.gap(
            Gap::new(Cause::NotVisible, detail, "give holdshort credentials for its cloud")
                .routine()
                .about(name),
        );
    }
}

fn compare_name(change: &Change, names: Vec<ClusterName>) -> Option<IdentityComparison> {
    // Cluster API derives the cloud's name from the namespace and the name of its own object.
    let name = change.plan.cluster.name.as_ref().filter(|_| change.plan.pool_names_match_node_labels())?;
    let surest = names.into_iter().next()?;
    let is_cloud_named = change.profile().is_ok_and(|profile| profile.cloud_knows_name);
    is_cloud_named.then(|| IdentityComparison {
        path: "cluster.name",
        stated: format!("the name {name}"),
        is_equal: surest.name.eq_ignore_ascii_case(name),
        seen: surest.source,
    })
}

/// A create whose context leads to a running API server.
pub fn report_existing(change: &Change, facts: &Facts, out: &mut Outcome) -> Result<(), Gap> {
    let existing = match facts.get::<ExistingCluster>().whole() {
        Ok(existing) => existing,
        Err(gap) if gap.cause == Cause::NotCollected => return Err(Gap::no_cluster_yet()),
        Err(gap) => return Err(gap),
    };
    out.examined(1);
    let context = change.plan.cluster.context.as_deref().unwrap_or_default();
    out.finding(
        Blocker,
        change.subject(),
        format!("the plan creates a cluster, but context {context} has one already"),
    )
    .evidence([format!("an API server answers there, at {}", existing.version)])
    .fix("To change that cluster, make the action `upgrade`. To create another, leave the context out.")
    .aspect("exists");
    Ok(())
}
