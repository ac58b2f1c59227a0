//! Facts about the control plane, and those that identify the cluster.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Nodes;
use crate::plan::Platform;
use crate::{Fact, FactType, Version};

/// The API server that responded. Others behind the same address may differ.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Server {
    pub version: Version,
}

impl Fact for Server {
    const ID: &'static str = "kubernetes/server";
}

/// Which cluster this is.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClusterId {
    pub server: String,
    /// The UID of the kube-system namespace, which lasts as long as the cluster does.
    pub uid: String,
}

impl Fact for ClusterId {
    const ID: &'static str = "kubernetes/cluster-id";
}

/// The names of the API server's `/readyz` checks, by result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Readiness {
    pub passing: Vec<String>,
    pub failing: Vec<String>,
}

impl Fact for Readiness {
    const ID: &'static str = "kubernetes/readiness";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Distribution {
    pub platform: Platform,
    /// The evidence from which the platform was detected.
    pub sign: String,
}

impl Fact for Distribution {
    const ID: &'static str = "kubernetes/distribution";

    fn inputs() -> Vec<FactType> {
        vec![FactType::of::<Nodes>(), FactType::of::<KubeadmConfig>()]
    }
}

/// The part of the `kubeadm-config` ConfigMap that decides which images an upgrade pulls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct KubeadmConfig {
    pub exists: bool,
    pub image_repository: Option<String>,
    pub external_etcd: bool,
    pub etcd: ImageOverride,
    pub dns: ImageOverride,
}

impl Fact for KubeadmConfig {
    const ID: &'static str = "kubernetes/kubeadm-config";
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ImageOverride {
    pub repository: Option<String>,
    pub tag: Option<String>,
}

/// An API server that already responds at the context of a plan that creates its cluster.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExistingCluster {
    pub version: Version,
}

impl Fact for ExistingCluster {
    const ID: &'static str = "kubernetes/existing-cluster";
}
