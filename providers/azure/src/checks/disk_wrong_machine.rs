//! The check `azure/disk-wrong-machine`, which reports that Azure and Kubernetes disagree on which VM a disk is
//! attached to.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::prelude::*;
use holdshort_engine::volumes::{attached_to, disk_name};
use holdshort_model::facts::{Nodes, Volume, Volumes};

use super::{claimed_disks, nodes_by_machine, require_azure};
use crate::facts::{AzureTarget, Disks, Machines};

pub struct DiskWrongMachine;

impl Check for DiskWrongMachine {
    const ID: &'static str = "azure/disk-wrong-machine";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "Azure and Kubernetes disagree on which VM a disk is attached to",
        trigger: "A disk that is bound to a claim is attached to a VM that no longer exists, or to a \
            different VM than the node whose status lists it. The check only warns if the disk is attached \
            to a VM outside the cluster, or to a node that does not list it.",
        why: "Kubernetes detaches only the attachments that it knows about. When the pod moves, the disk \
            stays attached to the old VM.",
        fix: "Make sure that the disk is not mounted on the VM that it is attached to, then detach it with \
            `az vm disk detach` or `az vmss disk detach`.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = (Part<'a, Disks>, Part<'a, Volumes>, &'a Machines, &'a Nodes);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure(change).and(change.require_cluster())
    }

    fn run(
        change: &Change,
        (disks, volumes, machines, nodes): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let (by_machine, node_groups) =
            (nodes_by_machine(nodes), &change.derived::<AzureTarget>()?.node_groups);
        let existing: BTreeSet<_> = machines.iter().map(|machine| &machine.id).collect();
        let listed: BTreeMap<_, _> =
            attached_to(nodes).into_iter().map(|(volume, nodes)| (disk_name(volume), nodes)).collect();
        let claimed = claimed_disks(&volumes, &disks);
        let found: BTreeSet<_> = claimed.iter().map(|(volume, _)| &volume.name).collect();
        let is_azure_disk = |volume: &&Volume| {
            volume.in_tree.as_deref() == Some("azureDisk")
                || volume.handle.as_ref().is_some_and(|handle| handle.to_lowercase().contains("/disks/"))
        };
        for volume in volumes
            .iter()
            .filter(is_azure_disk)
            .filter(|volume| volume.claim.is_some() && !found.contains(&volume.name))
        {
            let gap = Gap::new(
                Cause::NotVisible,
                "Azure lists no managed disk for a volume",
                "make sure that the disk is unmanaged, and has not been deleted",
            );
            out.gap(gap.strict_only().about(&volume.name));
        }
        out.examined(claimed.iter().filter(|(volume, _)| !volume.shareable).count());
        for (volume, disk) in claimed.into_iter().filter(|(volume, _)| !volume.shareable) {
            let listing_nodes = listed.get(&disk_name(disk.id.name()));
            if let Some(listing_nodes) = listing_nodes.filter(|_| disk.holders.is_empty()) {
                out.finding(
                    Warning,
                    format!("PersistentVolume/{}", volume.name),
                    format!("Azure reports disk {} as unattached", disk.id.name()),
                )
                .evidence([format!("Kubernetes has it on {}", join_with_commas(listing_nodes))])
                .fix("Check again in a minute. If it is still unattached, move its pod to another node.");
            }
            for holder in &disk.holders {
                let (node, machine) = (by_machine.get(holder), holder.machine_name());
                let is_gone =
                    !existing.contains(holder) && node_groups.iter().any(|group| holder.is_within(group));
                let (severity, problem) = match (node, listing_nodes) {
                    (Some(node), Some(listing_nodes)) if listing_nodes.contains(node.name.as_str()) => {
                        continue;
                    }
                    _ if is_gone => (Blocker, "which no longer exists".to_owned()),
                    (_, Some(listing_nodes)) => {
                        (Blocker, format!("while Kubernetes has it on {}", join_truncated(listing_nodes)))
                    }
                    (Some(node), None) => (Warning, format!("and node {} does not list it", node.name)),
                    (None, None) => (Warning, "which is not a node".to_owned()),
                };
                out.finding(
                    severity,
                    format!("PersistentVolume/{}", volume.name),
                    format!("Azure has disk {} on {machine}, {problem}", disk.id.name()),
                )
                .evidence([
                    format!("its managedBy is {holder}"),
                    format!("it is bound to claim {}", join_with_commas(&volume.claim)),
                ])
                .aspect(machine);
            }
        }
        Ok(())
    }
}
