//! An exhaustive search of a small drain: tries every order of evictions and every placement, looking for one that
//! finishes.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::classes::{Health, OnEviction, PodId};
use crate::hosts::{Phase, plan_phases};
use crate::model::ClusterModel;
use crate::progress::Progress;
use crate::state::{Assumptions, Placement, State};

const MAX_PODS: usize = 100;
const MAX_STATES: usize = 200_000;
const MAX_WORK: u64 = 30_000_000;
const MAX_DEPTH: usize = 600;

/// Returns false if some order finishes the drain, and also if there are too many orders to try.
pub fn always_stalls(model: &ClusterModel) -> bool {
    let moves = |pod: &PodId| {
        model.class_of(*pod).on_eviction != OnEviction::Stays
            && model.pods[*pod].host.is_none_or(|host| model.rollout(host).is_some())
    };
    let moving: Vec<_> = model.pods.ids().filter(moves).collect();
    if !model.schedule.is_ordered || moving.len() > MAX_PODS {
        return false;
    }
    let (mut state, phases) =
        (State::new(model, Assumptions::Optimistic), plan_phases(model.schedule, &model.pool_nodes, None));
    state.undo_log = Some(Vec::new());
    let work_limit = model.work.get() + MAX_WORK;
    !Search { state, phases: &phases, moving, seen: HashSet::new(), work_limit }
        .may_finish(&Progress::default(), 0)
}

struct Search<'r, 's, 'a> {
    state: State<'s, 'a>,
    phases: &'r [Phase],
    moving: Vec<PodId>,
    seen: HashSet<u64>,
    work_limit: u64,
}

impl Search<'_, '_, '_> {
    /// Whether some sequence of choices finishes the drain from this state. Also true once the search is over its
    /// limits, because a stall is then not proved.
    fn may_finish(&mut self, progress: &Progress, depth: usize) -> bool {
        let (model, phases) = (self.state.model, self.phases);
        let is_over_limit =
            self.seen.len() > MAX_STATES || model.work.get() > self.work_limit || depth > MAX_DEPTH;
        if progress.is_over(phases) || is_over_limit {
            return true;
        }
        let mut hasher = DefaultHasher::new();
        (self.state.digest, progress).hash(&mut hasher);
        if !self.seen.insert(hasher.finish()) {
            return false;
        }
        let mut classes = BTreeSet::new();
        let waiting = self.moving.iter().filter(|pod| self.state.placements[**pod] == Placement::Pending);
        let placements: Vec<_> = waiting
            .filter(|pod| classes.insert(model.pods[**pod].class))
            .flat_map(|pod| self.state.hosts_for(model.class_of(*pod)).map(|host| (*pod, host)))
            .collect();
        let to_evict = progress.window.iter().flat_map(|slot| self.state.pods_to_evict(slot.host));
        let evictions: Vec<_> = to_evict.filter(|pod| self.state.may_evict(*pod)).collect();
        // Scheduling takes seconds and a node's upgrade takes minutes, so pods are placed first. The two can
        // interleave only while several nodes are out.
        let is_settled = placements.is_empty();
        let may_advance_rollout = is_settled || !(progress.is_serial(phases) || progress.is_idle());
        // Applies a change, searches on from there, and undoes the change. Returns `None` if the change was not
        // possible.
        let mut attempt = |change: &dyn Fn(&mut Progress, &mut State) -> bool| {
            let (mut next, mark) = (progress.clone(), self.state.undo_log.as_ref().map_or(0, Vec::len));
            let finishes = change(&mut next, &mut self.state).then(|| self.may_finish(&next, depth + 1));
            self.state.rewind(mark);
            finishes
        };
        match may_advance_rollout
            .then(|| attempt(&|progress, state| progress.advance(phases, state).is_some()))
            .flatten()
        {
            Some(finishes) if finishes || is_settled => return finishes,
            _ => {}
        }
        let mut slot_indexes = 0..if may_advance_rollout { progress.window.len() } else { 0 };
        slot_indexes.any(|slot_index| {
            attempt(&|progress, state| progress.advance_host(slot_index, phases, state).is_some())
                == Some(true)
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
