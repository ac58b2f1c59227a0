//! The check `verify/worse`, which reports that fewer pods or nodes are available than before the upgrade.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_engine::{FactWithGap, Hint};
use holdshort_model::facts::{BatchWorkloads, Node, Nodes, Pods, Workload, Workloads};

use super::before::EarlierReplicas;
use super::progress::Progress;
use super::replicas::Replicas;
use super::{Before, Verification, fewer_nodes};
use crate::health::{CONTROL_PLANE_PODS, ETCD_PODS, is_essential};

pub struct Worse;

impl Check for Worse {
    const ID: &'static str = "verify/worse";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "Fewer pods or nodes are available than before the upgrade",
        trigger: "A workload is stalled with fewer available pods than desired and than it had in the snapshot; DNS \
            or the pod network has no pods any more; or the control plane has fewer Ready nodes, static pods or etcd \
            members. A pool warns when nodes are left cordoned, or it has fallen below the plan's fixed count. So \
            does a DaemonSet that matches fewer nodes. Workloads that were scaled down, were deleted or have \
            finished are ignored.",
        why: "Every version can be correct while an application is broken by the upgrade.",
        fix: "Look at the pods' events and logs. Waive it if the change was intended.",
        sources: &["https://kubernetes.io/docs/tasks/debug/debug-application/debug-pods/"],
    };
    type Facts<'a> = (
        &'a Before,
        &'a Nodes,
        &'a Pods,
        (FactWithGap<'a, Workloads>, FactWithGap<'a, BatchWorkloads>),
        Hint<'a, Verification>,
    );

    fn run(
        change: &Change,
        (before, nodes, pods, (statuses, batch), Hint(verification)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        if !before.predates_change() {
            let detail =
                "the snapshot is already at the target, so it does not show what was available before";
            out.gap(Gap::new(Cause::NotCollected, detail, "pass an earlier one").strict_only());
        }
        if let Some(gap) = statuses.gap() {
            out.gap(gap);
        }
        let all = Replicas::for_all_workloads(
            nodes,
            pods,
            statuses.value(),
            batch.value(),
            Some(before),
            change.clock,
        );
        let ready_nodes = nodes.machines().filter(|node| node.is_ready() && !node.leaving);
        let ready_nodes = group_by(ready_nodes, |node| node.group());
        let count_settled =
            |nodes: &[&Node]| nodes.iter().filter(|node| !change.clock.is_recent(node.created)).count();
        let lost_pods = LostPods {
            change,
            settled_nodes: ready_nodes.iter().map(|(pool, nodes)| (*pool, count_settled(nodes))).collect(),
            ready_nodes: ready_nodes.into_iter().map(|(pool, nodes)| (pool, nodes.len())).collect(),
            running: all
                .iter()
                .filter(|it| !it.ready.is_empty())
                .filter_map(|it| rollout_key(it.workload))
                .collect(),
            unread_statuses: statuses.gap(),
        };
        for replicas in &all {
            let Some(earlier) = replicas.earlier else { continue };
            out.examined(1);
            if !replicas.has_lost_service() {
                lost_pods.report(replicas, earlier, out);
                continue;
            }
            match Progress::of(replicas, replicas.wanted.min(earlier.available), nodes, change.clock) {
                Progress::Stalled => {
                    let subject = replicas.workload.subject();
                    out.finding(Blocker, &subject, format!("{subject} has fewer ready pods than before"))
                        .evidence(replicas.evidence())
                        .fix(replicas.fix())
                        .symptom();
                }
                progress => {
                    out.gap(progress.gap(replicas, verification, change.clock));
                    // Pods that are starting do not explain why others were never created.
                    if replicas.wanted < earlier.available {
                        lost_pods.report_unread_status(replicas, out);
                    }
                }
            }
        }
        fewer_nodes::report(change, before, (nodes, pods), out);
        Ok(())
    }
}

/// Evaluates a workload that has fewer pods than in the snapshot, although no more of its pods are down.
struct LostPods<'a> {
    change: &'a Change<'a>,
    /// The number of Ready nodes in each pool.
    ready_nodes: BTreeMap<&'a str, usize>,
    /// The same counts without nodes that have just joined, because a start-up taint may still keep DaemonSets off
    /// those.
    settled_nodes: BTreeMap<&'a str, usize>,
    /// The [`rollout_key`] of each ReplicaSet that has a Ready pod.
    running: BTreeSet<(&'a str, &'a str)>,
    unread_statuses: Option<Gap>,
}

impl LostPods<'_> {
    fn report(&self, replicas: &Replicas, earlier: &EarlierReplicas, out: &mut Outcome) {
        let (workload, has) = (replicas.workload, replicas.available);
        let had = expected_pods(workload, earlier, &self.ready_nodes);
        if has >= had
            || self.is_removed_by_plan(workload)
            || rollout_key(workload).is_some_and(|it| self.running.contains(&it))
        {
            return;
        }
        let is_control_plane_pod =
            ETCD_PODS.iter().chain(&CONTROL_PLANE_PODS).any(|name| workload.is_static(name));
        // A DaemonSet cannot be scaled. If it wants fewer pods on as many nodes, it no longer matches some of them.
        let matches_fewer_nodes = workload.kind == "DaemonSet"
            && replicas.status.is_some_and(|status| {
                (status.wanted as usize) < expected_pods(workload, earlier, &self.settled_nodes)
            });
        let severity =
            if is_control_plane_pod || ((has == 0 || matches_fewer_nodes) && is_essential(workload)) {
                Blocker
            } else if matches_fewer_nodes {
                Warning
            } else if Workloads::KINDS.contains(&workload.kind.as_str()) {
                // Its status, or the absence of one, shows that it was scaled down or deleted on purpose.
                return self.report_unread_status(replicas, out);
            } else if workload.is_bare() {
                Note
            } else if has == 0 || workload.kind == Workload::STATIC {
                Warning
            } else {
                let detail =
                    "a workload has fewer pods than before, and its kind does not show how many it wants";
                let gap = Gap::new(Cause::NotVisible, detail, "make sure that it was scaled down");
                return out.gap(gap.strict_only().about(workload.subject()));
            };
        let subject = workload.subject();
        let problem = if has == 0 { "has no pods any more" } else { "has fewer ready pods than before" };
        out.finding(severity, &subject, format!("{subject} {problem}"))
            .evidence([format!("it had {} ready, and has {has}", count(earlier.available, "pod"))])
            .evidence(
                matches_fewer_nodes
                    .then_some("its node selector, affinity or tolerations match fewer nodes now"),
            );
    }

    /// Records a gap if the workload has lost pods and its status could not be read. Only the status could show that
    /// the loss was intended, so the gap is not strict-only.
    fn report_unread_status(&self, replicas: &Replicas, out: &mut Outcome) {
        let is_unread =
            replicas.status.is_none() && Workloads::KINDS.contains(&replicas.workload.kind.as_str());
        if let Some(unread) = self.unread_statuses.as_ref().filter(|_| is_unread) {
            let detail =
                "a workload has fewer ready pods than before, and how many it wants could not be read";
            out.gap(Gap::new(unread.cause, detail, &unread.remedy).about(replicas.workload.subject()));
        }
    }

    fn is_removed_by_plan(&self, workload: &Workload) -> bool {
        self.change.plan.components.iter().any(|it| it.remove && workload.name.ends_with(&it.name))
    }
}

/// The number of pods that the workload had, minus the per-node pods whose nodes no longer exist.
fn expected_pods(
    workload: &Workload,
    earlier: &EarlierReplicas,
    nodes_by_pool: &BTreeMap<&str, usize>,
) -> usize {
    if !workload.is_per_node() {
        return earlier.available;
    }
    let pools = earlier.ready_pods_by_pool.iter();
    pools.map(|(pool, pods)| nodes_by_pool.get(pool.as_str()).map_or(0, |nodes| *nodes.min(pods))).sum()
}

/// The namespace, and the name without its hash, of a ReplicaSet that no Deployment owns. Argo Rollouts and the like
/// make a new one for each revision.
fn rollout_key(workload: &Workload) -> Option<(&str, &str)> {
    let (name, _hash) = workload.name.rsplit_once('-').filter(|_| workload.kind == "ReplicaSet")?;
    Some((&workload.namespace, name))
}
