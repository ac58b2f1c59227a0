//! Compares two reports for `holdshort diff`: their inputs, and their findings by fingerprint and extent (how much a
//! finding affects).

mod render;

use std::collections::{BTreeSet, HashSet};

use holdshort_model::inputs::{self, Input};
use holdshort_model::report::{CheckResult, ClusterReport, Report, Status, Verdict};
use holdshort_model::{Baseline, Cause, Finding, FindingChange, Severity, Waiver, check_ids};
use serde::Serialize;

pub use self::render::DiffFormat;
use super::summary;

const EXTENT_UNKNOWN: &str =
    "one report does not record the extent of a finding, so whether it has grown is unknown";
const INPUTS_UNKNOWN: &str =
    "a check that had a finding is not made now, and one report does not record its inputs";

#[derive(Serialize)]
pub struct Difference<'a> {
    schema_version: u32,
    /// Findings that are also in the old report do not affect this verdict.
    pub verdict: Verdict,
    /// Also includes the findings that have grown or have lost their waiver.
    new: Vec<Entry<'a>>,
    fixed: Vec<Entry<'a>>,
    unchanged: Vec<Entry<'a>>,
    /// The findings that are absent from the new report, but whose check did not run fully or with the same inputs.
    unchecked: Vec<Entry<'a>>,
    /// What the new report could not read, and which might hide a new finding.
    gaps: Vec<NewGap<'a>>,
    inputs: Vec<ChangedInput<'a>>,
    #[serde(skip)]
    fail_on: Severity,
    #[serde(skip)]
    old_waivers: HashSet<&'a Waiver>,
}

#[derive(Serialize)]
struct Entry<'a> {
    cluster: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
    /// How it has grown, or why it is listed here.
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<String>,
}

#[derive(Serialize)]
struct NewGap<'a> {
    cluster: &'a str,
    reason: String,
    checks: Vec<&'a str>,
}

#[derive(Serialize)]
struct ChangedInput<'a> {
    difference: String,
    clusters: Vec<&'a str>,
}

impl<'a> Difference<'a> {
    pub fn between(old: &'a Report, new: &'a Report, fail_on: Severity) -> Self {
        let mut all = Self {
            schema_version: Report::SCHEMA_VERSION,
            verdict: Verdict::Go,
            new: Vec::new(),
            fixed: Vec::new(),
            unchanged: Vec::new(),
            unchecked: Vec::new(),
            gaps: Vec::new(),
            inputs: Vec::new(),
            fail_on,
            old_waivers: old.waivers.iter().map(|used| &used.waiver).collect(),
        };
        let mut unpaired = Vec::from_iter(&old.clusters);
        for (then, now) in pair_clusters(&mut unpaired, &new.clusters) {
            all.compare(then, now);
        }
        for then in unpaired {
            all.add_gap(&then.name, "it is not in the new report", None);
            let entry = |finding| Entry { cluster: &then.name, finding, remark: None };
            all.unchecked.extend(then.findings.iter().map(entry));
        }
        for missing in new.missing.iter().filter(|name| old.clusters.iter().all(|then| then.name != **name)) {
            all.add_gap(missing, summary::MISSING, None);
        }
        all
    }

    fn compare(&mut self, then: Option<&'a ClusterReport>, now: &'a ClusterReport) {
        let before = then.map_or(&[][..], |then| &then.findings);
        let changed_inputs = then.map(|then| then.inputs().compare(&now.inputs())).unwrap_or_default();
        for other in &changed_inputs {
            match self.inputs.iter_mut().find(|known| known.difference == other.text) {
                Some(known) => known.clusters.push(&now.name),
                None => self
                    .inputs
                    .push(ChangedInput { difference: other.text.clone(), clusters: vec![&now.name] }),
            }
        }
        self.add_present(&then.map(Baseline::of).unwrap_or_default(), now, &changed_inputs);
        if let Some(then) = then {
            self.add_gone(then, now, &changed_inputs);
            for (old, gap) in now.unverified_fixes(then, self.fail_on) {
                self.add_gap(&now.name, &gap.detail, Some(&old.check));
            }
        }
        // A check that no longer applies hides no finding, but one that was turned off may.
        for check in &now.checks {
            let is_off =
                check.status == Status::Skipped && check.gaps.iter().any(|gap| gap.cause == Cause::TurnedOff);
            let had_failed =
                || before.iter().any(|old| old.check == check.id && old.severity >= self.fail_on);
            if check.makes_incomplete || (is_off && had_failed()) {
                let gap = check.gaps.iter().find(|gap| gap.is_unknown()).or(check.gaps.first());
                self.add_gap(&now.name, gap.map_or("", |gap| &gap.detail), Some(&check.id));
            }
        }
    }

    fn add_present(
        &mut self,
        baseline: &Baseline,
        now: &'a ClusterReport,
        changed_inputs: &[inputs::Difference],
    ) {
        let is_node_gone = now.detected.is_node_gone();
        let other_cluster = changed_inputs.iter().find(|other| other.input == Input::Cluster);
        for finding in &now.findings {
            let entry = |remark| Entry { cluster: &now.name, finding, remark };
            let reaches_fail_on = finding.severity >= self.fail_on;
            let mut fails = finding.fails(self.fail_on);
            let remark = match baseline.compare(finding, &is_node_gone) {
                FindingChange::New => None,
                FindingChange::Grown(earlier, how) => {
                    // The old report's waivers cover only the finding's old extent. A new waiver covers its current
                    // extent.
                    let is_old = |waiver: &Waiver| {
                        earlier.waiver.as_ref() == Some(waiver) || self.old_waivers.contains(waiver)
                    };
                    fails |= reaches_fail_on && finding.waiver.as_ref().is_some_and(is_old);
                    Some(format!("it has grown: {how}"))
                }
                FindingChange::Same(earlier) | FindingChange::Unknown(earlier)
                    if earlier.waiver.is_some() && finding.waiver.is_none() =>
                {
                    Some("it is no longer waived".to_owned())
                }
                FindingChange::Same(_) => {
                    // If the old report is of a different cluster, its findings do not excuse the same ones here.
                    if let Some(other) = other_cluster.filter(|_| fails) {
                        self.add_gap(&now.name, &other.text, Some(&finding.check));
                    }
                    self.unchanged.push(entry(None));
                    continue;
                }
                FindingChange::Unknown(_) => {
                    if reaches_fail_on {
                        self.add_gap(&now.name, EXTENT_UNKNOWN, Some(&finding.check));
                    }
                    self.unchanged.push(entry(Some("whether it has grown is unknown".to_owned())));
                    continue;
                }
            };
            if fails {
                self.verdict = Verdict::NoGo;
            }
            self.new.push(entry(remark));
        }
    }

    fn add_gone(
        &mut self,
        then: &'a ClusterReport,
        now: &'a ClusterReport,
        changed_inputs: &[inputs::Difference],
    ) {
        let still_found = Baseline::of(now);
        let symptoms = Baseline::default()
            .with(now.findings.iter().flat_map(|finding| &finding.symptoms), BTreeSet::new());
        let are_inputs_unknown = changed_inputs.iter().any(|other| other.input == Input::Unrecorded);
        for old in &then.findings {
            let entry = |remark: Option<&str>| Entry {
                cluster: &now.name,
                finding: old,
                remark: remark.map(Into::into),
            };
            if symptoms.has(old) {
                self.unchanged.push(entry(Some("it persists, and another finding now explains it")));
                continue;
            }
            if still_found.has(old) {
                continue;
            }
            let check = now.checks.iter().find(|check| check.id == old.check);
            let lacks_its_files = check
                .is_none_or(|it| it.id == check_ids::REMOVED_API_IN_FILE && it.status == Status::Skipped);
            let hidden_by = match changed_inputs.iter().find(|other| other.may_hide(&old.check)) {
                Some(other) => Some(other.text.as_str()),
                None => (are_inputs_unknown && lacks_its_files).then_some(INPUTS_UNKNOWN),
            };
            if let Some(reason) = hidden_by.filter(|_| old.severity >= self.fail_on) {
                self.add_gap(&now.name, reason, Some(&old.check));
            }
            let has_new_gap = now.new_gap(then, &old.check).is_some();
            if hidden_by.is_none() && !has_new_gap && check.is_some_and(ran_completely) {
                self.fixed.push(entry(None));
            } else {
                self.unchecked.push(entry(None));
            }
        }
    }

    fn add_gap(&mut self, cluster: &'a str, reason: &str, check: Option<&'a str>) {
        self.verdict = self.verdict.max(Verdict::Incomplete);
        let mut of_cluster = self.gaps.iter_mut().rev().take_while(|gap| gap.cluster == cluster);
        match of_cluster.find(|gap| gap.reason == reason) {
            Some(known) => known.checks.extend(check.filter(|check| !known.checks.contains(check))),
            None => {
                self.gaps.push(NewGap { cluster, reason: reason.to_owned(), checks: Vec::from_iter(check) })
            }
        }
    }
}

/// Pairs each cluster with its earlier report, which is removed from `unpaired`. A cluster's name is often just its
/// context's name, so UIDs are matched first.
fn pair_clusters<'a>(
    unpaired: &mut Vec<&'a ClusterReport>,
    clusters: &'a [ClusterReport],
) -> Vec<(Option<&'a ClusterReport>, &'a ClusterReport)> {
    type Rule<'r> = &'r dyn Fn(&ClusterReport, &ClusterReport) -> bool;
    let is_only_pair = (unpaired.len(), clusters.len()) == (1, 1);
    let has_same_uid = |then: &ClusterReport, now: &ClusterReport| {
        then.detected.id.as_ref().zip(now.detected.id.as_ref()).is_some_and(|(then, now)| then.uid == now.uid)
    };
    // Several plans may be for one cluster, and only their names tell those apart.
    let rules: [Rule; 3] =
        [&|then, now| has_same_uid(then, now) && then.name == now.name, &has_same_uid, &|then, now| {
            then.name == now.name || is_only_pair
        }];
    let mut pairs = Vec::from_iter(clusters.iter().map(|now| (None, now)));
    for rule in rules {
        for (then, now) in pairs.iter_mut().filter(|(then, _)| then.is_none()) {
            *then = unpaired.iter().position(|old| rule(old, now)).map(|position| unpaired.remove(position));
        }
    }
    pairs
}

fn ran_completely(check: &CheckResult) -> bool {
    matches!(check.status, Status::Passed | Status::Failed)
        && check.gaps.iter().all(|gap| gap.strict_only || gap.cause == Cause::NotApplicable)
}
