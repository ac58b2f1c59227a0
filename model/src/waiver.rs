//! Waivers. A waiver records someone's decision that a finding, or a check that cannot run, need not block a change.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use wildmatch::WildMatch;

use crate::yaml::{self, InputError, Spanned, WholeNumber};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// A check's id, or a glob.
    pub check: String,
    /// A finding's subject, or a glob. If omitted, the waiver covers the check being `unknown`, and covers no finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// A cluster's name or context, or a glob. If omitted, the waiver applies to every cluster.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "null_as_empty")]
    #[schemars(with = "String")]
    pub cluster: Option<String>,
    pub owner: String,
    pub reason: String,
    /// The last day on which the waiver is valid, in UTC.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "parse_until")]
    pub until: Date,
}

/// Reads null as an empty string, which is rejected later. A key with no value, as an unset variable leaves it, must
/// not make the waiver apply to every cluster.
fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::<String>::deserialize(deserializer)?.unwrap_or_default()))
}

fn parse_until<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Date, D::Error> {
    String::deserialize(deserializer)?
        .trim()
        .parse()
        .map_err(|_| D::Error::custom("expected `until` as YYYY-MM-DD"))
}

/// A file of waivers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waivers {
    /// The version of the file format.
    #[schemars(with = "Option<u32>")]
    #[serde(rename = "holdshort")]
    _format: Option<WholeNumber>,
    #[schemars(with = "Option<Vec<Waiver>>")]
    #[serde(deserialize_with = "Option::deserialize")]
    waivers: Option<Vec<Spanned<Waiver>>>,
}

impl Waivers {
    pub const FORMAT: u32 = 1;

    pub fn parse(bytes: &[u8]) -> Result<Vec<Waiver>, InputError> {
        yaml::check_format(bytes, Self::FORMAT)?;
        let validate = |waiver: Spanned<Waiver>| {
            let Waiver { check, subject, cluster, owner, reason, .. } = &waiver.value;
            let values = [
                ("check", Some(check), ""),
                ("subject", subject.as_ref(), "; leave it out to waive a check that cannot be made"),
                ("cluster", cluster.as_ref(), "; leave it out if the waiver is for every cluster"),
                ("owner", Some(owner), ""),
                ("reason", Some(reason), ""),
            ];
            match values.iter().find(|(_, value, _)| value.is_some_and(|value| value.trim().is_empty())) {
                Some((key, _, advice)) => {
                    Err(InputError::at(&waiver, format!("this waiver's `{key}` is empty{advice}")))
                }
                None => Ok(waiver.value),
            }
        };
        let Self { waivers, .. } = yaml::parse(bytes)?;
        waivers.into_iter().flatten().map(validate).collect()
    }
}

impl Waiver {
    /// Whether the waiver applies to a finding of `check` on `subject`. If `subject` is `None`, whether it applies to
    /// the check's gaps. `names` are the names that the cluster is known by.
    pub fn covers(&self, names: &[&str], check: &str, subject: Option<&str>, today: Date) -> bool {
        let glob_matches = |glob: &str, text: &str| WildMatch::new(glob.trim()).matches(text);
        let subject_matches = match (self.subject.as_deref(), subject) {
            (Some(glob), Some(subject)) => glob_matches(glob, subject),
            (glob, None) => glob.is_none_or(|glob| glob.trim() == "*"),
            (None, Some(_)) => false,
        };
        today <= self.until
            && subject_matches
            && glob_matches(&self.check, check)
            && self.cluster.as_ref().is_none_or(|glob| names.iter().any(|name| glob_matches(glob, name)))
    }
}

/// Waivers in the order given, each once, and indexed so that a finding is compared only with those that may cover it.
#[derive(Clone, Debug, Default)]
pub struct WaiverIndex {
    waivers: Vec<Waiver>,
    known: HashSet<Waiver>,
    /// Each waiver's position, keyed by one wildcard-free substring of its globs. Anything that the waiver covers must
    /// contain that substring.
    by_substring: HashMap<Vec<u8>, Vec<usize>>,
    substring_lengths: BTreeSet<usize>,
    only_wildcards: Vec<usize>,
}

impl WaiverIndex {
    pub fn add(&mut self, waiver: Waiver) {
        if !self.known.insert(waiver.clone()) {
            return;
        }
        let globs = waiver.subject.iter().chain(&waiver.cluster).chain([&waiver.check]);
        let substrings =
            globs.flat_map(|glob| glob.trim().split(['*', '?'])).filter(|substring| !substring.is_empty());
        let rarest = substrings
            .map(str::as_bytes)
            .min_by_key(|substring| self.by_substring.get(*substring).map_or(0, Vec::len));
        match rarest {
            Some(substring) => {
                self.substring_lengths.insert(substring.len());
                self.by_substring.entry(substring.to_vec()).or_default().push(self.waivers.len());
            }
            None => self.only_wildcards.push(self.waivers.len()),
        }
        self.waivers.push(waiver);
    }

    pub fn all(&self) -> &[Waiver] {
        &self.waivers
    }

    /// Returns the first waiver that [covers](Waiver::covers) the finding or the check's gaps.
    pub fn find(&self, names: &[&str], check: &str, subject: Option<&str>, today: Date) -> Option<&Waiver> {
        let texts = names.iter().copied().chain([check]).chain(subject);
        let substrings = texts.flat_map(|text| {
            self.substring_lengths.range(..=text.len()).flat_map(|length| text.as_bytes().windows(*length))
        });
        let candidates =
            substrings.filter_map(|substring| self.by_substring.get(substring)).chain([&self.only_wildcards]);
        let covers =
            |at: &&usize| self.waivers.get(**at).is_some_and(|it| it.covers(names, check, subject, today));
        self.waivers.get(*candidates.filter_map(|positions| positions.iter().find(covers)).min()?)
    }
}

/// The variants are ordered so that a waiver's overall state is the maximum of its states in several reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaiverState {
    Unused,
    Expired,
    Applied,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct WaiverUse {
    pub waiver: Waiver,
    pub state: WaiverState,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_what_a_search_of_all_the_waivers_would() {
        let today = jiff::civil::date(2026, 1, 1);
        let mut waivers = Vec::new();
        for subject in [Some("Pod/a/é"), Some(" */a/? "), Some("*b*"), Some("drain/stall"), None, Some("*")]
        {
            for (check, cluster) in [("drain/stall", Some("prod")), ("dr*/*l", Some("*-eu")), ("*", None)] {
                let (subject, cluster) = (subject.map(Into::into), cluster.map(Into::into));
                let (owner, reason) = Default::default();
                waivers.push(Waiver { check: check.into(), subject, cluster, owner, reason, until: today });
            }
        }
        for given in (0..waivers.len()).flat_map(|at| [&waivers[at..], &waivers[..at]]) {
            let mut index = WaiverIndex::default();
            given.iter().chain(given).for_each(|waiver| index.add(waiver.clone()));
            assert_eq!(index.all(), given);
            for subject in [Some("Pod/a/é"), Some("Pod/b/c"), Some("Node/x"), None] {
                for (check, name) in [("drain/stall", "prod"), ("drain/stall", "prod-eu"), ("api/x", "prod")]
                {
                    let first = given.iter().find(|waiver| waiver.covers(&[name], check, subject, today));
                    assert_eq!(index.find(&[name], check, subject, today), first);
                }
            }
        }
    }
}
