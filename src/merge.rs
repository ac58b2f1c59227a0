//! Merges the reports of a fleet's shards, or any other reports, into one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use holdshort_model::WaiverUse;
use holdshort_model::changes::Basis;
use holdshort_model::inputs::Input;
use holdshort_model::report::{ClusterReport, Report, Shard};
use holdshort_model::text::printable;
use jiff::{SignedDuration, Timestamp};

use crate::Holdshort;
use crate::error::Error;

/// The most time that may separate two shards. The jobs of one pipeline may queue for hours, but a shard that is left
/// over from last night's job is older than this.
const MAX_SHARD_SPREAD: SignedDuration = SignedDuration::from_hours(6);
const NOTABLE_SHARD_SPREAD: SignedDuration = SignedDuration::from_hours(1);
const OLD_REPORT: SignedDuration = SignedDuration::from_hours(24);

/// Each report comes with the name of its file. Reports that are not shards are concatenated.
pub fn merge(holdshort: &Holdshort, reports: Vec<(String, Report)>) -> Result<Report, Error> {
    let fleet_shard = reports.iter().find_map(|(_, report)| report.shard.clone());
    if let Some(fleet_shard) = &fleet_shard {
        require_one_fleet(fleet_shard, &reports)?;
        require_same_inputs(holdshort, &reports)?;
    }
    let (mut by_position, mut missing, mut files) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
    let (mut waivers, mut positions) = (Vec::<WaiverUse>::new(), HashMap::new());
    for (_, report) in reports {
        let (first, step) = report.shard.map_or((by_position.len(), 1), |own| (own.index, own.of.get()));
        let fleet_positions = std::iter::successors(Some(first), |position| position.checked_add(step));
        by_position.extend(fleet_positions.zip(report.clusters.into_iter().map(marked_if_old)));
        missing.extend(report.missing);
        files.extend(report.files);
        for used in report.waivers {
            let position = *positions.entry(used.waiver.clone()).or_insert(waivers.len());
            match waivers.get_mut(position) {
                Some(known) => known.state = known.state.max(used.state),
                None => waivers.push(used),
            }
        }
    }
    let fleet = fleet_shard.into_iter().flat_map(|fleet_shard| fleet_shard.fleet).enumerate();
    missing.extend(fleet.filter(|(position, _)| !by_position.contains_key(position)).map(|(_, name)| name));
    Ok(Report {
        waivers,
        files: Vec::from_iter(files),
        ..Report::new(by_position.into_values().collect(), missing)
    })
}

fn require_one_fleet(fleet_shard: &Shard, reports: &[(String, Report)]) -> Result<(), Error> {
    let mut given = BTreeMap::new();
    for (file, report) in reports {
        let is_same_fleet =
            |own: &&Shard| Shard { index: fleet_shard.index, ..(*own).clone() } == *fleet_shard;
        let Some(own) = report.shard.as_ref().filter(is_same_fleet) else {
            return Err(Error::usage(format!(
                "{file} is not a shard of the same fleet as the others, with the same plans and number of shards"
            )));
        };
        if let Some(other) = given.insert(own.index, file) {
            return Err(Error::usage(format!("{other} and {file} are the same shard; give each once")));
        }
    }
    Ok(())
}

/// Compares each shard's inputs with those of the oldest shard. The cluster that a shard read first represents it.
fn require_same_inputs(holdshort: &Holdshort, reports: &[(String, Report)]) -> Result<(), Error> {
    let firsts = reports.iter().filter_map(|(file, report)| {
        Some((file, report.clusters.iter().min_by_key(|cluster| cluster.observed_at)?.inputs()))
    });
    let mut firsts = Vec::from_iter(firsts);
    firsts.sort_by_key(|(_, inputs)| inputs.read_at);
    let Some(((oldest, expected), others)) = firsts.split_first() else { return Ok(()) };
    for (file, inputs) in others {
        let mut differences = expected.compare(inputs);
        // Each shard has its own clusters, and `require_one_fleet` has already compared the plans.
        differences.retain(|it| {
            !matches!(it.input, Input::Cluster | Input::Plan | Input::Unrecorded | Input::ReadAt)
        });
        let mut lines = Vec::from_iter(differences.into_iter().map(|it| it.text));
        if inputs.read_at.duration_since(expected.read_at) > MAX_SHARD_SPREAD {
            lines.push(expected.describe_read_times(inputs));
        }
        if !lines.is_empty() {
            let advice = "Run every shard again, together and with the same files and flags.".to_owned();
            return Err(Error::Explained {
                headline: format!("{file} is not a shard of the same check as {oldest}"),
                lines: lines.iter().map(|line| format!("- {line}")).chain([advice]).collect(),
            });
        }
    }
    if let Some((newest, inputs)) = others.last()
        && inputs.read_at.duration_since(expected.read_at) > NOTABLE_SHARD_SPREAD
    {
        holdshort.notify(&printable(&format!(
            "These shards were not read together: {oldest} is from {}, and {newest} from {}.",
            expected.read_time(),
            inputs.read_time()
        )));
    }
    if firsts.iter().any(|(_, inputs)| inputs.given.is_none()) {
        holdshort
            .notify("These shards do not record their inputs, so whether they had the same ones is unknown.");
    }
    Ok(())
}

/// Marks an old cluster report as such. A merge reads no cluster, so an old verdict could be mistaken for a current
/// one.
fn marked_if_old(cluster: ClusterReport) -> ClusterReport {
    let is_old = Timestamp::now().duration_since(cluster.observed_at) > OLD_REPORT;
    ClusterReport { basis: cluster.basis.or(is_old.then_some(Basis::EarlierReport)), ..cluster }
}
