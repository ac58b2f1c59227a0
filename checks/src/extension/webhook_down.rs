//! The check `extension/webhook-down`, which reports that a fail-closed admission webhook has no backend.

use std::collections::BTreeSet;

use holdshort_engine::FactWithGap;
use holdshort_engine::detect::group_by;
use holdshort_engine::platform::GENERIC;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{
    AdmissionWebhook, AdmissionWebhooks, Backend, CallRecord, Namespaces, Pods, WebhookCalls,
};

use super::failed_calls::FailedCalls;
use super::interception::{ADDON_WRITES, NODE_WRITES};
use super::{WEBHOOK_PRACTICES, backend_pods, outage};

pub struct WebhookDown;

impl Check for WebhookDown {
    const ID: &'static str = "extension/webhook-down";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A fail-closed admission webhook has no backend",
        trigger: "A webhook's failurePolicy is Fail, and its Service is missing or has no ready endpoint, or events \
            or the API server's metrics show that calls to it fail. It blocks when the webhook intercepts what an \
            upgrade writes: pods, evictions, nodes, leases, or add-ons in kube-system. It warns when it does not, \
            when CEL conditions may exempt those requests, or when the failures may have ended. A webhook on pods \
            that is served from a URL also warns, unless the cloud provider runs it or the metrics show only \
            successful calls.",
        why: "The API server rejects every request that the webhook intercepts, so evicted pods are not replaced.",
        fix: "Bring the backend up. If its product was uninstalled, delete the webhook configuration it left behind.",
        sources: &[WEBHOOK_PRACTICES],
    };
    type Facts<'a> =
        (Part<'a, AdmissionWebhooks>, Option<(&'a Namespaces, &'a Pods)>, FactWithGap<'a, WebhookCalls>);

    fn run(
        change: &Change,
        (webhooks, cluster, calls): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let mut down = Vec::new();
        for webhook in webhooks.iter().filter(|webhook| !webhook.rules.is_empty()) {
            let outage = outage(&webhook.backend).map_err(|gap| gap.about(&webhook.name));
            if let Ok(Some(outage)) = outage {
                out.examined(1);
                down.push((outage, webhook));
                continue;
            }
            let record = calls.value().and_then(|calls| calls.iter().find(|it| it.webhook == webhook.name));
            let is_reported = report_failing_calls(change, webhook, record, cluster, out);
            if is_reported || out.ok_or_record_gap(outage).is_some() {
                out.examined(1);
            }
            if let Some(gap) = calls.strict_only_gap() {
                out.gap(gap);
            }
        }
        for ((service, why), webhooks) in group_by(down, |(outage, _)| *outage) {
            let blocked: BTreeSet<&str> = webhooks
                .iter()
                .flat_map(|(_, webhook)| {
                    cluster.map(|(namespaces, pods)| blocked_writes(webhook, namespaces, pods))
                })
                .flatten()
                .collect();
            let configurations: BTreeSet<_> =
                webhooks.iter().map(|(_, webhook)| &webhook.configuration).collect();
            let (severity, effect) = match blocked.is_empty() {
                true => (Warning, "what it checks".to_owned()),
                false => (Blocker, format!("writes to {}", join_truncated(blocked))),
            };
            let backends = webhooks
                .first()
                .zip(cluster)
                .into_iter()
                .flat_map(|((_, webhook), (_, pods))| backend_pods(&webhook.backend, pods));
            let subject =
                configurations.first().map_or_else(|| service.to_string(), |first| (*first).clone());
            out.finding(
                severity,
                subject,
                format!("a fail-closed webhook refuses {effect}, because {service} {why}"),
            )
            .evidence(webhooks.iter().map(|(_, webhook)| {
                format!("{} in {} has failurePolicy Fail", webhook.name, webhook.configuration)
            }))
            .on_objects(
                webhooks.iter().map(|(_, webhook)| format!("{}/{}", webhook.configuration, webhook.name)),
            )
            .aspect(service)
            .explains([service.to_string()])
            .explains(backends.map(|(template, _)| template.workload.subject()));
        }
        Ok(())
    }
}

/// Reports a webhook whose calls fail or cannot be verified, although its Service, if it has one, is not known to be
/// down. Returns whether it made a finding.
fn report_failing_calls(
    change: &Change,
    webhook: &AdmissionWebhook,
    record: Option<&CallRecord>,
    cluster: Option<(&Namespaces, &Pods)>,
    out: &mut Outcome,
) -> bool {
    let blocked = cluster.map(|(namespaces, pods)| blocked_writes(webhook, namespaces, pods));
    let blocked = BTreeSet::from_iter(blocked.into_iter().flatten());
    let name = &webhook.name;
    let policy = format!("{name} in {} has failurePolicy Fail", webhook.configuration);
    if let Some(failed) = record.and_then(|record| FailedCalls::of(webhook, record, cluster, change.clock)) {
        let is_certain = failed.is_persistent && (!blocked.is_empty() || failed.refuses_pods);
        out.finding(
            if is_certain { Blocker } else { Warning },
            &webhook.configuration,
            format!("calls to the fail-closed webhook {name} fail"),
        )
        .evidence([policy])
        .evidence(failed.evidence)
        .aspect(name);
        return true;
    }
    let is_unverifiable = matches!(webhook.backend, Backend::External)
        && blocked.iter().any(|resource| resource.starts_with("pods"))
        && !record.is_some_and(|record| record.answered > 0 && record.failed == 0)
        && !is_managed_by_cloud(webhook, change);
    if is_unverifiable {
        out.finding(
            Warning,
            &webhook.configuration,
            format!("the fail-closed webhook {name} intercepts pods, and its backend cannot be checked"),
        )
        .evidence([policy, "it is served from outside the cluster, where only the API server calls it".into()])
        .fix("Make sure that it responds, for example with `kubectl run probe --image=pause --dry-run=server` in a namespace that it applies to.")
        .aspect(name);
    }
    is_unverifiable
}

/// A managed control plane serves its own webhooks from URLs, and its users can neither see nor change them.
fn is_managed_by_cloud(webhook: &AdmissionWebhook, change: &Change) -> bool {
    let name = webhook.configuration.rsplit('/').next().unwrap_or_default();
    (change.profile().unwrap_or(&GENERIC).components.owns_webhook)(name)
}

/// Of the resources that an upgrade writes, those that the webhook certainly intercepts.
fn blocked_writes(webhook: &AdmissionWebhook, namespaces: &Namespaces, pods: &Pods) -> Vec<&'static str> {
    if webhook.conditional {
        return Vec::new();
    }
    // Only pods' labels are known, so an objectSelector is evaluated only against pods.
    let matches_any_object = webhook.objects.matches(&Default::default());
    // A webhook that namespaces must opt in to blocks nothing while those namespaces have no pods.
    let matches_everything = matches_any_object && webhook.namespaces.matches(&Default::default());
    let namespaces_with_matching_pods: BTreeSet<&String> = pods
        .groups
        .iter()
        .filter(|group| webhook.objects.matches(&group.template.labels))
        .map(|group| &group.template.workload.namespace)
        .collect();
    let on_nodes = NODE_WRITES.iter().filter(|write| {
        let candidates = namespaces.iter().filter(|namespace| {
            matches_everything || namespaces_with_matching_pods.contains(&namespace.name)
        });
        (matches_any_object || write.resource.starts_with("pods"))
            && write.is_intercepted_by(webhook, candidates)
    });
    let on_addons = ADDON_WRITES.iter().filter(|write| {
        matches_any_object
            && write.is_intercepted_by(
                webhook,
                namespaces.iter().filter(|namespace| namespace.name == "kube-system"),
            )
    });
    on_nodes.chain(on_addons).map(|write| write.resource).collect()
}
