//! Facts that are read from Azure.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::facts::{Volumes, is_default};
use holdshort_model::plan::{Network, Pool};
use holdshort_model::{Fact, FactType, Minor, Plan, Version, list_fact};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::profile::AKS;
use crate::resource_id::ResourceId;

/// Where in Azure to look. It is worked out from the plan and the cluster.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AzureTarget {
    pub subscription: ResourceId,
    /// The group that the plan names.
    pub group: Option<ResourceId>,
    /// The groups of the nodes' machines.
    pub node_groups: BTreeSet<ResourceId>,
}

impl Fact for AzureTarget {
    const ID: &'static str = "azure/target";
}

impl AzureTarget {
    pub fn own_groups(&self) -> BTreeSet<ResourceId> {
        self.group.iter().chain(&self.node_groups).cloned().collect()
    }

    /// The groups whose networks the nodes use, and the subnets that pools name.
    pub fn network_scope(
        &self,
        plan: &Plan,
        aks: Option<&AksCluster>,
    ) -> (BTreeSet<ResourceId>, BTreeSet<ResourceId>) {
        let pools = plan.pools.iter().chain(aks.iter().flat_map(|aks| &aks.pools).map(|pool| &pool.shape));
        let subnets: BTreeSet<ResourceId> = pools
            .flat_map(|pool| pool.subnets.iter().chain(&pool.pod_subnet))
            .filter_map(|id| id.parse().ok())
            .chain(aks.and_then(|aks| aks.provisioning_subnet.clone()))
            .collect();
        let groups = match aks {
            // AKS Automatic lists no pools. Unless it was given a subnet, it makes a network in the nodes' group.
            Some(aks) if aks.pools.is_empty() && aks.provisioning_subnet.is_none() => {
                BTreeSet::from([aks.node_group.clone()])
            }
            Some(aks) => aks
                .pools
                .iter()
                .filter(|pool| pool.shape.subnets.is_empty())
                .map(|_| aks.node_group.clone())
                .collect(),
            None if plan.cluster.platform == Some(AKS.platform()) || !subnets.is_empty() => BTreeSet::new(),
            None => self.own_groups(),
        };
        (groups, subnets)
    }

    /// Where to list locks. A group's list has the locks above it and below it too. A create's group may not exist
    /// yet, so it asks the subscription, whose list has them all.
    pub fn lock_scopes(&self, aks: Option<&AksCluster>, is_create: bool) -> BTreeSet<ResourceId> {
        let mut scopes = self.own_groups();
        scopes
            .extend(aks.into_iter().flat_map(|aks| [aks.id.group(), Some(aks.node_group.clone())]).flatten());
        if is_create || scopes.is_empty() { BTreeSet::from([self.subscription.clone()]) } else { scopes }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AksCluster {
    pub id: ResourceId,
    pub region: String,
    pub node_group: ResourceId,
    pub state: AksState,
    /// The version that was last asked for, which a failed upgrade did not reach.
    pub requested: Option<Version>,
    pub network: Network,
    pub pools: Vec<AksPool>,
    /// `None` in a snapshot from a release that did not read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<AksUpgradePolicy>,
    /// The user's own subnet for the nodes that AKS Automatic provisions, which are in no pool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provisioning_subnet: Option<ResourceId>,
}

/// The settings of a cluster that decide which upgrades AKS accepts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AksUpgradePolicy {
    pub long_term_support: bool,
    /// `None` where auto-upgrade is off.
    pub auto_upgrade_channel: Option<String>,
    pub has_availability_sets: bool,
}

impl AksUpgradePolicy {
    /// Why AKS refuses to upgrade the control plane without the pools, if it does. `current` is the control
    /// plane's version.
    pub fn requires_full_upgrade(&self, current: &Version, releases: &AksReleases) -> Option<String> {
        if let Some(channel) = &self.auto_upgrade_channel {
            return Some(format!("the cluster is on the auto-upgrade channel {channel}"));
        }
        if self.has_availability_sets {
            return Some("the cluster uses availability sets".to_owned());
        }
        let is_out_of_support = releases.oldest_supported().is_some_and(|oldest| current.minor() < oldest);
        (is_out_of_support && !self.long_term_support)
            .then(|| format!("{} is out of support", current.minor()))
    }
}

impl Fact for AksCluster {
    const ID: &'static str = "azure/aks-cluster";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AksPool {
    /// In the plan's terms.
    pub shape: Pool,
    pub state: AksState,
    /// Such as `Ubuntu` or `Windows2019`.
    pub os_sku: Option<String>,
    /// Such as `AKSUbuntu-2204gen2containerd-202508.20.1`.
    pub image: Option<String>,
    /// Each node takes all its pods' addresses at once, in blocks. False in a snapshot that does not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_static_blocks: bool,
    /// Its mode is `Machines`: it only holds single machines, and cannot be upgraded as a pool. False in a
    /// snapshot that does not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_machines: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AksState {
    Ready,
    Stopped,
    /// `Failed` or `Canceled`.
    Failed(String),
    /// Any state that is not terminal, whether or not it is one that we know.
    Busy(String),
}

list_fact! {
    /// The versions that AKS offers this cluster's control plane.
    AksUpgrades(Version) = "azure/aks-upgrades"
}

/// The node images that AKS offers each pool to which the plan gives an `image_version`, by the pool's name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AksNodeImages(pub BTreeMap<String, AksImageOffer>);

impl Fact for AksNodeImages {
    const ID: &'static str = "azure/aks-node-images";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AksImageOffer {
    pub latest: Option<String>,
    /// Those that the pool can be rolled back to.
    pub recently_used: Vec<String>,
}

list_fact! {
    /// The releases that AKS offers in the region.
    AksReleases(AksRelease) = "azure/aks-releases"
}

impl AksReleases {
    /// The oldest minor that a cluster without long-term support may have.
    pub fn oldest_supported(&self) -> Option<Minor> {
        self.iter().filter(|release| !release.long_term_only).map(|release| release.version.minor()).min()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AksRelease {
    pub version: Version,
    /// Only clusters on the long-term support plan may have it.
    pub long_term_only: bool,
    /// False in a snapshot that does not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_preview: bool,
    pub upgrades: Vec<Version>,
}

list_fact! {
    /// The virtual networks in the cluster's resource group.
    GroupNetworks(Vnet) = "azure/group-networks"
}

list_fact! {
    /// The virtual networks that the nodes are in, or will be.
    NodeNetworks(Vnet) = "azure/node-networks"
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vnet {
    pub id: ResourceId,
    pub subnets: BTreeMap<ResourceId, Vec<IpNet>>,
    pub peerings: Vec<Peering>,
}

impl Vnet {
    pub fn subject(&self) -> String {
        format!("VirtualNetwork/{}", self.id.name())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Peering {
    pub name: String,
    /// The name of the network at the other end.
    pub remote: String,
    pub remote_ranges: Vec<IpNet>,
    /// As Azure writes them.
    pub state: String,
    pub sync: Option<String>,
}

/// How much of something is used, and how much there may be.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    pub used: u64,
    pub limit: u64,
}

impl Allowance {
    pub fn free(self) -> u64 {
        self.limit.saturating_sub(self.used)
    }
}

/// The addresses of each subnet of [`NodeNetworks`] for which Azure counts them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SubnetUsage(pub BTreeMap<ResourceId, Allowance>);

impl Fact for SubnetUsage {
    const ID: &'static str = "azure/subnet-usage";
}

/// The region's quotas, by name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Quotas(pub BTreeMap<String, Allowance>);

impl Quotas {
    /// A size and a quota spell one family with different case and spaces.
    pub fn named(&self, name: &str) -> Option<Allowance> {
        let fold = |name: &str| name.replace(' ', "").to_ascii_lowercase();
        self.0.iter().find(|(listed, _)| fold(listed) == fold(name)).map(|(_, allowance)| *allowance)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ComputeQuotas(pub Quotas);

impl Fact for ComputeQuotas {
    const ID: &'static str = "azure/compute-quotas";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NetworkQuotas(pub Quotas);

impl Fact for NetworkQuotas {
    const ID: &'static str = "azure/network-quotas";
}

list_fact! {
    /// The sizes of machine in the region.
    VmSizes(VmSize) = "azure/vm-sizes"
}

impl VmSizes {
    pub fn named(&self, name: &str) -> Option<&VmSize> {
        self.iter().find(|size| size.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VmSize {
    pub name: String,
    pub family: Option<String>,
    pub vcpus: Option<u64>,
    pub max_disks: Option<usize>,
    /// The subscription may have it in the region at all.
    pub sold: bool,
    /// The zones in which it may.
    pub zones: BTreeSet<String>,
}

list_fact! {
    /// The machines in the nodes' resource groups, those of scale sets included.
    Machines(Machine) = "azure/machines"
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    pub id: ResourceId,
    pub size: Option<String>,
    pub failed: bool,
    pub data_disks: usize,
    /// The disks that it has been told to let go of, and still has.
    pub detaching: Vec<ResourceId>,
}

/// The managed disks behind the cluster's PersistentVolumes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Disks(pub Vec<Disk>);

impl Fact for Disks {
    const ID: &'static str = "azure/disks";

    fn inputs() -> Vec<FactType> {
        vec![FactType::of::<Volumes>()]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disk {
    pub id: ResourceId,
    /// The machines that it is attached to.
    pub holders: Vec<ResourceId>,
    pub zone: Option<String>,
}

list_fact! {
    /// The locks on, above and below the cluster's resource groups.
    Locks(Lock) = "azure/locks"
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    pub name: String,
    pub scope: ResourceId,
    /// Otherwise it forbids only deleting.
    pub read_only: bool,
}
