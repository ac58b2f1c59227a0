//! The check `health/sandbox-churn`, which reports that a pod's sandbox is destroyed and made again, over and over.

use std::collections::BTreeMap;

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Pods, SandboxEvents};

pub struct SandboxChurn;

/// A reboot of the node gives each of its pods a few.
const REPEATED: usize = 10;

impl Check for SandboxChurn {
    const ID: &'static str = "health/sandbox-churn";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A pod's sandbox is destroyed and made again, over and over",
        trigger: "A pod has ten or more SandboxChanged events.",
        why: "Each one restarts the pod's containers. The events do not say why, and the public report of this, \
            on Rancher's agent, has no known cause. Restarts during the upgrade will be hard to tell from it.",
        fix: "Read the kubelet's and the container runtime's logs on those nodes, at the times of the events.",
        sources: &["https://github.com/rancher/rancher/issues/48142"],
    };
    type Facts<'a> = (Part<'a, SandboxEvents>, Part<'a, Pods>);

    fn run(_: &Change, (events, pods): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let mut changes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        for event in events.iter() {
            *changes.entry((&event.namespace, &event.object)).or_default() += event.count as usize;
        }
        changes.retain(|_, times| *times >= REPEATED);
        let mut churning = Vec::new();
        for (template, pod) in pods.all() {
            out.examined(1);
            if let Some(times) = changes.remove(&(&template.workload.namespace, &pod.name)) {
                churning.push((template.workload.subject(), times, pod.describe()));
            }
        }
        out.examined(changes.len());
        let gone = changes.iter().map(|((namespace, name), times)| {
            (format!("Pod/{namespace}/{name}"), *times, format!("{name} has since gone"))
        });
        for (subject, pods) in group_by(churning.into_iter().chain(gone), |(subject, ..)| subject.clone()) {
            out.finding(
                Warning,
                &subject,
                format!("the sandbox keeps changing in {}", count(pods.len(), "pod")),
            )
            .evidence(pods.iter().map(|(_, times, state)| format!("SandboxChanged {times} times: {state}")))
            .on_pods(pods.len());
        }
        Ok(())
    }
}
