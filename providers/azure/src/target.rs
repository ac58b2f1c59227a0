//! Decides whether the cluster is on Azure, and finds its subscription and resource groups.

use std::collections::BTreeSet;

use holdshort_engine::Change;
use holdshort_model::facts::{Node, Nodes};
use holdshort_model::plan::PlanSection;
use holdshort_model::{Cause, Facts, Gap};

use crate::facts::{AzureTarget, Locks};
use crate::plan_section::Azure;
use crate::resource_id::ResourceId;

/// Whether the node is a system node of AKS Automatic. Those are in Microsoft's subscription, and AKS upgrades them
/// itself. A node of a user's scale set that happens to have the same pool name does not count.
pub fn is_hosted_system_node(node: &Node) -> bool {
    node.group() == "hostedpool" && !node.name.contains("-vmss")
}

pub fn target(change: &Change, facts: &Facts) -> Result<AzureTarget, Gap> {
    let (plan, profile) = (&change.plan, change.profile().ok());
    let nodes = facts.get::<Nodes>().whole();
    let own_nodes =
        nodes.iter().flat_map(|nodes| nodes.machines()).filter(|node| !is_hosted_system_node(node));
    let provider_ids = own_nodes.filter_map(|node| node.provider_id.as_deref());
    let node_groups: BTreeSet<_> =
        provider_ids.filter_map(|id| ResourceId::of_provider_id(id)?.group()).collect();
    let stated = plan.cluster.sections.get::<Azure>().unwrap_or_default();
    let invalid = |_| {
        Gap::new(
            Cause::Unsettled,
            "`cluster.azure` does not name a subscription and a resource group",
            "correct it",
        )
    };

    let subscription = match (&stated.subscription, node_groups.first()) {
        (Some(id), _) => Some(ResourceId::subscription(id).map_err(invalid)?),
        (None, group) => group.and_then(|group| group.up_to("subscriptions")),
    };
    let Some(subscription) = subscription else {
        let is_azure = plan.cluster.sections.has(Azure::KEY)
            || profile.is_some_and(|profile| profile.cloud == Some(Azure::KEY));
        let turned_off = facts.get::<Locks>().whole().err().filter(|gap| gap.cause == Cause::TurnedOff);
        return Err(match nodes {
            _ if profile.is_some_and(|profile| profile.is_on_another_cloud(Azure::KEY)) && !is_azure => {
                Gap::not_applicable("the cluster is not on Azure")
            }
            Err(gap) if gap.is_unknown() => gap,
            _ if is_azure => {
                let remedy = "set `cluster.azure.subscription` and `cluster.azure.resource_group` in a plan";
                turned_off.unwrap_or(Gap::new(
                    Cause::Unsettled,
                    "the cluster's Azure subscription is not known",
                    remedy,
                ))
            }
            _ => Gap::not_applicable("the cluster is not on Azure"),
        });
    };
    let group = stated
        .resource_group
        .map(|name| subscription.child("resourceGroups", &name))
        .transpose()
        .map_err(invalid)?;
    Ok(AzureTarget { subscription, group, node_groups })
}
