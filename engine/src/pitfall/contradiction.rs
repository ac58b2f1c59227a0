//! Decides whether any cluster and change could meet a set of conditions. In doubt the answer is yes, so that a
//! pitfall that can match is never refused.

use std::collections::BTreeSet;

use holdshort_model::Severity;
use holdshort_model::plan::Action;

use super::Pitfall;
use super::condition::{Condition, Setting};
use super::range::{Ranges, has_words, is_of_kubernetes};
use crate::platform::PlatformProfile;

/// The search can take exponential time, so it gives up after this many steps.
const MAX_STEPS: usize = 5_000;
/// It also gives up on this many conditions at once, or on ranges with this many boundaries.
const MAX_TERMS: usize = 128;
const MAX_BOUNDARIES: usize = 500;

/// A condition, and the answer that it must give.
type Term<'a> = (&'a Condition, bool);

/// One way to meet the conditions, with a branch of each `any` chosen so far.
#[derive(Clone)]
struct Branch<'a> {
    /// None of these is a `not`, an `any` or an `all`.
    chosen: Vec<Term<'a>>,
    pending: Vec<Term<'a>>,
}

pub fn can_all_hold<'a>(
    pitfall: &Pitfall,
    platforms: &[&PlatformProfile],
    conditions: impl IntoIterator<Item = &'a Condition>,
) -> bool {
    let pending = conditions.into_iter().map(|condition| (condition, true)).collect();
    let mut branches = vec![Branch { chosen: Vec::new(), pending }];
    for _ in 0..MAX_STEPS {
        let Some(mut branch) = branches.pop() else { return false };
        if branch.chosen.len() + branch.pending.len() > MAX_TERMS {
            return true;
        }
        match branch.pending.pop() {
            None if is_consistent(pitfall, platforms, &branch.chosen) => return true,
            None => continue,
            Some((Condition::Not(inner), holds)) => branch.pending.push((inner, !holds)),
            Some((Condition::All(parts), holds @ true) | (Condition::Any(parts), holds @ false)) => {
                branch.pending.extend(parts.iter().map(|part| (part, holds)));
            }
            Some((Condition::All(parts) | Condition::Any(parts), holds)) => {
                if branches.len() + parts.len() > MAX_STEPS {
                    return true;
                }
                for part in parts {
                    let mut choice = branch.clone();
                    choice.pending.push((part, holds));
                    branches.push(choice);
                }
                continue;
            }
            Some((condition, true)) if condition.names_nothing() => continue,
            Some(term) => branch.chosen.push(term),
        }
        branches.push(branch);
    }
    true
}

fn is_consistent(pitfall: &Pitfall, platforms: &[&PlatformProfile], terms: &[Term]) -> bool {
    let allows = |test: &dyn Fn(&Condition) -> Option<bool>| {
        terms.iter().all(|(condition, holds)| test(condition).is_none_or(|answer| answer == *holds))
    };
    let allows_platform = |profile: &&&PlatformProfile| {
        allows(&|condition| match condition {
            Condition::Platform(platforms) => Some(platforms.contains(&profile.platform())),
            _ => None,
        })
    };
    let allows_action = |action: Action| {
        allows(&|condition| match condition {
            Condition::Action(wanted) => Some(*wanted == action),
            // Nothing runs before a create.
            Condition::From(_) | Condition::Was(_) if action == Action::Create => Some(false),
            _ => None,
        })
    };
    let versions = Versions::of(pitfall, terms);
    let possible = Vec::from_iter(platforms.iter().filter(allows_platform));
    let may_go_back_a_minor =
        possible.iter().any(|profile| profile.versions.downgrade.by_one_minor < Severity::Blocker);
    !possible.is_empty()
        && ((allows_action(Action::Create) && versions.allow_create())
            || (allows_action(Action::Upgrade) && versions.allow_upgrade(may_go_back_a_minor)))
        && terms.iter().all(|(condition, holds)| !holds || can_hold_among(condition, terms))
}

/// Whether a condition that must hold, and is not about the platform, the action or the hop, fits the others.
fn can_hold_among(condition: &Condition, terms: &[Term]) -> bool {
    let denied = || terms.iter().filter(|(_, holds)| !holds).map(|(condition, _)| *condition);
    // A cluster has many nodes and workloads, so only a denial can contradict a condition about one of them.
    let has_undenied = |texts: &[String], covers: fn(&str, &str) -> bool| {
        let alike =
            denied().filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(condition));
        let denied_texts = Vec::from_iter(alike.flat_map(texts_of));
        texts.iter().any(|text| !denied_texts.iter().any(|denied| covers(text, denied)))
    };
    match condition {
        Condition::Region(regions) => regions.iter().any(|region| {
            terms.iter().all(|(other, holds)| match other {
                Condition::Region(listed) => listed.iter().any(|it| it.eq_ignore_ascii_case(region)) == *holds,
                _ => true,
            })
        }),
        Condition::Os(texts) | Condition::Kernel(texts) => {
            has_undenied(texts, |text, denied| text.to_lowercase().contains(&denied.to_lowercase()))
        }
        Condition::Build(words) => has_undenied(words, has_words),
        Condition::Arch(_) | Condition::Runs(_) | Condition::RunsKind(_) => {
            has_undenied(texts_of(condition), |text, denied| text == denied)
        }
        Condition::Env(own) | Condition::Flag(own) => {
            let alike = terms.iter().filter_map(|(other, holds)| match (condition, other) {
                (Condition::Env(_), Condition::Env(other)) | (Condition::Flag(_), Condition::Flag(other)) => {
                    (other.key() == own.key()).then_some((other, *holds))
                }
                _ => None,
            });
            can_be_set(&Vec::from_iter(alike))
        }
        Condition::Was(ranges) => {
            let others = denied().filter_map(|other| match other {
                Condition::Was(ranges) => Some((ranges, false)),
                _ => None,
            });
            has_member(&Vec::from_iter(others.chain([(ranges, true)])), |_| true)
        }
        Condition::Component(own) => {
            let mut bounds = Vec::from_iter(own.version.iter().map(|ranges| (ranges, true)));
            for other in denied() {
                match other {
                    Condition::Component(other) if other.name == own.name && other.images == own.images => {
                        let Some(ranges) = &other.version else { return false };
                        bounds.push((ranges, false));
                    }
                    _ => {}
                }
            }
            own.version.is_none() || has_member(&bounds, |_| true)
        }
        Condition::LacksRegion(own) => !denied().any(
            |other| matches!(other, Condition::LacksRegion(other) if other.table == own.table && other.sdk == own.sdk),
        ),
        _ => true,
    }
}

fn texts_of(condition: &Condition) -> &[String] {
    match condition {
        Condition::Os(texts) | Condition::Kernel(texts) => texts,
        other => other.names().map_or(&[], |(names, _)| names),
    }
}

/// Whether one value of a variable or a flag gives each of these conditions its answer.
fn can_be_set(terms: &[(&Setting, bool)]) -> bool {
    let wanted = || terms.iter().filter(|(_, holds)| *holds).map(|(setting, _)| setting);
    // A NUL keeps this value apart from every value that a condition lists.
    let with_all_parts: String =
        wanted().map(|setting| format!("\0{}", setting.contains.as_deref().unwrap_or_default())).collect();
    let mut values = wanted().flat_map(|setting| &setting.one_of).chain([&with_all_parts]);
    values.any(|value| {
        terms.iter().all(|(setting, holds)| {
            let is_listed = setting.one_of.iter().any(|listed| listed.eq_ignore_ascii_case(value));
            // `one_of` allows the value in any case, so it may have a wanted part in another case than this.
            let has_part = setting.contains.as_ref().is_some_and(|part| {
                value.contains(part) || (*holds && value.to_lowercase().contains(&part.to_lowercase()))
            });
            let answer = if setting.needs_value() { is_listed || has_part } else { !value.is_empty() };
            answer == *holds
        })
    })
}

/// Ranges, and whether a version must be in them or outside them.
type Bound<'a> = (&'a Ranges, bool);

/// What the conditions ask of the component's version, and of Kubernetes' before and after the hop.
#[derive(Default)]
struct Versions<'a> {
    own: Vec<Bound<'a>>,
    from: Vec<Bound<'a>>,
    to: Vec<Bound<'a>>,
}

impl<'a> Versions<'a> {
    fn of(pitfall: &'a Pitfall, terms: &[Term<'a>]) -> Self {
        let mut versions = Self::default();
        versions.own.extend(pitfall.affected.iter().map(|affected| (&affected.value, true)));
        for &(condition, holds) in terms {
            match condition {
                Condition::Version(ranges) => versions.own.push((ranges, holds)),
                Condition::From(ranges) => versions.from.push((ranges, holds)),
                Condition::Was(ranges) if pitfall.is_of_kubernetes() => versions.from.push((ranges, holds)),
                Condition::To(ranges) => versions.to.push((ranges, holds)),
                _ => {}
            }
        }
        if pitfall.is_of_kubernetes() {
            versions.to.append(&mut versions.own);
        }
        versions
    }

    fn allow_create(&self) -> bool {
        has_member(&self.own, |_| true) && has_member(&self.to, is_of_kubernetes)
    }

    /// A hop may go back to an earlier patch. Only some platforms allow one to the minor before.
    fn allow_upgrade(&self, may_go_back_a_minor: bool) -> bool {
        let Some(mut candidates) = candidates(self.from.iter().chain(&self.to)) else { return true };
        candidates.retain(is_of_kubernetes);
        let Some(earliest) = candidates.iter().find(|version| is_within(&self.from, version)) else {
            return false;
        };
        let lowest_end =
            semver::Version::new(1, earliest.minor.saturating_sub(may_go_back_a_minor.into()), 0);
        candidates.insert(lowest_end.clone());
        self.allow_create() && candidates.range(lowest_end..).any(|version| is_within(&self.to, version))
    }
}

/// The only versions that need to be tried. `None` if there are too many.
fn candidates<'a>(bounds: impl Iterator<Item = &'a Bound<'a>>) -> Option<BTreeSet<semver::Version>> {
    let all = Vec::from_iter(bounds.flat_map(|(ranges, _)| ranges.boundaries()).take(MAX_BOUNDARIES));
    let first_of_kubernetes = semver::Version::new(1, 0, 0);
    (all.len() < MAX_BOUNDARIES).then(|| all.into_iter().chain([first_of_kubernetes]).collect())
}

fn is_within(bounds: &[Bound], version: &semver::Version) -> bool {
    bounds.iter().all(|(ranges, holds)| ranges.matches(version) == *holds)
}

fn has_member(bounds: &[Bound], exists: fn(&semver::Version) -> bool) -> bool {
    candidates(bounds.iter()).is_none_or(|candidates| {
        candidates.iter().any(|version| exists(version) && is_within(bounds, version))
    })
}
