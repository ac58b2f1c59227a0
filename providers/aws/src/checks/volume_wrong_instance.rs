//! The check `aws/volume-wrong-instance`, which reports that EC2 has a volume on another instance than Kubernetes
//! thinks.

use std::collections::BTreeMap;

use holdshort_engine::prelude::*;
use holdshort_engine::volumes::{attached_to, disk_name};
use holdshort_model::facts::{Nodes, Volumes};

use super::on_aws;
use crate::facts::{AwsTarget, Ebs};

pub struct VolumeWrongInstance;

impl Check for VolumeWrongInstance {
    const ID: &'static str = "aws/volume-wrong-instance";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "EC2 has a volume on another instance than Kubernetes thinks",
        trigger: "A claimed EBS volume is attached to another instance than the node whose status lists it. It \
            warns when it is on an instance that is no node, on a node that does not list it, or is \
            still detaching or busy.",
        why: "Kubernetes does not detach what it does not know to be attached. When the pod moves, the \
            volume stays behind.",
        fix: "Make sure that the volume is not mounted on the instance that has it, then detach it with \
            `aws ec2 detach-volume`.",
        sources: &[],
    };
    type Facts<'a> = (&'a Ebs, &'a Volumes, &'a Nodes);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_aws(change).and(change.require_cluster())
    }

    fn run(change: &Change, (ebs, volumes, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let instances = &change.derived::<AwsTarget>()?.nodes;
        let listed: BTreeMap<_, _> =
            attached_to(nodes).into_iter().map(|(volume, nodes)| (disk_name(volume), nodes)).collect();
        out.examined(0);
        for volume in volumes.iter().filter(|volume| volume.claim.is_some() && !volume.shareable) {
            let Some((id, holders)) =
                volume.handle.as_ref().and_then(|handle| ebs.attachments.get_key_value(&disk_name(handle)))
            else {
                continue;
            };
            out.examined(1);
            for (instance, state) in holders {
                let (severity, problem) = match (instances.get(instance), listed.get(id)) {
                    _ if state == "detaching" || state == "busy" => (Warning, format!("and it is {state}")),
                    _ if state != "attached" => continue,
                    (Some(node), Some(claimants)) if claimants.contains(node.as_str()) => continue,
                    (_, Some(claimants)) => {
                        (Blocker, format!("while Kubernetes has it on {}", some_of(claimants)))
                    }
                    (Some(node), None) => (Warning, format!("and node {node} does not list it")),
                    (None, None) => (Warning, "which is no node".to_owned()),
                };
                out.finding(
                    severity,
                    format!("PersistentVolume/{}", volume.name),
                    format!("EC2 has {id} on {instance}, {problem}"),
                )
                .evidence([format!("it is bound to claim {}", all_of(&volume.claim))])
                .aspect(instance);
            }
        }
        Ok(())
    }
}
