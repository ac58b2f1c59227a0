//! The check `health/system-pod`, which reports that system pods are pending, crash-looping or stuck terminating.

use std::collections::BTreeSet;

use holdshort_engine::Clock;
use holdshort_engine::detect::is_system;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Nodes, Pod, PodState, Pods, Workload};

use super::{CONTROL_PLANE_PODS, ETCD_PODS, ready_host};

pub struct SystemPod;

/// Parts of the names of DNS and network workloads, which some installers leave without a priority class.
const ESSENTIAL: [&str; 9] = [
    "coredns",
    "kube-dns",
    "kube-proxy",
    "calico-node",
    "canal",
    "cilium",
    "flannel",
    "aws-node",
    "azure-cni",
];
/// With this many restarts a pod may be crash-looping even though it does not show CrashLoopBackOff, because its
/// container runs briefly between back-offs.
const LOOPING_RESTARTS: u32 = 5;
/// On a new node a pod may crash this often while it waits for the network.
const STARTING_RESTARTS: u32 = 2;

impl Check for SystemPod {
    const ID: &'static str = "health/system-pod";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "System pods are pending, crash-looping or stuck terminating",
        trigger: "A pod in kube-system, in a network plug-in's namespace or with a system priority class is \
            crash-looping, or has been Pending, unready or stuck terminating for five minutes. It blocks when the \
            workload is critical and either serves a node that the plan upgrades or has no Ready pod left; otherwise \
            it warns.",
        why: "Every drained node restarts its system pods. A pod that cannot start now will not start then either, \
            and installers that wait for a healthy cluster wait for ever.",
        fix: "Find the cause with `kubectl describe pod` and `kubectl logs --previous`, and fix it first.",
        sources: &["https://github.com/Azure/AKS/issues/3344"],
    };
    type Facts<'a> = (&'a Pods, &'a Nodes);

    fn run(change: &Change, (pods, nodes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        for (workload, pods) in pods.by_workload() {
            let has_priority = pods.iter().any(|(template, _)| template.critical);
            if !(has_priority || is_system(workload)) {
                continue;
            }
            // Pods on a node that is not Ready or is being removed are ignored, and so are the first crashes on a new
            // node.
            let candidates = pods.iter().map(|(_, pod)| *pod).filter(|pod| {
                pod.node.is_none()
                    || ready_host(pod, nodes).is_some_and(|node| {
                        !node.leaving
                            && (pod.restarts > STARTING_RESTARTS
                                || !pod.waits_for("CrashLoopBackOff")
                                || !change.clock.is_recent(node.created))
                    })
            });
            // The checks for the control plane, etcd and kube-proxy report those pods while they are down, but not
            // while they are up between crashes.
            let candidates =
                Vec::from_iter(candidates.filter(|pod| pod.is_serving() || !has_own_check(workload)));
            out.examined(candidates.len());
            let (problems, unhealthy): (BTreeSet<_>, Vec<_>) =
                candidates.into_iter().filter_map(|pod| Some((problem(pod, change.clock)?, pod))).unzip();
            if unhealthy.is_empty() {
                continue;
            }
            let is_critical = workload.kind != "Job" && (has_priority || is_essential(workload));
            let is_down = match workload.is_per_node() {
                true => unhealthy.iter().any(|pod| {
                    !pod.is_serving() && ready_host(pod, nodes).is_none_or(|node| change.touches(node))
                }),
                false => !pods.iter().any(|(_, pod)| pod.is_serving()),
            };
            let verb = if unhealthy.len() == 1 { "is" } else { "are" };
            let message = format!(
                "{} of {} of {} {verb} {}",
                unhealthy.len(),
                count(pods.len(), "pod"),
                workload.name,
                join_with_commas(problems)
            );
            let severity = if is_critical && is_down { Blocker } else { Warning };
            let hosts =
                unhealthy.iter().filter(|_| workload.is_per_node()).filter_map(|pod| pod.node.as_ref());
            out.finding(severity, workload.subject(), message)
                .evidence(unhealthy.iter().map(|pod| pod.describe()))
                .on_pods(unhealthy.len())
                .on_nodes(hosts)
                .symptom();
        }
        Ok(())
    }
}

/// Whether the workload provides cluster DNS or the pod network.
pub fn is_essential(workload: &Workload) -> bool {
    ESSENTIAL
        .iter()
        .any(|name| workload.name.ends_with(name) || workload.name.starts_with(&format!("{name}-ds")))
}

fn has_own_check(workload: &Workload) -> bool {
    CONTROL_PLANE_PODS.iter().chain(&ETCD_PODS).chain(&["kube-proxy"]).any(|name| workload.is_static(name))
}

fn problem(pod: &Pod, clock: Clock) -> Option<&'static str> {
    let crashed_again = pod.restarts >= LOOPING_RESTARTS
        && pod.last_crash.map_or(pod.state != PodState::Ready, |crash| clock.is_recent(crash));
    match (pod.deleting, pod.state) {
        (Some(due), _) => (!clock.is_recent(due)).then_some("stuck terminating"),
        _ if pod.waits_for("CrashLoopBackOff") || crashed_again => Some("crash-looping"),
        _ if clock.is_recent(pod.unready_since.unwrap_or(pod.created)) => None,
        (None, PodState::Pending) => Some("pending"),
        (None, PodState::NotReady) => Some("not Ready"),
        (None, PodState::Ready) => None,
    }
}
