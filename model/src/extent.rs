//! The extent of a finding (the nodes, pods and objects that it affects), and whether that has grown.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::is_default;
use crate::text::join_truncated;

/// What a finding affects besides its subject. It is empty if the finding affects only its subject.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Extent {
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: BTreeSet<String>,
    /// Pods are counted and not named, because a drain gives them new names and nodes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pods: usize,
    /// Downloads, workloads, volumes, conditions and anything else that has a stable name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub objects: BTreeSet<String>,
}

/// Returns true if the node of this name is known to have left the cluster.
pub type IsNodeGone<'a> = &'a dyn Fn(&str) -> bool;

impl Extent {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns a clause that describes what this extent affects and `earlier` did not, or `None` if it has not grown.
    /// `earlier_nodes` are the names of all the cluster's nodes at the time of `earlier`. A node that has joined since
    /// then may take the place of a node that is gone: a problem that follows a replaced node has moved, not grown.
    pub fn growth_since(
        &self,
        earlier: &Self,
        earlier_nodes: &BTreeSet<String>,
        is_node_gone: IsNodeGone,
    ) -> Option<String> {
        let (mut spread_to, joined): (Vec<_>, Vec<_>) =
            self.nodes.difference(&earlier.nodes).partition(|node| earlier_nodes.contains(*node));
        let gone = earlier.nodes.difference(&self.nodes).filter(|node| is_node_gone(node)).count();
        if joined.len() > gone {
            spread_to.extend(joined);
        }
        spread_to.extend(self.objects.difference(&earlier.objects));
        let mut clauses = Vec::new();
        if !spread_to.is_empty() {
            clauses.push(format!("it has spread to {}", join_truncated(spread_to)));
        }
        if self.pods > earlier.pods {
            let noun = if self.pods == 1 { "pod is" } else { "pods are" };
            clauses.push(format!("{} {noun} affected, up from {}", self.pods, earlier.pods));
        }
        (!clauses.is_empty()).then(|| clauses.join("; "))
    }
}
