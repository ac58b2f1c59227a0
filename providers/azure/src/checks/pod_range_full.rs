//! The check `azure/pod-range-full`, which reports that an AKS cluster's pod CIDR is too small for the new nodes.

use holdshort_engine::growth::{Demand, shortfall};
use holdshort_engine::prelude::*;
use holdshort_model::facts::Nodes;
use holdshort_model::plan::NetworkMode;
use ipnet::IpNet;

use super::{OVERLAY_DOCS, growth, network, require_azure_platform};
use crate::facts::AksCluster;
use crate::profile::AKS;

pub struct PodRangeFull;

impl Check for PodRangeFull {
    const ID: &'static str = "azure/pod-range-full";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "An AKS cluster's pod CIDR is too small for the new nodes",
        trigger: "With Azure CNI Overlay or kubenet, each node uses a /24 of the pod CIDR, and the nodes and \
            their surge need more blocks than the CIDR holds. With Overlay, a create counts autoscaling \
            pools at their maximum size, as AKS does.",
        why: "A node that gets no /24 never becomes Ready, and AKS rejects a create that does not fit.",
        fix: "Use a larger pod CIDR, or lower the surge or the pools' node counts.",
        sources: &[OVERLAY_DOCS],
    };
    type Facts<'a> = (Option<&'a AksCluster>, Option<&'a Nodes>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure_platform(change, &AKS)
    }

    fn run(change: &Change, (aks, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(0);
        let network = network(change, aks, None);
        let range = network.pod_cidrs.iter().find(|range| matches!(range, IpNet::V4(_)));
        // Overlay is AKS's default.
        let (Some(range), None | Some(NetworkMode::Overlay | NetworkMode::Kubenet)) = (range, network.mode)
        else {
            return if aks.is_none() && !change.is_create() {
                Ok(())
            } else {
                Err(Gap::not_applicable("no pod CIDR is divided among the nodes"))
            };
        };
        let mut pools = growth(change, aks, nodes, out)?;
        let mut taken = 0;
        for growth in &mut pools {
            if !change.is_create() && !growth.pool.add {
                taken += u64::from(growth.pool.count.unwrap_or(0));
            } else if network.mode != Some(NetworkMode::Kubenet) {
                growth.added = growth.added.max(growth.pool.max_count.unwrap_or(0).into());
                growth.nodes = growth.added;
            }
        }
        let blocks = 24_u8.checked_sub(range.prefix_len()).map_or(0, |bits| 1_u64 << bits);
        let free = blocks.saturating_sub(taken);
        let demands: Vec<_> = pools.iter().map(|growth| Demand { growth, each: 1 }).collect();
        out.examined(pools.iter().filter(|growth| growth.nodes > 0).count());
        if let Some(short) = shortfall(change, &demands, free) {
            out.finding(
                short.severity,
                change.subject(),
                format!(
                    "needs {} blocks of /24 ({}), and the pod CIDR has {free}",
                    short.needed, short.arithmetic
                ),
            )
            .evidence([format!("{range} holds {blocks}, of which nodes have {taken}")]);
        }
        Ok(())
    }
}
