//! How far through its script a drain is.

use super::classes::{Motion, PodId};
use super::hosts::{Act, Fate, HostId, Turn};
use super::state::{State, Status};

#[derive(Clone, Default, Hash)]
pub struct Progress {
    act: usize,
    /// How many of the act's turns have begun. `None` before the act has.
    begun: Option<usize>,
    pub window: Vec<Slot>,
}

#[derive(Clone, Copy, Hash)]
pub struct Slot {
    turn: usize,
    pub host: HostId,
    /// It is empty, and is being upgraded.
    pub is_away: bool,
}

/// What changed for the pods that wait.
#[derive(Default)]
pub struct News {
    pub opened: Vec<HostId>,
    pub displaced: Vec<PodId>,
}

impl Progress {
    pub fn is_over(&self, script: &[Act]) -> bool {
        self.act >= script.len()
    }

    pub fn is_serial(&self, script: &[Act]) -> bool {
        script.get(self.act).is_none_or(|act| act.window == 1)
    }

    pub fn is_idle(&self) -> bool {
        self.window.is_empty()
    }

    /// Begins an act, fills its window or ends it. `None` if there is none of that to do.
    pub fn go_on(&mut self, script: &[Act], state: &mut State) -> Option<News> {
        let act = script.get(self.act)?;
        let Some(begun) = self.begun else {
            self.begun = Some(0);
            act.joining.iter().for_each(|host| state.set_status(*host, Status::Open));
            for turn in act.turns.iter().filter(|_| act.closes_all_first) {
                state.set_status(turn.host, Status::Closed);
            }
            return Some(News { opened: act.joining.clone(), ..News::default() });
        };
        if begun == act.turns.len() && self.is_idle() {
            *self = Self { act: self.act + 1, ..Self::default() };
            return Some(News::default());
        }
        let before = self.window.len();
        for (turn, Turn { host, .. }) in
            act.turns.iter().copied().enumerate().skip(begun).take(act.window - before)
        {
            state.set_status(host, Status::Draining);
            self.window.push(Slot { turn, host, is_away: false });
            self.begun = Some(turn + 1);
        }
        (self.window.len() > before).then(News::default)
    }

    /// Takes a host that is empty away, or brings one back that is away. `None` if it is still being drained.
    pub fn turn_over(&mut self, place: usize, script: &[Act], state: &mut State) -> Option<News> {
        let slot = self.window.get_mut(place)?;
        let Turn { host, fate } = *script.get(self.act)?.turns.get(slot.turn)?;
        let mut news = News::default();
        if slot.is_away {
            self.window.remove(place);
            match fate {
                Fate::Returns => news.opened.push(host),
                Fate::ReturnsCordoned => state.set_status(host, Status::Closed),
                Fate::Leaves(successor) => news.opened.extend(successor),
            }
            news.opened.iter().for_each(|host| state.set_status(*host, Status::Open));
        } else if state.due(host).next().is_some() {
            return None;
        } else {
            slot.is_away = true;
            if let Fate::Leaves(_) = fate {
                news.displaced.clone_from(&state.tenants[host]);
                news.displaced
                    .retain(|pod| state.stage.class_of(*pod).motion != Motion::Fixed && state.evict(*pod));
                state.set_status(host, Status::Absent);
            }
        }
        Some(news)
    }
}
