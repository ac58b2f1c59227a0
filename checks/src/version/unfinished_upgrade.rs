//! The check `version/unfinished-upgrade`, which reports that an earlier upgrade stopped halfway.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Nodes, Pods};

use super::SKEW_POLICY;
use super::skew::first_violation;

pub struct UnfinishedUpgrade;

impl Check for UnfinishedUpgrade {
    const ID: &'static str = "version/unfinished-upgrade";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "An earlier upgrade stopped halfway",
        trigger: "The API servers run different minors, or nodes that the plan upgrades are a minor or more behind \
            them. If the first hop only finishes that upgrade, it is a note. Going further blocks when the API \
            servers differ, and warns when only nodes are behind.",
        why: "API servers may be one minor apart at most, so the ones left behind would skip a minor. Whatever \
            stopped the last upgrade may stop this one too.",
        fix: "Find out why the last upgrade stopped, and finish it first.",
        sources: &[SKEW_POLICY],
    };
    /// The static pods show the versions of the API servers other than the one that holdshort reached.
    type Facts<'a> = (&'a Nodes, &'a Pods);

    fn run(change: &Change, (nodes, _): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (oldest, furthest) = (change.from()?.minor(), change.furthest()?.minor());
        let next = change.hops()?.first().map_or(furthest, |hop| hop.minor());
        if next < furthest {
            return Err(Gap::not_applicable("the first hop is a downgrade"));
        }
        let mut lagging = Vec::new();
        out.examined(change.api_servers.len());
        for node in nodes.machines().filter(|node| change.touches(node)) {
            out.examined(node.kubelet.valid().iter().count());
            // `version/kubelet-skew` reports a node that is too far behind.
            if let Some(kubelet) =
                node.kubelet.valid().map(|version| version.minor()).filter(|minor| *minor < furthest)
                && first_violation(change, kubelet, true)?.is_none()
            {
                lagging.push((kubelet, &node.name));
            }
        }
        let servers_differ = oldest != furthest;
        if !servers_differ && lagging.is_empty() {
            return Ok(());
        }
        let (severity, outcome) = match (next > oldest.next(), next > furthest) {
            (true, _) if servers_differ => {
                (Blocker, format!("the API servers at {oldest} would skip a minor to reach {next}"))
            }
            (_, true) => (Warning, format!("nodes are still behind {furthest}")),
            _ => (Note, "this one finishes it".to_owned()),
        };
        let servers = change.api_servers.iter().filter(|_| servers_differ).map(|server| match &server.node {
            Some(node) => format!("the API server on {node} is {}", server.version),
            None => format!("the API server that answered is {}", server.version),
        });
        let behind = Vec::from_iter(lagging.iter().map(|(_, name)| *name));
        let kubelets = group_by(lagging, |(minor, _)| *minor).into_iter().map(|(minor, nodes)| {
            format!(
                "{} at {minor}: {}",
                count(nodes.len(), "kubelet"),
                join_with_commas(nodes.iter().map(|(_, name)| name))
            )
        });
        let finding = out.finding(
            severity,
            change.subject(),
            format!("the upgrade to {furthest} is half-finished, and {outcome}"),
        );
        finding.evidence(servers).evidence(kubelets).on_nodes(behind);
        if severity == Note {
            finding.fix("Find out why the last attempt stopped before you run it again.");
        }
        Ok(())
    }
}
