//! The check `azure/disk-slots-full`, which reports that nodes have no free slot for a data disk.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::Nodes;

use super::{nodes_by_machine, require_azure};
use crate::facts::{Machines, VmSizes};

pub struct DiskSlotsFull;

impl Check for DiskSlotsFull {
    const ID: &'static str = "azure/disk-slots-full";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Nodes have no free slot for a data disk",
        trigger: "A node's VM has as many data disks as its VM size allows.",
        why: "Pods with disks cannot be moved to that node when their own node is drained.",
        fix: "Make sure that other nodes, or the surge nodes, have free slots for all the disks of one \
            node.",
        sources: &["https://kubernetes.io/docs/concepts/storage/storage-limits/"],
    };
    type Facts<'a> = (Part<'a, Machines>, Part<'a, Nodes>, &'a VmSizes);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure(change).and(change.require_cluster())
    }

    fn run(_: &Change, (machines, nodes, sizes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let nodes = nodes_by_machine(&nodes);
        out.examined(0);
        let mut full = Vec::new();
        for (machine, node) in machines
            .iter()
            .filter(|machine| machine.data_disks > 0)
            .filter_map(|machine| Some((machine, *nodes.get(&machine.id)?)))
        {
            let slots = machine.size.as_ref().and_then(|size| sizes.named(size)?.max_disks);
            out.examined(usize::from(slots.is_some()));
            let unlisted = || {
                Gap::new(Cause::NotVisible, "Azure does not report the disk limit of a node's VM size", "")
                    .about(&node.name)
            };
            full.extend(
                out.ok_or_record_gap(slots.ok_or_else(unlisted))
                    .filter(|slots| machine.data_disks >= *slots)
                    .map(|slots| (node, slots)),
            );
        }
        for (pool, nodes) in group_by(full, |(node, _)| node.group()) {
            out.finding(
                Warning,
                format!("Pool/{pool}"),
                format!("no data-disk slot is free on {} of pool {pool}", count(nodes.len(), "node")),
            )
            .evidence(nodes.iter().map(|(node, slots)| format!("{} has {slots} of {slots}", node.name)))
            .on_nodes(nodes.iter().map(|(node, _)| &node.name));
        }
        Ok(())
    }
}
