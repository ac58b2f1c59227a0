//! The `health/*` checks: whether the cluster is healthy enough to have one node at a time taken down.

mod control_plane;
mod etcd;
mod kube_proxy;
mod node_not_ready;
mod node_pressure;
mod node_too_small;
mod sandbox_churn;
mod system_pod;

use holdshort_engine::{Change, Outcome, Rule};
use holdshort_model::Severity;
use holdshort_model::facts::{Node, Nodes, Pod, Pods, Role};

pub use self::kube_proxy::stale_proxy;
pub use self::system_pod::is_essential;

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::of::<control_plane::ControlPlane>(),
        Rule::of::<etcd::Etcd>(),
        Rule::of::<kube_proxy::KubeProxy>(),
        Rule::of::<node_not_ready::NodeNotReady>(),
        Rule::of::<node_pressure::NodePressure>(),
        Rule::of::<node_too_small::NodeTooSmall>(),
        Rule::of::<sandbox_churn::SandboxChurn>(),
        Rule::of::<system_pod::SystemPod>(),
    ]
}

pub const CONTROL_PLANE_PODS: [&str; 3] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"];
/// The names of etcd's static pods: the one that kubeadm and RKE2 run, and the two that kops runs.
pub const ETCD_PODS: [&str; 3] = ["etcd", "etcd-manager-main", "etcd-manager-events"];

/// The pod's node, if that node is Ready. Pods on other nodes are covered by the finding about their node.
fn ready_host<'a>(pod: &Pod, nodes: &'a Nodes) -> Option<&'a Node> {
    nodes.named(pod.node.as_ref()?).filter(|node| node.is_ready())
}

/// Reports the static pods with this name that are down, or that are missing from a node with the same control-plane
/// roles as one that has them. `message` receives the number that are down or missing, and the expected total.
fn report_down_static_pods(
    name: &str,
    change: &Change,
    (pods, nodes): (&Pods, &Nodes),
    out: &mut Outcome,
    message: impl Fn(usize, usize) -> String,
) {
    let Some((template, _)) = pods.static_pods(name).next() else { return };
    out.examined(pods.static_pods(name).count());
    let hosts: Vec<&Node> =
        pods.static_pods(name).filter_map(|(_, pod)| nodes.named(pod.node.as_ref()?)).collect();
    let should_have_it = |node: &&Node| {
        node.role == Role::ControlPlane
            && node.is_ready()
            && !change.clock.is_recent(node.created)
            && hosts.iter().any(|host| host.duties == node.duties)
    };
    let nodes_without_pod: Vec<_> = nodes
        .iter()
        .filter(should_have_it)
        .filter(|node| hosts.iter().all(|host| host.name != node.name))
        .collect();
    let down =
        pods.static_pods(name).filter(|(_, pod)| !pod.is_serving() && ready_host(pod, nodes).is_some());
    let down = Vec::from_iter(down);
    let affected_nodes = down
        .iter()
        .filter_map(|(_, pod)| pod.node.as_ref())
        .chain(nodes_without_pod.iter().map(|node| &node.name));
    let evidence: Vec<_> = down
        .iter()
        .map(|(_, pod)| pod.describe())
        .chain(nodes_without_pod.iter().map(|node| format!("{} has no {name} pod", node.name)))
        .collect();
    if !evidence.is_empty() {
        let message = message(evidence.len(), pods.static_pods(name).count() + nodes_without_pod.len());
        out.finding(Severity::Blocker, template.workload.subject(), message)
            .evidence(evidence)
            .on_nodes(affected_nodes)
            .symptom();
    }
}
