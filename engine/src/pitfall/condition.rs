//! The conditions in a pitfall's `when` list, and how they are evaluated.
//!
//! A condition evaluates to an `Option<bool>`, in which `None` means that it cannot be decided from the known facts.

use std::collections::BTreeMap;
use std::fmt;

use holdshort_model::facts::{GoModules, Node, NodePlatform, Nodes, Pods, WithheldSettings};
use holdshort_model::plan::{Action, Platform, Pool};
use holdshort_model::text::join_truncated;
use holdshort_model::{Cause, Gap, SettingAllowlist, Version};
use schemars::JsonSchema;
use serde::Deserialize;

use super::range::{Ranges, has_words};
use crate::Change;
use crate::inventory::{ComponentFacts, ComponentInventory, ComponentNames, Hop, Instance, KnownSettings};
use crate::knowledge::SdkRegion;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Platform(Vec<Platform>),
    Region(Vec<String>),
    /// The component's own version.
    Version(Ranges),
    /// The Kubernetes version that the hop starts from.
    From(Ranges),
    To(Ranges),
    /// The component's own version before the hop.
    Was(Ranges),
    /// The component's full version string contains one of these, as whole words.
    Build(Vec<String>),
    Action(Action),
    /// Some node's OS image contains one of these strings. `kernel` and `arch` test its kernel and its architecture.
    Os(Vec<String>),
    Kernel(Vec<String>),
    Arch(Vec<String>),
    Component(ComponentCondition),
    LacksRegion(RegionTableCondition),
    /// Describes a trigger that holdshort cannot observe. This condition is always undecided.
    Unseen(String),
    Env(Setting),
    Flag(Setting),
    /// The cluster has a workload of this name.
    Runs(String),
    /// The cluster has a workload of this kind, such as `StatefulSet`.
    RunsKind(String),
    Not(Box<Condition>),
    Any(Vec<Condition>),
    All(Vec<Condition>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "SettingCondition")]
pub struct Setting {
    pub(super) name: String,
    /// The values that match. If this is omitted, any non-empty value matches.
    #[serde(default)]
    #[schemars(with = "Vec<holdshort_model::Scalar>")]
    pub(super) one_of: Vec<String>,
    pub(super) contains: Option<String>,
}

/// A condition on another component, as it will be after the hop.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Other")]
pub struct ComponentCondition {
    pub(super) name: String,
    #[serde(default)]
    pub(super) images: Vec<String>,
    pub(super) version: Option<Ranges>,
}

/// A condition that the cluster's region is missing from a table of AWS regions that the component uses.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Table")]
pub struct RegionTableCondition {
    pub(super) table: String,
    /// Maps a release of the component to the SDK version that it links from that release on.
    #[serde(default)]
    pub(super) sdk: BTreeMap<String, Version>,
}

/// The inputs for evaluating a condition: one instance of the component, at one hop.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub change: &'a Change<'a>,
    pub component_facts: ComponentFacts<'a>,
    pub hop: Hop<'a>,
    pub instance: &'a Instance<'a>,
    /// The component's instances before the hop, or the reason why they could not be read.
    pub was: Result<&'a [&'a Instance<'a>], &'a Gap>,
}

impl Condition {
    /// Evaluates the condition. Returns `None` if it cannot be decided.
    pub fn holds(&self, situation: Situation) -> Option<bool> {
        let Situation { change, component_facts, hop, instance, .. } = situation;
        match self {
            Self::Was(_)
            | Self::Os(_)
            | Self::Kernel(_)
            | Self::Arch(_)
            | Self::Component(_)
            | Self::LacksRegion(_) => self.evaluate_on_cluster(situation).ok()?,
            Self::To(ranges) => ranges.contain(hop.to?),
            Self::Build(words) => Some(words.iter().any(|words| has_words(&instance.build, words))),
            Self::Action(action) => Some(change.plan.action == *action),
            Self::Unseen(_) => None,
            Self::Platform(platforms) => Some(platforms.contains(&change.profile().ok()?.platform())),
            Self::Region(regions) => {
                let region = change.region().ok()?;
                Some(regions.iter().any(|listed| listed.eq_ignore_ascii_case(region)))
            }
            Self::Version(ranges) => ranges.contain(instance.version.as_ref()?),
            Self::From(_) if change.is_create() => Some(false),
            Self::From(ranges) => ranges.contain(hop.from?),
            Self::Env(setting) => setting.holds(instance.env),
            Self::Flag(setting) => setting.holds(instance.flags),
            Self::Runs(name) => {
                let pods = component_facts.0.get::<Pods>().whole().ok()?;
                Some(pods.groups.iter().any(|group| group.template.workload.name == *name))
            }
            Self::RunsKind(kind) => {
                let pods = component_facts.0.get::<Pods>().whole().ok()?;
                Some(pods.groups.iter().any(|group| group.template.workload.kind == *kind))
            }
            Self::Not(condition) => condition.holds(situation).map(|holds| !holds),
            Self::Any(conditions) => any_holds(conditions, situation),
            Self::All(conditions) => all_hold(conditions, situation),
        }
    }

    /// Evaluates the conditions that depend on more of the cluster than the component itself. If that part of the
    /// cluster could not be read, this returns a gap, because a "may be affected" warning would go to nearly every
    /// user.
    fn evaluate_on_cluster(&self, situation: Situation) -> Result<Option<bool>, Gap> {
        let Situation { change, component_facts, hop, was, .. } = situation;
        let has = |texts: &[String], text: &str| {
            texts.iter().any(|part| text.to_lowercase().contains(&part.to_lowercase()))
        };
        let in_range = |ranges: &Ranges, instances: &[&Instance]| {
            any(instances.iter().map(|instance| ranges.contain(instance.version.as_ref()?)))
        };
        match self {
            Self::Platform(_) => change.profile().map(|_| None),
            Self::From(_) => change.from().map(|_| None),
            Self::Was(ranges) => Ok(in_range(ranges, was?)),
            Self::Os(texts) => on_a_node(
                situation,
                |node| has(texts, &node.os_image),
                |pool| has(texts, pool.os.as_ref()?).then_some(true),
            ),
            Self::Kernel(texts) => on_a_node(situation, |node| has(texts, &node.kernel), |_| None),
            Self::Arch(names) => on_a_node(
                situation,
                |node| names.contains(&node.platform.arch),
                |pool| Some(names.contains(&NodePlatform::new("", pool.arch.as_ref()?).arch)),
            ),
            Self::Component(ComponentCondition { name, images, version }) => {
                let naming = ComponentNames { name, images, namespace: None, charts: &[] };
                let inventory = ComponentInventory::of(naming, change, component_facts);
                let instances = inventory.at(hop.to);
                match (
                    version
                        .as_ref()
                        .map_or(Some(!instances.is_empty()), |ranges| in_range(ranges, &instances)),
                    inventory.gap_at(hop.to),
                ) {
                    (Some(false), Some(gap)) => Err(gap.clone()),
                    (Some(false), _)
                        if instances.is_empty() && naming.is_node_component() && change.is_create() =>
                    {
                        Err(no_nodes_yet())
                    }
                    (None, _) => Err(crate::gaps::unversioned()),
                    (answer, _) => Ok(answer),
                }
            }
            Self::LacksRegion(table) => table.lacks_region(situation).map(Some),
            _ => Ok(None),
        }
    }

    /// Returns why the pitfall does not apply, if this condition requires a platform, an operating system, an
    /// architecture or a workload that the cluster does not have.
    pub fn not_applicable_reason(&self, situation: Situation) -> Option<String> {
        let names_a_subject = match self {
            Self::Not(inner) => matches!(**inner, Self::Platform(_)),
            Self::Component(other) => other.version.is_none(),
            Self::Platform(_) | Self::Os(_) | Self::Arch(_) | Self::Runs(_) | Self::RunsKind(_) => true,
            _ => false,
        };
        (names_a_subject && self.holds(situation) == Some(false)).then(|| self.describe(false))
    }

    /// Returns a line of evidence for each simple condition that determines this condition's result.
    pub fn evidence_lines(&self, situation: Situation) -> Vec<String> {
        let answer = self.holds(situation);
        match (self, answer) {
            (Self::Not(condition), _) => condition.evidence_lines(situation),
            (Self::Any(conditions) | Self::All(conditions), _) => conditions
                .iter()
                .filter(|part| part.holds(situation) == answer)
                .flat_map(|part| part.evidence_lines(situation))
                .collect(),
            (_, None) => vec![format!("it is not known whether {self}")],
            (Self::Region(_), _) => {
                situation.change.region().iter().map(|region| format!("the region is {region}")).collect()
            }
            (Self::Version(_), _) => Vec::new(),
            (_, Some(holds)) => vec![self.describe(holds)],
        }
    }

    pub fn add_settings_to(&self, allowlist: &mut SettingAllowlist) {
        match self {
            Self::Env(setting) => allowlist.env.add(&setting.name, setting.needs_value()),
            Self::Flag(setting) => allowlist.flags.add(setting.key(), setting.needs_value()),
            Self::Not(condition) => condition.add_settings_to(allowlist),
            Self::Any(conditions) | Self::All(conditions) => {
                conditions.iter().for_each(|condition| condition.add_settings_to(allowlist))
            }
            _ => {}
        }
    }

    /// Describes the condition in words, or describes its negation if `holds` is false.
    fn describe(&self, holds: bool) -> String {
        let is = if holds { "is" } else { "is not" };
        let setting = |name: String, setting: &Setting| match (setting.one_of.first(), &setting.contains) {
            (Some(value), _) => format!("{name} {is} {value}"),
            (None, Some(text)) => format!("{name} {is} set with {text}"),
            (None, None) => format!("{name} {is} set"),
        };
        let joined = |conditions: &[Self], is_any: bool| {
            let parts: Vec<_> = conditions.iter().map(|condition| condition.describe(holds)).collect();
            format!("({})", parts.join(if is_any == holds { " or " } else { " and " }))
        };
        match self {
            Self::Platform(platforms) => format!("the platform {is} {}", join_truncated(platforms)),
            Self::Region(regions) => format!("the region {is} one of {}", join_truncated(regions)),
            Self::Version(ranges) => format!("its version {is} {ranges}"),
            Self::From(ranges) => format!("the Kubernetes version before the hop {is} {ranges}"),
            Self::To(ranges) => format!("the Kubernetes version after the hop {is} {ranges}"),
            Self::Was(ranges) => format!("its version before the hop {is} {ranges}"),
            Self::Build(words) => format!("its build {is} marked {}", words.join(" or ")),
            Self::Action(action) => format!(
                "the change {is} {}",
                if *action == Action::Create { "a create" } else { "an upgrade" }
            ),
            Self::Os(texts) | Self::Arch(texts) => format!("{} {is} on a node", texts.join(" or ")),
            Self::Kernel(texts) => format!("a kernel with {} in its name {is} on a node", texts.join(" or ")),
            Self::Component(ComponentCondition { name, version, .. }) => format!(
                "{name}{} {is} installed",
                version.iter().map(|ranges| format!(" {ranges}")).collect::<String>()
            ),
            Self::LacksRegion(RegionTableCondition { table, .. }) => {
                format!("the region {is} missing from the table of its {table}")
            }
            Self::Unseen(text) => {
                if holds {
                    text.clone()
                } else {
                    format!("it is not true that {text}")
                }
            }
            Self::Env(env) => setting(env.name.clone(), env),
            Self::Flag(flag) => setting(format!("--{}", flag.key()), flag),
            Self::Runs(name) => format!("{name} {is} among the workloads"),
            Self::RunsKind(kind) => format!("a {kind} {is} among the workloads"),
            Self::Not(condition) => condition.describe(!holds),
            Self::Any(conditions) => joined(conditions, true),
            Self::All(conditions) => joined(conditions, false),
        }
    }
}

/// Returns false if any condition is false. Otherwise the result is undecided if any condition is.
pub fn all_hold(conditions: &[Condition], situation: Situation) -> Option<bool> {
    combine(conditions, situation, false)
}

/// Returns true if any condition is true. Otherwise the result is undecided if any condition is.
fn any_holds(conditions: &[Condition], situation: Situation) -> Option<bool> {
    combine(conditions, situation, true)
}

/// `decisive` is the value that decides the result as soon as one condition has it.
fn combine(conditions: &[Condition], situation: Situation, decisive: bool) -> Option<bool> {
    let answers: Vec<_> = conditions.iter().map(|condition| condition.holds(situation)).collect();
    if answers.contains(&Some(decisive)) {
        Some(decisive)
    } else {
        answers.iter().all(Option::is_some).then_some(!decisive)
    }
}

/// Returns the gap if one of the conditions is undecided because part of the cluster could not be read. `is_note` says
/// whether the finding would be only a note.
pub fn gap_behind_undecided(conditions: &[Condition], situation: Situation, is_note: bool) -> Option<Gap> {
    conditions.iter().filter(|condition| condition.holds(situation).is_none()).find_map(|condition| {
        match condition {
            Condition::Not(inner) => gap_behind_undecided(std::slice::from_ref(inner), situation, is_note),
            Condition::Any(inner) | Condition::All(inner) => gap_behind_undecided(inner, situation, is_note),
            // A check with only a note passes, and it must not pass when the workloads could not be read.
            Condition::Runs(_) | Condition::RunsKind(_) if is_note => {
                situation.component_facts.0.get::<Pods>().whole().err()
            }
            Condition::Env(setting) => {
                setting.gap_if_not_collected(situation.instance.env, situation.component_facts)
            }
            Condition::Flag(setting) => {
                setting.gap_if_not_collected(situation.instance.flags, situation.component_facts)
            }
            simple => simple.evaluate_on_cluster(situation).err(),
        }
    })
}

/// Returns true if any answer is true. Otherwise the result is undecided if any answer is.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let answers: Vec<_> = answers.collect();
    if answers.contains(&Some(true)) {
        Some(true)
    } else if answers.contains(&None) {
        None
    } else {
        Some(false)
    }
}

/// Whether any node passes `test`, or any pool in the plan passes `of_pool`. When a cluster is created there are no
/// nodes yet, so only the pools can decide.
fn on_a_node(
    situation: Situation,
    test: impl Fn(&Node) -> bool,
    of_pool: impl Fn(&Pool) -> Option<bool>,
) -> Result<Option<bool>, Gap> {
    let pools = &situation.change.plan.pools;
    match (
        situation.component_facts.0.get::<Nodes>().whole(),
        any(pools.iter().map(of_pool)).filter(|_| !pools.is_empty()),
    ) {
        (_, Some(true)) => Ok(Some(true)),
        (Ok(nodes), _) => Ok(Some(nodes.machines().any(test))),
        (Err(_), stated) if situation.change.is_create() => stated.map(Some).ok_or_else(no_nodes_yet),
        (Err(gap), _) => Err(gap),
    }
}

fn no_nodes_yet() -> Gap {
    Gap::new(
        Cause::NotVisible,
        "the plan does not say what its nodes will run",
        "check again once they exist",
    )
    .strict_only()
}

impl RegionTableCondition {
    /// Whether the component's own list of regions is missing the cluster's region.
    fn lacks_region(
        &self,
        Situation { change, component_facts, instance, .. }: Situation,
    ) -> Result<bool, Gap> {
        let region = match change.derived::<SdkRegion>() {
            Err(gap) if gap.cause == Cause::NotApplicable => return Ok(false),
            region => region?.0.as_str(),
        };
        let unknown_gap = |remedy| {
            Gap::new(
                Cause::BeyondData,
                format!("it is not known whether its {} has {region}", self.table),
                remedy,
            )
            .strict_only()
            .about(&instance.subject)
        };
        let table = change
            .knowledge
            .region_table(&self.table)
            .ok_or_else(|| unknown_gap("name a table of the data's `regions` folder"))?;
        let listed = || {
            let own = instance.version.as_ref()?;
            let rows = self.sdk.iter().filter_map(|(first, sdk)| Some((first.parse::<Version>().ok()?, sdk)));
            Some(
                rows.filter(|(first, _)| first.compare(own).is_le())
                    .max_by_key(|(first, _)| first.sort_key())?
                    .1
                    .clone(),
            )
        };
        // A snapshot may have inspected other images but not this one. Its own gap is then the one to report.
        let not_inspected = || {
            let inspected = component_facts.0.get::<GoModules>().value();
            match inspected.zip(instance.image.as_ref()).and_then(|(all, image)| all.0.get(image)) {
                Some(Err(gap)) if gap.cause == Cause::NotCollected => gap.clone().about(&instance.subject),
                _ => unknown_gap("pass --inspect-images"),
            }
        };
        let inspected =
            instance.image.as_ref().and_then(|image| table.linked_version(image, component_facts.0));
        let version = if table.module.is_none() {
            // The table is part of the component itself, and not of an SDK.
            instance.version.clone()
        } else {
            match inspected {
                // The image was inspected, and does not link the SDK.
                Some(None) => return Ok(false),
                Some(linked) => linked,
                None if table.has_always_known(region) => return Ok(false),
                None => Some(listed().ok_or_else(not_inspected)?),
            }
        };
        version.and_then(|version| table.lacks(&version, region)).ok_or_else(|| unknown_gap(""))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(true))
    }
}

impl Setting {
    pub(super) fn key(&self) -> &str {
        self.name.trim_start_matches('-')
    }

    pub(super) fn needs_value(&self) -> bool {
        !self.one_of.is_empty() || self.contains.is_some()
    }

    /// Returns a gap if this variable or flag is missing from a snapshot, because no pitfall needed it when the
    /// snapshot was taken.
    fn gap_if_not_collected(
        &self,
        known: KnownSettings,
        ComponentFacts(facts): ComponentFacts,
    ) -> Option<Gap> {
        let name = self.key();
        let was_kept = match known {
            KnownSettings::Nothing => true,
            KnownSettings::All(_) => {
                facts.get().value().is_none_or(|WithheldSettings(all)| all.iter().all(|it| it != name))
            }
            KnownSettings::Watched { looked_for, .. } if self.needs_value() => {
                looked_for.keeps_value_of(name)
            }
            KnownSettings::Watched { looked_for, .. } => looked_for.contains(name),
        };
        let detail = "the snapshot did not keep a variable or flag that a pitfall asks about";
        let remedy = "take a new snapshot with these pitfalls";
        (!was_kept).then(|| Gap::new(Cause::NotCollected, detail, remedy).about(name))
    }

    fn holds(&self, known: KnownSettings) -> Option<bool> {
        let (settings, absent_means_unset) = match known {
            KnownSettings::Nothing => return None,
            KnownSettings::All(settings) => (settings, true),
            KnownSettings::Watched { settings, looked_for, open } => {
                (settings, !open && looked_for.contains(self.key()))
            }
        };
        match (settings.get(self.key()), !self.needs_value()) {
            (None, _) => absent_means_unset.then_some(false),
            (Some(value), true) => Some(value.as_deref() != Some("")),
            (Some(value), false) => value.as_ref().map(|value| {
                self.one_of.iter().any(|wanted| wanted.eq_ignore_ascii_case(value))
                    || self.contains.as_ref().is_some_and(|text| value.contains(text))
            }),
        }
    }
}
