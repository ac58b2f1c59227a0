//! Finds the waiver, if any, that covers a finding or a check that could not be completed.

use std::collections::BTreeMap;

use holdshort_model::{Baseline, BoundWaivers, Finding, FindingChange, IsNodeGone, Waiver, WaiverIndex};
use jiff::civil::Date;

#[derive(Clone, Default)]
pub struct Waivers {
    pub given: WaiverIndex,
    /// The specific findings and gaps that the waivers were bound to. Once this is set, the waivers' globs are ignored.
    bound: Option<Bound>,
}

#[derive(Clone)]
struct Bound {
    findings: Baseline,
    gaps: BTreeMap<String, Waiver>,
}

/// The cluster that is being checked.
pub struct Context<'a> {
    pub names: &'a [&'a str],
    pub today: Date,
    pub is_node_gone: IsNodeGone<'a>,
}

impl Waivers {
    pub fn bind(&mut self, bound: &BoundWaivers) {
        self.bound = Some(Bound { findings: bound.baseline(), gaps: bound.gaps.clone() });
    }

    /// Attaches the matching waiver to the finding, or adds evidence that says why its earlier waiver no longer
    /// applies.
    pub fn apply(&self, finding: &mut Finding, cluster: &Context) {
        let Some(bound) = &self.bound else {
            let subject = Some(finding.subject.as_str());
            finding.waiver = self.given.find(cluster.names, &finding.check, subject, cluster.today).cloned();
            return;
        };
        match bound.findings.compare(finding, cluster.is_node_gone) {
            FindingChange::New => {}
            FindingChange::Same(earlier) => {
                finding.waiver = earlier.waiver.clone().filter(|waiver| cluster.today <= waiver.until);
            }
            FindingChange::Grown(_, how) => {
                finding.has_outgrown_waiver = true;
                finding.evidence.insert(0, format!("it has grown since it was waived: {how}"));
            }
            FindingChange::Unknown(_) => finding.evidence.insert(
                0,
                "it was waived in a report that does not record its extent, so whether it has grown is unknown"
                    .to_owned(),
            ),
        }
    }

    pub fn for_gaps(&self, check: &str, cluster: &Context) -> Option<Waiver> {
        match &self.bound {
            Some(bound) => bound.gaps.get(check).filter(|waiver| cluster.today <= waiver.until).cloned(),
            None => self.given.find(cluster.names, check, None, cluster.today).cloned(),
        }
    }
}
