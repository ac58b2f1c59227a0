//! Extracts the scheduling constraints from a pod's spec.

use std::mem;

use holdshort_model::facts::{
    Constraints, HostPort, Labels, NodeChoice, PodTerm, Resources, Selector, Spread, Toleration,
};

use super::container::WireContainer;
use super::spec::{Spec, WireSpread, WireTerm, WireToleration};
use crate::read::quantity::resources;
use crate::read::selectors::LabelSelector;

/// Moves the scheduling constraints out of `spec`. Its containers and volumes stay in place.
pub fn take(spec: &mut Spec, labels: &Labels) -> Constraints {
    let affinity = mem::take(&mut spec.affinity);
    let by_label = Selector::equal_to(mem::take(&mut spec.node_selector));
    let by_label = NodeChoice(Vec::from_iter((!by_label.0.is_empty()).then_some(by_label)));
    let is_hard = |spread: &WireSpread| spread.when_unsatisfiable == "DoNotSchedule";
    Constraints {
        requests: requests(spec),
        nodes: by_label.and(affinity.node_affinity.required.into_fact()),
        tolerations: spec.tolerations.drain(..).map(toleration).collect(),
        affinity: affinity.pod_affinity.required.into_iter().map(term).collect(),
        anti_affinity: affinity.pod_anti_affinity.required.into_iter().map(term).collect(),
        spread: spec
            .topology_spread_constraints
            .drain(..)
            .filter(is_hard)
            .map(|it| spread(it, labels))
            .collect(),
        host_ports: host_ports(spec),
        priority: spec.priority,
        never_preempts: spec.preemption_policy == "Never",
        scheduler: Some(mem::take(&mut spec.scheduler_name))
            .filter(|name| !name.is_empty() && name != "default-scheduler"),
        claims_devices: !spec.resource_claims.is_empty(),
    }
}

fn is_sidecar(container: &WireContainer) -> bool {
    container.restart_policy == "Always"
}

/// Computes the pod's effective resource requests. Init containers run one at a time, each alongside the sidecars that
/// precede it, and the sidecars then keep running with the main containers.
fn requests(spec: &Spec) -> Resources {
    let combine = |total: &mut Resources, more: Resources, by: fn(u64, u64) -> u64| {
        for (name, amount) in more {
            total.entry(name).and_modify(|sum| *sum = by(*sum, amount)).or_insert(amount);
        }
    };
    let (mut running, mut peak) = (Resources::new(), Resources::new());
    for container in &spec.init_containers {
        let mut container_requests = resources(&container.resources.requests);
        if is_sidecar(container) {
            combine(&mut running, container_requests, u64::saturating_add);
        } else {
            combine(&mut container_requests, running.clone(), u64::saturating_add);
            combine(&mut peak, container_requests, u64::max);
        }
    }
    for container in &spec.containers {
        combine(&mut running, resources(&container.resources.requests), u64::saturating_add);
    }
    combine(&mut running, peak, u64::max);
    combine(&mut running, resources(&spec.resources.requests), |_, pod_level| pod_level);
    combine(&mut running, resources(&spec.overhead), u64::saturating_add);
    running.retain(|_, amount| *amount > 0);
    running
}

fn host_ports(spec: &Spec) -> Vec<HostPort> {
    let long_running = spec.containers.iter().chain(spec.init_containers.iter().filter(|it| is_sidecar(it)));
    let ports = long_running.flat_map(|container| &container.ports).filter(|port| port.host_port > 0);
    ports
        .map(|port| HostPort {
            port: format!(
                "{}/{}",
                port.host_port,
                if port.protocol.is_empty() { "TCP" } else { &port.protocol }
            ),
            address: Some(port.host_ip.clone())
                .filter(|address| !["", "0.0.0.0"].contains(&address.as_str())),
        })
        .collect()
}

/// A toleration with a numeric operator is treated as matching any value, so that it never wrongly rules out a node.
fn toleration(WireToleration { key, operator, value, effect }: WireToleration) -> Toleration {
    let non_empty = |text: String| Some(text).filter(|text| !text.is_empty());
    let value = matches!(operator.as_str(), "" | "Equal").then_some(value);
    Toleration { key: non_empty(key), value, effect: non_empty(effect) }
}

fn pods(selector: Option<LabelSelector>) -> Selector {
    selector.map_or_else(Selector::nothing, LabelSelector::into_fact)
}

/// The API server has merged `matchLabelKeys` into the selector.
fn term(term: WireTerm) -> PodTerm {
    PodTerm {
        pods: pods(term.label_selector),
        key: term.topology_key,
        namespaces: term.namespaces,
        namespace_selector: term.namespace_selector.map(LabelSelector::into_fact),
    }
}

fn spread(spread: WireSpread, labels: &Labels) -> Spread {
    let mut pods = pods(spread.label_selector);
    let matched_labels =
        spread.match_label_keys.into_iter().filter_map(|key| labels.get(&key).cloned().map(|it| (key, it)));
    pods.0.extend(Selector::equal_to(matched_labels).0);
    Spread {
        // In a topology spread constraint, the scheduler treats an empty selector as matching no pods.
        term: PodTerm {
            pods: if pods.0.is_empty() { Selector::nothing() } else { pods },
            key: spread.topology_key,
            ..PodTerm::default()
        },
        max_skew: spread.max_skew,
        min_domains: spread.min_domains,
        ignores_choice: spread.node_affinity_policy == "Ignore",
        honours_taints: spread.node_taints_policy == "Honor",
    }
}
