//! Tracks changes to Terraform resources that holdshort does not read but that still affect a cluster, so that the
//! report can mention them.

use holdshort_engine::readers::terraform::UnreadEffect;
use holdshort_model::plan::{Action, Remark, RemarkKind};
use holdshort_model::text::join_truncated;
use holdshort_model::{Plan, quote};
use serde::Deserialize;

use super::types::ResourceTypes;

/// The prefixes of the resource types that change Kubernetes objects on any platform.
const KUBERNETES_PREFIXES: [&str; 2] = ["kubernetes_", "kubectl_"];

#[derive(Deserialize)]
struct Entry {
    address: String,
    change: Actions,
}

#[derive(Deserialize)]
struct Actions {
    actions: Vec<String>,
}

/// The addresses of the unread resources, grouped by what their change may do to nodes.
#[derive(Default)]
pub struct Unread {
    move_nodes: Vec<String>,
    /// An upgrade simulates the drain of Karpenter's nodes in any case.
    drift_karpenter_nodes: Vec<String>,
    others: Vec<String>,
}

impl Unread {
    /// `json` is an entry of `resource_changes`.
    pub fn add(&mut self, kind: &str, json: &str, types: &ResourceTypes) -> Result<(), serde_json::Error> {
        let is_in_cluster = KUBERNETES_PREFIXES.iter().any(|prefix| kind.starts_with(prefix));
        let effect = types.readers.iter().find_map(|reader| reader.unread_effect(kind, json));
        let Some(effect) = effect.or(is_in_cluster.then_some(UnreadEffect::Other)) else { return Ok(()) };
        let Entry { address, change: Actions { actions } } = serde_json::from_str(json)?;
        let does = |action: &str| actions.iter().any(|own| own == action);
        let (creates, updates, deletes) = (does("create"), does("update"), does("delete"));
        let is_karpenters =
            kind.ends_with("_manifest") && (json.contains("NodePool") || json.contains("NodeClass"));
        let moves_nodes = match effect {
            UnreadEffect::MovesNodes => creates || updates || deletes,
            UnreadEffect::MovesNodesUnlessCreated => updates || deletes,
            UnreadEffect::Other => is_karpenters && deletes,
        };
        let list = if moves_nodes {
            &mut self.move_nodes
        } else if is_karpenters && updates {
            &mut self.drift_karpenter_nodes
        } else if creates || updates || deletes {
            &mut self.others
        } else {
            return Ok(());
        };
        list.push(quote(&address));
        Ok(())
    }

    /// Adds remarks about these resources to a plan. It is unknown which of a file's clusters they affect, so this is
    /// called for each.
    pub fn remark_on(&self, plan: &mut Plan) {
        let (mut move_nodes, mut others) = (Vec::from_iter(&self.move_nodes), Vec::from_iter(&self.others));
        let drifting = if plan.kubernetes.unchanged { &mut move_nodes } else { &mut others };
        drifting.extend(&self.drift_karpenter_nodes);
        if plan.action == Action::Create {
            others.append(&mut move_nodes);
        }
        for (kind, addresses, what) in [
            (RemarkKind::StrayPart, move_nodes, "may replace or remove nodes, and is not read"),
            (RemarkKind::OtherChange, others, "is not judged"),
        ] {
            if !addresses.is_empty() {
                plan.remarks.push(Remark {
                    kind,
                    text: format!("the change to {} {what}", join_truncated(addresses)),
                });
            }
        }
    }
}
