//! Lists of the released versions of Kubernetes, of installers and of well-known components.

mod table;

use std::cmp::Ordering;

use holdshort_model::{Minor, Version};
use jiff::civil::Date;
use serde::{Deserialize, Deserializer};

use super::SupportEnd;

#[derive(Debug, Deserialize)]
pub struct Releases {
    pub name: String,
    /// The lists are complete up to this day.
    pub as_of: Date,
    pub sources: Vec<String>,
    /// One entry for each minor version, oldest first, with none missing between the first and the last.
    lines: Vec<Line>,
    /// The complete lines, saved when an incomplete list is merged in. From then on, only a version that is missing
    /// from these counts as never released.
    #[serde(skip)]
    complete_lines: Option<Vec<Line>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    line: Minor,
    /// This minor version gets no more patches, so a higher patch number is a mistake and not a new release.
    closed: bool,
    end_of_life: Option<Date>,
    /// Oldest first.
    #[serde(deserialize_with = "space_separated_versions")]
    releases: Vec<Version>,
}

fn space_separated_versions<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Version>, D::Error> {
    String::deserialize(deserializer)?
        .split_whitespace()
        .map(|word| word.parse().map_err(serde::de::Error::custom))
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReleaseStatus {
    Released,
    NeverReleased,
    /// The version is newer or older than the lists, or is a pre-release, which they do not include.
    BeyondData,
}

impl Releases {
    pub fn release_status(&self, version: &Version) -> ReleaseStatus {
        if self.newest_matching(version).is_some() {
            return ReleaseStatus::Released;
        }
        let lines = self.complete_lines.as_ref().unwrap_or(&self.lines);
        let Some(line) = lines.iter().find(|line| line.line == version.minor()) else {
            let has = |side| lines.iter().any(|line| line.line.cmp(&version.minor()) == side);
            return if has(Ordering::Less) && has(Ordering::Greater) {
                ReleaseStatus::NeverReleased
            } else {
                ReleaseStatus::BeyondData
            };
        };
        let has = |side| line.releases.iter().any(|release| release.compare(version) == side);
        if version.is_prerelease() {
            ReleaseStatus::BeyondData
        } else if line.closed || has(Ordering::Greater) {
            ReleaseStatus::NeverReleased
        } else {
            ReleaseStatus::BeyondData
        }
    }

    /// The newest release that `version` could stand for: a minor's last patch, or a patch's last revision.
    pub fn newest_matching(&self, version: &Version) -> Option<&Version> {
        self.line(version.minor())?
            .releases
            .iter()
            .rfind(|release| release.compare(version) == Ordering::Equal)
    }

    /// Oldest first.
    pub fn patches(&self, minor: Minor) -> &[Version] {
        self.line(minor).map_or(&[], |line| &line.releases)
    }

    pub fn ends_before(&self, minor: Minor) -> bool {
        self.lines.iter().all(|line| line.line < minor)
    }

    pub fn newest_in(&self, minor: Minor) -> Option<&Version> {
        self.line(minor)?.releases.last()
    }

    /// The line that follows `minor`, which for etcd 2.3 is 3.0.
    pub fn line_after(&self, minor: Minor) -> Minor {
        let mut lines = self.lines.iter().map(|line| line.line).skip_while(|line| *line != minor);
        lines.nth(1).unwrap_or(minor.next())
    }

    /// Oldest first, for the lines whose end of life is known.
    pub fn support(&self) -> Vec<SupportEnd> {
        let dated =
            |line: &Line| Some(SupportEnd { line: line.line, standard: line.end_of_life?, extended: None });
        self.lines.iter().filter_map(dated).collect()
    }

    /// Returns the release that `typed` is most likely a typo for. The best match has the same digits in another order.
    /// The next best is one or two keystrokes away, in the same minor version if possible.
    pub fn did_you_mean(&self, typed: &str) -> Option<String> {
        let typed = typed.trim().trim_start_matches(['v', 'V']).trim_end_matches(".x");
        let sorted = |text: &str| {
            let mut characters: Vec<char> = text.chars().collect();
            characters.sort_unstable();
            characters
        };
        let parts = |text: &str| text.split(['.', ',']).filter(|part| !part.is_empty()).count();
        let minors = self.lines.iter().map(|line| (line.line, line.line.to_string()));
        let releases = self.lines.iter().flat_map(|line| &line.releases);
        minors
            .chain(releases.flat_map(|release| {
                [release.upstream(), release.clone()].map(|form| (form.minor(), form.to_string()))
            }))
            .filter(|(_, text)| text.len().abs_diff(typed.len()) <= 2)
            .filter_map(|(minor, text)| {
                let distance = strsim::osa_distance(typed, &text);
                let same_line = typed.starts_with(&format!("{minor}."));
                let reordered =
                    sorted(&text) == sorted(typed) && text.split('.').next() == typed.split('.').next();
                let other_shape = parts(&text) != parts(typed);
                (distance <= 2).then_some(((other_shape, !reordered, !same_line, distance), text))
            })
            // Reversing makes the newest release win a tie.
            .rev()
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, text)| text)
    }

    fn line(&self, minor: Minor) -> Option<&Line> {
        self.lines.iter().find(|line| line.line == minor)
    }
}
