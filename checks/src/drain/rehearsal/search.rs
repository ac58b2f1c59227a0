//! Tries every order of evictions and every placement of a small drain, in search of one that ends.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::classes::{Health, Motion, PodId};
use super::hosts::{Act, script};
use super::progress::Progress;
use super::stage::Stage;
use super::state::{Mood, Seat, State};

const MOST_PODS: usize = 100;
const MOST_STATES: usize = 200_000;
const MOST_WORK: u64 = 30_000_000;
const DEEPEST: usize = 600;

/// False if a way through was found, and also if there are too many to try.
pub fn stalls_every_way(stage: &Stage) -> bool {
    let moves = |pod: &PodId| {
        stage.class_of(*pod).motion != Motion::Fixed
            && stage.pods[*pod].host.is_none_or(|host| stage.round(host).is_some())
    };
    let moving: Vec<_> = stage.pods.ids().filter(moves).collect();
    if !stage.schedule.is_ordered || moving.len() > MOST_PODS {
        return false;
    }
    let (mut state, script) = (State::new(stage, Mood::Hopeful), script(stage.schedule, &stage.casts, None));
    state.trail = Some(Vec::new());
    let last_work = stage.work.get() + MOST_WORK;
    !Search { state, script: &script, moving, seen: HashSet::new(), last_work }
        .may_end(&Progress::default(), 0)
}

struct Search<'r, 's, 'a> {
    state: State<'s, 'a>,
    script: &'r [Act],
    moving: Vec<PodId>,
    seen: HashSet<u64>,
    last_work: u64,
}

impl Search<'_, '_, '_> {
    fn may_end(&mut self, progress: &Progress, depth: usize) -> bool {
        let (stage, script) = (self.state.stage, self.script);
        let is_too_much =
            self.seen.len() > MOST_STATES || stage.work.get() > self.last_work || depth > DEEPEST;
        if progress.is_over(script) || is_too_much {
            return true;
        }
        let mut hasher = DefaultHasher::new();
        (self.state.digest, progress).hash(&mut hasher);
        if !self.seen.insert(hasher.finish()) {
            return false;
        }
        let mut classes = BTreeSet::new();
        let waiting = self.moving.iter().filter(|pod| self.state.seats[**pod] == Seat::Waiting);
        let placements: Vec<_> = waiting
            .filter(|pod| classes.insert(stage.pods[**pod].class))
            .flat_map(|pod| self.state.hosts_for(stage.class_of(*pod)).map(|host| (*pod, host)))
            .collect();
        let due = progress.window.iter().flat_map(|slot| self.state.due(slot.host));
        let evictions: Vec<_> = due.filter(|pod| self.state.may_evict(*pod)).collect();
        // The scheduler takes seconds and a node minutes. Only while several nodes are out can the two interleave.
        let is_settled = placements.is_empty();
        let may_turn = is_settled || !(progress.is_serial(script) || progress.is_idle());
        let mut attempt = |change: &dyn Fn(&mut Progress, &mut State) -> bool| {
            let (mut next, mark) = (progress.clone(), self.state.trail.as_ref().map_or(0, Vec::len));
            let ends = change(&mut next, &mut self.state).then(|| self.may_end(&next, depth + 1));
            self.state.rewind(mark);
            ends
        };
        match may_turn.then(|| attempt(&|progress, state| progress.go_on(script, state).is_some())).flatten()
        {
            Some(ends) if ends || is_settled => return ends,
            _ => {}
        }
        let mut places = 0..if may_turn { progress.window.len() } else { 0 };
        places.any(|place| {
            attempt(&|progress, state| progress.turn_over(place, script, state).is_some()) == Some(true)
        }) || placements.into_iter().any(|(pod, host)| {
            attempt(&|_, state| {
                state.place(pod, host, Health::Ready);
                true
            }) == Some(true)
        }) || evictions.into_iter().any(|pod| {
            attempt(&|_, state| {
                state.evict(pod);
                true
            }) == Some(true)
        })
    }
}
