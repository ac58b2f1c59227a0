//! Waivers that are bound to the findings and gaps that they covered when a review or a run's preflight applied them.
//! They do not cover anything that appears later.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::facts::is_default;
use crate::report::ClusterReport;
use crate::run::Loss;
use crate::{Baseline, Cause, Finding, Waiver};

/// Part of the journal format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoundWaivers {
    /// This includes waivers that covered nothing, so that passing one again does not bind it to later problems.
    pub waivers: Vec<Waiver>,
    /// One entry for each time that waivers were bound to findings, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bindings: Vec<Binding>,
    /// The waivers that allow a check to be `unknown`, by the check's id.
    pub gaps: BTreeMap<String, Waiver>,
    /// The losses whose checks were turned off, so that no finding names the workloads that a waiver consents to
    /// losing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchecked_losses: BTreeSet<Loss>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// The waived findings. Each includes the waiver that covered it.
    findings: Vec<Finding>,
    /// The names of the cluster's nodes at the time. Omitted if no finding is about nodes.
    #[serde(default, skip_serializing_if = "is_default")]
    nodes: BTreeSet<String>,
}

impl BoundWaivers {
    /// Binds `waivers` to what they cover in `report`, which must have been made with them.
    pub fn to(report: &ClusterReport, waivers: &[Waiver]) -> Self {
        let mut findings = Vec::from_iter(report.findings.iter().filter(|it| it.waiver.is_some()).cloned());
        // Evidence can be long, and is compared only where there is no extent.
        for finding in findings.iter_mut().filter(|finding| finding.extent.is_some()) {
            finding.evidence.clear();
        }
        let is_about_nodes = findings.iter().flat_map(|it| &it.extent).any(|extent| !extent.nodes.is_empty());
        let nodes = if is_about_nodes { report.detected.node_names() } else { BTreeSet::new() };
        let gaps = report.checks.iter().filter_map(|check| Some((check.id.clone(), check.waiver.clone()?)));
        let is_turned_off = |loss: &Loss| {
            let check = report.checks.iter().find(|check| check.id == loss.check());
            check.is_some_and(|check| check.gaps.iter().any(|gap| gap.cause == Cause::TurnedOff))
        };
        Self {
            waivers: waivers.to_vec(),
            bindings: Vec::from_iter((!findings.is_empty()).then_some(Binding { findings, nodes })),
            gaps: gaps.collect(),
            unchecked_losses: Loss::ALL.into_iter().filter(is_turned_off).collect(),
        }
    }

    pub fn extend(&mut self, more: Self) {
        self.waivers.extend(more.waivers);
        self.bindings.extend(more.bindings);
        self.gaps.extend(more.gaps);
        self.unchecked_losses.extend(more.unchecked_losses);
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.bindings.iter().flat_map(|binding| &binding.findings)
    }

    /// Returns the waived findings as a baseline. Later bindings come first, because they describe a problem's more
    /// recent state.
    pub fn baseline(&self) -> Baseline {
        let add = |all: Baseline, binding: &Binding| all.with(&binding.findings, binding.nodes.clone());
        self.bindings.iter().rev().fold(Baseline::default(), add)
    }

    /// Keeps only the findings whose waivers consent to a drain deleting bare pods or local data.
    #[must_use]
    pub fn only_drain_losses(&self) -> Self {
        let is_loss = |finding: &&Finding| Loss::ALL.iter().any(|loss| loss.check() == finding.check);
        let findings = Vec::from_iter(self.findings().filter(is_loss).cloned());
        let binding = (!findings.is_empty()).then_some(Binding { findings, nodes: BTreeSet::new() });
        Self { bindings: Vec::from_iter(binding), ..Self::default() }
    }

    /// Whether this covers a finding or a gap that `other` does not.
    pub fn adds_to(&self, other: &Self) -> bool {
        self.findings().any(|finding| other.findings().all(|known| known != finding))
            || self.gaps.iter().any(|(check, waiver)| other.gaps.get(check) != Some(waiver))
    }
}
