//! Facts that are read from AWS.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::Settings;
use holdshort_model::facts::{Pods, Volumes, is_default};
use holdshort_model::plan::{Component, Pool};
use holdshort_model::{Fact, FactType, Version, list_fact};
use ipnet::IpNet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// That AWS is to be asked, and about which machines. It is worked out from the plan and the cluster.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AwsTarget {
    /// Where the nodes are, which unlike a plan's region is known to exist.
    pub nodes_region: Option<String>,
    /// The names of the nodes, by the ids of their instances.
    pub nodes: BTreeMap<String, String>,
}

impl Fact for AwsTarget {
    const ID: &'static str = "aws/target";
}

/// Declares a fact that is a map by id or name.
macro_rules! map_fact {
    ($(#[$doc:meta])* $name:ident($item:ty) = $id:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        pub struct $name(pub BTreeMap<String, $item>);

        impl Fact for $name {
            const ID: &'static str = $id;
        }
    };
}

map_fact! {
    /// Every region of the partition, and whether the account may use it.
    Regions(bool) = "aws/regions"
}
map_fact! {
    /// The id of each zone, by its name in this account.
    Zones(String) = "aws/zones"
}
map_fact! {
    /// The zones in which each instance type is offered.
    Offerings(BTreeSet<String>) = "aws/offerings"
}
map_fact! {
    /// The instance types that the cluster or the account's running instances use.
    InstanceTypes(InstanceType) = "aws/instance-types"
}
map_fact! {
    /// The architecture of each of the plan's AMIs that can be launched.
    Amis(String) = "aws/amis"
}
map_fact! {
    /// The region's instances that are not terminated.
    Instances(Instance) = "aws/instances"
}
map_fact! { Subnets(Subnet) = "aws/subnets" }
map_fact! {
    /// Whether each of the cluster's security groups exists.
    SecurityGroups(bool) = "aws/security-groups"
}
map_fact! {
    /// The state of each of the cluster's KMS keys, or `Deleted`.
    Keys(String) = "aws/keys"
}
map_fact! { VpcPeerings(VpcPeering) = "aws/peerings" }
map_fact! { RouteTables(RouteTable) = "aws/route-tables" }
map_fact! {
    /// In vCPUs, by quota code.
    VcpuLimits(u64) = "aws/vcpu-limits"
}
map_fact! {
    /// In GiB, by type of volume.
    EbsLimits(u64) = "aws/ebs-limits"
}
map_fact! {
    /// The Auto Scaling groups that hold nodes.
    ScalingGroups(ScalingGroup) = "aws/scaling-groups"
}
map_fact! {
    /// The number of each launch template's newest version.
    LaunchTemplates(u64) = "aws/launch-templates"
}
map_fact! { NodeGroups(NodeGroup) = "aws/node-groups" }
map_fact! { Addons(Addon) = "aws/addons" }
map_fact! {
    /// The releases of each add-on that is installed or planned, newest first.
    AddonReleases(Vec<AddonRelease>) = "aws/addon-releases"
}

list_fact! {
    /// The minors that EKS supports.
    EksVersions(Version) = "aws/eks-versions"
}
list_fact! { Insights(Insight) = "aws/insights" }
/// The VPC CNI's variables that decide where pods' addresses come from.
pub const CUSTOM_NETWORKING: &str = "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG";
pub const PREFIX_DELEGATION: &str = "ENABLE_PREFIX_DELEGATION";
pub const SUBNET_DISCOVERY: &str = "ENABLE_SUBNET_DISCOVERY";
pub const WARM_IP_TARGET: &str = "WARM_IP_TARGET";
pub const MINIMUM_IP_TARGET: &str = "MINIMUM_IP_TARGET";
pub const CNI_VARIABLES: [&str; 5] =
    [CUSTOM_NETWORKING, PREFIX_DELEGATION, SUBNET_DISCOVERY, WARM_IP_TARGET, MINIMUM_IP_TARGET];

/// EKS moves this add-on by only one of its own minors at a time.
pub const VPC_CNI_ADDON: &str = "vpc-cni";

/// The label that is `auto` on the nodes of Auto Mode, and `fargate` on those of Fargate.
pub const EKS_COMPUTE_TYPE: &str = "eks.amazonaws.com/compute-type";

/// Whether the plan gives the component a release that only an EKS add-on has, such as `v1.12.4-eksbuild.1`.
pub fn is_eks_addon(component: &Component) -> bool {
    !component.chart
        && !component.remove
        && component.version.as_ref().is_some_and(|it| it.contains("-eksbuild."))
}

/// The code of the vCPU quota that an instance type counts against. `None` for the few that have none of these.
pub fn vcpu_quota_code(instance_type: &str, spot: bool) -> Option<&'static str> {
    let family = instance_type.split(|c: char| !c.is_ascii_lowercase()).next()?;
    let (on_demand, of_spot) = match family {
        "a" | "c" | "d" | "h" | "i" | "im" | "is" | "m" | "r" | "t" | "z" => ("L-1216C47A", "L-34B43A08"),
        "g" | "gr" | "vt" => ("L-DB2E81BA", "L-3819A6DF"),
        "p" => ("L-417A185B", "L-7212CCBC"),
        "x" => ("L-7295265B", "L-E3A00192"),
        "inf" => ("L-1945791B", "L-B5D1601B"),
        "trn" => ("L-2C3B7624", "L-6B0D517C"),
        "f" => ("L-74FC7D96", "L-88CF9481"),
        _ => return None,
    };
    Some(if spot { of_spot } else { on_demand })
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstanceType {
    pub vcpus: u64,
    /// In Go's words.
    pub architectures: Vec<String>,
    pub addresses_per_interface: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    pub size: String,
    pub spot: bool,
    /// Pending or running, and so counted against the quota.
    pub running: bool,
    /// Instances in a Capacity Block count against no vCPU quota. False in a snapshot that does not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_capacity_block: bool,
    pub subnet: Option<String>,
    /// The cluster that its tags name, if it is a node.
    pub cluster: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subnet {
    pub vpc: String,
    pub zone: String,
    pub zone_id: Option<String>,
    /// `None` where it has no IPv4 addresses at all.
    pub free: Option<u64>,
    /// It has the tag by which the VPC CNI finds further subnets for pods.
    pub for_pods: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VpcPeering {
    pub status: String,
    /// The ranges of each of the two VPCs.
    pub ends: BTreeMap<String, Vec<IpNet>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RouteTable {
    pub vpc: String,
    /// It serves the VPC's subnets that have no table of their own.
    pub is_main: bool,
    pub subnets: Vec<String>,
    /// The destinations whose target is gone.
    pub black_holes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ebs {
    /// GiB in the whole region, by type of volume.
    pub used: BTreeMap<String, u64>,
    /// The type and GiB of the volumes that come and go with each node's instance.
    pub of_nodes: BTreeMap<String, Vec<(String, u64)>>,
    /// For the volume of each PersistentVolume, the state of its attachment to each instance.
    pub attachments: BTreeMap<String, BTreeMap<String, String>>,
}

impl Fact for Ebs {
    const ID: &'static str = "aws/ebs";

    fn inputs() -> Vec<FactType> {
        vec![FactType::of::<Volumes>()]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScalingGroup {
    pub instances: Vec<String>,
    pub subnets: Vec<String>,
    /// EKS makes it for a managed node group.
    pub is_managed: bool,
    /// Those that its instances were launched from.
    pub templates: BTreeSet<TemplateVersion>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TemplateVersion {
    pub id: String,
    pub version: u64,
}

/// How EKS says that a cluster, node group or add-on is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EksHealth {
    pub status: String,
    pub issues: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EksCluster {
    pub health: EksHealth,
    pub subnets: Vec<String>,
    pub security_groups: Vec<String>,
    pub keys: Vec<String>,
    pub service_cidr: Option<IpNet>,
    pub is_ipv6: bool,
    /// Whether its upgrade policy is `EXTENDED`. `None` where EKS or the snapshot does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extended_support: Option<bool>,
}

impl Fact for EksCluster {
    const ID: &'static str = "aws/eks-cluster";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeGroup {
    /// In the plan's terms. Its `max_surge` is EKS's `maxUnavailable`, which is the least that EKS surges by.
    pub shape: Pool,
    pub health: EksHealth,
    /// It takes nodes away before it adds any.
    pub never_surges: bool,
    pub template: Option<TemplateVersion>,
    /// The name of its launch template, whose id is in `shape`. A plan may give either.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template_name: Option<String>,
    /// Its minor of Kubernetes. `None` in a snapshot that does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Addon {
    pub version: String,
    pub health: EksHealth,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AddonRelease {
    pub version: String,
    /// The minors of Kubernetes that it is compatible with.
    pub minors: Vec<Version>,
}

/// One of EKS's own checks. Older snapshots hold only those that do not pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Insight {
    pub name: String,
    pub status: String,
    pub reason: String,
    /// The minor that it is about, if any.
    pub version: Option<Version>,
    pub refreshed: Option<Timestamp>,
}

/// The variables of the VPC CNI, if the cluster runs it.
pub fn vpc_cni(pods: &Pods) -> Option<&Settings> {
    pods.daemon_set_env("aws-node")
}
