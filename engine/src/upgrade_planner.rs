//! Chooses the release to upgrade an add-on to for one Kubernetes hop. Both findings' fixes and proposed routes use it.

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
    /// Returns the highest severity among the pitfalls of upgrading the add-on from `was` to `release`, once the
    /// cluster has been upgraded from `from` to `on`.
    pub fn worst_pitfall_severity(
        &self,
        from: &Version,
        on: &Version,
        was: &Version,
        release: &Version,
    ) -> Option<Severity> {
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

    /// Returns the upgrades that take the add-on to the nearest release that is compatible and has no pitfall above a
    /// note. They come before the hop if a release supports both of its Kubernetes versions. The list is empty if no
    /// release is suitable.
    pub fn moves(&self, version: &Version, from: &Version, to: &Version) -> Vec<Move> {
        let addon = self.addon;
        // This returns `Some(None)` if the add-on can go straight to `release`, `Some(Some(step))` if it must go
        // through one intermediate release, and `None` if neither is safe.
        let path_to = |release: &Version, on: &Version| {
            let is_safe = |was: &Version, release: &Version| {
                self.worst_pitfall_severity(from, on, was, release)
                    .max(self.worst_pitfall_severity(from, to, release, release))
                    <= Some(Note)
            };
            let mut between = addon
                .releases
                .iter()
                .map(Row::release)
                .filter(|step| step.compare(version).is_gt() && step.compare(release).is_lt());
            is_safe(version, release)
                .then_some(None)
                .or_else(|| between.rfind(|step| is_safe(version, step) && is_safe(step, release)).map(Some))
        };
        let spanning = addon.nearest(version, &[from, to], |release| path_to(release, from).is_some());
        let Some(release) =
            spanning.or_else(|| addon.nearest(version, &[to], |release| path_to(release, to).is_some()))
        else {
            return Vec::new();
        };
        let (step, mut was) =
            (path_to(release, if spanning.is_some() { from } else { to }).flatten(), version);
        let to_move = |next| Move {
            name: addon.name.clone(),
            from: std::mem::replace(&mut was, next).clone(),
            to: next.clone(),
            before: spanning.is_some() || next != release,
        };
        step.into_iter().chain([release]).map(to_move).collect()
    }
}
