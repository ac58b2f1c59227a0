//! The types of the facts that are read from Azure. Snapshots store them.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::facts::{Volumes, is_default};
use holdshort_model::plan::{Network, Pool};
use holdshort_model::{Fact, FactType, Minor, Plan, Version, list_fact};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::profile::AKS;
use crate::resource_id::ResourceId;

/// The subscription and resource groups to read from. They are derived from the plan and the cluster.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AzureTarget {
    pub subscription: ResourceId,
    /// The resource group that the plan names.
    pub group: Option<ResourceId>,
    /// The resource groups that contain the nodes' VMs.
    pub node_groups: BTreeSet<ResourceId>,
}

impl Fact for AzureTarget {
    const ID: &'static str = "azure/target";
}

impl AzureTarget {
    pub fn own_groups(&self) -> BTreeSet<ResourceId> {
        self.group.iter().chain(&self.node_groups).cloned().collect()
    }

    /// Returns the resource groups whose virtual networks the nodes use, and the subnets that pools refer to.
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
            // AKS Automatic lists no pools. Unless it was given a subnet, it creates a virtual network in the node
            // resource group.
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

    /// The scopes at which to list locks. A resource group's list also includes inherited locks and those on its
    /// resources. In a create the group may not exist yet, so the subscription's list is used, which includes all
    /// locks.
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
    /// The version that was last requested. After a failed upgrade, the cluster has not reached it.
    pub requested: Option<Version>,
    pub network: Network,
    pub pools: Vec<AksPool>,
    /// `None` in a snapshot from a holdshort release that did not read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<AksUpgradePolicy>,
    /// The custom subnet for the nodes that AKS Automatic provisions, which belong to no pool.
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
    /// The pool as a plan would describe it.
    pub shape: Pool,
    pub state: AksState,
    /// Such as `Ubuntu` or `Windows2019`.
    pub os_sku: Option<String>,
    /// Such as `AKSUbuntu-2204gen2containerd-202508.20.1`.
    pub image: Option<String>,
    /// Whether the pool uses static block allocation, in which a node gets all its pods' addresses at once. False if
    /// the snapshot lacks this field.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_static_blocks: bool,
    /// Whether the pool's mode is `Machines`. Such a pool only holds standalone VMs, and cannot be upgraded as a pool.
    /// False if the snapshot lacks this field.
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
    /// Any provisioning state that is not terminal, including unrecognised ones.
    Busy(String),
}

list_fact! {
    /// The versions that AKS offers this cluster's control plane.
    AksUpgrades(Version) = "azure/aks-upgrades"
}

/// The node images that AKS offers, by pool name. Only pools with an `image_version` in the plan are included.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AksNodeImages(pub BTreeMap<String, AksImageOffer>);

impl Fact for AksNodeImages {
    const ID: &'static str = "azure/aks-node-images";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AksImageOffer {
    pub latest: Option<String>,
    /// The images that the pool can be rolled back to.
    pub recently_used: Vec<String>,
}

list_fact! {
    /// The releases that AKS offers in the region.
    AksReleases(AksRelease) = "azure/aks-releases"
}

impl AksReleases {
    /// The oldest minor version that is supported without long-term support.
    pub fn oldest_supported(&self) -> Option<Minor> {
        self.iter().filter(|release| !release.long_term_only).map(|release| release.version.minor()).min()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AksRelease {
    pub version: Version,
    /// Whether only clusters on the long-term support plan can use this version.
    pub long_term_only: bool,
    /// False if the snapshot lacks this field.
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
    /// The name of the remote virtual network.
    pub remote: String,
    pub remote_ranges: Vec<IpNet>,
    /// Azure's `peeringState`, such as `Connected`. `sync` is its `peeringSyncLevel`, such as `FullyInSync`.
    pub state: String,
    pub sync: Option<String>,
}

/// The usage and limit of a quota, or of a subnet's IP addresses.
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

/// The IP address usage of each subnet of [`NodeNetworks`] for which Azure reports it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SubnetUsage(pub BTreeMap<ResourceId, Allowance>);

impl Fact for SubnetUsage {
    const ID: &'static str = "azure/subnet-usage";
}

/// The region's quotas, by name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Quotas(pub BTreeMap<String, Allowance>);

impl Quotas {
    /// Ignores case and spaces, because Azure spells a VM family differently in its lists of sizes and of quotas.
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
    /// The VM sizes in the region.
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
    /// Whether the size is available to the subscription in the region.
    pub sold: bool,
    /// The zones in which the size is available to the subscription.
    pub zones: BTreeSet<String>,
}

list_fact! {
    /// The VMs in the node resource groups, including scale set instances.
    Machines(Machine) = "azure/machines"
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    pub id: ResourceId,
    pub size: Option<String>,
    pub failed: bool,
    pub data_disks: usize,
    /// The data disks that are marked `toBeDetached`, and are still attached.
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
    /// The VMs that the disk is attached to.
    pub holders: Vec<ResourceId>,
    pub zone: Option<String>,
}

list_fact! {
    /// The management locks on the cluster's resource groups, on their parent scopes and on their resources.
    Locks(Lock) = "azure/locks"
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    pub name: String,
    pub scope: ResourceId,
    /// True for a `ReadOnly` lock. Any other lock forbids only deletion.
    pub read_only: bool,
}
