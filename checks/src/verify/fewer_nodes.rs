//! The part of `verify/worse` that compares nodes. It compares counts and not names, because upgrades replace nodes.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Node, Nodes, Pods, Role};
use holdshort_model::plan::Pool;

use super::Before;

pub fn report(change: &Change, before: &Before, (nodes, pods): (&Nodes, &Pods), out: &mut Outcome) {
    let has_lost_control_plane_nodes = report_control_plane(change, before, nodes, out);
    let pools_now = group_by(nodes.machines(), |node| node.group());
    let usable = |nodes: &Nodes| nodes.machines().filter(|node| is_schedulable(node)).count();
    let has_shrunk = usable(nodes) < usable(&before.nodes);
    for (pool, earlier) in
        group_by(before.nodes.machines().filter(|node| is_schedulable(node)), |node| node.group())
    {
        out.examined(1);
        let members = pools_now.get(pool).map_or(&[][..], Vec::as_slice);
        let (had, has) = (earlier.len(), members.iter().filter(|node| is_schedulable(node)).count());
        let planned = change.planned_pool(pool);
        let is_planned = planned.is_some_and(|pool| pool.remove) || before.resized.contains(pool);
        let is_reported =
            has_lost_control_plane_nodes && earlier.iter().all(|node| node.role == Role::ControlPlane);
        if has >= had || is_planned || is_reported {
            continue;
        }
        let is_newly_cordoned = |node: &&&Node| {
            node.cordoned
                && !node.leaving
                && before.nodes.named(&node.name).is_none_or(|earlier_node| !earlier_node.cordoned)
        };
        let cordoned = Vec::from_iter(members.iter().filter(is_newly_cordoned));
        let is_below_count =
            planned.and_then(fixed_count).is_some_and(|count| has < count) && !pods.has_cluster_autoscaler();
        let severity = if is_below_count || !cordoned.is_empty() {
            Warning
        } else if has_shrunk {
            // Autoscalers remove nodes all the time. If the nodes were needed, the checks on workloads report that.
            Note
        } else {
            continue;
        };
        out.finding(
            severity,
            format!("Pool/{pool}"),
            format!("pool {pool} has fewer schedulable nodes than before"),
        )
        .evidence([format!("it had {} Ready and not cordoned, and has {has}", count(had, "node"))])
        .evidence(cordoned.iter().map(|node| format!("{} is cordoned", node.name)))
        .fix("Uncordon or fix the nodes. Waive it if the pool was scaled down.");
    }
}

/// Returns whether it reported a loss.
fn report_control_plane(change: &Change, before: &Before, nodes: &Nodes, out: &mut Outcome) -> bool {
    let earlier =
        Vec::from_iter(before.nodes.iter().filter(|it| it.role == Role::ControlPlane && it.is_ready()));
    // A node that registers again can lose the label of its role.
    let is_member = |node: &Node| {
        node.role == Role::ControlPlane || earlier.iter().any(|earlier_node| earlier_node.name == node.name)
    };
    let has = nodes.iter().filter(|node| is_member(node) && node.is_ready()).count();
    let kept_by_plan = |(pool, members): (&str, Vec<&&Node>)| match change.planned_pool(pool) {
        Some(planned) if planned.remove => 0,
        Some(Pool { count: Some(count), .. }) if before.resized.contains(pool) => {
            members.len().min(*count as usize)
        }
        _ => members.len(),
    };
    let expected: usize = group_by(&earlier, |node| node.group()).into_iter().map(kept_by_plan).sum();
    if has >= expected {
        return false;
    }
    let lost = earlier.iter().filter_map(|earlier_node| match nodes.named(&earlier_node.name) {
        None => Some(format!("{} is gone", earlier_node.name)),
        Some(now) => {
            now.not_ready.as_ref().map(|condition| format!("{} is not Ready: {condition}", earlier_node.name))
        }
    });
    out.finding(Blocker, "Component/control-plane", "the control plane has fewer Ready nodes than before")
        .evidence([format!("it had {}, and has {has}", count(earlier.len(), "Ready node"))])
        .evidence(lost)
        .fix("Bring the nodes back, or join new ones, and compare with `etcdctl member list`. Do not change any other node until then.");
    true
}

fn is_schedulable(node: &Node) -> bool {
    node.is_ready() && !node.cordoned
}

fn fixed_count(pool: &Pool) -> Option<usize> {
    pool.count.filter(|count| pool.max_count.is_none_or(|most| most == *count)).map(|count| count as usize)
}
