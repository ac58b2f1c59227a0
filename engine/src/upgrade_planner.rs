//! Which release takes an add-on across a hop, for a finding's fix and for a route alike.

use std::sync::Arc;

use holdshort_model::report::Move;
use holdshort_model::{Severity, Version};

use crate::inventory::{ComponentFacts, Hop, Instance};
use crate::knowledge::{Addon, Row};
use crate::pitfall::Pitfall;
use crate::prelude::*;

pub struct AddonUpgradePlanner<'a> {
    pub change: &'a Change<'a>,
    pub component_facts: ComponentFacts<'a>,
    pub pitfalls: &'a [Arc<Pitfall>],
    pub addon: &'a Addon,
    pub running: &'a Instance<'a>,
}

impl AddonUpgradePlanner<'_> {
    /// The worst pitfall of going from `was` to `release`, once the cluster has gone from `from` to `on`.
    pub fn worst(&self, from: &Version, on: &Version, was: &Version, release: &Version) -> Option<Severity> {
        let (hop, was) = (Hop { from: Some(from), to: Some(on) }, self.running.moved_to(was));
        let severity = |pitfall: &Arc<Pitfall>| {
            pitfall.severity_of_move(
                self.change,
                self.component_facts,
                hop,
                (&self.addon.name, &was, release),
            )
        };
        self.pitfalls.iter().filter_map(severity).max()
    }

    /// To the nearest sound release: before the hop if one is for both sides of it. Empty if there is none.
    pub fn moves(&self, version: &Version, from: &Version, to: &Version) -> Vec<Move> {
        let addon = self.addon;
        // Straight there, or through one release that the jump must not skip.
        let way = |release: &Version, on: &Version| {
            let is_sound = |was: &Version, release: &Version| {
                self.worst(from, on, was, release).max(self.worst(from, to, release, release)) <= Some(Note)
            };
            let mut between = addon
                .releases
                .iter()
                .map(Row::release)
                .filter(|step| step.compare(version).is_gt() && step.compare(release).is_lt());
            is_sound(version, release).then_some(None).or_else(|| {
                between.rfind(|step| is_sound(version, step) && is_sound(step, release)).map(Some)
            })
        };
        let spanning = addon.nearest(version, &[from, to], |release| way(release, from).is_some());
        let Some(release) =
            spanning.or_else(|| addon.nearest(version, &[to], |release| way(release, to).is_some()))
        else {
            return Vec::new();
        };
        let (step, mut was) = (way(release, if spanning.is_some() { from } else { to }).flatten(), version);
        let to_move = |next| Move {
            name: addon.name.clone(),
            from: std::mem::replace(&mut was, next).clone(),
            to: next.clone(),
            before: spanning.is_some() || next != release,
        };
        step.into_iter().chain([release]).map(to_move).collect()
    }
}
