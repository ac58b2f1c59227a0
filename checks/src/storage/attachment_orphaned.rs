//! The check `storage/attachment-orphaned`, which reports that a volume is still attached to a node that is gone.

use std::collections::HashMap;

use holdshort_model::facts::{Attachments, Nodes, Volumes};

use super::attachment_subject;
use holdshort_engine::prelude::*;

pub struct AttachmentOrphaned;

impl Check for AttachmentOrphaned {
    const ID: &'static str = "storage/attachment-orphaned";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A volume is still attached to a node that is gone",
        trigger: "A VolumeAttachment names a node that does not exist. It blocks when it is attached, the volume \
            is bound to a claim and cannot be shared, and no detach began in the last five minutes. Otherwise \
            it warns.",
        why: "The volume cannot attach anywhere else, so its pod does not start on another node.",
        fix: "Make sure at the storage provider that the volume is detached, then delete the VolumeAttachment.",
        sources: &[
            "https://github.com/kubernetes-sigs/vsphere-csi-driver/issues/359",
            "https://github.com/kubernetes-csi/external-attacher/issues/215",
        ],
    };
    type Facts<'a> = (Part<'a, Attachments>, &'a Nodes, Option<&'a Volumes>);

    fn run(
        change: &Change,
        (attachments, nodes, volumes): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let by_name: HashMap<_, _> =
            volumes.iter().flat_map(|volumes| volumes.iter()).map(|volume| (&volume.name, volume)).collect();
        out.examined(attachments.len());
        for attachment in attachments.iter().filter(|attachment| nodes.named(&attachment.node).is_none()) {
            let volume = attachment.volume.as_ref().and_then(|name| by_name.get(name));
            let claim = volume.filter(|volume| !volume.shareable).and_then(|volume| volume.claim.as_ref());
            let is_detaching = attachment.deleting.is_some_and(|since| change.clock.is_recent(since));
            let severity =
                if attachment.attached && claim.is_some() && !is_detaching { Blocker } else { Warning };
            let subject = attachment_subject(attachment);
            out.finding(
                severity,
                &subject,
                format!("{subject} has an attachment to {}, which is no longer a node", attachment.node),
            )
            .evidence([format!(
                "VolumeAttachment {} is {}attached",
                attachment.name,
                if attachment.attached { "" } else { "not " }
            )])
            .evidence(attachment.detach_error.iter().map(|error| format!("the detach fails: {error}")))
            .evidence(claim.map(|claim| format!("it is bound to claim {claim}")))
            .aspect(&attachment.node);
        }
        Ok(())
    }
}
