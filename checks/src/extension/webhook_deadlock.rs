//! The check `extension/webhook-deadlock`, which reports that a webhook that fails closed stands in the way of its
//! own return.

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
        title: "A webhook that fails closed stands in the way of its own return",
        trigger: "A fail-closed webhook takes in the creation of its own pods, the registration of nodes, or \
            their heartbeats. It blocks when it takes in its own pods and they are all on one node that the plan \
            upgrades. Otherwise it warns.",
        why: "Once its last pod is drained, the API server asks the webhook whether to admit the replacement, \
            gets no answer, and refuses. Nothing that it guards can be created until someone deletes it.",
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
                        catches(webhook, service, &backends, namespaces)
                            .map(|caught| (service, webhook, caught, backends)),
                    );
                }
                Backend::Unseen { gap } => out.gap(gap.clone().about(&webhook.name)),
                // One that is down already is reported as that, and one outside needs no pod to return.
                _ => {}
            }
        }
        for (service, group) in group_by(risky, |(service, ..)| *service) {
            let Some((_, webhook, caught, backends)) =
                group.iter().min_by_key(|(_, webhook, caught, _)| (*caught, webhook.conditional))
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
            let is_certain =
                *caught == Caught::OwnPods && !webhook.conditional && goes_down_at_once && is_drained;
            let what = match caught {
                Caught::OwnPods => "its own pods",
                Caught::Nodes => "new nodes",
                Caught::Heartbeats => "nodes' heartbeats",
            };
            out.finding(
                if is_certain { Blocker } else { Warning },
                &webhook.configuration,
                format!("the fail-closed webhook {} must be up to admit {what}", webhook.name),
            )
            .evidence([format!(
                "{service} has ready pods on {}: {}",
                count(hosts.len(), "node"),
                all_of(&hosts)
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

/// Gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Caught {
    OwnPods,
    Nodes,
    Heartbeats,
}

fn catches(
    webhook: &AdmissionWebhook,
    service: &ServiceName,
    backends: &[(&Template, &Pod)],
    namespaces: &Namespaces,
) -> Option<Caught> {
    let named = |name| namespaces.iter().filter(move |namespace| namespace.name == name);
    // A kubelet starts a static pod without asking the API server.
    let needs_admission = |template: &Template| {
        template.workload.kind != Workload::STATIC && webhook.objects.matches(&template.labels)
    };
    let takes_any_object = webhook.objects.matches(&Labels::new());
    if NEW_POD.is_caught(webhook, named(service.namespace.as_str()))
        && backends.iter().any(|(template, _)| needs_admission(template))
    {
        Some(Caught::OwnPods)
    } else if takes_any_object && NEW_NODE.is_caught(webhook, namespaces.iter()) {
        Some(Caught::Nodes)
    } else {
        (takes_any_object && HEARTBEAT.is_caught(webhook, named("kube-node-lease")))
            .then_some(Caught::Heartbeats)
    }
}
