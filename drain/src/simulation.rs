//! Simulates the drain several times: first as the scheduler is likely to behave, and then with more and more
//! randomness.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::classes::{ClassId, Health, OnEviction, PodClass, PodId, Resource, WorkloadId};
use crate::fit::Unschedulable;
use crate::hosts::{HostId, plan_phases};
use crate::model::ClusterModel;
use crate::pdbs::PdbId;
use crate::progress::{Progress, StepEffects};
use crate::rng::Rng;
use crate::state::{Assumptions, Placement, State};

const MAX_SIMULATIONS: u64 = 24;
/// No further simulation begins after this much work, so a large cluster is simulated once.
const SOFT_WORK_LIMIT: u64 = 200_000;
/// A simulation is abandoned after this much work.
const HARD_WORK_LIMIT: u64 = 400_000_000;
/// With more eligible hosts than this, only some of them are scored, as kube-scheduler does.
const SCORE_ALL_UP_TO: usize = 64;
const CANDIDATES: usize = 3;

/// A moment at which no pod can be evicted, and no pending pod can be scheduled.
pub struct Stall<'a> {
    pub pdb: PdbId,
    pub host: HostId,
    pub pod: PodId,
    pub kind: StallKind<'a>,
    pub healthy: i32,
    /// The highest `desiredHealthy` with which the PodDisruptionBudget would not have stalled any simulation.
    pub highest_desired: i32,
}

pub enum StallKind<'a> {
    /// Several PodDisruptionBudgets select the pod, and the API server then refuses every eviction.
    MultiplePdbs,
    /// The disruption controller cannot count the pods.
    UnknownPodCount,
    /// The PodDisruptionBudget allows no eviction even when every pod is healthy.
    AllowsNoDisruption,
    /// Pods that are not ready have used up the allowed disruptions.
    Unready,
    /// The replacement of a pod that was evicted earlier cannot be scheduled.
    NoRoom(Unschedulable<'a>),
}

/// The combined results of all the simulations.
#[derive(Default)]
pub struct SimulationResults<'a> {
    pub stalls: BTreeMap<PdbId, Stall<'a>>,
    /// If every simulation stalled, the PodDisruptionBudget at which the first one did.
    pub first_stall_if_all_stalled: Option<PdbId>,
    /// Classes that could not be scheduled, but would fit after preempting pods of lower priority.
    pub preemptors: BTreeSet<ClassId>,
    /// The pods of workloads that end every simulation with fewer ready pods, without stalling the drain.
    pub stranded: Vec<Unschedulable<'a>>,
    /// Workloads that have no ready pod at some moment of the first simulation, and then recover.
    pub with_downtime: Vec<WorkloadId>,
}

impl<'a> SimulationResults<'a> {
    /// Returns `None` if even one simulation is over the limit on work.
    pub fn of(model: &ClusterModel<'a>) -> Option<Self> {
        let (mut results, start) = (Self::default(), State::new(model, Assumptions::AsObserved));
        let lowest_priority = model.classes.iter().map(PodClass::priority).min().unwrap_or(0);
        for seed in (0..MAX_SIMULATIONS).take_while(|seed| *seed == 0 || model.work.get() < SOFT_WORK_LIMIT) {
            let mut simulation = Simulation::new(start.clone(), seed, lowest_priority, &mut results);
            simulation.run()?;
            let Simulation { state, first_stalled_pdb, with_downtime, backlog, .. } = simulation;
            let is_short =
                |class: &PodClass| state.ready[class.workload] < model.workloads[class.workload].ready;
            let left = backlog.into_keys().filter(|id| is_short(&model.classes[*id]));
            let left: BTreeMap<_, _> = left.map(|id| (model.classes[id].workload, id)).collect();
            if seed == 0 {
                results.with_downtime = with_downtime.into_iter().collect();
                (results.first_stall_if_all_stalled, results.stranded) =
                    (first_stalled_pdb, left.values().map(|id| state.unschedulable(*id)).collect());
            }
            results.first_stall_if_all_stalled =
                results.first_stall_if_all_stalled.filter(|_| first_stalled_pdb.is_some());
            results
                .stranded
                .retain(|unschedulable| left.contains_key(&model.classes[unschedulable.class].workload));
        }
        let stalled_workloads = results.stalls.keys().flat_map(|pdb| &model.pdbs[*pdb].classes);
        let stalled_workloads: BTreeSet<_> =
            stalled_workloads.map(|class| model.classes[*class].workload).collect();
        results.stranded.retain(|it| {
            !stalled_workloads.contains(&model.classes[it.class].workload)
                && !results.preemptors.contains(&it.class)
        });
        let stranded =
            BTreeSet::from_iter(results.stranded.iter().map(|it| model.classes[it.class].workload));
        results
            .with_downtime
            .retain(|workload| !stalled_workloads.contains(workload) && !stranded.contains(workload));
        Some(results)
    }
}

struct Simulation<'p, 's, 'a> {
    state: State<'s, 'a>,
    seed: u64,
    rng: Rng,
    /// The lowest priority of any pod.
    lowest_priority: i32,
    /// The classes for which preemption was tried, each with the value of `host_changes` at that time.
    tried: BTreeSet<(ClassId, u64)>,
    results: &'p mut SimulationResults<'a>,
    /// Pending pods that the scheduler has not tried yet.
    queue: Vec<PodId>,
    /// Pods that could not be scheduled, with their class's [`Self::retry_stamp`] at that time.
    backlog: BTreeMap<ClassId, (Vec<PodId>, u64)>,
    last_opened: Option<HostId>,
    host_changes: u64,
    evictions: u64,
    first_stalled_pdb: Option<PdbId>,
    with_downtime: BTreeSet<WorkloadId>,
}

impl<'p, 's, 'a> Simulation<'p, 's, 'a> {
    fn new(
        state: State<'s, 'a>,
        seed: u64,
        lowest_priority: i32,
        results: &'p mut SimulationResults<'a>,
    ) -> Self {
        let queue =
            state.placements.ids().filter(|pod| state.placements[*pod] == Placement::Pending).collect();
        let (rng, backlog, with_downtime) = (Rng::seeded(seed), BTreeMap::new(), BTreeSet::new());
        Self {
            state,
            seed,
            rng,
            lowest_priority,
            results,
            queue,
            backlog,
            last_opened: None,
            tried: BTreeSet::new(),
            host_changes: 0,
            evictions: 0,
            first_stalled_pdb: None,
            with_downtime,
        }
    }

    fn run(&mut self) -> Option<()> {
        let model = self.state.model;
        let is_shuffled = !model.schedule.is_ordered && self.seed > 0;
        let phases = plan_phases(model.schedule, &model.pool_nodes, is_shuffled.then_some(&mut self.rng));
        let mut progress = Progress::default();
        self.schedule_pending(StepEffects::default());
        while !progress.is_over(&phases) {
            if model.work.get() > HARD_WORK_LIMIT {
                return None;
            }
            let mut slots = 0..progress.window.len();
            let effects = progress
                .advance(&phases, &mut self.state)
                .or_else(|| slots.find_map(|place| progress.advance_host(place, &phases, &mut self.state)));
            self.host_changes += u64::from(effects.is_some());
            if effects.is_none() {
                self.evict(&progress);
            }
            self.schedule_pending(effects.unwrap_or_default());
        }
        Some(())
    }

    /// Evicts every pod that can be evicted. If none can, records the stall and evicts a pod anyway, so that later
    /// stalls are found too.
    fn evict(&mut self, progress: &Progress) {
        let mut to_evict =
            Vec::from_iter(progress.window.iter().flat_map(|slot| self.state.pods_to_evict(slot.host)));
        if self.seed > 0 {
            self.rng.shuffle(&mut to_evict);
        }
        let (model, before) = (self.state.model, self.evictions);
        for pod in &to_evict {
            if self.state.may_evict(*pod) {
                self.remove(*pod);
            }
        }
        model.work.update(|work| work + to_evict.len() as u64);
        if self.evictions == before {
            // Pods that no placement could unblock are all removed at once. That keeps the time linear when many
            // PodDisruptionBudgets are too tight.
            let is_never_evictable = |pod: &PodId| {
                self.state
                    .required_healthy(*pod)
                    .is_some_and(|(id, needed)| needed >= model.pdbs[id].size + model.pdbs[id].missing)
            };
            let blocked_for_good = Vec::from_iter(to_evict.iter().copied().filter(is_never_evictable));
            for pod in if blocked_for_good.is_empty() {
                Vec::from_iter(to_evict.first().copied())
            } else {
                blocked_for_good
            } {
                self.record_stall(pod);
                self.remove(pod);
            }
        }
    }

    fn remove(&mut self, pod: PodId) {
        let (model, class) = (self.state.model, self.state.model.class_of(pod));
        self.queue.extend(self.state.evict(pod).then_some(pod));
        self.evictions += 1;
        let replicas = &model.workloads[class.workload];
        let serves = class.on_eviction == OnEviction::Replaced && replicas.name.kind != "Job";
        if serves && replicas.ready > 0 && self.state.ready[class.workload] == 0 {
            self.with_downtime.insert(class.workload);
        }
    }

    fn record_stall(&mut self, pod: PodId) {
        let (state, model) = (&self.state, self.state.model);
        let (Some((id, _)), Placement::On { host, .. }) =
            (state.required_healthy(pod), state.placements[pod])
        else {
            return;
        };
        let pdb = &model.pdbs[id];
        // Pods that were removed in the same batch would really have been evicted one by one.
        let highest_desired =
            if pdb.size + pdb.missing <= pdb.desired { pdb.size - 1 } else { state.others_healthy(id, pod) };
        self.first_stalled_pdb.get_or_insert(id);
        match self.results.stalls.entry(id) {
            Entry::Occupied(mut known) => {
                known.get_mut().highest_desired = known.get().highest_desired.min(highest_desired)
            }
            Entry::Vacant(new) => {
                let unschedulable_class = pdb.classes.iter().find(|class| self.backlog.contains_key(class));
                let replicas = pdb.size + pdb.missing;
                let kind = if model.class_of(pod).pdbs.len() > 1 {
                    StallKind::MultiplePdbs
                } else if pdb.is_uncountable {
                    StallKind::UnknownPodCount
                } else if replicas <= pdb.desired {
                    StallKind::AllowsNoDisruption
                } else if let Some(class) = unschedulable_class {
                    StallKind::NoRoom(state.unschedulable(*class))
                } else if state.healthy[id] < replicas && !has_lost_bare_pod(state, id) {
                    StallKind::Unready
                } else {
                    StallKind::AllowsNoDisruption
                };
                new.insert(Stall { pdb: id, host, pod, kind, healthy: state.healthy[id], highest_desired });
            }
        }
    }

    /// A number that changes whenever a host that rejected the class might now accept it.
    fn retry_stamp(&self, class: &PodClass) -> u64 {
        let terms = class.counted_by.iter().chain(&class.anti_affinity).chain(&class.affinity);
        let terms = terms.chain(class.spreads.iter().map(|rule| &rule.term));
        let hosts = if class.spreads.is_empty() && !class.tolerates_cordon { 0 } else { self.host_changes };
        let room = if class.tolerates_cordon { self.evictions } else { 0 };
        terms.map(|term| self.state.term_counts[*term].changes).sum::<u64>() + hosts + room
    }

    /// Schedules pending pods until no more of them fit.
    fn schedule_pending(&mut self, StepEffects { mut opened, displaced }: StepEffects) {
        let model = self.state.model;
        self.queue.extend(displaced);
        self.last_opened = opened.last().copied().or(self.last_opened);
        loop {
            let mut backlog = mem::take(&mut self.backlog);
            let mut woken = Vec::<PodId>::new();
            backlog.retain(|id, (pods, stamp)| {
                let class = &model.classes[*id];
                let is_new = |host: &HostId| {
                    model.eligible(class).binary_search(host).is_ok() && self.state.fits(class, *host)
                };
                let stays = *stamp == self.retry_stamp(class) && !opened.iter().any(is_new);
                woken.extend(pods.iter().filter(|_| !stays));
                stays
            });
            self.queue.extend(woken);
            model.work.update(|work| work + backlog.len() as u64);
            (self.backlog, opened) = (backlog, Vec::new());
            if self.queue.is_empty() {
                return;
            }
            // Replacement pods compete for free capacity. In every second simulation, those with a
            // PodDisruptionBudget are scheduled last.
            let mut queue = mem::take(&mut self.queue);
            self.rng.shuffle(&mut queue);
            let is_last = |class: &PodClass| self.seed.is_multiple_of(2) && !class.pdbs.is_empty();
            queue
                .sort_by_key(|pod| (Reverse(model.class_of(*pod).priority()), is_last(model.class_of(*pod))));
            queue.into_iter().for_each(|pod| self.place(pod));
        }
    }

    fn place(&mut self, pod: PodId) {
        let (model, id) = (self.state.model, self.state.model.pods[pod].class);
        let class = &model.classes[id];
        if let Some((pods, _)) = self.backlog.get_mut(&id) {
            return pods.push(pod);
        }
        if let Some(host) = self.choose_host(id) {
            let (model_pod, replicas) = (&model.pods[pod], &model.workloads[class.workload]);
            let is_broken =
                model_pod.is_broken || (model_pod.health == Health::Unready && replicas.ready == 0);
            return self.state.place(pod, host, if is_broken { Health::Unready } else { Health::Ready });
        }
        let may_preempt =
            !class.template.constraints.never_preempts && class.priority() > self.lowest_priority;
        if may_preempt && !self.results.preemptors.contains(&id) && self.tried.insert((id, self.host_changes))
        {
            self.results.preemptors.extend(self.state.could_preempt(class).then_some(id));
        }
        self.backlog.insert(id, (vec![pod], self.retry_stamp(class)));
    }

    /// Like kube-scheduler, prefers the emptiest host with the fewest pods of the same workload. Every fourth
    /// simulation picks at random.
    fn choose_host(&mut self, id: ClassId) -> Option<HostId> {
        let (state, model) = (&self.state, self.state.model);
        let class = &model.classes[id];
        let eligible = model.eligible(class);
        // The hosts that became schedulable last are the emptiest.
        let (earlier, later) =
            eligible.split_at(eligible.partition_point(|host| Some(*host) <= self.last_opened));
        let mut found = 0;
        let hosts = earlier.iter().rev().chain(later.iter().rev()).enumerate().map_while(|(tried, host)| {
            let is_enough = eligible.len() > SCORE_ALL_UP_TO
                && (found >= CANDIDATES || (found > 0 && tried > SCORE_ALL_UP_TO));
            let fits = !is_enough && state.fits(class, *host);
            found += usize::from(fits);
            (!is_enough).then_some(fits.then_some(*host))
        });
        let noise = if self.seed % 4 == 3 { 100.0 } else { 0.02 * self.seed as f64 };
        let score = |host: HostId| {
            let shares = class.demand.iter().filter_map(|(resource, _)| match model.resources[*resource] {
                it @ Resource::Allocatable("cpu" | "memory") => Some(
                    state.free(host, *resource) as f64 / it.capacity(&model.hosts[host], None).max(1) as f64,
                ),
                _ => None,
            });
            let alike = state.pods_on_host[host]
                .iter()
                .filter(|pod| model.class_of(**pod).workload == class.workload)
                .count();
            shares.sum::<f64>() / 2.0 - 0.2 * alike as f64
        };
        let scored = hosts.flatten().map(|host| (score(host) + noise * self.rng.fraction(), host));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, host)| host)
    }
}

/// Whether a pod that the PodDisruptionBudget selects was evicted with no controller to replace it.
fn has_lost_bare_pod(state: &State, pdb: PdbId) -> bool {
    let model = state.model;
    let classes = model.pdbs[pdb].classes.iter().map(|id| &model.classes[*id]);
    let mut bare =
        classes.filter(|class| class.on_eviction == OnEviction::Lost).flat_map(|class| &class.pods);
    bare.any(|pod| state.placements[*pod] == Placement::Gone)
}
