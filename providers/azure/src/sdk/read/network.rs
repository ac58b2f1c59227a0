//! Reads virtual networks, with their subnets and peerings.

use std::collections::BTreeSet;

use futures::FutureExt;
use holdshort_model::{Observed, quote};
use ipnet::IpNet;
use serde::Deserialize;

use super::gather;
use crate::facts::{
    Allowance, GroupNetworks, NetworkQuotas, NodeNetworks, Peering, Quotas, SubnetUsage, Vnet,
};
use crate::permissions::READ_NETWORKS;
use crate::resource_id::ResourceId;
use crate::sdk::arm::{Arm, Call};

const VERSION: &str = "2023-09-01";

pub async fn of_groups(arm: &Arm<'_>, groups: &BTreeSet<ResourceId>) -> Observed<GroupNetworks> {
    in_groups(arm, groups, false).await.map(GroupNetworks)
}

/// Reads the virtual networks in `groups`, and those that contain `subnets`. A network that does not exist is left out.
pub async fn of_nodes(
    arm: &Arm<'_>,
    groups: &BTreeSet<ResourceId>,
    subnets: &BTreeSet<ResourceId>,
    is_create: bool,
) -> Observed<NodeNetworks> {
    let ids: BTreeSet<_> = subnets.iter().filter_map(|subnet| subnet.up_to("virtualNetworks")).collect();
    let call = Call::new("", VERSION, READ_NETWORKS);
    let named = ids.iter().filter(|id| !groups.iter().any(|group| id.is_within(group))).map(|id| {
        arm.find::<WireVnet>(id, &call).map(|found| {
            Observed::from(found).map(|vnet| vnet.into_iter().map(WireVnet::into_fact).collect())
        })
    });
    let (listed, named) =
        futures::join!(in_groups(arm, groups, is_create), gather(named.collect::<Vec<_>>()));
    listed.and(named, Extend::extend).map(NodeNetworks)
}

async fn in_groups(arm: &Arm<'_>, groups: &BTreeSet<ResourceId>, may_be_absent: bool) -> Observed<Vec<Vnet>> {
    let call = Call::new("providers/Microsoft.Network/virtualNetworks", VERSION, READ_NETWORKS);
    let lists: Vec<_> = groups
        .iter()
        .map(|group| arm.list(group, &call, may_be_absent, |vnet: WireVnet| [vnet.into_fact()]))
        .collect();
    gather(lists).await
}

pub async fn subnet_usage(arm: &Arm<'_>, networks: Observed<NodeNetworks>) -> Observed<SubnetUsage> {
    let networks = match networks.whole() {
        Ok(networks) => networks,
        Err(gap) => return Observed::Unavailable(gap),
    };
    let call = Call::new("usages", VERSION, "Microsoft.Network/virtualNetworks/usages/read");
    let counted = |usage: Usage| Some((usage.id.as_ref()?.parse().ok()?, usage.allowance()?));
    let lists: Vec<_> = networks.iter().map(|vnet| arm.list(&vnet.id, &call, false, counted)).collect();
    gather(lists).await.map(|usage| SubnetUsage(usage.into_iter().collect()))
}

pub async fn quotas(arm: &Arm<'_>, subscription: &ResourceId, region: String) -> Observed<NetworkQuotas> {
    let call = Call::new(
        format!("providers/Microsoft.Network/locations/{region}/usages"),
        VERSION,
        "Microsoft.Network/locations/usages/read",
    );
    let counted = |usage: Usage| usage.allowance().map(|allowance| (usage.name.value, allowance));
    arm.list(subscription, &call, false, counted)
        .await
        .map(|quotas| NetworkQuotas(Quotas(quotas.into_iter().collect())))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    id: Option<String>,
    name: UsageName,
    current_value: f64,
    limit: f64,
}

#[derive(Deserialize)]
struct UsageName {
    value: String,
}

impl Usage {
    /// A negative number means that Azure does not track this usage.
    fn allowance(&self) -> Option<Allowance> {
        (self.current_value >= 0.0 && self.limit >= 0.0)
            .then_some(Allowance { used: self.current_value as u64, limit: self.limit as u64 })
    }
}

#[derive(Deserialize)]
struct WireVnet {
    id: ResourceId,
    properties: VnetProperties,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VnetProperties {
    subnets: Vec<Subnet>,
    virtual_network_peerings: Vec<WirePeering>,
}

#[derive(Deserialize)]
struct Subnet {
    id: ResourceId,
    properties: Space,
}

/// An address space. A subnet has either `addressPrefix` or `addressPrefixes`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Space {
    address_prefix: Option<IpNet>,
    address_prefixes: Option<Vec<IpNet>>,
}

impl Space {
    fn ranges(self) -> Vec<IpNet> {
        self.address_prefix.into_iter().chain(self.address_prefixes.into_iter().flatten()).collect()
    }
}

#[derive(Deserialize)]
struct WirePeering {
    name: String,
    properties: PeeringProperties,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PeeringProperties {
    peering_state: String,
    peering_sync_level: Option<String>,
    remote_virtual_network: Option<Remote>,
    remote_address_space: Option<Space>,
}

#[derive(Deserialize)]
struct Remote {
    id: ResourceId,
}

impl WireVnet {
    fn into_fact(self) -> Vnet {
        let peering = |WirePeering { name, properties }| Peering {
            name,
            remote: properties
                .remote_virtual_network
                .map_or_else(|| "a deleted network".to_owned(), |remote| remote.id.name().to_owned()),
            remote_ranges: properties.remote_address_space.map(Space::ranges).unwrap_or_default(),
            state: quote(&properties.peering_state),
            sync: properties.peering_sync_level,
        };
        Vnet {
            id: self.id,

            subnets: self
                .properties
                .subnets
                .into_iter()
                .map(|subnet| (subnet.id, subnet.properties.ranges()))
                .collect(),
            peerings: self.properties.virtual_network_peerings.into_iter().map(peering).collect(),
        }
    }
}
