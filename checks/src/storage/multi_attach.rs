//! The check `storage/multi-attach`, which reports that a single-node volume is attached to several nodes.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::prelude::*;
use holdshort_engine::volumes::attached_to;
use holdshort_model::facts::{Attachments, Nodes, Volumes};

use super::{VolumeIndex, attachment_subject, is_single_attach_by_default};

pub struct MultiAttach;

impl Check for MultiAttach {
    const ID: &'static str = "storage/multi-attach";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A single-node volume is attached to several nodes",
        trigger: "Node statuses or VolumeAttachments show a volume on several nodes, and its access modes allow only \
            one. If it has no PersistentVolume to take the access modes from, an Azure or EBS disk blocks and any \
            other volume warns.",
        why: "One of the records is stale, or two machines can write to one file system. Either way the pod \
            does not start on the next node.",
        fix: "Check at the storage provider where the volume is really attached, and detach it from the node that \
            has no pod using it.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = (&'a Nodes, &'a Volumes, Option<Part<'a, Attachments>>);

    fn run(_: &Change, (nodes, volumes, attachments): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let index = VolumeIndex::new(Some(volumes));
        // For each volume: whether it certainly cannot be shared, and the nodes that it is attached to.
        let mut nodes_by_volume: BTreeMap<String, (bool, BTreeSet<&str>)> = BTreeMap::new();
        let mut examined_volumes = BTreeSet::new();
        for (name, attached_nodes) in attached_to(nodes) {
            examined_volumes.insert(index.subject(name));
            let known = index.get(name);
            if !known.is_some_and(|volume| volume.shareable) {
                let is_certain = known.is_some() || is_single_attach_by_default(name);
                // Different disks can have names that end alike, so the nodes of different names are not merged.
                if attached_nodes.len() > 1 {
                    nodes_by_volume.insert(index.subject(name), (is_certain, attached_nodes));
                }
            }
        }
        let exclusive: BTreeSet<&String> =
            volumes.iter().filter(|volume| !volume.shareable).map(|volume| &volume.name).collect();
        for attachment in attachments.iter().flat_map(|attachments| attachments.iter()) {
            examined_volumes.insert(attachment_subject(attachment));
            // `storage/attachment-orphaned` reports attachments to nodes that no longer exist.
            if let Some(volume) = attachment.volume.as_ref().filter(|volume| exclusive.contains(volume))
                && attachment.attached
                && nodes.named(&attachment.node).is_some()
            {
                nodes_by_volume
                    .entry(format!("PersistentVolume/{volume}"))
                    .or_insert((true, BTreeSet::new()))
                    .1
                    .insert(&attachment.node);
            }
        }
        out.examined(examined_volumes.len());
        for (subject, (is_certain, attached_nodes)) in
            nodes_by_volume.into_iter().filter(|(_, (_, attached_nodes))| attached_nodes.len() > 1)
        {
            let modes = if is_certain {
                "it may be attached to one node at a time"
            } else {
                "no PersistentVolume says that it can be shared"
            };
            out.finding(
                if is_certain { Blocker } else { Warning },
                &subject,
                format!("{subject} is attached to {}", count(attached_nodes.len(), "node")),
            )
            .evidence([format!("it is attached to {}", join_with_commas(&attached_nodes)), modes.to_owned()])
            .on_nodes(attached_nodes);
        }
        Ok(())
    }
}
