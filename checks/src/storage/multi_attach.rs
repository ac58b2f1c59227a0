//! The check `storage/multi-attach`, which reports that a volume for one node is attached to two.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::prelude::*;
use holdshort_engine::volumes::attached_to;
use holdshort_model::facts::{Attachments, Nodes, Volumes};

use super::{VolumeIndex, attachment_subject, is_single_machine};

pub struct MultiAttach;

impl Check for MultiAttach {
    const ID: &'static str = "storage/multi-attach";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A volume for one node is attached to two",
        trigger: "Node statuses or VolumeAttachments show a volume on several nodes, and its access modes allow \
            one. With no PersistentVolume to say so, an Azure or EBS disk blocks and any other warns.",
        why: "One of the records is stale, or two machines can write to one file system. Either way the pod \
            does not start on the next node.",
        fix: "Ask the storage provider where the volume really is, and detach it from the node that has no pod \
            using it.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = (&'a Nodes, &'a Volumes, Option<Part<'a, Attachments>>);

    fn run(_: &Change, (nodes, volumes, attachments): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let index = VolumeIndex::new(Some(volumes));
        let mut holders: BTreeMap<String, (bool, BTreeSet<&str>)> = BTreeMap::new();
        let mut judged = BTreeSet::new();
        for (name, on) in attached_to(nodes) {
            judged.insert(index.subject(name));
            let known = index.get(name);
            if !known.is_some_and(|volume| volume.shareable) {
                let is_certain = known.is_some() || is_single_machine(name);
                // Different disks can end in the same name, so only a volume's own nodes count.
                if on.len() > 1 {
                    holders.insert(index.subject(name), (is_certain, on));
                }
            }
        }
        let exclusive: BTreeSet<&String> =
            volumes.iter().filter(|volume| !volume.shareable).map(|volume| &volume.name).collect();
        for attachment in attachments.iter().flat_map(|attachments| attachments.iter()) {
            judged.insert(attachment_subject(attachment));
            // One on a node that is gone is reported as that.
            if let Some(volume) = attachment.volume.as_ref().filter(|volume| exclusive.contains(volume))
                && attachment.attached
                && nodes.named(&attachment.node).is_some()
            {
                holders
                    .entry(format!("PersistentVolume/{volume}"))
                    .or_insert((true, BTreeSet::new()))
                    .1
                    .insert(&attachment.node);
            }
        }
        out.examined(judged.len());
        for (subject, (is_certain, on)) in holders.into_iter().filter(|(_, (_, on))| on.len() > 1) {
            let modes = if is_certain {
                "it may be attached to one node at a time"
            } else {
                "no PersistentVolume says that it can be shared"
            };
            out.finding(
                if is_certain { Blocker } else { Warning },
                &subject,
                format!("{subject} is attached to {}", count(on.len(), "node")),
            )
            .evidence([format!("it is attached to {}", all_of(&on)), modes.to_owned()])
            .on_nodes(on);
        }
        Ok(())
    }
}
