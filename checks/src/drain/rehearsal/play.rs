//! Plays the drain through, as the scheduler is likely to and as it might.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::chance::Chance;
use super::classes::{Class, ClassId, Health, Motion, PodId, Resource, WorkloadId};
use super::fit::Homeless;
use super::guards::GuardId;
use super::hosts::{HostId, script};
use super::progress::{News, Progress};
use super::stage::Stage;
use super::state::{Mood, Seat, State};

const PLAYS: u64 = 24;
/// No further play begins after this much work, so a large cluster has one.
const ENOUGH_WORK: u64 = 200_000;
const TOO_MUCH_WORK: u64 = 400_000_000;
/// Like the scheduler, in a large cluster this looks at only some of the hosts that would do.
const SMALL: usize = 64;
const CANDIDATES: usize = 3;

/// A moment at which no pod can be evicted and nothing is left to wait for.
pub struct Impasse<'a> {
    pub guard: GuardId,
    pub host: HostId,
    pub pod: PodId,
    pub kind: Kind<'a>,
    pub healthy: i32,
    /// The most healthy pods that the budget could ask for and never hold a play up.
    pub bearable: i32,
}

pub enum Kind<'a> {
    Overlap,
    Uncountable,
    /// It would allow nothing with every pod healthy.
    TooTight,
    Unready,
    NoRoom(Homeless<'a>),
}

/// What the plays met between them.
#[derive(Default)]
pub struct Rehearsals<'a> {
    pub impasses: BTreeMap<GuardId, Impasse<'a>>,
    /// If every play stalled, the budget at which the first one did.
    pub always_first: Option<GuardId>,
    /// Classes that found no host, and that the scheduler may make room for.
    pub preemptors: BTreeSet<ClassId>,
    /// Of the workloads that end every play with fewer ready pods, and that hold no drain up.
    pub stranded: Vec<Homeless<'a>>,
    /// Those that have no ready pod at some moment of the first play, and come back.
    pub dark: Vec<WorkloadId>,
}

impl<'a> Rehearsals<'a> {
    /// `None` if even one play is too much work.
    pub fn of(stage: &Stage<'a>) -> Option<Self> {
        let (mut all, start) = (Self::default(), State::new(stage, Mood::AsSeen));
        let lowest = stage.classes.iter().map(Class::priority).min().unwrap_or(0);
        for seed in (0..PLAYS).take_while(|seed| *seed == 0 || stage.work.get() < ENOUGH_WORK) {
            let mut play = Play::new(start.clone(), seed, lowest, &mut all);
            play.through()?;
            let Play { state, first, dark, parked, .. } = play;
            let is_short =
                |class: &Class| state.ready[class.workload] < stage.workloads[class.workload].ready;
            let left = parked.into_keys().filter(|id| is_short(&stage.classes[*id]));
            let left: BTreeMap<_, _> = left.map(|id| (stage.classes[id].workload, id)).collect();
            if seed == 0 {
                all.dark = dark.into_iter().collect();
                (all.always_first, all.stranded) =
                    (first, left.values().map(|id| state.homeless(*id)).collect());
            }
            all.always_first = all.always_first.filter(|_| first.is_some());
            all.stranded.retain(|homeless| left.contains_key(&stage.classes[homeless.class].workload));
        }
        let held = all.impasses.keys().flat_map(|guard| &stage.guards[*guard].classes);
        let held: BTreeSet<_> = held.map(|class| stage.classes[*class].workload).collect();
        all.stranded.retain(|it| {
            !held.contains(&stage.classes[it.class].workload) && !all.preemptors.contains(&it.class)
        });
        let stranded = BTreeSet::from_iter(all.stranded.iter().map(|it| stage.classes[it.class].workload));
        all.dark.retain(|workload| !held.contains(workload) && !stranded.contains(workload));
        Some(all)
    }
}

struct Play<'p, 's, 'a> {
    state: State<'s, 'a>,
    seed: u64,
    chance: Chance,
    /// Of all priorities.
    lowest: i32,
    /// The classes that were tried as preemptors, each with the `host_changes` of the time.
    tried: BTreeSet<(ClassId, u64)>,
    all: &'p mut Rehearsals<'a>,
    /// Pods that are yet to be tried.
    queue: Vec<PodId>,
    /// Those that found no host, with the class's [`Play::stamp`] at that time.
    parked: BTreeMap<ClassId, (Vec<PodId>, u64)>,
    last_opened: Option<HostId>,
    host_changes: u64,
    evictions: u64,
    first: Option<GuardId>,
    dark: BTreeSet<WorkloadId>,
}

impl<'p, 's, 'a> Play<'p, 's, 'a> {
    fn new(state: State<'s, 'a>, seed: u64, lowest: i32, all: &'p mut Rehearsals<'a>) -> Self {
        let queue = state.seats.ids().filter(|pod| state.seats[*pod] == Seat::Waiting).collect();
        let (chance, parked, dark) = (Chance::seeded(seed), BTreeMap::new(), BTreeSet::new());
        Self {
            state,
            seed,
            chance,
            lowest,
            all,
            queue,
            parked,
            last_opened: None,
            tried: BTreeSet::new(),
            host_changes: 0,
            evictions: 0,
            first: None,
            dark,
        }
    }

    fn through(&mut self) -> Option<()> {
        let stage = self.state.stage;
        let is_shuffled = !stage.schedule.is_ordered && self.seed > 0;
        let script = script(stage.schedule, &stage.casts, is_shuffled.then_some(&mut self.chance));
        let mut progress = Progress::default();
        self.settle(News::default());
        while !progress.is_over(&script) {
            if stage.work.get() > TOO_MUCH_WORK {
                return None;
            }
            let mut places = 0..progress.window.len();
            let news = progress
                .go_on(&script, &mut self.state)
                .or_else(|| places.find_map(|place| progress.turn_over(place, &script, &mut self.state)));
            self.host_changes += u64::from(news.is_some());
            if news.is_none() {
                self.evict(&progress);
            }
            self.settle(news.unwrap_or_default());
        }
        Some(())
    }

    /// Evicts all that can be. If that is nothing, it records the impasse and breaks it, so that later ones are met too.
    fn evict(&mut self, progress: &Progress) {
        let mut due = Vec::from_iter(progress.window.iter().flat_map(|slot| self.state.due(slot.host)));
        if self.seed > 0 {
            self.chance.shuffle(&mut due);
        }
        let (stage, before) = (self.state.stage, self.evictions);
        for pod in &due {
            if self.state.may_evict(*pod) {
                self.remove(*pod);
            }
        }
        stage.work.update(|work| work + due.len() as u64);
        if self.evictions == before {
            // Those that no placement could free are all taken at once, which keeps many tight budgets linear.
            let is_hopeless = |pod: &PodId| {
                self.state
                    .toll(*pod)
                    .is_some_and(|(id, needed)| needed >= stage.guards[id].size + stage.guards[id].missing)
            };
            let hopeless = Vec::from_iter(due.iter().copied().filter(is_hopeless));
            for pod in if hopeless.is_empty() { Vec::from_iter(due.first().copied()) } else { hopeless } {
                self.record(pod);
                self.remove(pod);
            }
        }
    }

    fn remove(&mut self, pod: PodId) {
        let (stage, class) = (self.state.stage, self.state.stage.class_of(pod));
        self.queue.extend(self.state.evict(pod).then_some(pod));
        self.evictions += 1;
        let replicas = &stage.workloads[class.workload];
        let serves = class.motion == Motion::Replaced && replicas.name.kind != "Job";
        if serves && replicas.ready > 0 && self.state.ready[class.workload] == 0 {
            self.dark.insert(class.workload);
        }
    }

    fn record(&mut self, pod: PodId) {
        let (state, stage) = (&self.state, self.state.stage);
        let (Some((id, _)), Seat::On { host, .. }) = (state.toll(pod), state.seats[pod]) else { return };
        let guard = &stage.guards[id];
        // Those that were taken with this one would have gone one by one.
        let bearable = if guard.size + guard.missing <= guard.desired {
            guard.size - 1
        } else {
            state.others_healthy(id, pod)
        };
        self.first.get_or_insert(id);
        match self.all.impasses.entry(id) {
            Entry::Occupied(mut known) => known.get_mut().bearable = known.get().bearable.min(bearable),
            Entry::Vacant(new) => {
                let kind = match guard.classes.iter().find(|class| self.parked.contains_key(class)) {
                    _ if stage.class_of(pod).guards.len() > 1 => Kind::Overlap,
                    _ if guard.is_uncountable => Kind::Uncountable,
                    _ if guard.size + guard.missing <= guard.desired => Kind::TooTight,
                    Some(class) => Kind::NoRoom(state.homeless(*class)),
                    None if state.healthy[id] < guard.size + guard.missing && !has_lost(state, id) => {
                        Kind::Unready
                    }
                    None => Kind::TooTight,
                };
                new.insert(Impasse { guard: id, host, pod, kind, healthy: state.healthy[id], bearable });
            }
        }
    }

    /// Changes whenever something does that could let the class onto a host that has refused it.
    fn stamp(&self, class: &Class) -> u64 {
        let terms = class.counted_by.iter().chain(&class.repels).chain(&class.seeks);
        let terms = terms.chain(class.spreads.iter().map(|rule| &rule.term));
        let hosts = if class.spreads.is_empty() && !class.tolerates_cordon { 0 } else { self.host_changes };
        let room = if class.tolerates_cordon { self.evictions } else { 0 };
        terms.map(|term| self.state.tallies[*term].changes).sum::<u64>() + hosts + room
    }

    /// Places pods until none that waits can be.
    fn settle(&mut self, News { mut opened, displaced }: News) {
        let stage = self.state.stage;
        self.queue.extend(displaced);
        self.last_opened = opened.last().copied().or(self.last_opened);
        loop {
            let mut parked = mem::take(&mut self.parked);
            let mut woken = Vec::<PodId>::new();
            parked.retain(|id, (pods, stamp)| {
                let class = &stage.classes[*id];
                let is_new = |host: &HostId| {
                    stage.eligible(class).binary_search(host).is_ok() && self.state.takes(class, *host)
                };
                let stays = *stamp == self.stamp(class) && !opened.iter().any(is_new);
                woken.extend(pods.iter().filter(|_| !stays));
                stays
            });
            self.queue.extend(woken);
            stage.work.update(|work| work + parked.len() as u64);
            (self.parked, opened) = (parked, Vec::new());
            if self.queue.is_empty() {
                return;
            }
            // Replacements race for the room. In every other play those under a budget lose.
            let mut queue = mem::take(&mut self.queue);
            self.chance.shuffle(&mut queue);
            let is_last = |class: &Class| self.seed.is_multiple_of(2) && !class.guards.is_empty();
            queue
                .sort_by_key(|pod| (Reverse(stage.class_of(*pod).priority()), is_last(stage.class_of(*pod))));
            queue.into_iter().for_each(|pod| self.place(pod));
        }
    }

    fn place(&mut self, pod: PodId) {
        let (stage, id) = (self.state.stage, self.state.stage.pods[pod].class);
        let class = &stage.classes[id];
        if let Some((pods, _)) = self.parked.get_mut(&id) {
            return pods.push(pod);
        }
        if let Some(host) = self.choose(id) {
            let (member, replicas) = (&stage.pods[pod], &stage.workloads[class.workload]);
            let is_broken = member.is_broken || (member.health == Health::Unready && replicas.ready == 0);
            return self.state.place(pod, host, if is_broken { Health::Unready } else { Health::Ready });
        }
        let may_preempt = !class.template.constraints.never_preempts && class.priority() > self.lowest;
        if may_preempt && !self.all.preemptors.contains(&id) && self.tried.insert((id, self.host_changes)) {
            self.all.preemptors.extend(self.state.could_preempt(class).then_some(id));
        }
        self.parked.insert(id, (vec![pod], self.stamp(class)));
    }

    /// The scheduler favours the emptiest host with the fewest of the pod's kind. One play in four favours none.
    fn choose(&mut self, id: ClassId) -> Option<HostId> {
        let (state, stage) = (&self.state, self.state.stage);
        let class = &stage.classes[id];
        let eligible = stage.eligible(class);
        // The hosts that came back last are the emptiest.
        let (earlier, later) =
            eligible.split_at(eligible.partition_point(|host| Some(*host) <= self.last_opened));
        let mut found = 0;
        let hosts = earlier.iter().rev().chain(later.iter().rev()).enumerate().map_while(|(tried, host)| {
            let is_enough = eligible.len() > SMALL && (found >= CANDIDATES || (found > 0 && tried > SMALL));
            let takes = !is_enough && state.takes(class, *host);
            found += usize::from(takes);
            (!is_enough).then_some(takes.then_some(*host))
        });
        let noise = if self.seed % 4 == 3 { 100.0 } else { 0.02 * self.seed as f64 };
        let score = |host: HostId| {
            let shares = class.demand.iter().filter_map(|(resource, _)| match stage.resources[*resource] {
                it @ Resource::Allocatable("cpu" | "memory") => Some(
                    state.free(host, *resource) as f64 / it.capacity(&stage.hosts[host], None).max(1) as f64,
                ),
                _ => None,
            });
            let alike = state.tenants[host]
                .iter()
                .filter(|pod| stage.class_of(**pod).workload == class.workload)
                .count();
            shares.sum::<f64>() / 2.0 - 0.2 * alike as f64
        };
        let scored = hosts.flatten().map(|host| (score(host) + noise * self.chance.fraction(), host));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, host)| host)
    }
}

/// Whether some of the budget's pods were evicted for good.
fn has_lost(state: &State, guard: GuardId) -> bool {
    let stage = state.stage;
    let classes = stage.guards[guard].classes.iter().map(|id| &stage.classes[*id]);
    let mut bare = classes.filter(|class| class.motion == Motion::Lost).flat_map(|class| &class.pods);
    bare.any(|pod| state.seats[*pod] == Seat::Gone)
}
