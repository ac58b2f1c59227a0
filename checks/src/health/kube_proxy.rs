//! The check `health/kube-proxy`, which reports that a static kube-proxy is stuck or stale on a node that looks
//! Ready.

use std::collections::BTreeSet;

use holdshort_model::facts::{Node, Nodes, Pod, Pods, Template};

use super::ready_host;
use holdshort_engine::prelude::*;

pub struct KubeProxy;

const SUBJECT: &str = "StaticPod/kube-system/kube-proxy";

impl Check for KubeProxy {
    const ID: &'static str = "health/kube-proxy";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A static kube-proxy is stuck or stale on a node that looks Ready",
        trigger: "On a Ready node, the static kube-proxy pod is not Ready, regardless of its age, or runs a \
            different release from the node's kubelet. A Linux node that lacks the pod while others have it warns.",
        why: "Pods are scheduled on the node, but their Services do not work or are no longer updated. The stuck pod \
            is recreated again and again, so its age means nothing.",
        fix: "On RKE2, remove /var/lib/rancher/rke2/agent/pod-manifests/kube-proxy.yaml on that node and restart \
            rke2-agent. Elsewhere, compare the node's static manifest with the running container.",
        sources: &["https://github.com/rancher/rke2/issues/4864"],
    };
    type Facts<'a> = (&'a Pods, &'a Nodes);

    fn run(change: &Change, (pods, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let nodes_with_proxy: BTreeSet<_> =
            pods.static_pods("kube-proxy").filter_map(|(_, pod)| pod.node.as_ref()).collect();
        if nodes_with_proxy.is_empty() {
            return Err(Gap::not_applicable("kube-proxy does not run as a static pod"));
        }
        let (mut stuck, mut stale) = (Vec::new(), Vec::new());
        for (template, pod) in pods.static_pods("kube-proxy") {
            let Some(node) = ready_host(pod, nodes) else { continue };
            out.examined(1);
            if pod.is_serving() {
                let difference = out.ok_or_record_gap(stale_proxy(template, pod, node)).flatten();
                stale.extend(difference.map(|line| (node, line)));
            } else {
                stuck.push((node, pod.describe()));
            }
        }
        let absent = nodes.machines().filter(|node| {
            node.is_ready()
                && node.platform.is_linux()
                && !nodes_with_proxy.contains(&node.name)
                && !change.clock.is_recent(node.created)
        });
        let absent: Vec<_> =
            absent.map(|node| (node, format!("{} has no kube-proxy pod", node.name))).collect();
        for (severity, state, evidence) in
            [(Blocker, "stuck", stuck), (Blocker, "stale", stale), (Warning, "missing", absent)]
        {
            if !evidence.is_empty() {
                out.finding(
                    severity,
                    SUBJECT,
                    format!("kube-proxy is {state} on {}", count(evidence.len(), "Ready node")),
                )
                .evidence(evidence.iter().map(|(_, line)| line))
                .on_nodes(evidence.iter().map(|(node, _)| &node.name))
                .aspect(state);
            }
        }
        Ok(())
    }
}

/// Describes how a static kube-proxy's version differs from its kubelet's. Returns `None` if they are the same.
pub fn stale_proxy(template: &Template, pod: &Pod, node: &Node) -> Result<Option<String>, Gap> {
    let proxy =
        template.main_container("kube-proxy").and_then(|container| Some(container.version()?.upstream()));
    let (proxy, kubelet) =
        proxy.zip(node.kubelet.valid()).ok_or_else(|| gaps::unversioned().about(SUBJECT))?;
    Ok(proxy
        .compare(kubelet)
        .is_ne()
        .then(|| format!("{} runs {proxy}, and its kubelet is {kubelet}", pod.name)))
}
