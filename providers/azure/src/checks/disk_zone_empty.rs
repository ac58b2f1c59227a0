//! The check `azure/disk-zone-empty`, which reports that a zonal disk has no node in its zone.

use std::collections::BTreeSet;

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Nodes, Volumes};

use super::{claimed_disks, require_azure};
use crate::facts::Disks;

pub struct DiskZoneEmpty;

impl Check for DiskZoneEmpty {
    const ID: &'static str = "azure/disk-zone-empty";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A zonal disk has no node in its zone",
        trigger: "A disk that is bound to a claim is in a zone where the cluster has no node.",
        why: "Its pod cannot be scheduled, unless an autoscaler adds a node there.",
        fix: "Add a node in that zone, or move the data to a zone-redundant disk.",
        sources: &[
            "https://github.com/MicrosoftDocs/azure-aks-docs/blob/HEAD/articles/aks/reliability-availability-zones-configure.md",
        ],
    };
    type Facts<'a> = (Part<'a, Disks>, Part<'a, Volumes>, &'a Nodes);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure(change).and(change.require_cluster())
    }

    fn run(_: &Change, (disks, volumes, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        // A node in zone 2 has the zone label `westeurope-2`. For a node outside any zone, the label is just the number
        // of its fault domain.
        let zones: BTreeSet<&str> =
            nodes.iter().filter_map(|node| Some(node.zone.as_ref()?.rsplit_once('-')?.1)).collect();
        let zonal = claimed_disks(&volumes, &disks)
            .into_iter()
            .filter_map(|(volume, disk)| Some((disk.zone.as_deref()?, volume)));
        out.examined(zonal.clone().count());
        for (zone, stranded) in group_by(zonal.filter(|(zone, _)| !zones.contains(zone)), |(zone, _)| *zone) {
            out.finding(
                Warning,
                format!("Zone/{zone}"),
                format!("zone {zone} has {}, and no node", count(stranded.len(), "claimed disk")),
            )
            .on_objects(stranded.iter().map(|(_, volume)| &volume.name))
            .evidence(stranded.iter().map(|(_, volume)| {
                format!("{} is bound to claim {}", volume.name, join_with_commas(&volume.claim))
            }));
        }
        Ok(())
    }
}
