//! Proves a stall by counting. When the last pod of a PodDisruptionBudget leaves a node, enough of its other pods
//! must be healthy elsewhere. The count is as generous as possible: all other evicted pods vanish, and drained nodes
//! are empty.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::classes::{ClassId, OnEviction, PodClass, ResourceId};
use crate::hosts::{HostId, plan_phases};
use crate::model::ClusterModel;
use crate::pdbs::PdbId;
use crate::progress::Progress;
use crate::schedule::RolloutStrategy;
use crate::state::{Assumptions, Placement, State, Status};
use crate::terms::{DomainId, TermId};

const MAX_WORK: u64 = 100_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProvenCause {
    /// There are too few pods, even with a node for each.
    TooFewPods,
    /// There are enough pods, but too few of them can be scheduled.
    TooLittleCapacity,
}

/// What one PodDisruptionBudget requires before a host can be emptied.
#[derive(Clone, Copy)]
struct Requirement {
    needed: i32,
    /// The last pod to go may be one that gets no replacement.
    has_bare: bool,
}

/// Returns the PodDisruptionBudgets among `suspects` that stall the drain wherever the pods are placed.
pub fn must_stall(model: &ClusterModel, suspects: &BTreeSet<PdbId>) -> BTreeMap<PdbId, ProvenCause> {
    if suspects.is_empty() {
        return BTreeMap::new();
    }
    let is_serial =
        model.schedule.is_ordered && model.schedule.rollouts.iter().all(|rollout| rollout.window() == 1);
    let work_limit = model.work.get() + MAX_WORK;
    let mut prover = StallProver {
        state: State::new(model, Assumptions::Optimistic),
        unproved: suspects.clone(),
        proofs: BTreeMap::new(),
        is_serial,
        work_limit,
    };
    if is_serial {
        prover.prove_in_order()
    } else {
        prover.prove_in_any_order()
    }
    prover.proofs
}

struct StallProver<'s, 'a> {
    state: State<'s, 'a>,
    unproved: BTreeSet<PdbId>,
    proofs: BTreeMap<PdbId, ProvenCause>,
    is_serial: bool,
    work_limit: u64,
}

impl StallProver<'_, '_> {
    /// For a known order of nodes, in which the later nodes still have their pods.
    fn prove_in_order(&mut self) {
        let model = self.state.model;
        let (phases, mut progress) =
            (plan_phases(model.schedule, &model.pool_nodes, None), Progress::default());
        while !progress.is_over(&phases) {
            if progress.advance(&phases, &mut self.state).is_none()
                && progress.advance_host(0, &phases, &mut self.state).is_none()
            {
                for slot in &progress.window {
                    let requirements = self.evict_all(slot.host);
                    self.prove_stalls(slot.host, &requirements);
                }
            }
        }
    }

    /// For an unknown order. Each node is treated as the last, with all the others upgraded and surge nodes in every
    /// zone.
    fn prove_in_any_order(&mut self) {
        let model = self.state.model;
        let old = model.pool_nodes.iter().flat_map(|pool| &pool.old);
        let requirements: Vec<_> = old.map(|host| (*host, self.evict_all(*host))).collect();
        let all = model
            .pool_nodes
            .iter()
            .flat_map(|pool| pool.old.iter().chain(&pool.surge_candidates).chain(&pool.extra));
        all.for_each(|host| self.state.set_status(*host, Status::Schedulable));
        let mut requirements = requirements.into_iter();
        for (rollout, pool) in model.schedule.rollouts.iter().zip(&model.pool_nodes) {
            // The nodes of a pool that is deleted are cordoned together, so none takes the pods of another.
            let is_deleted =
                matches!(rollout.strategy, RolloutStrategy::Removed { .. }) && !rollout.drains_only_some();
            let status_when_not_draining = if is_deleted { Status::Absent } else { Status::Schedulable };
            pool.old.iter().for_each(|host| self.state.set_status(*host, status_when_not_draining));
            for (host, requirements) in requirements.by_ref().take(pool.old.len()) {
                self.state.set_status(host, Status::Draining);
                self.prove_stalls(host, &requirements);
                self.state.set_status(host, status_when_not_draining);
            }
            pool.old.iter().for_each(|host| self.state.set_status(*host, Status::Schedulable));
        }
    }

    fn evict_all(&mut self, host: HostId) -> BTreeMap<PdbId, Requirement> {
        let mut requirements = BTreeMap::new();
        for pod in Vec::from_iter(self.state.pods_to_evict(host)) {
            if let Some((pdb, needed)) =
                self.state.required_healthy(pod).filter(|(pdb, _)| self.unproved.contains(pdb))
            {
                let requirement = requirements.entry(pdb).or_insert(Requirement { needed, has_bare: false });
                // The pod with the lowest requirement can be evicted last, but a pod that can never be evicted always
                // blocks.
                requirement.needed = if requirement.needed.max(needed) == i32::MAX {
                    i32::MAX
                } else {
                    requirement.needed.min(needed)
                };
                requirement.has_bare |= self.state.model.class_of(pod).on_eviction == OnEviction::Lost;
            }
            self.state.evict(pod);
        }
        requirements
    }

    fn prove_stalls(&mut self, host: HostId, requirements: &BTreeMap<PdbId, Requirement>) {
        for (pdb, requirement) in requirements {
            if self.unproved.contains(pdb)
                && let Some(proof) = self.prove_unmet(*pdb, host, *requirement)
            {
                self.proofs.insert(*pdb, proof);
                self.unproved.remove(pdb);
            }
        }
    }

    fn prove_unmet(&self, pdb: PdbId, host: HostId, requirement: Requirement) -> Option<ProvenCause> {
        let (state, model) = (&self.state, self.state.model);
        if requirement.needed == i32::MAX {
            return Some(ProvenCause::TooFewPods);
        }
        let (mut waiting, mut unmoved) = (Vec::new(), 0);
        for id in &model.pdbs[pdb].classes {
            let class = &model.classes[*id];
            let gone =
                class.pods.iter().filter(|pod| !matches!(state.placements[**pod], Placement::On { .. }));
            let number =
                gone.clone().filter(|pod| state.placements[**pod] == Placement::Pending).count() as i32;
            waiting.extend((number > 0).then_some((*id, number)));
            // If the order is unknown, a pod may still be on a node where its replacement could not be scheduled.
            let may_stay = |original_host: &HostId| {
                !self.is_serial && *original_host != host && state.status[*original_host] != Status::Absent
            };
            let original_hosts = gone.filter_map(|pod| model.pods[*pod].host).filter(may_stay);
            unmoved += original_hosts
                .filter(|original_host| {
                    class.on_eviction == OnEviction::Lost || !self.admits(class, *original_host)
                })
                .count() as i32;
            model.work.update(|work| work + class.pods.len() as u64);
        }
        let wanted = requirement.needed - state.healthy[pdb] - unmoved;
        if wanted <= 0 {
            return None;
        }
        // The last pod's own replacement is among the pending ones, but cannot exist until that pod is evicted.
        let pending = waiting.iter().map(|(_, number)| number).sum::<i32>();
        let other_replacements = pending - i32::from(!requirement.has_bare);
        if wanted > other_replacements {
            return Some(ProvenCause::TooFewPods);
        }
        let classes = Vec::from_iter(waiting.iter().map(|(id, _)| *id));
        let may_fit = model.work.get() > self.work_limit
            || (self.max_schedulable(&classes, wanted) >= wanted
                && waiting.iter().map(|(id, number)| self.max_schedulable(&[*id], *number)).sum::<i32>()
                    >= wanted);
        (!may_fit).then_some(ProvenCause::TooLittleCapacity)
    }

    fn admits(&self, class: &PodClass, host: HostId) -> bool {
        self.state.model.eligible(class).binary_search(&host).is_ok()
            && self.state.accepts_pods(class, host)
            && self.state.capacity_failure(class, host).is_none()
            && class.affinity.iter().all(|term| self.may_satisfy_affinity(class, *term, host))
    }

    /// Returns false only if no pod that the affinity term selects can ever be in the host's domain.
    fn may_satisfy_affinity(&self, class: &PodClass, term: TermId, host: HostId) -> bool {
        let (state, model) = (&self.state, self.state.model);
        let of = &model.topologies[model.terms[term].topology].of;
        let selected_classes = model.terms[term].classes.iter().map(|id| &model.classes[*id]);
        let may_be_there = |other: &PodClass, pod| match (state.placements[pod], model.pods[pod].host) {
            (Placement::On { .. }, original_host) => {
                original_host.is_some_and(|original_host| of[original_host] == of[host])
            }
            (_, Some(original_host)) if other.on_eviction == OnEviction::Lost => {
                of[original_host] == of[host]
            }
            _ => true,
        };
        of[host].is_some_and(|domain| {
            state.term_counts[term].matching.contains_key(&domain)
                || (class.counted_by.contains(&term) && state.term_counts[term].matching.is_empty())
                || selected_classes
                    .into_iter()
                    .any(|other| other.pods.iter().any(|pod| may_be_there(other, *pod)))
        })
    }

    /// An upper bound on how many pods of these classes can be scheduled. Counting stops at `enough`.
    fn max_schedulable(&self, ids: &[ClassId], enough: i32) -> i32 {
        let (state, model) = (&self.state, self.state.model);
        let classes = Vec::from_iter(ids.iter().map(|id| &model.classes[*id]));
        let Some((first, others)) = classes.split_first() else { return 0 };
        let demand_of =
            |class: &PodClass, id: ResourceId| class.demand.iter().find(|it| it.0 == id).map_or(0, |it| it.1);
        let least = first
            .demand
            .iter()
            .map(|(id, _)| (*id, classes.iter().map(|it| demand_of(it, *id)).min().unwrap_or(0)));
        let least: Vec<_> = least.filter(|(_, amount)| *amount > 0).collect();
        let mut domain_limits = self.domain_limits(first);
        domain_limits.retain(|limit| {
            others.iter().all(|other| {
                self.domain_limits(other).iter().any(|it| (it.term, it.most) == (limit.term, limit.most))
            })
        });
        let host_sets: BTreeMap<_, _> =
            classes.iter().map(|class| (class.host_set, model.eligible(class))).collect();
        let (mut seen, mut total) = (BTreeSet::new(), 0);
        for host in
            host_sets.into_values().flatten().copied().filter(|host| others.is_empty() || seen.insert(*host))
        {
            if !classes.iter().any(|class| self.admits(class, host)) {
                continue;
            }
            let fitting = least.iter().map(|(id, amount)| state.free(host, *id) / amount).min().unwrap_or(0);
            let fitting = fitting.min(enough.into()) as i32;
            total += fitting;
            domain_limits.iter_mut().for_each(|limit| limit.add(state, host, fitting));
            if total >= enough && domain_limits.iter().all(|limit| limit.total >= enough) {
                break;
            }
        }
        domain_limits.iter().map(|limit| limit.total).fold(total.min(enough), i32::min)
    }

    /// The limits that anti-affinity and topology spread put on the class's pods in each domain.
    fn domain_limits(&self, class: &PodClass) -> Vec<DomainLimit> {
        let model = self.state.model;
        let limit = |term, most| DomainLimit { term, most, taken: HashMap::new(), total: 0 };
        let anti_affinity_limits = class.anti_affinity.iter().map(|term| limit(*term, 1));
        // A domain may have `maxSkew` more pods than the emptiest one, and the emptiest has at most an even share.
        let spread = class.spreads.iter().filter_map(|rule| {
            let term = &model.terms[rule.term];
            let topology = &model.topologies[term.topology];
            let matched = term.classes.iter().map(|id| &model.classes[*id]);
            if !self.is_serial
                || topology.honours_cordon
                || matched.clone().any(|it| it.on_eviction == OnEviction::Stays)
            {
                return None;
            }
            let pods = matched.map(|class| class.pods.len() as i32).sum::<i32>();
            let existing_hosts = model.hosts.ids().filter(|host| model.hosts[*host].added.is_none());
            let lasting = existing_hosts
                .filter(|host| model.rollout(*host).is_none_or(|rollout| rollout.keeps_disks()));
            let lasting = BTreeSet::from_iter(lasting.filter_map(|host| topology.of[host])).len() as i32;
            model.work.update(|work| work + model.hosts.len() as u64);
            Some(limit(rule.term, rule.max_skew + (pods - 1) / lasting.max(1)))
        });
        anti_affinity_limits.chain(spread).filter(|limit| class.counted_by.contains(&limit.term)).collect()
    }
}

struct DomainLimit {
    term: TermId,
    /// The most pods matching the term that one domain may hold.
    most: i32,
    taken: HashMap<DomainId, i32>,
    total: i32,
}

impl DomainLimit {
    fn add(&mut self, state: &State, host: HostId, fitting: i32) {
        let Some(domain) = state.model.topologies[state.model.terms[self.term].topology].of[host] else {
            self.total += fitting;
            return;
        };
        let already_in_domain = state.term_counts[self.term].matching.get(&domain).copied().unwrap_or(0);
        let taken = self.taken.entry(domain).or_insert(already_in_domain);
        let more = fitting.min(self.most - *taken).max(0);
        *taken += more;
        self.total += more;
    }
}
