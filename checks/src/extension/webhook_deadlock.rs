//! The check `extension/webhook-deadlock`, which reports that a fail-closed webhook can block its own recovery.

use std::collections::BTreeSet;

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{
    AdmissionWebhook, AdmissionWebhooks, Backend, Labels, Namespaces, Nodes, Pod, Pods, ServiceName,
    Template, Workload,
};

use super::interception::{HEARTBEAT, NEW_NODE, NEW_POD};
use super::{WEBHOOK_PRACTICES, backend_pods};

pub struct WebhookDeadlock;

impl Check for WebhookDeadlock {
    const ID: &'static str = "extension/webhook-deadlock";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A fail-closed webhook can block its own recovery",
        trigger: "A fail-closed webhook intercepts the creation of its own pods, the registration of nodes, or their \
            heartbeats. It blocks when it intercepts its own pods and they are all on one node that the plan \
            upgrades. Otherwise it warns.",
        why: "Once its last pod is evicted, the API server calls the webhook to admit the replacement, gets no \
            response, and rejects the pod. Nothing that the webhook intercepts can be created until someone deletes \
            the webhook.",
        fix: "Exempt the webhook's own namespace and kube-node-lease with a namespaceSelector, leave nodes out of \
            its rules, and run it on more than one node.",
        sources: &[WEBHOOK_PRACTICES],
    };
    type Facts<'a> = (Part<'a, AdmissionWebhooks>, &'a Namespaces, &'a Pods, &'a Nodes);

    fn run(
        change: &Change,
        (webhooks, namespaces, pods, nodes): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let mut risky = Vec::new();
        for webhook in webhooks.iter() {
            match &webhook.backend {
                Backend::Service { service, ready_endpoints: 1.., .. } => {
                    out.examined(1);
                    let backends = backend_pods(&webhook.backend, pods);
                    risky.extend(
                        most_severe_interception(webhook, service, &backends, namespaces)
                            .map(|intercepted| (service, webhook, intercepted, backends)),
                    );
                }
                Backend::Unseen { gap } => out.gap(gap.clone().about(&webhook.name)),
                // `extension/webhook-down` reports a webhook that is already down. A webhook outside the cluster does
                // not need a pod to recover.
                _ => {}
            }
        }
        for (service, group) in group_by(risky, |(service, ..)| *service) {
            let Some((_, webhook, intercepted, backends)) =
                group.iter().min_by_key(|(_, webhook, intercepted, _)| (*intercepted, webhook.conditional))
            else {
                continue;
            };
            let hosts: BTreeSet<&String> = backends
                .iter()
                .filter(|(_, pod)| pod.is_serving())
                .filter_map(|(_, pod)| pod.node.as_ref())
                .collect();
            let goes_down_at_once = hosts.len() == 1
                && hosts.iter().filter_map(|host| nodes.named(host)).any(|node| change.touches(node));
            // A drain leaves the pods of DaemonSets where they are.
            let is_drained = backends.iter().all(|(template, _)| !template.workload.is_per_node());
            let is_certain = *intercepted == Intercepted::OwnPods
                && !webhook.conditional
                && goes_down_at_once
                && is_drained;
            let what = match intercepted {
                Intercepted::OwnPods => "its own pods",
                Intercepted::Nodes => "new nodes",
                Intercepted::Heartbeats => "nodes' heartbeats",
            };
            out.finding(
                if is_certain { Blocker } else { Warning },
                &webhook.configuration,
                format!("the fail-closed webhook {} must be up to admit {what}", webhook.name),
            )
            .evidence([format!(
                "{service} has ready pods on {}: {}",
                count(hosts.len(), "node"),
                join_with_commas(&hosts)
            )])
            .evidence(
                webhook.conditional.then_some("its matchConditions were not evaluated, and may exempt them"),
            )
            .on_objects([&webhook.name])
            .aspect(service);
        }
        Ok(())
    }
}

/// The requests that a webhook intercepts and needs for its own recovery, with the most severe first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Intercepted {
    OwnPods,
    Nodes,
    Heartbeats,
}

fn most_severe_interception(
    webhook: &AdmissionWebhook,
    service: &ServiceName,
    backends: &[(&Template, &Pod)],
    namespaces: &Namespaces,
) -> Option<Intercepted> {
    let named = |name| namespaces.iter().filter(move |namespace| namespace.name == name);
    // A kubelet starts a static pod without asking the API server.
    let needs_admission = |template: &Template| {
        template.workload.kind != Workload::STATIC && webhook.objects.matches(&template.labels)
    };
    let matches_any_object = webhook.objects.matches(&Labels::new());
    if NEW_POD.is_intercepted_by(webhook, named(service.namespace.as_str()))
        && backends.iter().any(|(template, _)| needs_admission(template))
    {
        Some(Intercepted::OwnPods)
    } else if matches_any_object && NEW_NODE.is_intercepted_by(webhook, namespaces.iter()) {
        Some(Intercepted::Nodes)
    } else {
        (matches_any_object && HEARTBEAT.is_intercepted_by(webhook, named("kube-node-lease")))
            .then_some(Intercepted::Heartbeats)
    }
}
