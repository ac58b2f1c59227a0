//! The check `health/node-too-small`, which reports that nodes are below the platform's documented minimum.

use holdshort_engine::detect::group_by;
use holdshort_engine::platform::{MachineSize, MinimumSize};
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Node, Nodes, Role};

pub struct NodeTooSmall;

/// The share of the minimum memory that a node must report. Firmware and the kernel reserve some memory, so a 4 GB node
/// reports less than 4 GB.
const REPORTED_PERCENT: u64 = 80;

impl Check for NodeTooSmall {
    const ID: &'static str = "health/node-too-small";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Nodes are below the platform's documented minimum",
        trigger: "A node has fewer CPUs than the minimum, or under 80% of its memory. RKE2: 2 CPUs and 4 GB. \
            k3s: 2 and 2 GB for servers, 1 and 512 MB for agents. kubeadm: 2 GB, and 2 CPUs for the control \
            plane. AKS: 2 and 2 GB, the minimum for any pool.",
        why: "System pods may not fit when they restart. On RKE2 that leaves kube-proxy Pending on a node that \
            looks Ready.",
        fix: "Give the nodes more CPU or memory before the upgrade restarts their pods.",
        sources: &[
            "https://github.com/rancher/rke2-docs/blob/HEAD/docs/install/requirements.md",
            "https://github.com/k3s-io/docs/blob/HEAD/docs/installation/requirements.md",
            "https://kubernetes.io/docs/setup/production-environment/tools/kubeadm/install-kubeadm/",
            "https://github.com/MicrosoftDocs/azure-aks-docs/blob/HEAD/articles/aks/quotas-skus-regions.md",
        ],
    };
    type Facts<'a> = Part<'a, Nodes>;

    fn run(change: &Change, nodes: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let profile = change.profile()?;
        let platform = profile.name;
        for ((pool, is_server), nodes) in
            group_by(nodes.machines(), |node| (node.group(), node.role == Role::ControlPlane))
        {
            let Some(MinimumSize { control_plane, worker, source }) = profile.nodes.minimum_size else {
                return Err(Gap::not_applicable(format!("no minimum is known for {platform}")));
            };
            let MachineSize { cpus, memory_mib } = if is_server { control_plane } else { worker };
            let sizes: Vec<(&Node, u32, u64)> =
                nodes.into_iter().filter_map(|node| out.ok_or_record_gap(size(node))).collect();
            out.examined(sizes.len());
            let small: Vec<_> = sizes
                .iter()
                .filter(|(_, has_cpus, has_mib)| {
                    *has_cpus < cpus || *has_mib < memory_mib * REPORTED_PERCENT / 100
                })
                .collect();
            if !small.is_empty() {
                let message = format!(
                    "{} below {platform}'s minimum of {} and {memory_mib} MiB",
                    count(small.len(), "node"),
                    count(cpus as usize, "CPU")
                );
                out.finding(Warning, format!("Pool/{pool}"), message)
                    .evidence(small.iter().map(|(node, cpus, mib)| {
                        format!("{} has {} and {mib} MiB", node.name, count(*cpus as usize, "CPU"))
                    }))
                    .on_nodes(small.iter().map(|(node, ..)| &node.name))
                    .references([source])
                    .aspect(is_server);
            }
        }
        Ok(())
    }
}

fn size(node: &Node) -> Result<(&Node, u32, u64), Gap> {
    node.cpus.zip(node.memory_mib).map(|(cpus, memory)| (node, cpus, memory)).ok_or_else(|| {
        Gap::new(Cause::NotVisible, "nodes report no capacity", "look at their status").about(&node.name)
    })
}
