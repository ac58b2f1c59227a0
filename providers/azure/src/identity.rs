//! Finds the Azure name of the connected cluster, and compares its resource id, subscription and resource group with
//! the plan's.

use holdshort_engine::Change;
use holdshort_engine::identity::{ClusterIdentity, IdentityComparison, node_label};
use holdshort_model::Facts;
use holdshort_model::plan::PlanSection;

use crate::facts::{AksCluster, AzureTarget};
use crate::plan_section::Azure;
use crate::profile::AKS;
use crate::resource_id::ResourceId;

pub fn of(change: &Change, facts: &Facts) -> ClusterIdentity {
    let plan_has_cloud_name = change.plan.cluster.sections.has(Azure::KEY);
    let mut identity = ClusterIdentity { plan_has_cloud_name, ..ClusterIdentity::default() };
    if let Some(aks) = managed_aks_cluster(change, facts) {
        identity.add_name(aks.name(), format!("Azure says that its nodes belong to {aks}"));
    }
    if let Some((node, group)) = node_label(facts, "kubernetes.azure.com/cluster")
        && let Some(name) = aks_name_in(group, change, facts)
    {
        identity.add_name(name, format!("node {node} is in the resource group {group}"));
    }
    identity.comparisons.extend(compare_id(change, facts));
    identity.comparisons.extend(compare_azure_scope(change));
    identity
}

fn compare_id(change: &Change, facts: &Facts) -> Option<IdentityComparison> {
    let stated = change.plan.cluster.id.clone()?;
    let id = managed_aks_cluster(change, facts)?;
    Some(IdentityComparison {
        path: "cluster.id",
        is_equal: id.to_string().eq_ignore_ascii_case(&stated),
        stated,
        seen: format!("Azure says that the nodes belong to {id}"),
    })
}

/// The nodes' provider ids contain their subscription. By default, the name of the node resource group contains the
/// name of the cluster's resource group.
fn compare_azure_scope(change: &Change) -> Option<IdentityComparison> {
    let cluster = &change.plan.cluster;
    let stated = cluster.sections.get::<Azure>().filter(|_| change.is_on(&AKS))?;
    let node_group = change.derived::<AzureTarget>().ok()?.node_groups.first()?;
    let seen = format!("the nodes are in {node_group}");
    let subscription = node_group.up_to("subscriptions")?;
    if let Some(other) =
        stated.subscription.as_ref().filter(|id| !id.eq_ignore_ascii_case(subscription.name()))
    {
        let stated = format!("the subscription {other}");
        return Some(IdentityComparison {
            path: "cluster.azure.subscription",
            stated,
            seen,
            is_equal: false,
        });
    }
    let (group, name) = (stated.resource_group.as_ref()?, cluster.name.as_ref()?.to_lowercase());
    let node_group = node_group.name().to_lowercase();
    let (own_group, _) = node_group.strip_prefix("mc_")?.rsplit_once(&format!("_{name}_"))?;
    let (stated, is_equal) = (format!("the resource group {group}"), group.eq_ignore_ascii_case(own_group));
    Some(IdentityComparison { path: "cluster.azure.resource_group", stated, seen, is_equal })
}

/// The id of the cluster that, according to Azure, manages the node resource group.
fn managed_aks_cluster<'a>(change: &Change, facts: &'a Facts) -> Option<&'a ResourceId> {
    let aks = facts.get::<AksCluster>().value()?;
    change.derived::<AzureTarget>().ok()?.node_groups.contains(&aks.node_group).then_some(&aks.id)
}

/// Extracts the cluster's name from that of the node resource group, which is `MC_GROUP_NAME_REGION` by default.
fn aks_name_in<'a>(node_group: &'a str, change: &Change, facts: &Facts) -> Option<&'a str> {
    let (group_and_name, _region) = node_group.strip_prefix("MC_")?.rsplit_once('_')?;
    // A label value holds at most 63 characters, so a name of that length may be truncated.
    if node_group.len() >= 63 {
        return None;
    }
    if let Some((_, name)) = group_and_name.split_once('_').filter(|(_, name)| !name.contains('_')) {
        return Some(name);
    }
    // The group or the cluster has an underscore in its name, so the group's name is needed to split the two.
    let labelled = node_label(facts, "kubernetes.azure.com/network-resourcegroup").map(|(_, group)| group);
    let planned = change.plan.cluster.sections.get::<Azure>().and_then(|azure| azure.resource_group);
    let mut groups = labelled.into_iter().chain(&planned);
    groups.find_map(|group| group_and_name.strip_prefix(group.as_str())?.strip_prefix('_'))
}
