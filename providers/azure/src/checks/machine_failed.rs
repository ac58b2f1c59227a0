//! The check `azure/machine-failed`, which reports that a node's machine is in a failed state.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;
use holdshort_model::facts::Nodes;

use super::{nodes_by_machine, on_azure};
use crate::facts::Machines;

pub struct MachineFailed;

impl Check for MachineFailed {
    const ID: &'static str = "azure/machine-failed";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A node's machine is in a failed state",
        trigger: "Azure's provisioning state for the machine of a node is Failed. It only warns of a node that \
            the plan leaves alone.",
        why: "The node can look Ready, but Azure attaches and detaches no disk on it, so its pods' volumes \
            do not follow them.",
        fix: "Reapply the machine with `az vm reapply`, or `az vmss update-instances` for a scale set, \
            until it is Succeeded.",
        sources: &["https://github.com/andyzhangx/demo/blob/master/issues/azuredisk-issues.md"],
    };
    type Facts<'a> = (Part<'a, Machines>, Part<'a, Nodes>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_azure(change).and(change.require_cluster())
    }

    fn run(change: &Change, (machines, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let nodes = nodes_by_machine(&nodes);
        let listed: BTreeSet<_> = machines.iter().map(|machine| &machine.id).collect();
        for (_, node) in nodes.iter().filter(|(id, _)| !listed.contains(id)) {
            out.gap(
                Gap::new(
                    Cause::NotVisible,
                    "Azure lists no machine for a node",
                    "make sure that it is being removed",
                )
                .routine()
                .about(&node.name),
            );
        }
        out.examined(nodes.keys().filter(|id| listed.contains(id)).count());
        for (machine, node) in machines
            .iter()
            .filter(|machine| machine.failed)
            .filter_map(|machine| Some((machine, nodes.get(&machine.id)?)))
        {
            out.finding(
                if change.touches(node) { Blocker } else { Warning },
                node.subject(),
                format!("the machine of node {} is Failed", node.name),
            )
            .evidence([format!("Azure's provisioning state for {} is Failed", machine.id.machine_name())]);
        }
        Ok(())
    }
}
