//! Proposes an upgrade route to the target: one minor version at a time, on the patch with the fewest known pitfalls,
//! with add-on upgrades in between.

use std::iter::successors;
use std::sync::Arc;

use holdshort_model::report::{Route, Stop};
use holdshort_model::{Area, Finding, Minor, Severity, Version};

use crate::inventory::{ComponentFacts, ComponentInventory, Hop, ManagedBy};
use crate::knowledge::Fit;
use crate::pitfall::Pitfall;
use crate::prelude::*;
use crate::upgrade_planner::AddonUpgradePlanner;
use crate::{Rule, Tag};

const MAX_HOPS: i64 = 40;

/// Whether a route could avoid the finding.
pub fn may_avoid(finding: &Finding, rules: &[Rule]) -> bool {
    let is_about_a_release = finding.area() == Area::Pitfall
        && (finding.subject == "Component/kubernetes" || finding.severity == Blocker);
    let is_tagged =
        || rules.iter().any(|rule| rule.has_tag(Tag::AvoidableByRoute) && rule.id() == finding.check);
    finding.severity > Note && (is_about_a_release || is_tagged())
}

/// Proposes a route. Returns `None` if no route is better than the plan.
pub fn propose(change: &Change, component_facts: ComponentFacts, pitfalls: &[Arc<Pitfall>]) -> Option<Route> {
    let (planned, target) = (change.hops().ok()?, change.to().ok()?.minor());
    let start = change.furthest().ok();
    let first = start.map_or(target, |start| start.minor().next().min(target));
    let hop_count = start.map_or(Some(0), |start| target.ahead_of(start.minor()))?;
    if !(0..=MAX_HOPS).contains(&hop_count) {
        return None;
    }
    let mut route = Route::default();
    for minor in successors(Some(first), |minor| (*minor < target).then(|| minor.next())) {
        let from = route.hops.last().map(|stop| &stop.to).or(start);
        let wanted = planned.iter().copied().rfind(|hop| hop.minor() == minor);
        route.hops.push(choose_stop(change, component_facts, pitfalls, from, minor, wanted)?);
    }
    move_addons(change, component_facts, pitfalls, start, &mut route);
    let is_as_planned = route.hops.iter().map(|stop| &stop.to).eq(planned)
        && route.hops.iter().all(|stop| stop.moves.is_empty());
    (!is_as_planned || !route.obstacles.is_empty()).then_some(route)
}

/// Chooses the patch of `minor` to stop at. That is the plan's own patch, unless others have fewer pitfalls, in which
/// case it is the newest of those.
fn choose_stop(
    change: &Change,
    component_facts: ComponentFacts,
    pitfalls: &[Arc<Pitfall>],
    from: Option<&Version>,
    minor: Minor,
    wanted: Option<&Version>,
) -> Option<Stop> {
    // A managed platform offers only some patches, and chooses one itself.
    let has_choice = !change.is_managed();
    let patches = change
        .releases()
        .patches(minor)
        .iter()
        .rev()
        .filter(|patch| has_choice && from.is_none_or(|from| patch.compare(from).is_gt()));
    let minor_only = minor.to_string().parse::<Version>().ok().filter(|_| patches.clone().next().is_none());
    let pitfalls_met = |to: &Version| -> Vec<(Severity, String)> {
        let of_hop = pitfalls.iter().filter_map(|pitfall| {
            Some((
                pitfall.severity_of_hop(change, component_facts, Hop { from, to: Some(to) })?,
                pitfall.check_id(),
            ))
        });
        of_hop.filter(|(severity, _)| *severity > Note).collect()
    };
    let candidates: Vec<_> =
        wanted.into_iter().chain(patches).chain(&minor_only).map(|to| (to, pitfalls_met(to))).collect();
    let (to, remaining) = candidates.iter().min_by_key(|(_, pitfalls_met)| {
        (pitfalls_met.iter().filter(|(severity, _)| *severity == Blocker).count(), pitfalls_met.len())
    })?;
    let avoided = candidates.first()?.1.iter().filter(|fault| !remaining.contains(fault));
    let id = |(_, id): &(Severity, String)| id.clone();
    Some(Stop {
        to: (*to).clone(),
        avoids: avoided.map(id).collect(),
        meets: remaining.iter().map(id).collect(),
        moves: Vec::new(),
    })
}

/// Adds add-on upgrades to the route, each as late and as small as possible. An add-on that the plan lists is left as
/// planned.
fn move_addons(
    change: &Change,
    component_facts: ComponentFacts,
    pitfalls: &[Arc<Pitfall>],
    start: Option<&Version>,
    route: &mut Route,
) {
    for addon in &change.knowledge.addons {
        let inventory = ComponentInventory::of(addon.naming(), change, component_facts);
        let movable = inventory
            .running
            .iter()
            .filter(|instance| instance.managed_by == ManagedBy::Nobody && inventory.planned.is_empty());
        let oldest = movable
            .filter_map(|instance| Some((instance, instance.version.as_ref()?)))
            .min_by_key(|(_, version)| version.sort_key());
        let Some(((running, version), mut from)) = oldest.zip(start) else { continue };
        let (upgrade_planner, mut version) =
            (AddonUpgradePlanner { change, component_facts, pitfalls, addon, running }, version.clone());
        for Stop { to, moves, .. } in &mut route.hops {
            if matches!(addon.fit(&version, to), Fit::Fails(_) | Fit::TooOld(_))
                || upgrade_planner.worst_pitfall_severity(from, to, &version, &version) == Some(Blocker)
            {
                let needed = upgrade_planner.moves(&version, from, to);
                let Some(last) = needed.last() else {
                    let (day, name, minor) = (addon.as_of, &addon.name, to.minor());
                    route.obstacles.push(format!(
                        "as of {day}, no known-good release of {name} supports Kubernetes {minor}"
                    ));
                    break;
                };
                version = last.to.clone();
                moves.extend(needed);
            }
            from = to;
        }
    }
}
