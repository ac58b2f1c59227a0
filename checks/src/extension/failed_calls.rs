//! Whether the events and the metrics of an admission webhook show that it fails now.

use holdshort_engine::Clock;
use holdshort_model::facts::{
    AdmissionWebhook, Backend, CallRecord, FailedCall, Namespaces, Pods, Template, Workload,
};
use holdshort_model::text::count;
use jiff::{SignedDuration, Timestamp};

use super::interception::NEW_POD;

/// A controller that cannot create a pod tries again within 1,000 seconds, so an older event is of a fault that is over.
const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_mins(20);
/// A backend in the cluster misses a few calls whenever its pod moves.
const REPEATED: u32 = 10;

pub struct FailedCalls {
    /// Nothing suggests that it has recovered, or that it is about to.
    pub is_lasting: bool,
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
        // The counters run from the API server's start, so a failure among answered calls may be long past.
        let never_answered = record.failed > 0 && record.answered == 0;
        let is_external = matches!(webhook.backend, Backend::External);
        if events.is_empty() && !(never_answered && is_external) {
            return None;
        }
        let of_event = |event: &&FailedCall| {
            format!("{} could not create a pod, {}", event.subject, count(event.count as usize, "time"))
        };
        let of_metrics = never_answered.then(|| {
            format!("the API server's metrics show {} failed calls to it, and no answer", record.failed)
        });
        Some(Self {
            is_lasting: is_external || events.iter().any(|event| event.count >= REPEATED),
            refuses_pods: !events.is_empty(),
            evidence: of_metrics.into_iter().chain(events.iter().map(of_event)).collect(),
        })
    }
}

/// When the newest pod was made that the webhook must have let in.
fn last_admitted(webhook: &AdmissionWebhook, namespaces: &Namespaces, pods: &Pods) -> Option<Timestamp> {
    let is_taken_in = |template: &Template| {
        let own = namespaces.iter().filter(|namespace| namespace.name == template.workload.namespace);
        !webhook.conditional
            && template.workload.kind != Workload::STATIC
            && webhook.objects.matches(&template.labels)
            && NEW_POD.is_caught(webhook, own)
    };
    let groups = pods.groups.iter().filter(|group| is_taken_in(&group.template));
    groups.flat_map(|group| &group.pods).map(|pod| pod.created).max()
}
