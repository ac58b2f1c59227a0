//! What a cluster shows of the things that a target can state.

use std::collections::BTreeMap;

use super::ImageNamings;
use crate::Version;
use crate::facts::{Labels, Node, NodeLabels, Nodes};
use crate::plan::{Platform, Pool};

#[derive(Clone, Debug)]
pub struct ClusterState {
    pub platform: Option<Platform>,
    /// The cloud runs the control plane.
    pub is_managed: bool,
    /// The platform takes only a minor as a target.
    pub platform_chooses_patch: bool,
    pub image_namings: ImageNamings,
    pub oldest_api_server: Version,
    pub newest_api_server: Version,
    pub nodes: Nodes,
    pub labels: NodeLabels,
    pub kubernetes_pods: Vec<KubernetesPod>,
    /// Where each of the plan's components runs, by its name.
    pub components: BTreeMap<String, Vec<RunningComponent>>,
    /// By name. Empty where the cloud was not asked, as between the steps of a run.
    pub cloud_pools: BTreeMap<String, CloudPool>,
}

/// A pool that a cloud manages, and what the cloud makes its new nodes from.
#[derive(Clone, Debug, Default)]
pub struct CloudPool {
    /// The pool as the cloud has it, in the plan's terms.
    pub shape: Pool,
    pub image_version: Option<String>,
    pub latest_image: Option<String>,
    /// Its id and its name.
    pub launch_template: Vec<String>,
    pub launch_template_version: Option<String>,
}

impl ClusterState {
    pub(super) fn image_id_of(&self, node: &Node) -> Option<&String> {
        self.image_namings.image_id(self.labels_of(&node.name))
    }

    pub fn labels_of(&self, node: &str) -> &Labels {
        static NONE: Labels = Labels::new();
        self.labels.0.get(node).unwrap_or(&NONE)
    }
}

/// A pod of kube-apiserver, kube-controller-manager, kube-scheduler or kube-proxy.
#[derive(Clone, Debug)]
pub struct KubernetesPod {
    /// Its workload.
    pub subject: String,
    pub name: String,
    pub node: Option<String>,
    /// A static pod is installed with its node. A DaemonSet has releases of its own within each minor.
    pub is_static: bool,
    pub version: Option<Version>,
}

#[derive(Clone, Debug)]
pub struct RunningComponent {
    pub subject: String,
    /// For a part of the node itself, such as containerd.
    pub pool: Option<String>,
    /// It is part of the node, or the platform upgrades it with the cluster.
    pub moves_with_cluster: bool,
    /// Its version as written.
    pub build: String,
    pub version: Option<Version>,
}
