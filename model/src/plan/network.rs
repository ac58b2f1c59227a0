//! The CIDRs and network settings that a plan states.

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    pub mode: Option<NetworkMode>,
    /// One CIDR, or two in a dual-stack cluster.
    #[schemars(with = "Vec<String>")]
    pub pod_cidrs: Vec<IpNet>,
    #[schemars(with = "Vec<String>")]
    pub service_cidrs: Vec<IpNet>,
    /// The CIDRs of the network that the nodes are in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub node_cidrs: Vec<IpNet>,
}

/// Where pods get their addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NetworkMode {
    /// From the node's subnet, or from the pool's pod subnet.
    #[serde(rename = "azure-cni")]
    NodeSubnet,
    /// From a /24 of the pod CIDR for each node, as with `Kubenet`.
    #[serde(rename = "azure-cni-overlay")]
    Overlay,
    Kubenet,
    /// From a network plug-in that takes no addresses from the cloud.
    Other,
}
