use std::collections::BTreeMap;

use holdshort_model::facts::{
    AksCluster, AksPool, AksRelease, AksReleases, AksState, AksUpgrades, AzureTarget,
};
use holdshort_model::plan::{Network, NetworkMode, Pool};
use holdshort_model::{Cause, Gap, Observed, ResourceId, Version, quote};
use ipnet::IpNet;
use serde::Deserialize;

use crate::arm::{Arm, Call};
use crate::failure::unparsable;

/// The oldest that has every field that is read, `maxUnavailable` being the last. The sovereign clouds lag behind.
const VERSION: &str = "2025-03-01";
pub const READ: &str = "Microsoft.ContainerService/managedClusters/read";
pub const WRITE: &str = "Microsoft.ContainerService/managedClusters/write";
pub const READ_POOL: &str = "Microsoft.ContainerService/managedClusters/agentPools/read";
pub const WRITE_POOL: &str = "Microsoft.ContainerService/managedClusters/agentPools/write";
const CLUSTERS: &str = "providers/Microsoft.ContainerService/managedClusters";

/// The nodes' group says which cluster manages it, and that is surer than a name in a plan.
pub async fn cluster(arm: &Arm<'_>, target: &AzureTarget, name: Option<&str>) -> Result<AksCluster, Gap> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Group {
        managed_by: Option<ResourceId>,
    }
    let stated = target.group.as_ref().zip(name).and_then(|(group, name)| group.child(CLUSTERS, name).ok());
    let found = match target.node_groups.first() {
        Some(group) => {
            let call = Call::new("", "2021-04-01", "Microsoft.Resources/subscriptions/resourceGroups/read");
            arm.get::<Group>(group, &call).await.map(|group| group.managed_by)
        }
        None => Ok(None),
    };
    let id = match (found, stated) {
        (Ok(Some(id)), _) | (_, Some(id)) => id,
        (Err(gap), None) => return Err(gap),
        (Ok(None), None) => {
            let remedy = "give `cluster.name` and `cluster.azure.resource_group` in a plan";
            return Err(Gap::new(Cause::Unsettled, "nothing says which AKS cluster this is", remedy));
        }
    };
    let WireCluster { location, properties } = arm.get(&id, &Call::new("", VERSION, READ)).await?;
    let node_group = id
        .up_to("subscriptions")
        .and_then(|subscription| subscription.child("resourceGroups", &properties.node_resource_group).ok());
    Ok(AksCluster {
        node_group: node_group.ok_or_else(|| unparsable(READ))?,
        id,
        region: location,
        state: state(properties.provisioning_state, properties.power_state),
        requested: properties.kubernetes_version,
        network: properties.network_profile.map(NetworkProfile::into_fact).unwrap_or_default(),
        pools: properties.agent_pool_profiles.into_iter().map(WirePool::into_fact).collect(),
    })
}

pub async fn upgrades(arm: &Arm<'_>, cluster: &AksCluster) -> Result<AksUpgrades, Gap> {
    #[derive(Deserialize)]
    struct Profile {
        properties: ProfileProperties,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ProfileProperties {
        control_plane_profile: ControlPlane,
    }
    #[derive(Deserialize)]
    struct ControlPlane {
        upgrades: Option<Vec<Upgrade>>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Upgrade {
        kubernetes_version: Version,
    }
    let call = Call::new(
        "upgradeProfiles/default",
        VERSION,
        "Microsoft.ContainerService/managedClusters/upgradeProfiles/read",
    );
    let offers = arm.get::<Profile>(&cluster.id, &call).await?.properties.control_plane_profile.upgrades;
    Ok(AksUpgrades(offers.into_iter().flatten().map(|offer| offer.kubernetes_version).collect()))
}

pub async fn releases(arm: &Arm<'_>, subscription: &ResourceId, region: String) -> Observed<AksReleases> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Line {
        capabilities: Option<Capabilities>,
        patch_versions: BTreeMap<String, Patch>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Capabilities {
        support_plan: Option<Vec<String>>,
    }
    #[derive(Deserialize)]
    struct Patch {
        upgrades: Option<Vec<Version>>,
    }
    let patches = |line: Line| {
        let long_term_only = line
            .capabilities
            .and_then(|capabilities| capabilities.support_plan)
            .is_some_and(|plans| plans == ["AKSLongTermSupport"]);
        line.patch_versions.into_iter().filter_map(move |(version, patch)| {
            Some(AksRelease {
                version: version.parse().ok()?,
                long_term_only,
                upgrades: patch.upgrades.unwrap_or_default(),
            })
        })
    };
    let path = format!("providers/Microsoft.ContainerService/locations/{region}/kubernetesVersions");
    let call = Call::new(path, VERSION, "Microsoft.ContainerService/locations/kubernetesversions/read");
    arm.list(subscription, &call, false, patches).await.map(AksReleases)
}

/// Only three states are terminal. Any other, known or not, is an operation that is running.
pub fn state(provisioning: Option<String>, power: Option<Power>) -> AksState {
    let provisioning = provisioning.unwrap_or_else(|| "Succeeded".into());
    match provisioning.to_ascii_lowercase().as_str() {
        "succeeded" if power.is_some_and(|power| power.code.eq_ignore_ascii_case("Stopped")) => {
            AksState::Stopped
        }
        "succeeded" => AksState::Ready,
        "failed" | "canceled" => AksState::Failed(provisioning),
        _ => AksState::Busy(quote(&provisioning)),
    }
}

#[derive(Deserialize)]
struct WireCluster {
    location: String,
    properties: ClusterProperties,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClusterProperties {
    provisioning_state: Option<String>,
    power_state: Option<Power>,
    kubernetes_version: Option<Version>,
    node_resource_group: String,
    network_profile: Option<NetworkProfile>,
    #[serde(default)]
    agent_pool_profiles: Vec<WirePool>,
}

#[derive(Clone, Deserialize)]
pub struct Power {
    code: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NetworkProfile {
    network_plugin: Option<String>,
    network_plugin_mode: Option<String>,
    pod_cidr: Option<IpNet>,
    pod_cidrs: Option<Vec<IpNet>>,
    service_cidr: Option<IpNet>,
    service_cidrs: Option<Vec<IpNet>>,
}

impl NetworkProfile {
    fn into_fact(self) -> Network {
        let lower = |word: Option<String>| word.unwrap_or_default().to_ascii_lowercase();
        let mode = match (lower(self.network_plugin).as_str(), lower(self.network_plugin_mode).as_str()) {
            ("azure", "") => Some(NetworkMode::AzureCni),
            ("azure", "overlay") => Some(NetworkMode::AzureCniOverlay),
            ("kubenet", _) => Some(NetworkMode::Kubenet),
            ("none", _) => Some(NetworkMode::Other),
            _ => None,
        };
        Network {
            mode,
            pod_cidrs: self.pod_cidrs.unwrap_or(self.pod_cidr.into_iter().collect()),
            service_cidrs: self.service_cidrs.unwrap_or(self.service_cidr.into_iter().collect()),
            node_cidrs: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WirePool {
    name: String,
    count: Option<u32>,
    vm_size: Option<String>,
    max_pods: Option<u32>,
    max_count: Option<u32>,
    availability_zones: Option<Vec<String>>,
    #[serde(rename = "vnetSubnetID")]
    subnet: Option<String>,
    #[serde(rename = "podSubnetID")]
    pod_subnet: Option<String>,
    scale_set_priority: Option<String>,
    #[serde(rename = "enableNodePublicIP")]
    public_ips: Option<bool>,
    upgrade_settings: Option<UpgradeSettings>,
    provisioning_state: Option<String>,
    power_state: Option<Power>,
    #[serde(rename = "osSKU")]
    os_sku: Option<String>,
    node_image_version: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UpgradeSettings {
    max_surge: Option<String>,
    max_unavailable: Option<String>,
}

impl WirePool {
    fn into_fact(self) -> AksPool {
        let shape = Pool {
            name: self.name,
            count: self.count,
            size: self.vm_size.filter(|size| !size.is_empty()),
            max_surge: self.upgrade_settings.as_ref().and_then(|it| it.max_surge.as_ref()?.parse().ok()),
            max_unavailable: self.upgrade_settings.and_then(|it| it.max_unavailable?.parse().ok()),
            max_count: self.max_count,
            max_pods: self.max_pods,
            zones: self.availability_zones.unwrap_or_default(),
            subnets: self.subnet.into_iter().collect(),
            pod_subnet: self.pod_subnet,
            spot: self.scale_set_priority.map(|priority| priority.eq_ignore_ascii_case("Spot")),
            public_ips: self.public_ips,
            ..Pool::default()
        };
        AksPool {
            shape,
            state: state(self.provisioning_state, self.power_state),
            os_sku: self.os_sku,
            image: self.node_image_version,
        }
    }
}
