//! A baseline holds the findings of an earlier check. Comparing a later finding with it shows whether that finding is
//! new, is unchanged, or has grown.
//!
//! Two findings describe the same problem if they have the same fingerprint. A problem has grown if it is more severe,
//! or if its [`Extent`] (the nodes, pods and objects that it affects) is larger.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::report::ClusterReport;
use crate::{Extent, Finding, IsNodeGone, Severity};

/// The subject of a cluster-wide finding is this prefix followed by the cluster's name.
const CLUSTER_SUBJECT_PREFIX: &str = "Cluster/";

/// The findings of an earlier check, indexed so that later findings can be matched with them.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// Every finding, and each of its symptoms: the findings of other checks that it explains.
    by_fingerprint: HashMap<String, Vec<BaselineEntry>>,
    /// The cluster-wide findings again, since their fingerprints change with the cluster's name.
    cluster_wide: Vec<BaselineEntry>,
}

#[derive(Clone, Debug)]
struct BaselineEntry {
    finding: Finding,
    /// The names of the cluster's nodes at the time of the finding.
    cluster_nodes: Arc<BTreeSet<String>>,
}

/// How a finding has changed since the baseline. Every variant except `New` holds the earlier finding.
#[derive(Debug)]
pub enum FindingChange<'a> {
    /// The baseline does not have this problem.
    New,
    /// The finding is no more severe than before, and affects nothing new.
    Same(&'a Finding),
    /// The finding is more severe, or affects more. The string is a clause that describes the growth.
    Grown(&'a Finding, String),
    /// The message or evidence differs, but an extent was not recorded, so growth cannot be ruled out.
    Unknown(&'a Finding),
}

impl Baseline {
    pub fn of(report: &ClusterReport) -> Self {
        Self::default().with(&report.findings, report.detected.node_names())
    }

    /// Adds `findings` and their symptoms. `cluster_nodes` are the names of the cluster's nodes when they were found.
    #[must_use]
    pub fn with<'a>(
        mut self,
        findings: impl IntoIterator<Item = &'a Finding>,
        cluster_nodes: BTreeSet<String>,
    ) -> Self {
        let cluster_nodes = Arc::new(cluster_nodes);
        for finding in findings.into_iter().flat_map(Finding::with_symptoms) {
            let entry = BaselineEntry { finding: finding.clone(), cluster_nodes: cluster_nodes.clone() };
            if is_cluster_wide(finding) {
                self.cluster_wide.push(entry.clone());
            }
            self.by_fingerprint.entry(finding.fingerprint.clone()).or_default().push(entry);
        }
        self
    }

    /// Whether the baseline has the same problem as `finding`, with any severity and extent.
    pub fn has(&self, finding: &Finding) -> bool {
        !self.matching_entries(finding).is_empty()
    }

    /// Whether the baseline has the same problem as `finding`, at `severity` or above.
    pub fn has_at_least(&self, finding: &Finding, severity: Severity) -> bool {
        self.matching_entries(finding).iter().any(|entry| entry.finding.severity >= severity)
    }

    /// Compares `finding` with the baseline. It also counts as grown if one of its symptoms is new or has grown.
    pub fn compare(&self, finding: &Finding, is_node_gone: IsNodeGone) -> FindingChange<'_> {
        let change = self.compare_without_symptoms(finding, is_node_gone);
        let FindingChange::Same(earlier) = change else { return change };
        // An earlier finding with no extent recorded its symptoms only in its evidence, which was just compared.
        if earlier.extent.is_none() {
            return change;
        }
        for symptom in &finding.symptoms {
            match self.compare_without_symptoms(symptom, is_node_gone) {
                FindingChange::Same(_) => {}
                FindingChange::Unknown(_) => return FindingChange::Unknown(earlier),
                FindingChange::New | FindingChange::Grown(..) => {
                    return FindingChange::Grown(earlier, format!("now {}", symptom.message));
                }
            }
        }
        change
    }

    /// Several entries can match. The finding is unchanged if any of them says so, and otherwise the last one decides.
    fn compare_without_symptoms(&self, finding: &Finding, is_node_gone: IsNodeGone) -> FindingChange<'_> {
        let mut change = FindingChange::New;
        for entry in self.matching_entries(finding) {
            change = compare_with_entry(entry, finding, is_node_gone);
            if matches!(change, FindingChange::Same(_)) {
                break;
            }
        }
        change
    }

    /// Returns the entries that describe the same problem as `finding`.
    fn matching_entries(&self, finding: &Finding) -> Vec<&BaselineEntry> {
        if let Some(entries) = self.by_fingerprint.get(&finding.fingerprint) {
            return entries.iter().collect();
        }
        if !is_cluster_wide(finding) {
            return Vec::new();
        }
        self.cluster_wide
            .iter()
            .filter(|entry| matches_under_other_cluster_name(&entry.finding, finding))
            .collect()
    }
}

fn is_cluster_wide(finding: &Finding) -> bool {
    finding.subject.starts_with(CLUSTER_SUBJECT_PREFIX)
}

/// A cluster's name is often only the name of a kubeconfig context, which can differ between two checks. The subject
/// and fingerprint of a cluster-wide finding then differ too, so it is matched by its check and its content instead.
fn matches_under_other_cluster_name(earlier: &Finding, current: &Finding) -> bool {
    let objects = |finding: &Finding| finding.extent.clone().unwrap_or_default().objects;
    let shares_an_object = || !objects(earlier).is_disjoint(&objects(current));
    earlier.check == current.check
        && earlier.subject != current.subject
        && (earlier.message == current.message || shares_an_object())
}

fn compare_with_entry<'a>(
    entry: &'a BaselineEntry,
    current: &Finding,
    is_node_gone: IsNodeGone,
) -> FindingChange<'a> {
    let BaselineEntry { finding: earlier, cluster_nodes } = entry;
    if current.severity > earlier.severity {
        let growth = format!("it was a {}, and is now a {}", earlier.severity, current.severity);
        return FindingChange::Grown(earlier, growth);
    }
    if let (Some(earlier_extent), Some(current_extent)) = (&earlier.extent, &current.extent) {
        return match current_extent.growth_since(earlier_extent, cluster_nodes, is_node_gone) {
            Some(growth) => FindingChange::Grown(earlier, growth),
            None => FindingChange::Same(earlier),
        };
    }
    // At least one of the two has no recorded extent. The problem is still known not to have grown if its text is
    // unchanged, or if it is of a kind that affects only its subject.
    let has_same_text = earlier.message == current.message && earlier.evidence == current.evidence;
    if has_same_text || affects_only_its_subject(current) || affects_only_its_subject(earlier) {
        FindingChange::Same(earlier)
    } else {
        FindingChange::Unknown(earlier)
    }
}

fn affects_only_its_subject(finding: &Finding) -> bool {
    finding.extent.as_ref().is_some_and(Extent::is_empty) && finding.symptoms.is_empty()
}
