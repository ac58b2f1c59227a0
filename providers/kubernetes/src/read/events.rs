//! Reads the Events that checks use as evidence.

use holdshort_model::facts::{Event, FailedCall, ProvisioningEvents, SandboxEvents};
use holdshort_model::{Observed, quote};
use jiff::Timestamp;
use serde::Deserialize;

use crate::api::{Api, List};

/// A claim counts as stuck after this many `ExternalProvisioning` events. That is five minutes, at one event every
/// fifteen seconds.
const STUCK_EVENT_COUNT: u32 = 20;

pub async fn sandbox(api: &Api<'_>) -> Observed<SandboxEvents> {
    read(api, "reason=SandboxChanged").await.map(SandboxEvents)
}

pub async fn provisioning(api: &Api<'_>) -> Observed<ProvisioningEvents> {
    let (failed, waiting) =
        futures::join!(read(api, "reason=ProvisioningFailed"), read(api, "reason=ExternalProvisioning"));
    // A provisioner that is not running emits no failure event. The only sign is that the controller keeps repeating
    // `ExternalProvisioning`.
    let stuck =
        waiting.map(|events| events.into_iter().filter(|event| event.count >= STUCK_EVENT_COUNT).collect());
    stuck.and(failed, Extend::extend).map(ProvisioningEvents)
}

/// The pods that controllers could not create because a webhook did not answer, each with that webhook's name.
pub async fn failed_webhook_calls(api: &Api<'_>) -> Observed<Vec<(String, FailedCall)>> {
    let to_fact = |event: WireEvent| {
        let webhook = event.message.split_once("failed calling webhook \"")?.1.split_once('"')?.0;
        let Object { kind, namespace, name } = &event.involved_object;
        let in_series = event.series.as_ref().and_then(|series| series.last_observed_time);
        let call = FailedCall {
            subject: quote(&format!("{kind}/{namespace}/{name}")),
            count: event.occurrences(),
            last_seen: in_series.or(event.last_timestamp).or(event.event_time),
        };
        Some((webhook.to_owned(), call))
    };
    api.list(List::of("v1", "events").with_fields("reason=FailedCreate"), to_fact).await
}

async fn read(api: &Api<'_>, selector: &str) -> Observed<Vec<Event>> {
    let to_fact = |event: WireEvent| Event {
        count: event.occurrences(),
        namespace: event.involved_object.namespace,
        object: event.involved_object.name,
        message: quote(&event.message),
    };
    api.list(List::of("v1", "events").with_fields(selector), |event| [to_fact(event)]).await
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireEvent {
    involved_object: Object,
    message: String,
    count: u32,
    series: Option<Series>,
    last_timestamp: Option<Timestamp>,
    event_time: Option<Timestamp>,
}

impl WireEvent {
    /// Newer clients count repeats in a series, and leave `count` out.
    fn occurrences(&self) -> u32 {
        self.count.max(self.series.as_ref().map_or(1, |series| series.count))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    kind: String,
    namespace: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Series {
    last_observed_time: Option<Timestamp>,
    count: u32,
}
