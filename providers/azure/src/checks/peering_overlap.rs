//! The check `azure/peering-overlap`, which reports that a peered virtual network overlaps the pod or service CIDR.

use holdshort_engine::detect::overlap;
use holdshort_engine::prelude::*;
use holdshort_model::facts::Pods;

use super::{OVERLAY_DOCS, cluster_ranges, network, peerings, require_azure};
use crate::facts::{AksCluster, NodeNetworks};

pub struct PeeringOverlap;

impl Check for PeeringOverlap {
    const ID: &'static str = "azure/peering-overlap";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A peered virtual network overlaps the pod or service CIDR",
        trigger: "The address space of a peered virtual network overlaps the cluster's pod CIDR or service \
            CIDR.",
        why: "Pods cannot reach that part of the peered network, because the cluster routes those addresses \
            internally. The problem can stay hidden until a new node is assigned that part of the CIDR.",
        fix: "Choose CIDRs that no peered network uses, or make sure that no pod needs the overlapping \
            addresses.",
        sources: &[OVERLAY_DOCS],
    };
    type Facts<'a> = (Part<'a, NodeNetworks>, Option<&'a AksCluster>, Option<&'a Pods>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure(change)
    }

    fn run(change: &Change, (networks, aks, pods): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let network = network(change, aks, pods);
        out.examined(0);
        for (vnet, peering) in peerings(change, &networks)? {
            if cluster_ranges(&network).next().is_none() {
                return Err(gaps::unknown_ranges());
            }
            if peering.remote_ranges.is_empty() {
                let gap = Gap::new(
                    Cause::NotVisible,
                    "Azure does not report the address space of a peered network",
                    "",
                );
                out.gap(gap.strict_only().about(&peering.name));
                continue;
            }
            out.examined(1);
            let overlaps: Vec<_> = cluster_ranges(&network)
                .flat_map(|(purpose, cluster_cidr)| {
                    let overlapping = peering
                        .remote_ranges
                        .iter()
                        .filter(move |peer_cidr| overlap(cluster_cidr, peer_cidr));
                    overlapping.map(move |peer_cidr| {
                        format!("its {peer_cidr} overlaps the {purpose} range {cluster_cidr}")
                    })
                })
                .collect();
            if !overlaps.is_empty() {
                out.finding(
                    Warning,
                    vnet.subject(),
                    format!("the peered network {} uses the cluster's addresses", peering.remote),
                )
                .on_objects(&overlaps)
                .evidence(overlaps)
                .aspect(&peering.name);
            }
        }
        Ok(())
    }
}
