//! Decides from events and API server metrics whether calls to an admission webhook are failing now.

use holdshort_engine::Clock;
use holdshort_model::facts::{
    AdmissionWebhook, Backend, CallRecord, FailedCall, Namespaces, Pods, Template, Workload,
};
use holdshort_model::text::count;
use jiff::{SignedDuration, Timestamp};

use super::interception::NEW_POD;

/// A controller that cannot create a pod retries within 1,000 seconds, so an older event is about a failure that has
/// ended.
const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_mins(20);
/// The number of failures that counts as persistent. A backend in the cluster misses a few calls whenever its pod
/// moves.
const PERSISTENT_FAILURES: u32 = 10;

pub struct FailedCalls {
    /// Nothing suggests that the webhook has recovered, or is about to.
    pub is_persistent: bool,
    /// An event shows that a pod was refused.
    pub refuses_pods: bool,
    pub evidence: Vec<String>,
}

impl FailedCalls {
    pub fn of(
        webhook: &AdmissionWebhook,
        record: &CallRecord,
        cluster: Option<(&Namespaces, &Pods)>,
        clock: Clock,
    ) -> Option<Self> {
        let admitted = cluster.and_then(|(namespaces, pods)| last_admitted(webhook, namespaces, pods));
        let is_current = |event: &&FailedCall| {
            event.last_seen.is_none_or(|seen| {
                clock.now.duration_since(seen) < LONGEST_BACKOFF && admitted.is_none_or(|at| at < seen)
            })
        };
        let events = Vec::from_iter(record.events.iter().filter(is_current));
        // The counters accumulate from the API server's start, so if some calls succeeded, the failures may be old.
        let never_answered = record.failed > 0 && record.answered == 0;
        let is_external = matches!(webhook.backend, Backend::External);
        if events.is_empty() && !(never_answered && is_external) {
            return None;
        }
        let describe_event = |event: &&FailedCall| {
            format!("{} could not create a pod, {}", event.subject, count(event.count as usize, "time"))
        };
        let metrics_evidence = never_answered.then(|| {
            format!("the API server's metrics show {} failed calls to it, and no answer", record.failed)
        });
        Some(Self {
            is_persistent: is_external || events.iter().any(|event| event.count >= PERSISTENT_FAILURES),
            refuses_pods: !events.is_empty(),
            evidence: metrics_evidence.into_iter().chain(events.iter().map(describe_event)).collect(),
        })
    }
}

/// The creation time of the newest pod that the webhook must have admitted.
fn last_admitted(webhook: &AdmissionWebhook, namespaces: &Namespaces, pods: &Pods) -> Option<Timestamp> {
    let is_intercepted = |template: &Template| {
        let pod_namespace =
            namespaces.iter().filter(|namespace| namespace.name == template.workload.namespace);
        !webhook.conditional
            && template.workload.kind != Workload::STATIC
            && webhook.objects.matches(&template.labels)
            && NEW_POD.is_intercepted_by(webhook, pod_namespace)
    };
    let groups = pods.groups.iter().filter(|group| is_intercepted(&group.template));
    groups.flat_map(|group| &group.pods).map(|pod| pod.created).max()
}
