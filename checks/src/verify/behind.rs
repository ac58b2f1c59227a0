//! The check `verify/behind`, which reports that part of the cluster is not at the target.

use std::collections::BTreeSet;

use holdshort_engine::Hint;
use holdshort_engine::inventory::ComponentFacts;
use holdshort_engine::prelude::*;
use holdshort_engine::target::cluster_state;
use holdshort_model::facts::{NodeLabels, Nodes, Pods};
use holdshort_model::target::{Aspect, ImageVersion, PoolTarget, Target};

use super::Before;

pub struct Behind;

impl Check for Behind {
    const ID: &'static str = "verify/behind";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "Part of the cluster is not at the target",
        trigger: "The API server, a kubelet of the plan's pools, a static control-plane pod or a component runs a \
            different version from the plan's; a kube-proxy DaemonSet is below the target's minor; a pool lacks the \
            size, node image, launch template, labels or count that the plan sets; or a pool or component that the \
            plan removes still exists.",
        why: "An installer can exit with 0 and leave nodes or add-ons at the old version. The next upgrade then puts \
            them outside the version skew policy.",
        fix: "Find out why the installer skipped it, and run that part again.",
        sources: &["https://kubernetes.io/releases/version-skew-policy/"],
    };
    type Facts<'a> = (&'a Nodes, &'a NodeLabels, &'a Pods, ComponentFacts<'a>, Hint<'a, Before>);

    fn run(
        change: &Change,
        (nodes, _, _, ComponentFacts(facts), Hint(before)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let resized = before.map(|before| before.resized.clone()).unwrap_or_default();
        let mut target = Target::at(&change.plan, change.to()?, &resized);
        add_pools_for_unmatched_names(change, nodes, &mut target);
        let comparison = target.compare(&cluster_state(change, facts)?);
        // The API server is always compared.
        out.examined(1 + nodes.machines().count() + target.components.len());
        for (difference, evidence) in comparison.grouped() {
            let finding = out.finding(Blocker, &difference.subject, difference.headline()).evidence(evidence);
            if difference.aspect != Aspect::Version {
                finding.aspect(format!("{:?} {}", difference.aspect, difference.wanted));
            } else if target.components.iter().any(|it| difference.subject == it.subject()) {
                finding.aspect("plan");
            }
        }
        for unverified in &comparison.unverified {
            let detail = "the cluster does not show whether this is at the target";
            let gap = Gap::new(
                Cause::NotVisible,
                detail,
                "look at it on a node, in the cloud, or with `helm list`",
            );
            // The cloud's API reports images and launch templates, and they may be all that the plan changes. So if
            // that API could not be read, its gap is reported in place of a strict-only one.
            let is_in_cloud = unverified.aspect.is_image_or_template()
                && unverified.wanted != ImageVersion::Latest.to_string()
                && change.is_managed();
            let cloud_gap = change.cloud_pools().gap();
            let unread = cloud_gap.filter(|gap| gap.is_unknown() && gap.cause != Cause::NotCollected);
            out.gap(unread.filter(|_| is_in_cloud).unwrap_or(gap.strict_only()).about(&unverified.subject));
        }
        Ok(())
    }
}

/// If a pool name in the plan matches no node, adds every pool that the change affects to the target. Otherwise a
/// misspelled name would exclude the intended nodes from the verification.
fn add_pools_for_unmatched_names(change: &Change, nodes: &Nodes, target: &mut Target) {
    let is_meant_to_be_empty = |pool: &PoolTarget| pool.nodes.is_none() || pool.count == Some(0);
    let matches_a_node = |pool: &PoolTarget| nodes.iter().any(|node| node.group() == pool.name);
    if target.pools.iter().all(|pool| is_meant_to_be_empty(pool) || matches_a_node(pool)) {
        return;
    }
    let touched =
        BTreeSet::from_iter(nodes.machines().filter(|node| change.touches(node)).map(|node| node.group()));
    for name in touched {
        if target.pools.iter().all(|pool| pool.name != name) {
            let (name, nodes) = (name.to_owned(), Some(target.default_node_target()));
            target.pools.push(PoolTarget { name, selector: None, nodes, count: None, is_new: false });
        }
    }
}
