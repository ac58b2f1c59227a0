//! The check `drain/left-behind`, which reports that Karpenter will not upgrade some of its nodes.

use holdshort_engine::Background;
use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_engine::scope::karpenter::{self, Obstacle};
use holdshort_model::facts::{DO_NOT_DISRUPT, KarpenterPools, NodeLabels, Nodes};

pub struct LeftBehind;

impl Check for LeftBehind {
    const ID: &'static str = "drain/left-behind";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Karpenter will not upgrade some of its nodes",
        trigger: "The control plane is upgraded, and a NodePool's EC2NodeClass selects AMIs without an alias, a \
            disruption budget of the NodePool never allows a drifted node to be replaced, or a node has the \
            do-not-disrupt annotation.",
        why: "Karpenter and EKS Auto Mode replace a node only once it has drifted and may be disrupted. The others \
            stay at the old version, and the upgrade seems finished without them.",
        fix: "Let Karpenter replace the nodes once the control plane is upgraded.",
        sources: &[
            "https://karpenter.sh/docs/concepts/disruption/",
            "https://karpenter.sh/docs/tasks/managing-amis/",
        ],
    };
    type Facts<'a> = (&'a Nodes, &'a NodeLabels, Option<Background<'a, KarpenterPools>>);

    fn applies(change: &Change) -> Result<(), Gap> {
        change.require_cluster()
    }

    fn run(change: &Change, (nodes, labels, pools): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let owned = Vec::from_iter(karpenter::nodes(change, nodes.machines(), &labels.0));
        if owned.is_empty() {
            return Err(Gap::not_applicable("no node is managed by Karpenter"));
        }
        change.to()?;
        if !karpenter::drifts(change) {
            return Err(Gap::not_applicable("the control plane keeps its minor"));
        }
        let Some(Background(pools)) = pools else { return Ok(()) };
        out.examined(owned.len());
        let behind = owned.into_iter().filter(|node| change.is_behind(node) && !node.leaving);
        let blocked = behind.filter_map(|node| Some((node, karpenter::obstacle(pools, node)?)));
        for ((pool, obstacle), nodes) in group_by(blocked, |(node, obstacle)| (node.group(), *obstacle)) {
            let (aspect, cause, fix) = match obstacle {
                Obstacle::PinnedImage(class) => (
                    "image",
                    format!(
                        "EC2NodeClass {class} selects its AMIs without an alias, so they do not follow the control plane"
                    ),
                    format!(
                        "After the control plane is upgraded, set amiSelectorTerms of EC2NodeClass {class} to an AMI for the new version."
                    ),
                ),
                Obstacle::ZeroBudget => (
                    "budget",
                    format!(
                        "a disruption budget of NodePool {pool} allows no drifted node to go, at any time"
                    ),
                    format!(
                        "In spec.disruption.budgets of NodePool {pool}, allow at least one node for the reason Drifted."
                    ),
                ),
                Obstacle::DoNotDisrupt => (
                    "annotation",
                    format!("they have the annotation {DO_NOT_DISRUPT}"),
                    format!(
                        "Remove it with `kubectl annotate node NAME {DO_NOT_DISRUPT}-` once the node can be replaced."
                    ),
                ),
            };
            let message = format!("Karpenter will not replace {} of {pool}", count(nodes.len(), "node"));
            out.finding(Warning, format!("Pool/{pool}"), message)
                .evidence([cause])
                .evidence(nodes.iter().map(|(node, _)| format!("{} stays at {}", node.name, node.kubelet)))
                .on_nodes(nodes.iter().map(|(node, _)| &node.name))
                .fix(fix)
                .aspect(aspect);
        }
        Ok(())
    }
}
