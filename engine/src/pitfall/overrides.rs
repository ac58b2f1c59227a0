//! Merges the pitfalls in the user's `--data` folder with the built-in ones, and evaluates a merged pitfall.
//!
//! What happens to a pitfall from `--data` depends on its id and its `as_of` date:
//!
//! - If no built-in pitfall has its id, it is added.
//! - If it is at least as new as the built-in data, it replaces the built-in pitfall with its id.
//! - If it is older or has no date, it may be a stale copy from an earlier release, so it must not hide anything that
//!   the built-in pitfall finds. It is stored in the built-in pitfall's `older_copy`, and both are evaluated.

use holdshort_model::yaml::InputError;
use holdshort_model::{Cause, Gap, yaml};
use jiff::civil::Date;

use super::Pitfall;
use super::judge::{MatchResult, judge};
use crate::inventory::ComponentFacts;
use crate::knowledge::{Data, DataError};
use crate::{Change, Draft, Outcome};

impl Pitfall {
    /// Loads the built-in pitfalls and those of the `--data` folder. The module's comment says how they are merged.
    pub(crate) fn load_all(data: &Data) -> Result<Vec<Self>, DataError> {
        let mut built_in: Vec<Self> = data.built_in_folder("pitfalls", parse_without_examples)?;
        let mut from_data_folder = Vec::new();
        // Reading the date means parsing a file, so it is read only once, and only if the user has a pitfall.
        let mut cached_date = None;
        for (path, bytes) in data.files("pitfalls") {
            let user_pitfall = Self::parse(bytes).map_err(DataError::in_file(path))?;
            let built_in_date = match cached_date {
                Some(date) => date,
                None => data.built_in_date()?,
            };
            cached_date = Some(built_in_date);

            let index_of_same_id = built_in.iter().position(|known| known.id.value == user_pitfall.id.value);
            let overridden = index_of_same_id.map(|index| built_in.remove(index));
            if let Some(original) = overridden
                && user_pitfall.is_older_than_built_in(data, built_in_date)
            {
                from_data_folder.push(Self { older_copy: Some(Box::new(user_pitfall)), ..original });
            } else {
                from_data_folder.push(user_pitfall);
            }
        }
        built_in.extend(from_data_folder);
        Ok(built_in)
    }

    /// Whether this pitfall from `--data` has the id of a built-in one, and is older than the built-in data.
    ///
    /// A file with no `as_of` could be either a deliberate correction or a stale copy, so it counts as older.
    pub(crate) fn is_older_than_built_in(&self, data: &Data, built_in_date: Date) -> bool {
        data.has_built_in_file(&format!("pitfalls/{}.yaml", self.id.value))
            && self.as_of.is_none_or(|date| date < built_in_date)
    }

    /// Yields this pitfall, and then the user's older copy of it if there is one.
    pub(super) fn self_and_older_copy(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.older_copy.as_deref())
    }

    /// Evaluates this pitfall and the user's older copy of it, if there is one, and records the combined result in
    /// `out`. The copy can add a finding or make one more severe, but it can never hide a match of the built-in
    /// pitfall.
    pub(super) fn judge_with_older_copy(
        &self,
        change: &Change,
        component_facts: ComponentFacts,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let built_in_result = judge(self, change, component_facts, out);
        let Some(older_copy) = &self.older_copy else { return built_in_result.map(drop) };

        // The copy is evaluated into an outcome of its own, so that its findings can be compared with the others.
        let mut copy_outcome = Outcome::default();
        let copy_result = judge(older_copy, change, component_facts, &mut copy_outcome);
        if copy_result.as_ref().is_err_and(|gap| gap.cause == Cause::NotApplicable) {
            return built_in_result.map(drop);
        }
        let copy_matched = copy_outcome.ok_or_record_gap(copy_result) == Some(MatchResult::Matched);

        // Anything that the copy needed and that could not be read is a gap of the whole check.
        for gap in copy_outcome.gaps() {
            out.gap(gap);
        }
        out.examined = out.examined.max(copy_outcome.examined);

        if copy_matched {
            if built_in_result == Ok(MatchResult::NotMatched) {
                // Without a match, the only finding that the built-in pitfall can have made is the note that the
                // change fixes the fault. The copy says that the fault is still there, so that note is removed.
                out.drafts.clear();
            }
            merge_findings(&mut out.drafts, copy_outcome.drafts, older_copy);
        }

        // The copy applies to this cluster, so the check is not skipped even if the built-in pitfall does not apply.
        match built_in_result {
            Err(gap) if gap.cause != Cause::NotApplicable => Err(gap),
            _ => Ok(()),
        }
    }
}

/// Parses a built-in pitfall. Built-in files end with an `examples:` section that only `pitfalls lint` needs, so that
/// section is cut off first.
fn parse_without_examples(bytes: &[u8]) -> Result<Pitfall, InputError> {
    let text = yaml::decode(bytes)?;
    let before_examples = text.split("\nexamples:").next().unwrap_or_default();
    yaml::parse(before_examples.as_bytes())
}

/// Adds the older copy's findings to those of the built-in pitfall. If both have a finding about the same subject, the
/// more severe one is kept. If they are equally severe, the built-in one is kept.
fn merge_findings(findings: &mut Vec<Draft>, mut copy_findings: Vec<Draft>, older_copy: &Pitfall) {
    copy_findings.retain(|from_copy| {
        let is_already_reported = findings
            .iter()
            .any(|built_in| built_in.subject == from_copy.subject && built_in.severity >= from_copy.severity);
        !is_already_reported
    });
    findings.retain(|built_in| {
        let is_superseded = copy_findings.iter().any(|from_copy| from_copy.subject == built_in.subject);
        !is_superseded
    });
    for mut finding in copy_findings {
        // Otherwise the finding would get the fix and the sources of the built-in pitfall.
        finding.fix(older_copy.fix.trim()).references(&older_copy.sources.value);
        findings.push(finding);
    }
}
