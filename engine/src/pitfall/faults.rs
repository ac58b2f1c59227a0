//! Finds the parts of a pitfall that can never match, each at its line.

use std::slice::from_ref;

use holdshort_model::Version;
use holdshort_model::plan::Platform;
use holdshort_model::text::suggest;
use holdshort_model::yaml::InputError;

use super::condition::{Condition, Other, Table};
use super::contradiction::can_all_hold;
use super::names::{self, NameFault};
use super::{Pitfall, Ranges};
use crate::inventory::ComponentNames;
use crate::knowledge::Knowledge;
use crate::knowledge::faults::{Faults, Place};

impl Pitfall {
    /// `bytes` are those that it was parsed from. The faults that no command accepts come first.
    pub fn all_faults(&self, bytes: &[u8], knowledge: &Knowledge) -> Vec<InputError> {
        let Faults { errors, lint_only, .. } = self.faults(bytes, knowledge);
        errors.into_iter().chain(lint_only).collect()
    }

    pub(crate) fn faults(&self, bytes: &[u8], knowledge: &Knowledge) -> Faults {
        Faults::find(bytes, &knowledge.platforms, |file, faults| {
            let mut checker = Checker { pitfall: self, knowledge, faults };
            checker.check_subject(file);
            checker.check_conditions(file.key("when"));
        })
    }
}

struct Checker<'a> {
    pitfall: &'a Pitfall,
    knowledge: &'a Knowledge,
    faults: &'a mut Faults,
}

impl Checker<'_> {
    fn check_subject(&mut self, file: Place) {
        let pitfall = self.pitfall;
        names::check_component(&pitfall.naming(), file.key("component"), file, self.faults);
        names::check_list(&pitfall.charts, file.key("charts"), names::chart_fault, self.faults);
        names::check_list(&pitfall.builds, file.key("builds"), names::build_fault, self.faults);
        if let Some(message) = pitfall.namespace.as_deref().and_then(names::namespace_fault) {
            self.faults.error(file.key("namespace"), message);
        }
        if let Some(affected) = &pitfall.affected {
            self.check_own_ranges(&affected.value, file.key("affected"));
        }
        self.faults.require_known_platforms(&pitfall.installed_by, file.key("installed_by"));
        self.faults.check_sources(&pitfall.sources.value, file.key("sources"));
    }

    fn check_own_ranges(&mut self, ranges: &Ranges, list: Place) {
        if self.pitfall.is_of_kubernetes() {
            ranges.check_of_kubernetes(list, self.faults);
        } else {
            ranges.check(list, self.faults);
        }
    }

    fn check_conditions(&mut self, list: Place) {
        let (pitfall, conditions, platforms) = (self.pitfall, &self.pitfall.when, &self.knowledge.platforms);
        // The error goes on the first condition that leaves no way to match.
        let culprit = if can_all_hold(pitfall, platforms, conditions) {
            None
        } else {
            (0..conditions.len())
                .find(|last| !can_all_hold(pitfall, platforms, conditions.iter().take(last + 1)))
        };
        for (index, (condition, place)) in list.items(conditions).enumerate() {
            let mut unmatchable = Vec::new();
            self.check_condition(condition, place, &mut unmatchable);
            let is_culprit = culprit == Some(index) && self.faults.errors.is_empty();
            let holds_alone = is_culprit && can_all_hold(pitfall, platforms, [condition]);
            if is_culprit && (holds_alone || unmatchable.is_empty()) {
                let cause = if holds_alone {
                    "this condition cannot hold together with those above it"
                } else {
                    "this condition contradicts itself, or holds for no affected version"
                };
                self.faults.error(place, format!("{cause}, so the pitfall can never match"));
            }
            for (place, message) in unmatchable {
                if is_culprit && !holds_alone {
                    self.faults.error(place, message);
                } else {
                    self.faults.lint(place, message);
                }
            }
        }
    }

    /// A value that nothing can have goes in `unmatchable`, because the pitfall may still match in another way.
    fn check_condition<'a>(
        &mut self,
        condition: &Condition,
        map: Place<'a>,
        unmatchable: &mut Vec<(Place<'a>, String)>,
    ) {
        let place = map.key(condition.key());
        if condition.is_empty_list() {
            unmatchable
                .push((place, format!("`{}` is an empty list; give at least one value", condition.key())));
        }
        if let Some((names, fault)) = condition.names() {
            unmatchable.extend(place.items(names).filter_map(|(name, place)| Some((place, fault(name)?))));
        }
        match condition {
            Condition::Platform(platforms) => self.check_platforms(platforms, place),
            Condition::Version(ranges) | Condition::Was(ranges) => self.check_own_ranges(ranges, place),
            Condition::From(ranges) | Condition::To(ranges) => ranges.check_of_kubernetes(place, self.faults),
            Condition::Component(Other { name, images, version }) => {
                let naming = ComponentNames { name, images, namespace: None, charts: &[] };
                names::check_component(&naming, place.key("name"), place, self.faults);
                if let Some(ranges) = version {
                    ranges.check(place.key("version"), self.faults);
                }
            }
            Condition::LacksRegion(table) => self.check_table(table, place),
            Condition::Not(inner) => self.check_condition(inner, place, unmatchable),
            Condition::Any(conditions) | Condition::All(conditions) => {
                for (inner, place) in place.items(conditions) {
                    self.check_condition(inner, place, unmatchable);
                }
            }
            _ => {}
        }
    }

    /// The schema allows only the lower-case names, and a pitfall that an editor refuses must not pass here.
    fn check_platforms(&mut self, platforms: &[Platform], list: Place) {
        self.faults.require_known_platforms(platforms, list);
        for (platform, place) in list.items(platforms) {
            if place.text().is_some_and(|written| written != platform.name()) {
                self.faults.error(place, format!("write this platform as `{platform}`"));
            }
        }
    }

    fn check_table(&mut self, Table { table, sdk }: &Table, map: Place) {
        if self.knowledge.region_table(table).is_none() {
            let known = Vec::from_iter(self.knowledge.regions.iter().map(|table| table.name.as_str()));
            self.faults
                .error(map.key("table"), format!("unknown table of regions; {}", suggest(table, &known)));
        }
        for release in sdk.keys().filter(|release| release.parse::<Version>().is_err()) {
            self.faults.lint(map.key("sdk").key(release), "each key of `sdk` is one release, such as 1.4.0");
        }
    }
}

impl Condition {
    /// Whether it is false on every cluster, whatever the other conditions say.
    pub(super) fn names_nothing(&self) -> bool {
        let are_all_wrong =
            |(names, fault): (&[String], NameFault)| names.iter().all(|it| fault(it).is_some());
        self.is_empty_list() || self.names().is_some_and(are_all_wrong)
    }

    fn is_empty_list(&self) -> bool {
        match self {
            Self::Platform(platforms) => platforms.is_empty(),
            Self::Region(texts)
            | Self::Build(texts)
            | Self::Os(texts)
            | Self::Kernel(texts)
            | Self::Arch(texts) => texts.is_empty(),
            Self::Version(ranges) | Self::From(ranges) | Self::To(ranges) | Self::Was(ranges) => {
                ranges.is_empty()
            }
            Self::Component(other) => other.version.as_ref().is_some_and(Ranges::is_empty),
            Self::Any(conditions) => conditions.is_empty(),
            _ => false,
        }
    }

    /// The names that it looks for, and the test of whether anything can have such a name.
    pub(super) fn names(&self) -> Option<(&[String], NameFault)> {
        match self {
            Self::Region(regions) => Some((regions, names::region_fault)),
            Self::Build(words) => Some((words, names::build_fault)),
            Self::Os(texts) | Self::Kernel(texts) => Some((texts, names::substring_fault)),
            Self::Arch(architectures) => Some((architectures, names::arch_fault)),
            Self::Env(setting) => Some((from_ref(&setting.name), names::variable_fault)),
            Self::Flag(setting) => Some((from_ref(&setting.name), names::flag_fault)),
            Self::Runs(name) => Some((from_ref(name), names::workload_fault)),
            Self::RunsKind(kind) => Some((from_ref(kind), names::kind_fault)),
            _ => None,
        }
    }

    /// Its key in the file.
    fn key(&self) -> &'static str {
        match self {
            Self::Platform(_) => "platform",
            Self::Region(_) => "region",
            Self::Version(_) => "version",
            Self::From(_) => "from",
            Self::To(_) => "to",
            Self::Was(_) => "was",
            Self::Build(_) => "build",
            Self::Action(_) => "action",
            Self::Os(_) => "os",
            Self::Kernel(_) => "kernel",
            Self::Arch(_) => "arch",
            Self::Component(_) => "component",
            Self::LacksRegion(_) => "lacks_region",
            Self::Unseen(_) => "unseen",
            Self::Env(_) => "env",
            Self::Flag(_) => "flag",
            Self::Runs(_) => "runs",
            Self::RunsKind(_) => "runs_kind",
            Self::Not(_) => "not",
            Self::Any(_) => "any",
            Self::All(_) => "all",
        }
    }
}
