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
        trigger: "The API server, a kubelet of the plan's pools, a static control-plane pod or a component runs another \
            version than the plan gives; a kube-proxy DaemonSet is below its minor; or a pool lacks the size, node \
            image, launch template, labels or count that the plan gives it; or a pool or component has not been \
            removed.",
        why: "An installer can exit with 0 and leave nodes or add-ons behind, which the next upgrade then takes too \
            far from the API server.",
        fix: "Find out why the installer passed over it, and run that part again.",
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
        include_pools_that_a_wrong_name_may_mean(change, nodes, &mut target);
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
            // The cloud records these, so there is a way to verify them, and they may be all that the plan changes.
            let is_in_cloud = unverified.aspect.is_image_or_template()
                && unverified.wanted != ImageVersion::Latest.to_string()
                && change.is_managed();
            let cloud_gap = change.cloud_pools().split().1;
            let unread = cloud_gap.filter(|gap| gap.is_unknown() && gap.cause != Cause::NotCollected);
            out.gap(unread.filter(|_| is_in_cloud).unwrap_or(gap.routine()).about(&unverified.subject));
        }
        Ok(())
    }
}

/// A pool name that fits no node must not take the nodes that it was meant for out of the verification.
fn include_pools_that_a_wrong_name_may_mean(change: &Change, nodes: &Nodes, target: &mut Target) {
    let is_meant_to_be_empty = |pool: &PoolTarget| pool.nodes.is_none() || pool.count == Some(0);
    let fits_a_node = |pool: &PoolTarget| nodes.iter().any(|node| node.group() == pool.name);
    if target.pools.iter().all(|pool| is_meant_to_be_empty(pool) || fits_a_node(pool)) {
        return;
    }
    let touched =
        BTreeSet::from_iter(nodes.machines().filter(|node| change.touches(node)).map(|node| node.group()));
    for name in touched {
        if target.pools.iter().all(|pool| pool.name != name) {
            let (name, nodes) = (name.to_owned(), Some(target.following()));
            target.pools.push(PoolTarget { name, selector: None, nodes, count: None, is_new: false });
        }
    }
}
