//! Is each add-on's release made for every Kubernetes that it will run on?

mod essential_removed;
mod known_to_fail;

mod unsupported;

use std::collections::BTreeSet;

use holdshort_engine::Rule;
use holdshort_engine::inventory::{ComponentFacts, ComponentInventory, Hop, Instance, ManagedBy};
use holdshort_engine::knowledge::{Addon, Fit};
use holdshort_engine::prelude::*;
use holdshort_engine::upgrade_planner::AddonUpgradePlanner;
use holdshort_model::Version;

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::of::<essential_removed::EssentialRemoved>(),
        Rule::of::<known_to_fail::KnownToFail>(),
        Rule::of::<unsupported::Unsupported>(),
    ]
}

/// A release of an add-on, at the first stop where it fares like that.
struct Incompatibility<'a> {
    addon: &'a Addon,
    instance: Instance<'a>,
    version: Version,
    from: Option<&'a Version>,
    stop: &'a Version,
    fit: Fit<'a>,
}

fn incompatibilities<'a>(
    change: &'a Change,
    component_facts: ComponentFacts<'a>,
    out: &mut Outcome,
) -> Result<Vec<Incompatibility<'a>>, Gap> {
    change.hops()?;
    let (mut incompatibilities, hops) = (Vec::<Incompatibility>::new(), Hop::all(change));
    for addon in &change.knowledge.addons {
        let (inventory, mut told) =
            (ComponentInventory::of(addon.naming(), change, component_facts), BTreeSet::new());
        let mut judged = BTreeSet::new();
        for &Hop { from, to } in &hops {
            inventory.unseen_at(to).into_iter().for_each(|gap| out.gap(gap));
            let early = inventory.early(to).map(|instance| (instance, from));
            for (instance, stop) in early.chain(inventory.at(to).into_iter().map(|instance| (instance, to))) {
                let Some(stop) = stop.filter(|_| instance.managed_by != ManagedBy::Platform) else {
                    continue;
                };
                let Some(version) =
                    out.or_gap(instance.version.clone().ok_or_else(|| instance.version_gap()))
                else {
                    continue;
                };
                judged.insert(version.to_string());
                let fit = addon.fit(&version, stop);
                let kind = match fit {
                    Fit::Within => continue,
                    // The upgrade only brings it nearer to its range.
                    Fit::TooNew(_) if instance.managed_by != ManagedBy::Plan => continue,
                    Fit::Fails(_) => "fails",
                    Fit::BeyondTable => "beyond",
                    Fit::TooOld(_) | Fit::TooNew(_) => "outside",
                };
                // An add-on's workloads move together.
                if told.insert((version.to_string(), kind)) {
                    incompatibilities.push(Incompatibility {
                        addon,
                        instance: instance.clone(),
                        version,
                        from,
                        stop,
                        fit,
                    });
                }
            }
        }
        out.examined(judged.len());
    }
    Ok(incompatibilities)
}

impl Incompatibility<'_> {
    fn fix(&self, change: &Change, component_facts: ComponentFacts) -> String {
        let Self { addon, instance, version, stop, .. } = self;
        let (name, to) = (&addon.name, stop.minor());
        let none = || {
            format!("As of {}, no sound release of {name} is for {to}. Look for a newer one.", addon.as_of)
        };
        let Some(from) = self.from.filter(|from| from.minor() != to) else {
            return addon
                .nearest(version, &[stop], |_| true)
                .map_or_else(none, |release| format!("Use {name} {release}."));
        };
        let moves = AddonUpgradePlanner {
            change,
            component_facts,
            pitfalls: change.pitfalls,
            addon,
            running: instance,
        }
        .moves(version, from, stop);
        let Some((last, earlier)) = moves.split_last() else { return none() };
        let each = |say: fn(&Version) -> String| String::from_iter(earlier.iter().map(|step| say(&step.to)));
        if last.before {
            let through = each(|step| format!(" through {step}"));
            format!("Move {name}{through} to {} first, which is for both {} and {to}.", last.to, from.minor())
        } else {
            let first = each(|step| format!(" to {step} first, and"));
            format!(
                "No sound release of {name} is for both sides of this hop. Move it{first} to {} as soon as the cluster is at {to}.",
                last.to
            )
        }
    }
}
