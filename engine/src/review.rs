//! What is done to findings once the checks have made them: symptoms are folded in, and each gets its line in the plan.

use std::cmp::Reverse;
use std::collections::HashMap;

use holdshort_model::plan::Origin;
use holdshort_model::{Area, Finding, Location, Plan, Severity};

/// A finding as its check made it.
pub struct Unfolded {
    pub finding: Finding,
    pub is_symptom: bool,
    /// The other subjects whose symptoms it takes in.
    pub explains: Vec<String>,
}

/// The line that the finding's evidence cites, or else one of the component or pool that it is about.
pub fn locate(finding: &Finding, plan: &Plan) -> Option<Location> {
    let origins = &plan.provenance.origins;
    let is_cited =
        |origin: &&Origin| finding.evidence.iter().any(|line| line.contains(&format!("({origin})")));
    let listed = || {
        let (list, index) = match finding.subject.split_once('/')? {
            ("Component", name) => ("components", plan.components.iter().position(|it| it.name == name)?),
            ("Pool", name) => ("pools", plan.pools.iter().position(|it| it.name == name)?),
            _ => return None,
        };
        ["url", "image", "version", "name"]
            .iter()
            .find_map(|key| origins.get(&format!("{list}[{index}].{key}"))?.location())
    };
    let in_files = origins.values().filter(|origin| matches!(origin, Origin::File { .. }));
    in_files.into_iter().find(is_cited).and_then(Origin::location).or_else(listed)
}

/// One cause gets one finding: a symptom joins a finding on the same subject that is at least as grave.
/// The result is sorted, gravest first.
pub fn fold_symptoms(all: Vec<Unfolded>) -> Vec<Finding> {
    let (symptoms, causes): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.is_symptom);
    let mut gravest: HashMap<String, (Severity, usize)> = HashMap::new();
    // What was waived is the cause as it was reviewed, and not whatever comes of it later.
    let open = causes.iter().enumerate().filter(|(_, cause)| cause.finding.waiver.is_none());
    for (index, Unfolded { finding: cause, explains, .. }) in open {
        for subject in explains.iter().chain([&cause.subject]) {
            let known = gravest.entry(subject.clone()).or_insert((cause.severity, index));
            *known = (cause.severity, index).max(*known);
        }
    }
    let mut findings = Vec::from_iter(causes.into_iter().map(|cause| cause.finding));
    for Unfolded { finding: mut symptom, .. } in symptoms {
        let explained = gravest
            .get(&symptom.subject)
            .filter(|(severity, _)| *severity >= symptom.severity.max(Severity::Warning));
        match explained.and_then(|(_, index)| findings.get_mut(*index)) {
            Some(cause) => {
                cause.evidence.append(&mut symptom.evidence);
                cause.symptoms.push(symptom);
            }
            None => findings.push(symptom),
        }
    }
    findings.sort_by_cached_key(|found| {
        // The areas of causes come first. All others rank alike, and so are ordered by id.
        let area = found.area().min(Area::Addon);
        (Reverse(found.severity), area, found.check.clone(), found.subject.clone(), found.message.clone())
    });
    findings
}
