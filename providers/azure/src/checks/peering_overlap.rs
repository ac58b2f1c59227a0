//! The check `azure/peering-overlap`, which reports that a peered network overlaps the pod or service range.

use holdshort_engine::detect::overlap;
use holdshort_engine::prelude::*;
use holdshort_model::facts::Pods;

use super::{OVERLAY_DOCS, cluster_ranges, network, on_azure, peerings};
use crate::facts::{AksCluster, NodeNetworks};

pub struct PeeringOverlap;

impl Check for PeeringOverlap {
    const ID: &'static str = "azure/peering-overlap";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A peered network overlaps the pod or service range",
        trigger: "An address range at the other end of a peering overlaps the cluster's pod range or service \
            range.",
        why: "Pods cannot reach that part of the other network, since the cluster takes those addresses \
            for its own. It can stay hidden until a new node is given that part of the range.",
        fix: "Choose ranges that no peered network uses, or make sure that no pod needs the overlapping \
            part.",
        sources: &[OVERLAY_DOCS],
    };
    type Facts<'a> = (Part<'a, NodeNetworks>, Option<&'a AksCluster>, Option<&'a Pods>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_azure(change)
    }

    fn run(change: &Change, (networks, aks, pods): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let network = network(change, aks, pods);
        out.examined(0);
        for (vnet, peering) in peerings(change, &networks)? {
            if cluster_ranges(&network).next().is_none() {
                return Err(gaps::unknown_ranges());
            }
            if peering.remote_ranges.is_empty() {
                let gap =
                    Gap::new(Cause::NotVisible, "Azure does not show the ranges of a peered network", "");
                out.gap(gap.routine().about(&peering.name));
                continue;
            }
            out.examined(1);
            let clashes: Vec<_> = cluster_ranges(&network)
                .flat_map(|(purpose, ours)| {
                    let theirs = peering.remote_ranges.iter().filter(move |theirs| overlap(ours, theirs));
                    theirs.map(move |theirs| format!("its {theirs} overlaps the {purpose} range {ours}"))
                })
                .collect();
            if !clashes.is_empty() {
                out.finding(
                    Warning,
                    vnet.subject(),
                    format!("the peered network {} uses the cluster's addresses", peering.remote),
                )
                .on_objects(&clashes)
                .evidence(clashes)
                .aspect(&peering.name);
            }
        }
        Ok(())
    }
}
