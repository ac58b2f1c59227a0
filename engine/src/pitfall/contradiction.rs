//! Decides whether any cluster and change could satisfy a set of pitfall conditions.
//!
//! The search expands `not`, `any` and `all` into lists of simple conditions, and looks for one list without a
//! contradiction. When it cannot decide, it answers yes, so that a pitfall that can match is never rejected.

use std::collections::BTreeSet;

use holdshort_model::Severity;
use holdshort_model::plan::Action;

use super::Pitfall;
use super::condition::{Condition, Setting};
use super::range::{Ranges, has_words, is_kubernetes_version};
use crate::platform::PlatformProfile;

/// The search can take exponential time, so it gives up after this many steps.
const MAX_STEPS: usize = 5_000;
/// The search also gives up on more conditions than this at once, or on ranges with `MAX_BOUNDARIES` boundaries.
const MAX_TERMS: usize = 128;
const MAX_BOUNDARIES: usize = 500;

/// A condition, and whether it must be true or false.
type Term<'a> = (&'a Condition, bool);

/// One candidate way to satisfy the conditions, in which one alternative has been chosen for each `any` so far.
#[derive(Clone)]
struct Branch<'a> {
    /// The simple conditions. None of them is a `not`, an `any` or an `all`.
    chosen: Vec<Term<'a>>,
    /// The conditions that have not been expanded yet.
    pending: Vec<Term<'a>>,
}

/// Returns false only if it is certain that the conditions cannot all be true at the same time.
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
            Some((condition, true)) if condition.can_never_hold() => continue,
            Some(term) => branch.chosen.push(term),
        }
        branches.push(branch);
    }
    true
}

/// Whether some platform, action and versions give each of these simple conditions its required value.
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
            // A cluster that is being created has no previous versions.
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

/// Whether a condition that must be true is compatible with the other terms. Conditions on the platform, the action and
/// the hop are checked by the caller.
fn can_hold_among(condition: &Condition, terms: &[Term]) -> bool {
    let negated = || terms.iter().filter(|(_, holds)| !holds).map(|(condition, _)| *condition);
    // A cluster has many nodes and workloads, so two conditions can match different ones. Only a negated condition can
    // contradict such a condition.
    let has_allowed_value = |texts: &[String], covers: fn(&str, &str) -> bool| {
        let same_kind =
            negated().filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(condition));
        let negated_texts = Vec::from_iter(same_kind.flat_map(texts_of));
        texts.iter().any(|text| !negated_texts.iter().any(|negated| covers(text, negated)))
    };
    match condition {
        Condition::Region(regions) => regions.iter().any(|region| {
            terms.iter().all(|(other, holds)| match other {
                Condition::Region(listed) => listed.iter().any(|it| it.eq_ignore_ascii_case(region)) == *holds,
                _ => true,
            })
        }),
        Condition::Os(texts) | Condition::Kernel(texts) => {
            has_allowed_value(texts, |text, negated| text.to_lowercase().contains(&negated.to_lowercase()))
        }
        Condition::Build(words) => has_allowed_value(words, has_words),
        Condition::Arch(_) | Condition::Runs(_) | Condition::RunsKind(_) => {
            has_allowed_value(texts_of(condition), |text, negated| text == negated)
        }
        Condition::Env(own) | Condition::Flag(own) => {
            let same_kind = terms.iter().filter_map(|(other, holds)| match (condition, other) {
                (Condition::Env(_), Condition::Env(other)) | (Condition::Flag(_), Condition::Flag(other)) => {
                    (other.key() == own.key()).then_some((other, *holds))
                }
                _ => None,
            });
            can_be_set(&Vec::from_iter(same_kind))
        }
        Condition::Was(ranges) => {
            let others = negated().filter_map(|other| match other {
                Condition::Was(ranges) => Some((ranges, false)),
                _ => None,
            });
            some_version_satisfies(&Vec::from_iter(others.chain([(ranges, true)])), |_| true)
        }
        Condition::Component(own) => {
            let mut bounds = Vec::from_iter(own.version.iter().map(|ranges| (ranges, true)));
            for other in negated() {
                match other {
                    Condition::Component(other) if other.name == own.name && other.images == own.images => {
                        let Some(ranges) = &other.version else { return false };
                        bounds.push((ranges, false));
                    }
                    _ => {}
                }
            }
            own.version.is_none() || some_version_satisfies(&bounds, |_| true)
        }
        Condition::LacksRegion(own) => !negated().any(
            |other| matches!(other, Condition::LacksRegion(other) if other.table == own.table && other.sdk == own.sdk),
        ),
        _ => true,
    }
}

fn texts_of(condition: &Condition) -> &[String] {
    match condition {
        Condition::Os(texts) | Condition::Kernel(texts) => texts,
        other => other.names_with_validator().map_or(&[], |(names, _)| names),
    }
}

/// Whether a single value of an environment variable or flag can give each of these conditions its required result.
fn can_be_set(terms: &[(&Setting, bool)]) -> bool {
    let wanted = || terms.iter().filter(|(_, holds)| *holds).map(|(setting, _)| setting);
    // This value contains every required substring. The NUL characters make it differ from every value in a `one_of`.
    let with_all_parts: String =
        wanted().map(|setting| format!("\0{}", setting.contains.as_deref().unwrap_or_default())).collect();
    let mut values = wanted().flat_map(|setting| &setting.one_of).chain([&with_all_parts]);
    values.any(|value| {
        terms.iter().all(|(setting, holds)| {
            let is_listed = setting.one_of.iter().any(|listed| listed.eq_ignore_ascii_case(value));
            // `one_of` ignores case, so the real value could contain the required substring in a different case.
            let has_part = setting.contains.as_ref().is_some_and(|part| {
                value.contains(part) || (*holds && value.to_lowercase().contains(&part.to_lowercase()))
            });
            let answer = if setting.needs_value() { is_listed || has_part } else { !value.is_empty() };
            answer == *holds
        })
    })
}

/// A list of version ranges, and whether a version must be inside them (true) or outside them (false).
type Bound<'a> = (&'a Ranges, bool);

/// The constraints on the component's version (`own`), and on the Kubernetes version before and after the hop.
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
                Condition::Was(ranges) if pitfall.is_about_kubernetes() => {
                    versions.from.push((ranges, holds))
                }
                Condition::To(ranges) => versions.to.push((ranges, holds)),
                _ => {}
            }
        }
        if pitfall.is_about_kubernetes() {
            versions.to.append(&mut versions.own);
        }
        versions
    }

    fn allow_create(&self) -> bool {
        some_version_satisfies(&self.own, |_| true) && some_version_satisfies(&self.to, is_kubernetes_version)
    }

    /// Whether some hop satisfies the constraints. A hop may go back to an earlier patch, but only some platforms allow
    /// it to go back one minor version.
    fn allow_upgrade(&self, may_go_back_a_minor: bool) -> bool {
        let Some(mut candidates) = candidates(self.from.iter().chain(&self.to)) else { return true };
        candidates.retain(is_kubernetes_version);
        let Some(earliest) = candidates.iter().find(|version| is_within(&self.from, version)) else {
            return false;
        };
        let lowest_end =
            semver::Version::new(1, earliest.minor.saturating_sub(may_go_back_a_minor.into()), 0);
        candidates.insert(lowest_end.clone());
        self.allow_create() && candidates.range(lowest_end..).any(|version| is_within(&self.to, version))
    }
}

/// Returns the versions at the ranges' boundaries, which are the only ones that need testing. Returns `None` if there
/// are too many.
fn candidates<'a>(bounds: impl Iterator<Item = &'a Bound<'a>>) -> Option<BTreeSet<semver::Version>> {
    let all = Vec::from_iter(bounds.flat_map(|(ranges, _)| ranges.boundaries()).take(MAX_BOUNDARIES));
    let first_of_kubernetes = semver::Version::new(1, 0, 0);
    (all.len() < MAX_BOUNDARIES).then(|| all.into_iter().chain([first_of_kubernetes]).collect())
}

fn is_within(bounds: &[Bound], version: &semver::Version) -> bool {
    bounds.iter().all(|(ranges, holds)| ranges.matches(version) == *holds)
}

fn some_version_satisfies(bounds: &[Bound], exists: fn(&semver::Version) -> bool) -> bool {
    candidates(bounds.iter()).is_none_or(|candidates| {
        candidates.iter().any(|version| exists(version) && is_within(bounds, version))
    })
}
