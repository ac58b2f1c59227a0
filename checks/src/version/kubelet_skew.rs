//! The check `version/kubelet-skew`, which reports that kubelets would violate the version skew policy.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::Nodes;

use super::SKEW_POLICY;
use super::skew::first_violation;

pub struct KubeletSkew;

impl Check for KubeletSkew {
    const ID: &'static str = "version/kubelet-skew";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "Kubelets would violate the version skew policy",
        trigger: "At some hop a kubelet is newer than the API server, or more than three minors behind it (two, \
            below 1.25). Pools that the plan names are upgraded after each hop; the others keep their version.",
        why: "Past the limit nodes are unsupported, and kubeadm refuses to start the upgrade.",
        fix: "Bring those nodes to the control plane's version first, or add their pool to the plan.",
        sources: &[SKEW_POLICY],
    };
    type Facts<'a> = Part<'a, Nodes>;

    fn run(change: &Change, nodes: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let groups = group_by(nodes.machines(), |node| {
            let is_upgraded_each_hop = change.is_sure_to_follow(node);
            (node.group(), node.kubelet.valid().map(|version| version.minor()), is_upgraded_each_hop)
        });
        for ((pool, minor, is_upgraded_each_hop), nodes) in groups {
            let names = join_with_commas(nodes.iter().map(|node| &node.name));
            let Some(minor) = minor else {
                out.gap(
                    Gap::new(
                        Cause::Unparsable,
                        "nodes report no readable kubelet version",
                        "look at their status",
                    )
                    .about(names),
                );
                continue;
            };
            out.examined(nodes.len());
            let may_be_held_back = nodes.iter().any(|node| change.scope.may_be_held_back(node));
            if is_upgraded_each_hop && may_be_held_back && first_violation(change, minor, false)?.is_some() {
                let detail = "Karpenter's nodes stay within the skew only if nothing holds them back";
                out.gap(
                    Gap::new(Cause::NotVisible, detail, "grant list nodepools.karpenter.sh")
                        .strict_only()
                        .about(pool),
                );
            }
            if let Some(violation) = first_violation(change, minor, is_upgraded_each_hop)? {
                out.finding(Blocker, format!("Pool/{pool}"), format!("kubelet {violation}"))
                    .evidence([format!("{} at {minor}: {names}", count(nodes.len(), "node"))])
                    .evidence(
                        (!is_upgraded_each_hop).then_some("the plan does not take this pool to the target"),
                    )
                    .on_nodes(nodes.iter().map(|node| &node.name))
                    .aspect(minor);
            } else if minor > change.furthest()?.minor() {
                out.finding(
                    Warning,
                    format!("Pool/{pool}"),
                    format!(
                        "kubelet {minor} is newer than the API server until the control plane is upgraded"
                    ),
                )
                .evidence([format!("{} at {minor}: {names}", count(nodes.len(), "node"))])
                .fix("Find out how those nodes got ahead. The upgrade brings them back within the policy.")
                .on_nodes(nodes.iter().map(|node| &node.name))
                .aspect(minor);
            }
        }
        Ok(())
    }
}
