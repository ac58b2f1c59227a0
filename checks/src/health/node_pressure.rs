//! The check `health/node-pressure`, which reports that a node is short of memory, disk or processes, or has no
//! network.

use holdshort_model::facts::{Node, Nodes, Role};

use holdshort_engine::prelude::*;

pub struct NodePressure;

impl Check for NodePressure {
    const ID: &'static str = "health/node-pressure";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A node is short of memory, disk or processes, or has no network",
        trigger: "A Ready node reports MemoryPressure, DiskPressure, PIDPressure or NetworkUnavailable. Disk \
            pressure on a control-plane node blocks; the rest warn.",
        why: "The node cannot accept pods from the nodes being drained. On a control-plane node, the new images are \
            pulled to a disk that is already full and that also holds etcd's data.",
        fix: "Free or add what the node lacks, and wait for the condition to clear.",
        sources: &["https://kubernetes.io/docs/concepts/scheduling-eviction/node-pressure-eviction/"],
    };
    type Facts<'a> = Part<'a, Nodes>;

    fn run(change: &Change, nodes: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        // A new node has no routes for a moment.
        let is_joining = |node: &Node| {
            change.clock.is_recent(node.created)
                && node.pressures.iter().all(|pressure| pressure.name == "NetworkUnavailable")
        };
        let ready_nodes = Vec::from_iter(nodes.machines().filter(|node| node.is_ready() && !node.leaving));
        out.examined(ready_nodes.len());
        for node in ready_nodes.into_iter().filter(|node| !node.pressures.is_empty() && !is_joining(node)) {
            let names: Vec<&str> = node.pressures.iter().map(|pressure| pressure.name.as_str()).collect();
            let severity = if node.role == Role::ControlPlane && names.contains(&"DiskPressure") {
                Blocker
            } else {
                Warning
            };
            out.finding(
                severity,
                node.subject(),
                format!("node {} reports {}", node.name, join_with_commas(&names)),
            )
            .evidence(&node.pressures)
            .on_objects(names);
        }
        Ok(())
    }
}
