//! Validates a pitfall file after it has been parsed, and reports each mistake with its line.
//!
//! A pitfall that can never match, for example because of a misspelt name or an empty version range, would silently
//! pass on every cluster. Such a mistake is an error, and every command rejects the file. A mistake that still leaves
//! the pitfall some way to match is reported only by `holdshort pitfalls lint`.

use std::slice::from_ref;

use holdshort_model::Version;
use holdshort_model::plan::Platform;
use holdshort_model::text::suggest;
use holdshort_model::yaml::InputError;

use super::condition::{ComponentCondition, Condition, RegionTableCondition};
use super::contradiction::can_all_hold;
use super::names::{self, NameValidator};
use super::{Pitfall, Ranges};
use crate::inventory::ComponentNames;
use crate::knowledge::Knowledge;
use crate::knowledge::faults::{Diagnostics, YamlLocation};

impl Pitfall {
    /// Returns every mistake in the file: first the errors, then those that only `pitfalls lint` reports. `bytes` is
    /// the file that this pitfall was parsed from, and is used to find line numbers.
    pub fn all_diagnostics(&self, bytes: &[u8], knowledge: &Knowledge) -> Vec<InputError> {
        let Diagnostics { errors, lint_only, .. } = self.diagnostics(bytes, knowledge);
        errors.into_iter().chain(lint_only).collect()
    }

    /// Validates the pitfall. `bytes` is the file that it was parsed from.
    pub(crate) fn diagnostics(&self, bytes: &[u8], knowledge: &Knowledge) -> Diagnostics {
        Diagnostics::collect(bytes, &knowledge.platforms, |file, diagnostics| {
            let mut checker = Checker { pitfall: self, knowledge, diagnostics };
            checker.check_top_level_keys(file);
            checker.check_conditions(file.key("when"));
        })
    }
}

/// Walks a parsed pitfall and its YAML together, so that each diagnostic gets the right line.
struct Checker<'a> {
    pitfall: &'a Pitfall,
    knowledge: &'a Knowledge,
    diagnostics: &'a mut Diagnostics,
}

impl Checker<'_> {
    /// Checks everything except the `when` conditions.
    fn check_top_level_keys(&mut self, file: YamlLocation) {
        let pitfall = self.pitfall;
        names::check_component(&pitfall.naming(), file.key("component"), file, self.diagnostics);
        names::check_list(&pitfall.charts, file.key("charts"), names::chart_error, self.diagnostics);
        names::check_list(&pitfall.builds, file.key("builds"), names::build_error, self.diagnostics);
        if let Some(message) = pitfall.namespace.as_deref().and_then(names::namespace_error) {
            self.diagnostics.error(file.key("namespace"), message);
        }
        if let Some(affected) = &pitfall.affected {
            self.check_component_versions(&affected.value, file.key("affected"));
        }
        self.diagnostics.require_known_platforms(&pitfall.installed_by, file.key("installed_by"));
        self.diagnostics.check_sources(&pitfall.sources.value, file.key("sources"));
    }

    /// Checks version ranges of the component that the pitfall is about, which may be Kubernetes itself.
    fn check_component_versions(&mut self, ranges: &Ranges, list: YamlLocation) {
        if self.pitfall.is_about_kubernetes() {
            ranges.check_kubernetes_versions(list, self.diagnostics);
        } else {
            ranges.check(list, self.diagnostics);
        }
    }

    /// Checks each condition in `when`, and checks that all of them can be true at the same time.
    fn check_conditions(&mut self, list: YamlLocation) {
        let (pitfall, conditions, platforms) = (self.pitfall, &self.pitfall.when, &self.knowledge.platforms);
        let first_impossible = self.first_impossible_condition();
        for (index, (condition, location)) in list.items(conditions).enumerate() {
            let mut impossible_values = Vec::new();
            self.check_condition(condition, location, &mut impossible_values);

            // An error that was already reported may be the real cause, so the condition is blamed only without one.
            if first_impossible == Some(index) && self.diagnostics.errors.is_empty() {
                let is_possible_alone = can_all_hold(pitfall, platforms, [condition]);
                if is_possible_alone {
                    self.report_never_matches(
                        location,
                        "this condition cannot hold together with those above it",
                    );
                } else if impossible_values.is_empty() {
                    self.report_never_matches(
                        location,
                        "this condition contradicts itself, or holds for no affected version",
                    );
                } else {
                    // These values are why the pitfall can never match, so they are errors.
                    for (value_location, message) in impossible_values {
                        self.diagnostics.error(value_location, message);
                    }
                    continue;
                }
            }
            for (value_location, message) in impossible_values {
                self.diagnostics.lint(value_location, message);
            }
        }
    }

    /// Returns the index of the first condition that cannot be true together with the conditions above it, or `None`
    /// if the pitfall can match.
    fn first_impossible_condition(&self) -> Option<usize> {
        let (pitfall, conditions, platforms) = (self.pitfall, &self.pitfall.when, &self.knowledge.platforms);
        if can_all_hold(pitfall, platforms, conditions) {
            return None;
        }
        (0..conditions.len()).find(|last| !can_all_hold(pitfall, platforms, conditions.iter().take(last + 1)))
    }

    fn report_never_matches(&mut self, location: YamlLocation, cause: &str) {
        self.diagnostics.error(location, format!("{cause}, so the pitfall can never match"));
    }

    /// Checks one condition, and the conditions nested in it.
    ///
    /// An empty list, or a name that no cluster can have such as `arch: [x86_64]`, is added to `impossible_values` and
    /// not reported here. The pitfall may still match through another value, so the caller decides whether it is an
    /// error.
    fn check_condition<'a>(
        &mut self,
        condition: &Condition,
        map: YamlLocation<'a>,
        impossible_values: &mut Vec<(YamlLocation<'a>, String)>,
    ) {
        let location = map.key(condition.key());
        if condition.is_empty_list() {
            impossible_values
                .push((location, format!("`{}` is an empty list; give at least one value", condition.key())));
        }
        if let Some((names, validate)) = condition.names_with_validator() {
            for (name, name_location) in location.items(names) {
                if let Some(message) = validate(name) {
                    impossible_values.push((name_location, message));
                }
            }
        }
        match condition {
            Condition::Platform(platforms) => self.check_platforms(platforms, location),
            Condition::Version(ranges) | Condition::Was(ranges) => {
                self.check_component_versions(ranges, location)
            }
            Condition::From(ranges) | Condition::To(ranges) => {
                ranges.check_kubernetes_versions(location, self.diagnostics)
            }
            Condition::Component(ComponentCondition { name, images, version }) => {
                let naming = ComponentNames { name, images, namespace: None, charts: &[] };
                names::check_component(&naming, location.key("name"), location, self.diagnostics);
                if let Some(ranges) = version {
                    ranges.check(location.key("version"), self.diagnostics);
                }
            }
            Condition::LacksRegion(table) => self.check_region_table(table, location),
            Condition::Not(inner) => self.check_condition(inner, location, impossible_values),
            Condition::Any(conditions) | Condition::All(conditions) => {
                for (inner, location) in location.items(conditions) {
                    self.check_condition(inner, location, impossible_values);
                }
            }
            _ => {}
        }
    }

    /// Checks that each platform is known and is written in lower case. The parser accepts any case, but the JSON
    /// schema does not, and a file that an editor rejects must not be accepted here.
    fn check_platforms(&mut self, platforms: &[Platform], list: YamlLocation) {
        self.diagnostics.require_known_platforms(platforms, list);
        for (platform, location) in list.items(platforms) {
            if location.text().is_some_and(|written| written != platform.name()) {
                self.diagnostics.error(location, format!("write this platform as `{platform}`"));
            }
        }
    }

    /// Checks a `lacks_region` condition: its table must exist, and each key of `sdk` must be a version.
    fn check_region_table(
        &mut self,
        RegionTableCondition { table, sdk }: &RegionTableCondition,
        map: YamlLocation,
    ) {
        if self.knowledge.region_table(table).is_none() {
            let known = Vec::from_iter(self.knowledge.regions.iter().map(|table| table.name.as_str()));
            self.diagnostics
                .error(map.key("table"), format!("unknown table of regions; {}", suggest(table, &known)));
        }
        for release in sdk.keys().filter(|release| release.parse::<Version>().is_err()) {
            self.diagnostics
                .lint(map.key("sdk").key(release), "each key of `sdk` is one release, such as 1.4.0");
        }
    }
}

impl Condition {
    /// Whether this condition is false on every cluster, regardless of the other conditions. That is so if its list is
    /// empty, or if every name in it is invalid.
    pub(super) fn can_never_hold(&self) -> bool {
        let are_all_wrong =
            |(names, validate): (&[String], NameValidator)| names.iter().all(|it| validate(it).is_some());
        self.is_empty_list() || self.names_with_validator().is_some_and(are_all_wrong)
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

    /// Returns the names that this condition looks for, with the function that validates that kind of name. Returns
    /// `None` for a condition that has no names.
    pub(super) fn names_with_validator(&self) -> Option<(&[String], NameValidator)> {
        match self {
            Self::Region(regions) => Some((regions, names::region_error)),
            Self::Build(words) => Some((words, names::build_error)),
            Self::Os(texts) | Self::Kernel(texts) => Some((texts, names::substring_error)),
            Self::Arch(architectures) => Some((architectures, names::arch_error)),
            Self::Env(setting) => Some((from_ref(&setting.name), names::variable_error)),
            Self::Flag(setting) => Some((from_ref(&setting.name), names::flag_error)),
            Self::Runs(name) => Some((from_ref(name), names::workload_error)),
            Self::RunsKind(kind) => Some((from_ref(kind), names::kind_error)),
            _ => None,
        }
    }

    /// The YAML key with which this condition is written.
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
