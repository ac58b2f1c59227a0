//! The check `verify/unavailable`, which reports that a workload is stalled with fewer available pods than desired.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;
use holdshort_engine::{Clock, FactWithGap, Hint};
use holdshort_model::Severity;
use holdshort_model::facts::{BatchWorkloads, Nodes, Pods, Workload, Workloads};

use super::progress::{Progress, is_failing};
use super::replicas::Replicas;
use super::{Before, EXISTED_BEFORE, Verification};

pub struct Unavailable;

impl Check for Unavailable {
    const ID: &'static str = "verify/unavailable";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A workload is stalled with fewer available pods than desired",
        trigger: "A workload lacks available pods and makes no progress: its pods are rejected, fail to start or \
            have been unready for five minutes, or it is past its progress deadline. That blocks unless a snapshot \
            from before the change shows the same shortage. A workload that is newer than the snapshot warns, and \
            blocks if another workload in its namespace has disappeared. A rollout that is in progress is a gap, \
            which prevents a go verdict under --wait.",
        why: "Every version can be correct while an application is broken by the upgrade.",
        fix: "Look at the workload's conditions, and at its pods' events and logs.",
        sources: &["https://kubernetes.io/docs/concepts/workloads/controllers/deployment/#deployment-status"],
    };
    type Facts<'a> = (
        &'a Nodes,
        &'a Pods,
        (FactWithGap<'a, Workloads>, FactWithGap<'a, BatchWorkloads>),
        Hint<'a, Before>,
        Hint<'a, Verification>,
    );

    fn run(
        change: &Change,
        (nodes, pods, (statuses, batch), Hint(before), Hint(verification)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        if let Some(gap) = statuses.gap() {
            out.gap(gap);
        }
        let predates_change = before.is_some_and(Before::predates_change);
        let all =
            Replicas::for_all_workloads(nodes, pods, statuses.value(), batch.value(), before, change.clock);
        let namespaces_with_a_loss = BTreeSet::from_iter(
            all.iter().filter(|it| it.is_gone()).map(|it| it.workload.namespace.as_str()),
        );
        for replicas in all {
            // Bare and static pods have no desired count. `verify/worse` reports workloads that have lost available
            // pods.
            let workload = replicas.workload;
            if workload.is_bare() || workload.kind == Workload::STATIC || replicas.has_lost_service() {
                continue;
            }
            out.examined(1);
            if replicas.is_settled() {
                continue;
            }
            let progress = Progress::of(&replicas, replicas.wanted, nodes, change.clock);
            if progress != Progress::Stalled {
                out.gap(progress.gap(&replicas, verification, change.clock));
                continue;
            }
            let severity = if !replicas.is_short() {
                Note
            } else if predates_change {
                let may_replace_another = namespaces_with_a_loss.contains(workload.namespace.as_str());
                severity_since_snapshot(&replicas, may_replace_another, change.clock)
            } else {
                Blocker
            };
            let was_unsettled = replicas.earlier.is_some_and(|earlier| !earlier.is_settled);
            let existed_before = severity == Note && predates_change && was_unsettled;
            if severity == Note && !existed_before {
                out.gap(progress.gap(&replicas, verification, change.clock));
            }
            let subject = workload.subject();
            let message = if replicas.is_short() {
                format!("{subject} is stalled with fewer available pods than it wants")
            } else {
                format!("the rollout of {subject} is stalled, and its old pods still serve")
            };
            out.finding(severity, subject, message)
                .evidence(replicas.evidence())
                .evidence(existed_before.then_some(EXISTED_BEFORE))
                .fix(replicas.fix())
                .symptom();
        }
        Ok(())
    }
}

/// The severity for a stalled workload that lacks pods, but has as many as the snapshot shows.
fn severity_since_snapshot(replicas: &Replicas, may_replace_another: bool, clock: Clock) -> Severity {
    let has_failing_pod = replicas.down.iter().any(|pod| is_failing(pod, replicas.available, clock));
    // A scale-up that is blocked by a quota or a full cluster does not reduce availability.
    if replicas.available > 0 && !has_failing_pod {
        return Note;
    }
    match replicas.earlier {
        None if may_replace_another => Blocker,
        None => Warning,
        Some(earlier) if earlier.available == 0 && earlier.unavailable > 0 => Note,
        Some(earlier) if replicas.wanted - replicas.available <= earlier.unavailable => Note,
        Some(_) => Blocker,
    }
}
