//! One moment of a drain: where each pod is, and the totals that follow from that.

use std::collections::BTreeMap;

use crate::classes::{Health, OnEviction, PodId, ResourceId, WorkloadId};
use crate::hosts::HostId;
use crate::model::ClusterModel;
use crate::pdbs::PdbId;
use crate::rng::mix;
use crate::table::{Id, Table};
use crate::terms::{DomainId, TermId, TopologyId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Absent,
    Schedulable,
    Cordoned,
    Draining,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Pending,
    /// A `late` pod was scheduled after its host's drain began, so that drain does not wait for it.
    On {
        host: HostId,
        health: Health,
        late: bool,
    },
    Gone,
}

/// What to assume about pods and nodes whose future state is not known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumptions {
    AsObserved,
    /// Starting pods, missing pods and joining nodes all become healthy. A stall under this assumption is certain.
    Optimistic,
}

#[derive(Clone, Default)]
pub struct TermCounts {
    /// For each domain, how many pods the term matches. A count of zero is removed.
    pub matching: BTreeMap<DomainId, i32>,
    /// For each domain, how many pods have the term as an anti-affinity.
    pub with_anti_affinity: BTreeMap<DomainId, i32>,
    pub changes: u64,
}

#[derive(Clone)]
pub struct HostsByDomain {
    hosts: Table<DomainId, i32>,
    /// How many domains have at least one host.
    pub domains: i32,
}

#[derive(Clone, Copy)]
pub enum Undo {
    Placement(PodId, Placement),
    Status(HostId, Status),
}

#[derive(Clone)]
pub struct State<'s, 'a> {
    pub model: &'s ClusterModel<'a>,
    pub status: Table<HostId, Status>,
    pub placements: Table<PodId, Placement>,
    pub pods_on_host: Table<HostId, Vec<PodId>>,
    /// What each host has left, only for the resources that some pod has requested from it.
    free: Table<HostId, Vec<(ResourceId, i64)>>,
    pub term_counts: Table<TermId, TermCounts>,
    pub hosts_by_domain: Table<TopologyId, HostsByDomain>,
    pub healthy: Table<PdbId, i32>,
    pub ready: Table<WorkloadId, i32>,
    /// A hash of the placements. Swapping two pods of one class does not change it.
    pub digest: u64,
    /// When present, every change adds the entry that undoes it.
    pub undo_log: Option<Vec<Undo>>,
}

impl<'s, 'a> State<'s, 'a> {
    pub fn new(model: &'s ClusterModel<'a>, assumptions: Assumptions) -> Self {
        let is_optimistic = assumptions == Assumptions::Optimistic;
        let core = Vec::from_iter(model.resources.ids().take(4));
        let mut state = Self {
            model,
            status: model.hosts.map(|_| Status::Absent),
            placements: model.pods.map(|_| Placement::Gone),
            pods_on_host: model.hosts.map(|_| Vec::new()),
            free: model.hosts.map(|host| {
                core.iter().map(|id| (*id, model.resources[*id].capacity(host, model.limits))).collect()
            }),
            term_counts: model.terms.map(|_| TermCounts::default()),
            hosts_by_domain: model
                .topologies
                .map(|it| HostsByDomain { hosts: it.domains.map(|()| 0), domains: 0 }),
            healthy: model.pdbs.map(|pdb| if is_optimistic { pdb.missing } else { 0 }),
            ready: model.workloads.map(|_| 0),
            digest: 0,
            undo_log: None,
        };
        for id in model.hosts.ids().filter(|id| model.hosts[*id].added.is_none()) {
            let host = &model.hosts[id];
            let is_joining = is_optimistic && !host.node.cordoned && host.node.created > model.recent_since;
            state.set_status(
                id,
                if host.is_unschedulable_now() && !is_joining {
                    Status::Cordoned
                } else {
                    Status::Schedulable
                },
            );
        }
        for id in model.pods.ids() {
            let model_pod = &model.pods[id];
            let health =
                if is_optimistic && model_pod.is_young { Health::AssumedReady } else { model_pod.health };
            state.set_placement(
                id,
                model_pod.host.map_or(Placement::Pending, |host| Placement::On { host, health, late: false }),
            );
        }
        // If a pod fits here but the real scheduler has refused it, the reason is one that we do not simulate.
        for id in model.pods.ids() {
            let (pod, class) = (model.pods[id].pod, model.class_of(id));
            let was_refused = pod.waits_for("Unschedulable") || pod.waits_for("SchedulingGated");
            if was_refused && model.pods[id].host.is_none() && state.hosts_for(class).next().is_some() {
                state.set_placement(id, Placement::Gone);
                class.pdbs.iter().for_each(|pdb| state.healthy[*pdb] += i32::from(is_optimistic));
            }
        }
        state
    }

    pub fn free(&self, host: HostId, resource: ResourceId) -> i64 {
        let known = self.free[host].iter().find(|(id, _)| *id == resource).map(|(_, free)| *free);
        known.unwrap_or_else(|| {
            self.model.resources[resource].capacity(&self.model.hosts[host], self.model.limits)
        })
    }

    /// The host's domain, if the host counts in that topology just now.
    pub fn domain(&self, topology: TopologyId, host: HostId) -> Option<DomainId> {
        let topology = &self.model.topologies[topology];
        match self.status[host] {
            Status::Absent => None,
            Status::Cordoned | Status::Draining if topology.honours_cordon => None,
            _ => topology.of[host],
        }
    }

    pub fn set_placement(&mut self, pod: PodId, placement: Placement) {
        let old = self.placements[pod];
        if let Some(undo_log) = &mut self.undo_log {
            undo_log.push(Undo::Placement(pod, old));
        }
        self.update_pod_totals(pod, -1);
        if let Placement::On { host, .. } = old {
            self.pods_on_host[host].retain(|other| *other != pod);
        }
        self.placements[pod] = placement;
        if let Placement::On { host, .. } = placement {
            self.pods_on_host[host].push(pod);
        }
        self.update_pod_totals(pod, 1);
        let encode = |placement| match placement {
            Placement::Gone => 0,
            Placement::Pending => 1,
            Placement::On { host, health, late } => {
                (host.index() as u64 + 1) << 3 | (health as u64) << 1 | u64::from(late)
            }
        };
        let class = (self.model.pods[pod].class.index() as u64) << 32;
        self.digest =
            self.digest.wrapping_sub(mix(class | encode(old))).wrapping_add(mix(class | encode(placement)));
    }

    pub fn set_status(&mut self, host: HostId, status: Status) {
        let old = self.status[host];
        if let Some(undo_log) = &mut self.undo_log {
            undo_log.push(Undo::Status(host, old));
        }
        self.update_host_totals(host, -1);
        self.status[host] = status;
        self.update_host_totals(host, 1);
    }

    /// Undoes changes until the undo log has this length.
    pub fn rewind(&mut self, length: usize) {
        let mut undo_log = self.undo_log.take().unwrap_or_default();
        for undo in undo_log.drain(length..).rev() {
            match undo {
                Undo::Placement(pod, placement) => self.set_placement(pod, placement),
                Undo::Status(host, status) => self.set_status(host, status),
            }
        }
        self.undo_log = Some(undo_log);
    }

    pub fn place(&mut self, pod: PodId, host: HostId, health: Health) {
        self.set_placement(pod, Placement::On { host, health, late: self.status[host] == Status::Draining });
    }

    /// Returns whether a replacement pod is now pending.
    pub fn evict(&mut self, pod: PodId) -> bool {
        let is_replaced = self.model.class_of(pod).on_eviction == OnEviction::Replaced;
        self.set_placement(pod, if is_replaced { Placement::Pending } else { Placement::Gone });
        is_replaced
    }

    /// The pods that the host's drain waits for.
    pub fn pods_to_evict(&self, host: HostId) -> impl Iterator<Item = PodId> {
        self.pods_on_host[host].iter().copied().filter(|pod| {
            self.model.class_of(*pod).on_eviction != OnEviction::Stays
                && matches!(self.placements[*pod], Placement::On { late: false, .. })
        })
    }

    /// Returns the PodDisruptionBudget that governs the pod's eviction, and how many of its other pods must be
    /// healthy to allow it. The rules are those of the API server's eviction endpoint.
    pub fn required_healthy(&self, pod: PodId) -> Option<(PdbId, i32)> {
        let Placement::On { health: health @ (Health::Ready | Health::Unready), .. } = self.placements[pod]
        else {
            return None;
        };
        let (first, others) = self.model.class_of(pod).pdbs.split_first()?;
        let pdb = &self.model.pdbs[*first];
        if !others.is_empty() {
            return Some((*first, i32::MAX));
        }
        let is_unready = health == Health::Unready;
        if is_unready && pdb.budget.lets_unready_go {
            return None;
        }
        let needed = if is_unready && pdb.desired > 0 {
            pdb.desired
        } else if pdb.is_uncountable {
            i32::MAX
        } else if is_unready {
            1
        } else {
            pdb.desired
        };
        Some((*first, needed))
    }

    /// How many of the PodDisruptionBudget's pods are healthy, not counting this one.
    pub fn others_healthy(&self, pdb: PdbId, pod: PodId) -> i32 {
        self.healthy[pdb]
            - i32::from(
                matches!(self.placements[pod], Placement::On { health, .. } if health.counts_as_healthy()),
            )
    }

    pub fn may_evict(&self, pod: PodId) -> bool {
        self.required_healthy(pod).is_none_or(|(pdb, needed)| self.others_healthy(pdb, pod) >= needed)
    }

    /// Adds the host and its pods to the running totals if `sign` is 1, and removes them if it is -1.
    fn update_host_totals(&mut self, host: HostId, sign: i32) {
        self.pods_on_host[host].clone().into_iter().for_each(|pod| self.update_pod_totals(pod, sign));
        for topology in self.model.topologies.ids() {
            if let Some(domain) = self.domain(topology, host) {
                let hosts_by_domain = &mut self.hosts_by_domain[topology];
                hosts_by_domain.domains -= i32::from(hosts_by_domain.hosts[domain] > 0);
                hosts_by_domain.hosts[domain] += sign;
                hosts_by_domain.domains += i32::from(hosts_by_domain.hosts[domain] > 0);
            }
        }
    }

    /// Adds the pod to the running totals if `sign` is 1, and removes it if it is -1.
    fn update_pod_totals(&mut self, pod: PodId, sign: i32) {
        let Placement::On { host, health, .. } = self.placements[pod] else { return };
        if self.status[host] == Status::Absent {
            return;
        }
        let class = self.model.class_of(pod);
        for &(resource, amount) in &class.demand {
            let left = self.free(host, resource).saturating_sub(amount * i64::from(sign));
            match self.free[host].iter_mut().find(|(id, _)| *id == resource) {
                Some((_, free)) => *free = left,
                None => self.free[host].push((resource, left)),
            }
        }
        let terms = class
            .counted_by
            .iter()
            .map(|term| (*term, false))
            .chain(class.anti_affinity.iter().map(|term| (*term, true)));
        for (term, anti_affinity) in terms {
            let Some(domain) = self.domain(self.model.terms[term].topology, host) else { continue };
            let totals = &mut self.term_counts[term];
            let counts = if anti_affinity { &mut totals.with_anti_affinity } else { &mut totals.matching };
            if *counts.entry(domain).and_modify(|count| *count += sign).or_insert(sign) == 0 {
                counts.remove(&domain);
            }
            totals.changes += 1;
        }
        if health.counts_as_healthy() {
            class.pdbs.iter().for_each(|pdb| self.healthy[*pdb] += sign);
            self.ready[class.workload] += sign;
        }
    }
}
