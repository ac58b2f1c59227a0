//! The check `storage/attachment-failed`, which reports that a volume fails to attach or to detach.

use holdshort_model::facts::{Attachments, Nodes};

use super::attachment_subject;
use holdshort_engine::prelude::*;

pub struct AttachmentFailed;

impl Check for AttachmentFailed {
    const ID: &'static str = "storage/attachment-failed";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A volume fails to attach or to detach",
        trigger: "A VolumeAttachment has an attach or detach error. It warns for the first five minutes, and then \
            blocks.",
        why: "A drain detaches every volume on the node and attaches it to another. The same failure would then stop \
            pods that are running today.",
        fix: "Resolve the CSI driver's error. Its controller's log has more detail.",
        sources: &[],
    };
    type Facts<'a> = (Part<'a, Attachments>, Option<&'a Nodes>);

    fn run(change: &Change, (attachments, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        // `storage/attachment-orphaned` reports attachments to nodes that no longer exist.
        for attachment in attachments
            .iter()
            .filter(|attachment| nodes.is_none_or(|nodes| nodes.named(&attachment.node).is_some()))
        {
            out.examined(1);
            let (verb, error) = match (&attachment.detach_error, &attachment.attach_error) {
                (Some(error), _) => ("detach from", error),
                (None, Some(error)) if !attachment.attached => ("attach to", error),
                _ => continue,
            };
            let is_recent = change.clock.is_recent(attachment.deleting.unwrap_or(attachment.created));
            let subject = attachment_subject(attachment);
            out.finding(
                if is_recent { Warning } else { Blocker },
                &subject,
                format!("{subject} fails to {verb} {}", attachment.node),
            )
            .evidence([format!("VolumeAttachment {}: {error}", attachment.name)])
            .aspect(&attachment.node)
            .symptom();
        }
        Ok(())
    }
}
