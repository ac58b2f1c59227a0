//! The check `storage/in-use-not-attached`, which reports that a node reports a volume as in use that is not attached
//! to it.

use std::collections::BTreeSet;

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_engine::volumes::attached_to;
use holdshort_model::facts::{Nodes, PodState, Pods, Volumes};

use super::{VolumeIndex, is_single_attach_by_default};

pub struct InUseNotAttached;

impl Check for InUseNotAttached {
    const ID: &'static str = "storage/in-use-not-attached";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A node reports a volume as in use that is not attached to it",
        trigger: "A volume is in a node's `volumesInUse` but not in its `volumesAttached`. It blocks when the \
            volume is attached to another node. It warns when it is attached nowhere, may be shared, or a pod \
            with a claim started on that node in the last five minutes.",
        why: "The controller does not detach a volume that a node reports as in use. When the pod moves, it is stuck \
            on a Multi-Attach error. In the acs-engine incident that lasted for hours.",
        fix: "Make sure that the volume is not mounted on the node that reports it, then restart that kubelet to \
            refresh the node's status. If a pod there is waiting for the volume, detach it from the other node.",
        sources: &[
            "https://github.com/Azure/acs-engine/issues/2022",
            "https://github.com/kubernetes/kubernetes/issues/62282",
        ],
    };
    type Facts<'a> = (&'a Nodes, Option<&'a Volumes>, Option<Part<'a, Pods>>);

    fn run(change: &Change, (nodes, volumes, pods): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (attached, index) = (attached_to(nodes), VolumeIndex::new(volumes));
        // A kubelet marks a volume as in use before it is attached.
        let starting: BTreeSet<&String> = pods
            .iter()
            .flat_map(|pods| pods.all())
            .filter(|(template, pod)| {
                template.has_claims && pod.state == PodState::Pending && change.clock.is_recent(pod.created)
            })
            .filter_map(|(_, pod)| pod.node.as_ref())
            .collect();
        out.examined(nodes.iter().map(|node| node.volumes_in_use.len()).sum());
        let uses = nodes.iter().flat_map(|node| node.volumes_in_use.iter().map(move |volume| (volume, node)));
        let unattached = uses.filter(|(volume, node)| !node.volumes_attached.contains(volume));
        for (volume, uses) in group_by(unattached, |(volume, _)| *volume) {
            let using_nodes = join_truncated(uses.iter().map(|(_, node)| &node.name));
            let may_be_moving = uses.iter().all(|(_, node)| starting.contains(&node.name));
            let known = index.get(volume);
            let attached_nodes = attached.get(volume.as_str()).map(join_with_commas);
            let is_stuck = attached_nodes.is_some()
                && !may_be_moving
                && known.map_or(is_single_attach_by_default(volume), |known| !known.shareable);
            let subject = index.subject(volume);
            let name = subject.split_once('/').map_or(volume.as_str(), |(_, name)| name);
            let message = format!(
                "volume {name} is in use on {using_nodes}, but attached to {}",
                attached_nodes.as_deref().unwrap_or("no node")
            );
            out.finding(if is_stuck { Blocker } else { Warning }, &subject, message)
                .evidence([format!(
                    "{using_nodes}: volumesInUse lists {volume}, and volumesAttached does not"
                )])
                .on_nodes(uses.iter().map(|(_, node)| &node.name))
                .evidence(
                    attached_nodes
                        .map(|attached_nodes| format!("{attached_nodes}: volumesAttached lists it")),
                )
                .evidence(
                    known
                        .and_then(|known| known.claim.as_ref())
                        .map(|claim| format!("it is bound to claim {claim}")),
                )
                .evidence(
                    may_be_moving.then_some(
                        "a pod with a claim has just started there, so the volume may be on its way",
                    ),
                );
        }
        Ok(())
    }
}
