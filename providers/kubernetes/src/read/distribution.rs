//! Tells what built the cluster.

use holdshort_model::facts::{Distribution, KubeadmConfig, Role, Server};
use holdshort_model::plan::Platform;
use holdshort_model::{Gap, Observed};

use super::Meta;
use super::nodes::Listed;

/// The most telling first: aks-engine shares labels with AKS, and others build on kubeadm.
const LABELS: [(&str, Platform); 7] = [
    ("kubernetes.azure.com/agentpool", Platform::Aks),
    ("kubernetes.azure.com/mode", Platform::Aks),
    ("eks.amazonaws.com/nodegroup", Platform::Eks),
    ("eks.amazonaws.com/compute-type", Platform::Eks),
    ("alpha.eksctl.io/cluster-name", Platform::Eks),
    ("kops.k8s.io/instancegroup", Platform::Kops),
    ("kops.k8s.io/kops-controller-pki", Platform::Kops),
];

pub(super) fn of_node(node: &Meta, provider_id: &str) -> Option<Distribution> {
    let sign =
        |platform, what: &str| Some(Distribution { platform, sign: format!("node {} {what}", node.name) });
    if let Some((label, platform)) = LABELS.iter().find(|(label, _)| node.labels.contains_key(*label)) {
        sign(*platform, &format!("has the label {label}"))
    } else if node.labels.get("kubernetes.azure.com/role").is_some_and(|role| role == "master")
        || (node.name.starts_with("k8s-master-") && node.labels.contains_key("kubernetes.azure.com/cluster"))
        || (node.name.starts_with("k8s-master-")
            && provider_id.starts_with("azure://")
            && node.labels.contains_key("kubernetes.io/role"))
    {
        sign(Platform::AksEngine, "is a master of aks-engine's making")
    } else if node.annotation(super::nodes::KUBEADM_SOCKET).is_some() {
        sign(Platform::Kubeadm, "has kubeadm's cri-socket annotation")
    } else {
        None
    }
}

/// A sign is enough to name a platform. To call a cluster generic, everything must have been seen.
pub fn detect(
    server: Option<&Server>,
    nodes: &Observed<Listed>,
    config: &Result<KubeadmConfig, Gap>,
) -> Result<Distribution, Gap> {
    let found = |platform, sign: String| Ok(Distribution { platform, sign });
    if let Some(Server { version }) = server
        && let Some(platform) = version.vendor()
    {
        return found(platform, format!("the API server is {version}"));
    }
    let listed = nodes.as_ref().whole()?;
    let by_kubelet = listed.nodes.machines().find_map(|node| {
        // Self-managed clusters on AWS may borrow EKS's build of the kubelet.
        let platform = node.kubelet.valid()?.vendor().filter(|vendor| *vendor != Platform::Eks)?;
        Some(Distribution { platform, sign: format!("the kubelet of {} is {}", node.name, node.kubelet) })
    });
    if let Some(sign) = by_kubelet
        .or_else(|| listed.signs.iter().min_by_key(|sign| sign.platform == Platform::Kubeadm).cloned())
    {
        return Ok(sign);
    }
    match config {
        Ok(config) if config.exists => {
            found(Platform::Kubeadm, "it has the ConfigMap kube-system/kubeadm-config".into())
        }
        // kubeadm always registers its control-plane nodes.
        Err(gap) if listed.nodes.iter().any(|node| node.role == Role::ControlPlane) => Err(gap.clone()),
        _ => found(Platform::Generic, "it shows no sign of a known platform".into()),
    }
}
