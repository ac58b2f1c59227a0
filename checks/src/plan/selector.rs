//! The check `plan/selector`, which reports that the Plans miss nodes, select one twice, or wait for a Plan that is
//! not there.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{NodeLabels, Nodes, Role};

use super::{has_selectors, written_at};

pub struct Selection;

impl Check for Selection {
    const ID: &'static str = "plan/selector";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The Plans miss nodes, select one twice, or wait for a Plan that is not there",
        trigger: "A node below the target is selected by no Plan of the system-upgrade-controller, or by several. That warns, \
            but a server that is missed while agents are selected blocks. A Plan that waits for one which is not among the \
            files warns.",
        why: "Nodes that are missed stay behind without a word, and agents would get ahead of a server. A Plan that waits \
            for one that does not exist never starts.",
        fix: "Correct the selectors or the nodes' labels, and give holdshort all of the Plans together.",
        sources: &["https://github.com/rancher/system-upgrade-controller/blob/HEAD/README.md"],
    };
    type Facts<'a> = Option<(&'a Nodes, &'a NodeLabels)>;

    fn applies(change: &Change) -> Result<(), Gap> {
        has_selectors(change)
    }

    fn run(change: &Change, cluster: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (pools, mut has_all) = (&change.plan.pools, true);
        out.examined(pools.len());
        for (index, pool) in pools.iter().enumerate() {
            if let Some(after) =
                pool.after.as_ref().filter(|after| pools.iter().all(|other| other.name != **after))
            {
                has_all = false;
                out.finding(
                    Warning,
                    format!("Pool/{}", pool.name),
                    format!("Plan {} waits for {after}, which is not among the files", pool.name),
                )
                .evidence([format!(
                    "its prepare step names it{}",
                    written_at(change, &format!("pools[{index}].after"))
                )]);
            }
        }
        let Some((nodes, NodeLabels(labels))) = cluster else { return Ok(()) };
        let to = change.to()?;
        let behind = nodes
            .machines()
            .filter(|node| node.kubelet.valid().is_none_or(|kubelet| kubelet.compare(to).is_lt()));
        let selected = behind.map(|node| {
            let picks = pools.iter().filter(|pool| {
                pool.selector
                    .as_ref()
                    .zip(labels.get(&node.name))
                    .is_some_and(|(selector, labels)| selector.matches(labels))
            });
            (node, Vec::from_iter(picks.map(|pool| &pool.name)))
        });
        let groups = group_by(selected, |(node, plans)| (node.role == Role::ControlPlane, plans.clone()));
        let moves_agents = groups.keys().any(|(is_server, plans)| !is_server && !plans.is_empty());
        for ((is_server, plans), nodes) in &groups {
            let which = count(nodes.len(), if *is_server { "server" } else { "agent" });
            let (severity, message) = match plans.len() {
                0 => (
                    if *is_server && moves_agents && has_all { Blocker } else { Warning },
                    format!("no Plan selects {which}"),
                ),
                1 => continue,
                _ => (Warning, format!("{which} would be upgraded by each of {}", all_of(plans))),
            };
            out.finding(severity, change.subject(), message)
                .evidence(nodes.iter().map(|(node, _)| format!("{} is at {}", node.name, node.kubelet)))
                .on_nodes(nodes.iter().map(|(node, _)| &node.name))
                .aspect(format!("{is_server} {}", all_of(plans)));
        }
        Ok(())
    }
}
