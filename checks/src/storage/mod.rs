//! The `storage/*` checks: whether volumes can be attached to other nodes when their pods are moved.

mod attachment_failed;
mod attachment_orphaned;
mod claim_pending;
mod in_use_not_attached;
mod missing_csi_driver;
mod multi_attach;

use std::collections::HashMap;

use holdshort_engine::Rule;
use holdshort_engine::volumes::disk_name;
use holdshort_model::facts::{Attachment, Volume, Volumes};

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::of::<attachment_failed::AttachmentFailed>(),
        Rule::of::<attachment_orphaned::AttachmentOrphaned>(),
        Rule::of::<claim_pending::ClaimPending>(),
        Rule::of::<in_use_not_attached::InUseNotAttached>(),
        Rule::of::<missing_csi_driver::MissingCsiDriver>(),
        Rule::of::<multi_attach::MultiAttach>(),
    ]
}

/// Whether the volume is of a type that attaches to one node at a time, unless its PersistentVolume says otherwise.
fn is_single_attach_by_default(name_on_node: &str) -> bool {
    ["/azure-disk/", "/aws-ebs/", "/disk.csi.azure.com^", "/ebs.csi.aws.com^"]
        .iter()
        .any(|kind| name_on_node.contains(kind))
}

/// Finds a PersistentVolume by the name that it has in a node's status: `kubernetes.io/csi/DRIVER^HANDLE`, or
/// `kubernetes.io/PLUGIN/HANDLE`.
struct VolumeIndex<'a>(HashMap<String, &'a Volume>);

impl<'a> VolumeIndex<'a> {
    fn new(volumes: Option<&'a Volumes>) -> Self {
        let volumes = volumes.into_iter().flat_map(|volumes| volumes.iter());
        Self(volumes.filter_map(|volume| Some((disk_name(volume.handle.as_ref()?), volume))).collect())
    }

    fn get(&self, name_on_node: &str) -> Option<&'a Volume> {
        self.0.get(&disk_name(name_on_node)).copied()
    }

    fn subject(&self, name_on_node: &str) -> String {
        match self.get(name_on_node) {
            Some(volume) => format!("PersistentVolume/{}", volume.name),
            None => format!("Volume/{}", disk_name(name_on_node)),
        }
    }
}

fn attachment_subject(attachment: &Attachment) -> String {
    match &attachment.volume {
        Some(volume) => format!("PersistentVolume/{volume}"),
        None => format!("VolumeAttachment/{}", attachment.name),
    }
}
