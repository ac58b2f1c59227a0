//! The check `plan/cluster-mismatch`, which reports that the plan describes a different cluster from the one that
//! holdshort is connected to.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use holdshort_engine::prelude::*;
use holdshort_engine::{Needs, detect};
use holdshort_model::facts::{Distribution, ExistingCluster, Nodes, Server};
use holdshort_model::plan::Platform;
use holdshort_model::text::closest;
use holdshort_model::{FactType, Facts, Version, WrittenVersion};

use super::identity;

type LiveFacts<'a> = (&'a Server, Option<&'a Distribution>, Option<&'a Nodes>);

/// Gives the check access to every fact. A create needs different facts from an upgrade, and the cluster's name may be
/// in any fact that was collected for the cloud checks.
pub struct AllFacts<'a>(&'a Facts);

impl<'a> Needs<'a> for AllFacts<'a> {
    fn types() -> Vec<FactType> {
        [LiveFacts::types(), vec![FactType::of::<ExistingCluster>()]].concat()
    }

    fn take(facts: &'a Facts, _: &mut Outcome) -> Option<Self> {
        Some(Self(facts))
    }
}

pub struct ClusterMismatch;

impl Check for ClusterMismatch {
    const ID: &'static str = "plan/cluster-mismatch";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The plan describes a different cluster from the one that holdshort is connected to",
        trigger: "The plan's name, id, platform, region or starting minor version differs from the cluster's, or the \
            plan creates a cluster and its context already points to one. A different patch version, or a pool that \
            has no nodes, only warns. A cluster that is already partly upgraded to the target is a note.",
        why: "Either the context points at the wrong cluster, or the plan is out of date. The change that was \
            reviewed is then not the one that will happen.",
        fix: "Make sure that the context is the one you mean, then correct the plan.",
        sources: &[],
    };
    type Facts<'a> = AllFacts<'a>;

    fn run(change: &Change, AllFacts(facts): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        if change.is_create() {
            return identity::report_existing(change, facts, out);
        }
        let Some((_, distribution, nodes)) = LiveFacts::take(facts, out) else { return Ok(()) };
        out.examined(1);
        identity::compare(change, facts, out);
        let plan = &change.plan;
        if let (Some(stated), Some(seen)) = (&plan.cluster.platform, distribution)
            && *stated != seen.platform
            && ![stated, &seen.platform].contains(&&Platform::GENERIC)
        {
            out.finding(
                Blocker,
                change.subject(),
                format!("the plan is for {stated}, but the cluster is {}", seen.platform),
            )
            .evidence([&seen.sign])
            .aspect("platform");
        }
        if let Some(nodes) = nodes {
            compare_region(change, nodes, out);
            compare_pools(change, nodes, out);
        }
        if let Some(stated) = plan.kubernetes.from.as_ref().and_then(WrittenVersion::valid) {
            compare_version(change, stated, change.from()?, out);
        }
        Ok(())
    }
}

fn compare_region(change: &Change, nodes: &Nodes, out: &mut Outcome) {
    let seen: BTreeSet<_> =
        nodes.machines().filter_map(|node| node.region.as_deref()).map(detect::normal_region).collect();
    if let Ok(stated) = change.region()
        && !seen.is_empty()
        && !seen.contains(stated)
    {
        out.finding(
            Blocker,
            change.subject(),
            format!("the plan is for region {stated}, but no node is there"),
        )
        .evidence([format!("the nodes are in {}", join_with_commas(seen))])
        .aspect("region");
    }
}

fn compare_pools(change: &Change, nodes: &Nodes, out: &mut Outcome) {
    if !change.plan.pool_names_match_node_labels() {
        return;
    }
    let seen: BTreeSet<&str> = nodes.iter().map(|node| node.group()).collect();
    for pool in change.plan.pools.iter().filter(|pool| !pool.add && !seen.contains(pool.name.as_str())) {
        let suggested = closest(&pool.name, seen.iter().copied())
            .filter(|suggested| change.planned_pool(suggested).is_none());
        let is_to_be_empty = pool.remove || pool.was.as_deref().unwrap_or(pool).count == Some(0);
        // A pool name that a tool generated cannot contain a typo.
        if is_to_be_empty && (suggested.is_none() || !change.plan.provenance.formats.is_empty()) {
            continue;
        }
        let suggestion = suggested.map(|suggested| format!("; did you mean {suggested}?"));
        out.finding(Warning, format!("Pool/{}", pool.name), format!("no node is in pool {}{}", pool.name, suggestion.unwrap_or_default()))
            .evidence([format!("the cluster's pools are {}", join_with_commas(&seen))])
            .fix("Correct the name, unless the pool is new or scaled to zero. The table of changes shows which nodes were checked in its place.");
    }
}

fn compare_version(change: &Change, stated: &Version, live: &Version, out: &mut Outcome) {
    let reached = |hop: &WrittenVersion| hop.valid().is_some_and(|hop| hop.compare(live) == Ordering::Equal);
    let (severity, message) = if stated.compare(live) == Ordering::Equal {
        return;
    } else if change.plan.kubernetes.via.iter().chain(&change.plan.kubernetes.to).any(reached) {
        (Note, format!("the control plane has already gone from {stated} to {live}"))
    } else {
        let severity = if stated.minor() == live.minor() { Warning } else { Blocker };
        (severity, format!("the plan starts from {stated}, but the cluster is at {live}"))
    };
    out.finding(severity, change.subject(), message)
        .evidence([format!("the oldest live API server is {live}")])
        .aspect("from");
}
