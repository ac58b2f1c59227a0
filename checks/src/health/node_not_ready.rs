//! The check `health/node-not-ready`, which reports that a node is not Ready.

use holdshort_engine::Hint;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Nodes, Role};

use crate::Verification;

pub struct NodeNotReady;

impl Check for NodeNotReady {
    const ID: &'static str = "health/node-not-ready";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A node is not Ready",
        trigger: "A node's Ready condition is not true. It only warns for a worker that the plan does not change, \
            that AKS has deallocated, or that is under five minutes old and still starting. A worker that an \
            autoscaler is removing is ignored.",
        why: "Pods on such a node never finish terminating, so its drain hangs. With one control-plane node down, \
            taking down the next can make etcd lose its quorum.",
        fix: "Repair the node, or delete it if its machine is gone. Begin with `kubectl describe node` and the \
            kubelet's log.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = (Part<'a, Nodes>, Hint<'a, Verification>);

    fn run(
        change: &Change,
        (nodes, Hint(verification)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        out.examined(nodes.len());
        for node in nodes.iter() {
            let Some(condition) = &node.not_ready else { continue };
            let is_control_plane = node.role == Role::ControlPlane;
            if !is_control_plane && node.leaving {
                continue;
            }

            let is_stopped_on_purpose =
                node.stopped && change.profile().is_ok_and(|profile| profile.nodes.keeps_stopped_nodes);
            // A Ready condition of Unknown means that the kubelet has stopped reporting, not that it is still starting.
            let is_joining = !is_control_plane
                && change.clock.is_recent(node.created)
                && !condition.name.ends_with("Unknown");
            // After a change, a node that an autoscaler is still adding does not block anything.
            if is_joining && verification.is_some() {
                continue;
            }
            let kind = if is_control_plane { "control-plane node" } else { "node" };
            out.finding(
                if change.touches(node) && !is_stopped_on_purpose && !is_joining { Blocker } else { Warning },
                node.subject(),
                format!("{kind} {} is not Ready", node.name),
            )
            .evidence([condition])
            .evidence(is_joining.then_some("it is under five minutes old, and may still be joining"));
        }
        Ok(())
    }
}
