//! The check `health/sandbox-churn`, which reports that a pod's sandbox is recreated repeatedly.

use std::collections::BTreeMap;

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Pods, SandboxEvents};

pub struct SandboxChurn;

/// The number of SandboxChanged events that counts as churn. A reboot of the node causes a few for each of its pods.
const CHURN_THRESHOLD: usize = 10;

impl Check for SandboxChurn {
    const ID: &'static str = "health/sandbox-churn";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A pod's sandbox is recreated repeatedly",
        trigger: "A pod has ten or more SandboxChanged events.",
        why: "Each one restarts the pod's containers. The events give no reason, and the public report of this \
            problem, for Rancher's agent, has no known cause. Restarts caused by the upgrade will be hard to \
            distinguish from these.",
        fix: "Read the kubelet's and the container runtime's logs on those nodes, at the times of the events.",
        sources: &["https://github.com/rancher/rancher/issues/48142"],
    };
    type Facts<'a> = (Part<'a, SandboxEvents>, Part<'a, Pods>);

    fn run(_: &Change, (events, pods): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let mut changes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        for event in events.iter() {
            *changes.entry((&event.namespace, &event.object)).or_default() += event.count as usize;
        }
        changes.retain(|_, times| *times >= CHURN_THRESHOLD);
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
