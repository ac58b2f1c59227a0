//! Decides whether a workload that lacks pods or is still rolling out will recover without intervention.

use holdshort_engine::Clock;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Node, Nodes, Pod, WorkloadStatus};
use jiff::SignedDuration;

use super::Verification;
use super::replicas::Replicas;

/// A container that is waiting for one of these reasons has already failed to start.
const START_ERRORS: [&str; 7] = [
    "CreateContainerConfigError",
    "CreateContainerError",
    "ErrImageNeverPull",
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
    "RunContainerError",
];
/// A pod may crash this often while it waits for the network or for a service that has moved too.
const STARTING_RESTARTS: u32 = 2;
/// With this many restarts and a recent crash, a pod is in a crash loop even between two back-offs.
const LOOPING_RESTARTS: u32 = 5;
/// The longest back-off is five minutes, so a pod in a crash loop restarts well within this time.
const LOOP_PERIOD: SignedDuration = SignedDuration::from_mins(15);
const WAIT_REMEDY: &str = "give it time with --wait, or a longer one";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Progressing,
    Stalled,
    /// The workload's controller has not observed its latest spec, and may be busy or down.
    Unobserved,
    /// The workload's new pods are unschedulable, and an autoscaler may or may not add a node.
    WaitingForNodes,
}

impl Progress {
    /// `needed` is the number of available pods at which the workload would be no worse off.
    pub fn of(replicas: &Replicas, needed: usize, nodes: &Nodes, clock: Clock) -> Self {
        let no_status = WorkloadStatus::default();
        let status = replicas.status.unwrap_or(&no_status);
        let is_within_deadline = status.progress_deadline.is_some_and(|deadline| clock.now < deadline);
        let deadline_exceeded_at = status.not_progressing.as_ref().and_then(|condition| condition.since);

        let (mut starting, mut is_any_terminating, mut is_any_stuck) = (Vec::new(), false, false);
        for pod in &replicas.down {
            if let Some(due) = pod.deleting {
                is_any_terminating |= clock.is_recent(due);
            } else if is_failing(pod, replicas.available, clock)
                || deadline_exceeded_at.is_some_and(|time| pod.created <= time)
                || !(is_within_deadline || clock.is_recent(pod.unready_since.unwrap_or(pod.created)))
            {
                is_any_stuck = true;
            } else {
                starting.push(*pod);
            }
        }
        let is_moving = is_any_terminating || !starting.is_empty();

        let has_failure = is_any_stuck || status.not_progressing.is_some();
        if has_failure || status.replica_failure.is_some() {
            let will_recover = !starting.is_empty() && replicas.available + starting.len() >= needed;
            // Under a tight quota a rolling update is refused new pods until the old ones have ended.
            let is_waiting_for_quota = !has_failure && is_moving && status.has_minimum_available;
            if !will_recover && !is_waiting_for_quota {
                return Self::Stalled;
            }
        }
        let is_joining = |node: &Node| !node.is_ready() && clock.is_recent(node.created);
        let is_unschedulable =
            !starting.is_empty() && starting.iter().all(|pod| pod.waits_for("Unschedulable"));
        if is_unschedulable && !status.has_minimum_available && !nodes.iter().any(is_joining) {
            return Self::WaitingForNodes;
        }
        // Ready pods become available after `minReadySeconds`, and a rollout then takes its next step.
        let has_all_pods = !replicas.is_short() || replicas.ready.len() >= replicas.wanted;
        let has_pods_in_min_ready = replicas.ready.len() > replicas.available;
        if is_moving || has_all_pods || has_pods_in_min_ready || is_within_deadline || status.is_changing {
            Self::Progressing
        } else if status.is_unobserved {
            Self::Unobserved
        } else {
            Self::Stalled
        }
    }

    /// The gap for a workload whose outcome is not known yet. It prevents a go verdict under `--wait`, and also if the
    /// workload has lost available pods and shows no sign of recovering.
    pub fn gap(self, replicas: &Replicas, verification: Option<&Verification>, clock: Clock) -> Gap {
        if self == Self::Progressing && is_outage(replicas, clock) {
            let detail = "a workload that had available pods has none now, and may or may not recover";
            return Gap::new(Cause::NotVisible, detail, WAIT_REMEDY).about(replicas.workload.subject());
        }
        let (detail, remedy) = match self {
            Self::Progressing => ("a rollout has not finished", WAIT_REMEDY),
            Self::Stalled => ("a rollout is stalled, so its outcome is not known", "see its finding"),
            Self::WaitingForNodes => {
                ("new pods fit on no node yet", "add nodes, or give an autoscaler time with --wait")
            }
            Self::Unobserved => (
                "a controller has not acted on its workload's latest spec",
                "make sure that kube-controller-manager runs, or give it time with --wait",
            ),
        };
        let gap = Gap::new(Cause::NotVisible, detail, remedy).about(replicas.workload.subject());
        let is_in_doubt =
            matches!(self, Self::WaitingForNodes | Self::Unobserved) && replicas.has_lost_service();
        if is_in_doubt || verification.is_some_and(|it| it.waits_for_rollouts) {
            gap
        } else {
            gap.strict_only()
        }
    }
}

/// Whether the workload has no available pod, other than briefly while new pods replace the old ones.
fn is_outage(replicas: &Replicas, clock: Clock) -> bool {
    let are_all_new = replicas.down.iter().all(|pod| pod.deleting.is_some() || clock.is_recent(pod.created));
    let had = replicas.earlier.map_or(0, |earlier| earlier.available);
    // A StatefulSet creates its pods one at a time.
    let are_enough_coming = replicas.down.len() >= replicas.wanted.min(had)
        || replicas.workload.kind == "StatefulSet"
        || replicas.status.is_some_and(|status| status.is_changing);
    replicas.has_lost_service() && replicas.available == 0 && !(are_all_new && are_enough_coming)
}

/// Whether the pod is in a crash loop. A Ready pod may have accumulated its restarts over months of reboots, so its
/// restart rate must be high too.
pub fn keeps_crashing(pod: &Pod, clock: Clock) -> bool {
    let has_just_crashed = pod.last_crash.is_some_and(|crash| clock.is_recent(crash));
    if pod.restarts < LOOPING_RESTARTS || !has_just_crashed {
        return false;
    }
    let mean_period = clock.now.duration_since(pod.created).as_secs() / i64::from(pod.restarts);
    !pod.is_serving() || mean_period < LOOP_PERIOD.as_secs()
}

pub fn is_failing(pod: &Pod, available: usize, clock: Clock) -> bool {
    let has_crashed_often = pod.restarts > STARTING_RESTARTS;
    let is_crash_looping = if pod.waits_for("CrashLoopBackOff") {
        has_crashed_often || available == 0
    } else {
        // Between two back-offs a container runs, so only its restart count shows the loop. An old pod's restarts may
        // be from long ago.
        (has_crashed_often && clock.is_recent(pod.created)) || keeps_crashing(pod, clock)
    };
    is_crash_looping || START_ERRORS.iter().any(|reason| pod.waits_for(reason))
}
