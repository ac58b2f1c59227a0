//! Tracks which phase a drain is in, and which hosts are being drained.

use crate::classes::{OnEviction, PodId};
use crate::hosts::{AfterDrain, HostId, NodeDrain, Phase};
use crate::state::{State, Status};

#[derive(Clone, Default, Hash)]
pub struct Progress {
    phase: usize,
    /// How many of the phase's drains have begun. `None` until the phase itself has begun.
    begun: Option<usize>,
    pub window: Vec<Slot>,
}

/// A host that is being drained or upgraded.
#[derive(Clone, Copy, Hash)]
pub struct Slot {
    drain: usize,
    pub host: HostId,
    /// The host is empty, and is being upgraded.
    pub is_upgrading: bool,
}

/// What a step of the rollout changed, which may let pending pods be scheduled.
#[derive(Default)]
pub struct StepEffects {
    /// The hosts that became schedulable.
    pub opened: Vec<HostId>,
    /// The pods that were still on a deleted host, and whose replacements are now pending.
    pub displaced: Vec<PodId>,
}

impl Progress {
    pub fn is_over(&self, phases: &[Phase]) -> bool {
        self.phase >= phases.len()
    }

    pub fn is_serial(&self, phases: &[Phase]) -> bool {
        phases.get(self.phase).is_none_or(|phase| phase.window == 1)
    }

    pub fn is_idle(&self) -> bool {
        self.window.is_empty()
    }

    /// Begins the phase, starts as many drains as its window allows, or ends it. Returns `None` if none of those is
    /// possible.
    pub fn advance(&mut self, phases: &[Phase], state: &mut State) -> Option<StepEffects> {
        let phase = phases.get(self.phase)?;
        let Some(begun) = self.begun else {
            self.begun = Some(0);
            phase.joining.iter().for_each(|host| state.set_status(*host, Status::Schedulable));
            for drain in phase.drains.iter().filter(|_| phase.cordons_all_first) {
                state.set_status(drain.host, Status::Cordoned);
            }
            return Some(StepEffects { opened: phase.joining.clone(), ..StepEffects::default() });
        };
        if begun == phase.drains.len() && self.is_idle() {
            *self = Self { phase: self.phase + 1, ..Self::default() };
            return Some(StepEffects::default());
        }
        let before = self.window.len();
        for (drain, NodeDrain { host, .. }) in
            phase.drains.iter().copied().enumerate().skip(begun).take(phase.window - before)
        {
            state.set_status(host, Status::Draining);
            self.window.push(Slot { drain, host, is_upgrading: false });
            self.begun = Some(drain + 1);
        }
        (self.window.len() > before).then(StepEffects::default)
    }

    /// Starts the upgrade of an empty host, or finishes one that has started. Returns `None` if the host still has
    /// pods to evict.
    pub fn advance_host(
        &mut self,
        slot_index: usize,
        phases: &[Phase],
        state: &mut State,
    ) -> Option<StepEffects> {
        let slot = self.window.get_mut(slot_index)?;
        let NodeDrain { host, after_drain } = *phases.get(self.phase)?.drains.get(slot.drain)?;
        let mut effects = StepEffects::default();
        if slot.is_upgrading {
            self.window.remove(slot_index);
            match after_drain {
                AfterDrain::Returns => effects.opened.push(host),
                AfterDrain::ReturnsCordoned => state.set_status(host, Status::Cordoned),
                AfterDrain::Leaves(replacement) => effects.opened.extend(replacement),
            }
            effects.opened.iter().for_each(|host| state.set_status(*host, Status::Schedulable));
        } else if state.pods_to_evict(host).next().is_some() {
            return None;
        } else {
            slot.is_upgrading = true;
            if let AfterDrain::Leaves(_) = after_drain {
                effects.displaced.clone_from(&state.pods_on_host[host]);
                effects.displaced.retain(|pod| {
                    state.model.class_of(*pod).on_eviction != OnEviction::Stays && state.evict(*pod)
                });
                state.set_status(host, Status::Absent);
            }
        }
        Some(effects)
    }
}
