//! Pitfalls: known faults in particular versions of Kubernetes or of a component. Each is one YAML file, and becomes
//! one check. `docs/pitfalls.md` describes the format.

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

use holdshort_model::facts::{HelmConfigMapCount, HelmReleases, Nodes, Pods};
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
    /// The pitfall's id. The id of its check is `pitfall/` followed by this.
    #[schemars(with = "String")]
    id: Spanned<String>,
    /// The date of the last revision. A pitfall in a `--data` folder can replace a built-in one only if it has a date.
    #[schemars(with = "Option<String>")]
    as_of: Option<Date>,
    title: String,
    #[schemars(with = "Severity")]
    severity: Spanned<Severity>,
    evidence: Evidence,
    /// `kubernetes`, or the name of a component.
    component: String,
    /// The suffixes of the component's image repositories. The default is the component's name.
    #[serde(default)]
    images: Vec<String>,
    /// If set, only workloads in this namespace count as the component.
    namespace: Option<String>,
    /// If set, the component is one of these Helm charts, and its version is the chart's version.
    #[serde(default)]
    charts: Vec<String>,
    /// The platforms whose installers add the component by default.
    #[serde(default)]
    installed_by: Vec<Platform>,
    #[schemars(with = "Option<Ranges>")]
    affected: Option<Spanned<Ranges>>,
    /// An alternative to `affected`: a version is affected if its full text contains one of these, as whole words.
    #[serde(default)]
    builds: Vec<String>,
    /// The newest release that was examined, if the `affected` ranges also include later ones.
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
    /// On a built-in pitfall: the pitfall with the same id from `--data`, if that one is older or has no date. The
    /// `overrides` module explains how it is used.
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

/// One plan that the pitfall must match, and one that it must not. `pitfalls lint` tests both.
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

    /// Like `parse`, but also rejects a pitfall that can never match. `parse` accepts one, so that an existing journal
    /// that contains it can still be opened.
    pub fn parse_checked(bytes: &[u8], knowledge: &Knowledge) -> Result<Self, InputError> {
        let pitfall = Self::parse(bytes)?;
        pitfall.diagnostics(bytes, knowledge).into_result()?;
        Ok(pitfall)
    }

    pub fn headline(&self) -> String {
        format!("{}: {}", self.component, self.title)
    }

    fn is_about_kubernetes(&self) -> bool {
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

    /// Describes the affected versions for a message.
    fn versions(&self) -> String {
        self.affected.as_ref().map_or_else(|| self.builds.join(", or "), |ranges| ranges.value.to_string())
    }

    /// Whether a version is affected. `build` is the version as it was written, and `version` is its parsed form.
    /// Returns `None` if the version is not precise enough, such as a minor version of which only some patches are
    /// affected.
    fn affects(&self, build: &str, version: Option<&Version>) -> Option<bool> {
        // A Kubernetes version without a revision, such as 1.25.5, could mean an affected build such as 1.25.5+rke2r1.
        let may_be_this_build = |affected_build: &String| {
            self.is_about_kubernetes()
                && version.zip(affected_build.parse().ok()).is_some_and(|(version, affected_build)| {
                    version.compare(&affected_build).is_eq() && version.revision().is_none()
                })
        };
        if let Some(ranges) = &self.affected {
            ranges.value.contain(version?)
        } else if self.builds.iter().any(|affected_build| has_words(build, affected_build)) {
            Some(true)
        } else if self.builds.iter().any(may_be_this_build) {
            None
        } else {
            Some(false)
        }
    }

    fn affects_release(&self, version: &Version) -> Option<bool> {
        self.affects(&version.to_string(), Some(version))
    }

    /// Returns this pitfall's severity if upgrading the add-on `name` from `was` to `release` is certain to trigger it.
    pub(crate) fn severity_of_move(
        &self,
        change: &Change,
        component_facts: ComponentFacts,
        hop: Hop,
        (name, was, release): (&str, &Instance, &Version),
    ) -> Option<Severity> {
        let relevant = self.self_and_older_copy().filter(|pitfall| pitfall.component == name);
        relevant
            .filter_map(|pitfall| {
                judge::severity_of_move(pitfall, change, component_facts, hop, was, release)
            })
            .max()
    }

    /// Returns this pitfall's severity if it is about Kubernetes and the hop triggers it.
    pub(crate) fn severity_of_hop(
        &self,
        change: &Change,
        component_facts: ComponentFacts,
        hop: Hop,
    ) -> Option<Severity> {
        let relevant = self.self_and_older_copy().filter(|pitfall| pitfall.is_about_kubernetes());
        relevant.filter_map(|pitfall| judge::severity_of_hop(pitfall, change, component_facts, hop)).max()
    }

    pub fn check_id(&self) -> String {
        format!("pitfall/{}", self.id.value)
    }

    /// Adds the environment variables and flags that the conditions read, so that they are kept during collection.
    pub(crate) fn add_settings_to(&self, allowlist: &mut SettingAllowlist) {
        for condition in self.self_and_older_copy().flat_map(|pitfall| &pitfall.when) {
            condition.add_settings_to(allowlist);
        }
    }

    fn needs(&self) -> Vec<FactType> {
        match self.naming() {
            naming if !naming.charts.is_empty() => {
                vec![FactType::of::<HelmReleases>(), FactType::of::<HelmConfigMapCount>()]
            }
            naming if naming.is_node_component() => vec![FactType::of::<Nodes>()],
            _ => vec![FactType::of::<Pods>()],
        }
    }

    pub(crate) fn into_rule(self: Arc<Self>) -> Rule {
        let conditions: String = self.when.iter().map(|condition| format!(", and {condition}")).collect();
        let fixed = match self.fixed.is_empty() {
            true => String::new(),
            false => format!(" Fixed in {}.", holdshort_model::text::join_with_commas(&self.fixed)),
        };
        Rule {
            description: Description {
                id: self.check_id(),
                worst: self.self_and_older_copy().map(|it| it.severity.value).fold(Severity::Note, Ord::max),
                title: self.headline(),
                trigger: format!("{} is {}{conditions}.", self.component, self.versions()),
                why: self.why.trim().to_owned(),
                fix: format!("{}{fixed}", self.fix.trim()),
                sources: self.sources.value.clone(),
            },
            needs: self.self_and_older_copy().flat_map(Self::needs).collect(),
            tags: &[],
            run: Arc::new(move |change, facts, out| {
                self.judge_with_older_copy(change, ComponentFacts(facts), out)
            }),
        }
        .counted()
    }
}
