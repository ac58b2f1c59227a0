//! One moment of a drain: where each pod is, and the sums that follow from that.

use std::collections::BTreeMap;

use super::chance::mix;
use super::classes::{Health, Motion, PodId, ResourceId, WorkloadId};
use super::guards::GuardId;
use super::hosts::HostId;
use super::stage::Stage;
use super::table::{Id, Table};
use super::terms::{DomainId, TermId, TopologyId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Absent,
    Open,
    Closed,
    Draining,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seat {
    Waiting,
    /// A pod that is `late` came after its host's drain began, which does not wait for it.
    On {
        host: HostId,
        health: Health,
        late: bool,
    },
    Gone,
}

/// How to take what cannot be told from the facts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mood {
    AsSeen,
    /// Pods that are starting or missing, and nodes that are joining, turn out healthy. A stall in this mood is no matter of luck.
    Hopeful,
}

#[derive(Clone, Default)]
pub struct Tally {
    /// By domain, the pods that the term matches. No count is zero.
    pub matching: BTreeMap<DomainId, i32>,
    /// Those that have it as an anti-affinity.
    pub repelling: BTreeMap<DomainId, i32>,
    pub changes: u64,
}

#[derive(Clone)]
pub struct Presence {
    hosts: Table<DomainId, i32>,
    /// The domains that have a host.
    pub domains: i32,
}

#[derive(Clone, Copy)]
pub enum Undo {
    Seat(PodId, Seat),
    Status(HostId, Status),
}

#[derive(Clone)]
pub struct State<'s, 'a> {
    pub stage: &'s Stage<'a>,
    pub status: Table<HostId, Status>,
    pub seats: Table<PodId, Seat>,
    pub tenants: Table<HostId, Vec<PodId>>,
    /// Only of the resources that some pod has asked the host for.
    free: Table<HostId, Vec<(ResourceId, i64)>>,
    pub tallies: Table<TermId, Tally>,
    pub presence: Table<TopologyId, Presence>,
    pub healthy: Table<GuardId, i32>,
    pub ready: Table<WorkloadId, i32>,
    /// The same for two states that differ only in which pod of a class is where.
    pub digest: u64,
    /// If there is one, it gets what undoes each change.
    pub trail: Option<Vec<Undo>>,
}

impl<'s, 'a> State<'s, 'a> {
    pub fn new(stage: &'s Stage<'a>, mood: Mood) -> Self {
        let is_hopeful = mood == Mood::Hopeful;
        let core = Vec::from_iter(stage.resources.ids().take(4));
        let mut state = Self {
            stage,
            status: stage.hosts.map(|_| Status::Absent),
            seats: stage.pods.map(|_| Seat::Gone),
            tenants: stage.hosts.map(|_| Vec::new()),
            free: stage.hosts.map(|host| {
                core.iter().map(|id| (*id, stage.resources[*id].capacity(host, stage.limits))).collect()
            }),
            tallies: stage.terms.map(|_| Tally::default()),
            presence: stage.topologies.map(|it| Presence { hosts: it.domains.map(|()| 0), domains: 0 }),
            healthy: stage.guards.map(|guard| if is_hopeful { guard.missing } else { 0 }),
            ready: stage.workloads.map(|_| 0),
            digest: 0,
            trail: None,
        };
        for id in stage.hosts.ids().filter(|id| stage.hosts[*id].model.is_none()) {
            let host = &stage.hosts[id];
            let is_joining = is_hopeful && !host.node.cordoned && stage.clock.is_recent(host.node.created);
            state.set_status(
                id,
                if host.is_closed_now() && !is_joining { Status::Closed } else { Status::Open },
            );
        }
        for id in stage.pods.ids() {
            let member = &stage.pods[id];
            let health = if is_hopeful && member.is_young { Health::Unsure } else { member.health };
            state.set_seat(
                id,
                member.host.map_or(Seat::Waiting, |host| Seat::On { host, health, late: false }),
            );
        }
        // The real scheduler has refused these for a reason that is not rehearsed.
        for id in stage.pods.ids() {
            let (pod, class) = (stage.pods[id].pod, stage.class_of(id));
            let was_refused = pod.waits_for("Unschedulable") || pod.waits_for("SchedulingGated");
            if was_refused && stage.pods[id].host.is_none() && state.hosts_for(class).next().is_some() {
                state.set_seat(id, Seat::Gone);
                class.guards.iter().for_each(|guard| state.healthy[*guard] += i32::from(is_hopeful));
            }
        }
        state
    }

    pub fn free(&self, host: HostId, resource: ResourceId) -> i64 {
        let known = self.free[host].iter().find(|(id, _)| *id == resource).map(|(_, free)| *free);
        known.unwrap_or_else(|| {
            self.stage.resources[resource].capacity(&self.stage.hosts[host], self.stage.limits)
        })
    }

    /// The host's domain, if the host counts in that topology just now.
    pub fn domain(&self, topology: TopologyId, host: HostId) -> Option<DomainId> {
        let topology = &self.stage.topologies[topology];
        match self.status[host] {
            Status::Absent => None,
            Status::Closed | Status::Draining if topology.honours_cordon => None,
            _ => topology.of[host],
        }
    }

    pub fn set_seat(&mut self, pod: PodId, seat: Seat) {
        let old = self.seats[pod];
        self.trail.iter_mut().for_each(|trail| trail.push(Undo::Seat(pod, old)));
        self.account(pod, -1);
        if let Seat::On { host, .. } = old {
            self.tenants[host].retain(|tenant| *tenant != pod);
        }
        self.seats[pod] = seat;
        if let Seat::On { host, .. } = seat {
            self.tenants[host].push(pod);
        }
        self.account(pod, 1);
        let code = |seat| match seat {
            Seat::Gone => 0,
            Seat::Waiting => 1,
            Seat::On { host, health, late } => {
                (host.index() as u64 + 1) << 3 | (health as u64) << 1 | u64::from(late)
            }
        };
        let class = (self.stage.pods[pod].class.index() as u64) << 32;
        self.digest = self.digest.wrapping_sub(mix(class | code(old))).wrapping_add(mix(class | code(seat)));
    }

    pub fn set_status(&mut self, host: HostId, status: Status) {
        let old = self.status[host];
        self.trail.iter_mut().for_each(|trail| trail.push(Undo::Status(host, old)));
        self.account_host(host, -1);
        self.status[host] = status;
        self.account_host(host, 1);
    }

    /// Goes back to when the trail had that length.
    pub fn rewind(&mut self, length: usize) {
        let mut trail = self.trail.take().unwrap_or_default();
        for undo in trail.drain(length..).rev() {
            match undo {
                Undo::Seat(pod, seat) => self.set_seat(pod, seat),
                Undo::Status(host, status) => self.set_status(host, status),
            }
        }
        self.trail = Some(trail);
    }

    pub fn place(&mut self, pod: PodId, host: HostId, health: Health) {
        self.set_seat(pod, Seat::On { host, health, late: self.status[host] == Status::Draining });
    }

    /// Returns whether a replacement waits.
    pub fn evict(&mut self, pod: PodId) -> bool {
        let is_replaced = self.stage.class_of(pod).motion == Motion::Replaced;
        self.set_seat(pod, if is_replaced { Seat::Waiting } else { Seat::Gone });
        is_replaced
    }

    /// The pods that the host's drain waits for.
    pub fn due(&self, host: HostId) -> impl Iterator<Item = PodId> {
        self.tenants[host].iter().copied().filter(|pod| {
            self.stage.class_of(*pod).motion != Motion::Fixed
                && matches!(self.seats[*pod], Seat::On { late: false, .. })
        })
    }

    /// The budget that decides on the pod's eviction, and how many of its other pods must then be healthy.
    /// This follows the API server's eviction endpoint.
    pub fn toll(&self, pod: PodId) -> Option<(GuardId, i32)> {
        let Seat::On { health: health @ (Health::Ready | Health::Unready), .. } = self.seats[pod] else {
            return None;
        };
        let (first, others) = self.stage.class_of(pod).guards.split_first()?;
        let guard = &self.stage.guards[*first];
        let needed = match health {
            _ if !others.is_empty() => i32::MAX,
            Health::Unready if guard.budget.lets_unready_go => return None,
            Health::Unready if guard.desired > 0 => guard.desired,
            _ if guard.is_uncountable => i32::MAX,
            Health::Unready => 1,
            _ => guard.desired,
        };
        Some((*first, needed))
    }

    /// The healthy pods of the budget, without this one.
    pub fn others_healthy(&self, guard: GuardId, pod: PodId) -> i32 {
        self.healthy[guard] - i32::from(matches!(self.seats[pod], Seat::On { health, .. } if health.counts()))
    }

    pub fn may_evict(&self, pod: PodId) -> bool {
        self.toll(pod).is_none_or(|(guard, needed)| self.others_healthy(guard, pod) >= needed)
    }

    fn account_host(&mut self, host: HostId, sign: i32) {
        self.tenants[host].clone().into_iter().for_each(|pod| self.account(pod, sign));
        for topology in self.stage.topologies.ids() {
            if let Some(domain) = self.domain(topology, host) {
                let presence = &mut self.presence[topology];
                presence.domains -= i32::from(presence.hosts[domain] > 0);
                presence.hosts[domain] += sign;
                presence.domains += i32::from(presence.hosts[domain] > 0);
            }
        }
    }

    fn account(&mut self, pod: PodId, sign: i32) {
        let Seat::On { host, health, .. } = self.seats[pod] else { return };
        if self.status[host] == Status::Absent {
            return;
        }
        let class = self.stage.class_of(pod);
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
            .chain(class.repels.iter().map(|term| (*term, true)));
        for (term, repels) in terms {
            let Some(domain) = self.domain(self.stage.terms[term].topology, host) else { continue };
            let tally = &mut self.tallies[term];
            let counts = if repels { &mut tally.repelling } else { &mut tally.matching };
            if *counts.entry(domain).and_modify(|count| *count += sign).or_insert(sign) == 0 {
                counts.remove(&domain);
            }
            tally.changes += 1;
        }
        if health.counts() {
            class.guards.iter().for_each(|guard| self.healthy[*guard] += sign);
            self.ready[class.workload] += sign;
        }
    }
}
