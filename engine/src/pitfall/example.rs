//! An example in a pitfall file: a plan, with just enough cluster state to test the pitfall against.

use holdshort_model::facts::{
    Container, HelmReleases, Node, NodePlatform, Nodes, PodGroup, Pods, Template, Workload,
};
use holdshort_model::plan::{Action, Cluster, Component, Kubernetes, Pool};
use holdshort_model::{Cause, Fact, Facts, Gap, ImageRef, Plan, SettingAllowlist, yaml};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Example {
    #[serde(rename = "holdshort")]
    #[schemars(with = "u32")]
    _format: IgnoredAny,
    action: Action,
    cluster: Cluster,
    pub(super) kubernetes: Kubernetes,
    pools: Vec<Pool>,
    pub(super) components: Vec<Component>,
    node: Option<ExampleNode>,
    /// The images that run in the cluster. Each becomes a workload in kube-system that is named after the image.
    running: Option<Vec<ImageRef>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ExampleNode {
    os: String,
    kernel: String,
    runtime: String,
    arch: Option<String>,
    image: Option<String>,
}

impl Example {
    pub fn plan(&self) -> Plan {
        let Self { action, cluster, kubernetes, pools, components, .. } = self.clone();
        Plan { action, cluster, kubernetes, pools, components, ..Plan::default() }
    }

    /// Builds the example's facts. Anything that the example omits counts as not collected, as with `--offline`.
    pub fn facts(&self, allowlist: &SettingAllowlist) -> Facts {
        let offline = Gap::new(Cause::TurnedOff, "not in the example", "");
        let nodes = self.node.clone().and_then(|node| {
            let blank: Node = yaml::parse(b"{name: node, kubelet: unknown}").ok()?;
            let platform = NodePlatform::new("linux", node.arch.as_deref().unwrap_or("amd64"));
            Some(Nodes(vec![Node {
                os_image: node.os,
                kernel: node.kernel,
                runtime: node.runtime,
                node_image: node.image,
                platform,
                ..blank
            }]))
        });
        let group = |image: &ImageRef| PodGroup {
            template: Template {
                workload: Workload {
                    namespace: "kube-system".into(),
                    kind: "Deployment".into(),
                    name: image.name().into(),
                },
                containers: vec![Container { image: image.to_string(), ..Container::default() }],
                ..Template::default()
            },
            pods: Vec::new(),
        };
        let pods = self
            .running
            .as_ref()
            .map(|images| Pods { watched: allowlist.clone(), groups: images.iter().map(group).collect() });
        Facts::from_iter([
            Facts::unavailable([HelmReleases::ID], &offline),
            Facts::of(nodes.ok_or(offline.clone())),
            Facts::of(pods.ok_or(offline)),
        ])
    }
}
