//! The check `aws/volume-wrong-instance`, which reports that EC2 and Kubernetes disagree on which instance a volume is
//! attached to.

use std::collections::BTreeMap;

use holdshort_engine::prelude::*;
use holdshort_engine::volumes::{attached_to, disk_name};
use holdshort_model::facts::{Nodes, Volumes};

use super::require_aws;
use crate::facts::{AwsTarget, Ebs};

pub struct VolumeWrongInstance;

impl Check for VolumeWrongInstance {
    const ID: &'static str = "aws/volume-wrong-instance";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "EC2 and Kubernetes disagree on which instance a volume is attached to",
        trigger: "An EBS volume that is bound to a claim is attached to a different instance than the node \
            whose status lists it. The check only warns if the volume is attached to an instance that is not \
            a node or to a node that does not list it, or if it is still detaching or busy.",
        why: "Kubernetes detaches only the attachments that it knows about. When the pod moves, the volume \
            stays attached to the old instance.",
        fix: "Make sure that the volume is not mounted on the instance that it is attached to, then detach \
            it with `aws ec2 detach-volume`.",
        sources: &[],
    };
    type Facts<'a> = (&'a Ebs, &'a Volumes, &'a Nodes);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change).and(change.require_cluster())
    }

    fn run(change: &Change, (ebs, volumes, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let instances = &change.derived::<AwsTarget>()?.nodes;
        let listed: BTreeMap<_, _> =
            attached_to(nodes).into_iter().map(|(volume, nodes)| (disk_name(volume), nodes)).collect();
        out.examined(0);
        for volume in volumes.iter().filter(|volume| volume.claim.is_some() && !volume.shareable) {
            let Some((id, attached_instances)) =
                volume.handle.as_ref().and_then(|handle| ebs.attachments.get_key_value(&disk_name(handle)))
            else {
                continue;
            };
            out.examined(1);
            for (instance, state) in attached_instances {
                let (severity, problem) = match (instances.get(instance), listed.get(id)) {
                    _ if state == "detaching" || state == "busy" => (Warning, format!("and it is {state}")),
                    _ if state != "attached" => continue,
                    (Some(node), Some(listing_nodes)) if listing_nodes.contains(node.as_str()) => continue,
                    (_, Some(listing_nodes)) => {
                        (Blocker, format!("while Kubernetes has it on {}", join_truncated(listing_nodes)))
                    }
                    (Some(node), None) => (Warning, format!("and node {node} does not list it")),
                    (None, None) => (Warning, "which is not a node".to_owned()),
                };
                out.finding(
                    severity,
                    format!("PersistentVolume/{}", volume.name),
                    format!("EC2 has {id} on {instance}, {problem}"),
                )
                .evidence([format!("it is bound to claim {}", join_with_commas(&volume.claim))])
                .aspect(instance);
            }
        }
        Ok(())
    }
}
