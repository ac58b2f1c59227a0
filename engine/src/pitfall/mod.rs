//! Known faults of particular versions, as data: one file each. `docs/pitfalls.md` gives the format.

mod condition;
mod contradiction;
mod example;
mod faults;
mod judge;
mod lint;
pub(crate) mod names;
mod overrides;
mod range;

use std::sync::Arc;

use holdshort_model::facts::{HelmConfigMaps, HelmReleases, Nodes, Pods};
use holdshort_model::plan::Platform;
use holdshort_model::yaml::{self, InputError, Spanned};
use holdshort_model::{FactType, SettingAllowlist, Severity, Version};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use self::condition::Condition;
pub use self::example::Example;
pub use self::range::Ranges;
use self::range::has_words;
use crate::inventory::{ComponentFacts, ComponentNames, Hop, Instance};
use crate::knowledge::Knowledge;
use crate::{Change, Description, Rule};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pitfall {
    #[serde(rename = "holdshort")]
    #[schemars(with = "u32")]
    _format: IgnoredAny,
    /// The check is `pitfall/` and this.
    #[schemars(with = "String")]
    id: Spanned<String>,
    /// When it was last revised. In a `--data` folder, only a dated pitfall can take the place of a built-in one.
    #[schemars(with = "Option<String>")]
    as_of: Option<Date>,
    title: String,
    #[schemars(with = "Severity")]
    severity: Spanned<Severity>,
    evidence: Evidence,
    /// `kubernetes`, or the name of a component.
    component: String,
    /// How the component's image repositories end, if not in its name.
    #[serde(default)]
    images: Vec<String>,
    /// Workloads elsewhere are not it.
    namespace: Option<String>,
    /// The component is one of these Helm charts, and its version is the chart's.
    #[serde(default)]
    charts: Vec<String>,
    /// The platforms whose installers add the component unasked.
    #[serde(default)]
    installed_by: Vec<Platform>,
    #[schemars(with = "Option<Ranges>")]
    affected: Option<Spanned<Ranges>>,
    /// In place of `affected`: words of which the whole version has one.
    #[serde(default)]
    builds: Vec<String>,
    /// The newest release that was looked at, where the ranges run on past it.
    checked_through: Option<Version>,
    #[serde(default)]
    #[schemars(with = "Vec<holdshort_model::Scalar>")]
    fixed: Vec<String>,
    #[serde(default)]
    when: Vec<Condition>,
    why: String,
    fix: String,
    #[schemars(with = "Vec<String>")]
    sources: Spanned<Vec<String>>,
    examples: Option<Examples>,
    /// The user's pitfall of the same id, if that is not known to be as new as this built-in one.
    #[serde(skip)]
    older_copy: Option<Box<Pitfall>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Evidence {
    /// A maintainer, vendor or release note confirms it.
    Maintainer,
    /// It was worked out from source code or tags.
    Source,
    UserReport,
}

/// Plans that the pitfall does and does not fire on.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Examples {
    matching: Example,
    not_matching: Example,
}

impl Pitfall {
    pub const FORMAT: u32 = 1;

    pub fn parse(bytes: &[u8]) -> Result<Self, InputError> {
        yaml::require_format(bytes, Self::FORMAT)?;
        let pitfall: Self = yaml::parse(bytes)?;
        let id = &pitfall.id.value;
        if id.is_empty()
            || !id.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c))
        {
            Err(InputError::at(&pitfall.id, "an id is lower-case letters, digits, dashes and dots"))
        } else if pitfall.severity.value == Severity::Blocker && pitfall.evidence == Evidence::UserReport {
            Err(InputError::at(
                &pitfall.severity,
                "only a confirmed fault blocks; a user's report may be a warning",
            ))
        } else if let Some(empty) = pitfall.affected.as_ref().filter(|ranges| ranges.value.is_empty()) {
            Err(InputError::at(empty, "give at least one range of versions"))
        } else if pitfall.affected.is_some() != pitfall.builds.is_empty() {
            Err(InputError::at(&pitfall.id, "give either `affected` or `builds`"))
        } else if pitfall.sources.value.is_empty() {
            Err(InputError::at(&pitfall.sources, "give at least one source"))
        } else {
            Ok(pitfall)
        }
    }

    /// Also refuses a pitfall that can never match. `parse` does not, so that a journal that holds one still opens.
    pub fn parse_checked(bytes: &[u8], knowledge: &Knowledge) -> Result<Self, InputError> {
        let pitfall = Self::parse(bytes)?;
        pitfall.faults(bytes, knowledge).into_result()?;
        Ok(pitfall)
    }

    pub fn headline(&self) -> String {
        format!("{}: {}", self.component, self.title)
    }

    fn is_of_kubernetes(&self) -> bool {
        self.component == "kubernetes"
    }

    fn naming(&self) -> ComponentNames<'_> {
        ComponentNames {
            name: &self.component,
            images: &self.images,
            namespace: self.namespace.as_deref(),
            charts: &self.charts,
        }
    }

    fn versions(&self) -> String {
        self.affected.as_ref().map_or_else(|| self.builds.join(", or "), |ranges| ranges.value.to_string())
    }

    /// `None` for a version that says too little, such as a minor of which only some patches are affected.
    fn affects(&self, build: &str, version: Option<&Version>) -> Option<bool> {
        let may_be = |bad: &String| {
            self.is_of_kubernetes()
                && version
                    .zip(bad.parse().ok())
                    .is_some_and(|(ours, bad)| ours.compare(&bad).is_eq() && ours.revision().is_none())
        };
        match &self.affected {
            Some(ranges) => ranges.value.contain(version?),
            None if self.builds.iter().any(|bad| has_words(build, bad)) => Some(true),
            None => (!self.builds.iter().any(may_be)).then_some(false),
        }
    }

    fn affects_release(&self, version: &Version) -> Option<bool> {
        self.affects(&version.to_string(), Some(version))
    }

    /// `None` unless it is a fault of that add-on which the move is sure to meet.
    pub(crate) fn severity_of_move(
        &self,
        change: &Change,
        component_facts: ComponentFacts,
        hop: Hop,
        (name, was, release): (&str, &Instance, &Version),
    ) -> Option<Severity> {
        let own = self.with_older_copy().filter(|pitfall| pitfall.component == name);
        own.filter_map(|pitfall| judge::severity_of_move(pitfall, change, component_facts, hop, was, release))
            .max()
    }

    /// `None` unless it is a fault of Kubernetes that the hop meets.
    pub(crate) fn severity_of_hop(
        &self,
        change: &Change,
        component_facts: ComponentFacts,
        hop: Hop,
    ) -> Option<Severity> {
        let own = self.with_older_copy().filter(|pitfall| pitfall.is_of_kubernetes());
        own.filter_map(|pitfall| judge::severity_of_hop(pitfall, change, component_facts, hop)).max()
    }

    pub fn check_id(&self) -> String {
        format!("pitfall/{}", self.id.value)
    }

    pub(crate) fn add_settings_to(&self, allowlist: &mut SettingAllowlist) {
        for condition in self.with_older_copy().flat_map(|pitfall| &pitfall.when) {
            condition.add_settings_to(allowlist);
        }
    }

    fn needs(&self) -> Vec<FactType> {
        match self.naming() {
            naming if !naming.charts.is_empty() => {
                vec![FactType::of::<HelmReleases>(), FactType::of::<HelmConfigMaps>()]
            }
            naming if naming.is_of_nodes() => vec![FactType::of::<Nodes>()],
            _ => vec![FactType::of::<Pods>()],
        }
    }

    pub(crate) fn into_rule(self: Arc<Self>) -> Rule {
        let conditions: String = self.when.iter().map(|condition| format!(", and {condition}")).collect();
        let fixed = match self.fixed.is_empty() {
            true => String::new(),
            false => format!(" Fixed in {}.", holdshort_model::text::all_of(&self.fixed)),
        };
        Rule {
            description: Description {
                id: self.check_id(),
                worst: self.with_older_copy().map(|it| it.severity.value).fold(Severity::Note, Ord::max),
                title: self.headline(),
                trigger: format!("{} is {}{conditions}.", self.component, self.versions()),
                why: self.why.trim().to_owned(),
                fix: format!("{}{fixed}", self.fix.trim()),
                sources: self.sources.value.clone(),
            },
            needs: self.with_older_copy().flat_map(Self::needs).collect(),
            tags: &[],
            run: Arc::new(move |change, facts, out| {
                self.judge_with_older_copy(change, ComponentFacts(facts), out)
            }),
        }
        .counted()
    }
}
