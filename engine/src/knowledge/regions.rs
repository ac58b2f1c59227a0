//! Tables of the first release of an SDK, or of a tool with its own region list, that includes each AWS region.

use std::collections::BTreeMap;

use holdshort_model::facts::GoModules;
use holdshort_model::{Fact, Facts, ImageRef, Minor, Version};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::faults::{Diagnostics, YamlLocation};
use super::table::{DataTable, Freshness, merge_rows};

/// The cluster's region, if it is on the cloud that these tables are about. That cloud's provider derives it.
#[derive(Serialize, Deserialize)]
pub struct SdkRegion(pub String);

impl Fact for SdkRegion {
    const ID: &'static str = "derived/sdk-region";
}

#[derive(Deserialize)]
pub struct RegionTable {
    pub name: String,
    as_of: Option<Date>,
    pub sources: Vec<String>,
    /// The Go module that contains the region list.
    pub module: Option<String>,
    oldest: Version,
    newest: Version,
    regions: BTreeMap<String, Version>,
    /// The last release known to lack each region. This is needed only if not every release was examined.
    #[serde(default)]
    last_without: BTreeMap<String, Version>,
}

impl RegionTable {
    /// Whether this release lacks the region. Returns `None` if the table does not cover the release.
    pub fn lacks(&self, version: &Version, region: &str) -> Option<bool> {
        match self.first(region) {
            Some(first) if version.compare(first).is_ge() => Some(false),
            Some(first) if *first == self.oldest => None,
            Some(_) => {
                self.last_without.get(region).is_none_or(|last| version.compare(last).is_le()).then_some(true)
            }
            // Version 1 of the Go SDK gets no new regions, even in patch releases.
            None if self.name == "aws-sdk-go" => Some(true),
            None => version.compare(&self.newest).is_le().then_some(true),
        }
    }

    /// Returns the version of the SDK that the image links. The result is `None` if the image was not inspected, and
    /// `Some(None)` if it does not link the SDK.
    pub fn linked_version(&self, image: &ImageRef, facts: &Facts) -> Option<Option<Version>> {
        let modules = facts.get::<GoModules>().value()?.0.get(image)?.as_ref().ok()?;
        Some(modules.get(self.module.as_ref()?).and_then(|version| Version::found_in(version)))
    }

    /// The first release that includes the region.
    pub fn first(&self, region: &str) -> Option<&Version> {
        self.regions.get(region)
    }

    pub fn has_always_known(&self, region: &str) -> bool {
        self.first(region) == Some(&self.oldest)
    }
}

impl DataTable for RegionTable {
    fn name(&self) -> &str {
        &self.name
    }

    fn check(&self, file: YamlLocation, diagnostics: &mut Diagnostics) {
        diagnostics.check_spelling(file, &["as_of", "module", "last_without"]);
        diagnostics.require(
            !self.name.trim().is_empty(),
            file.key("name"),
            "give the name of the SDK or tool",
        );
        diagnostics.check_sources(&self.sources, file.key("sources"));
        let (oldest, newest) = (&self.oldest, &self.newest);
        diagnostics.require(
            oldest.compare(newest).is_le(),
            file.key("newest"),
            "`newest` is before `oldest`",
        );
        diagnostics.require(!self.regions.is_empty(), file.key("regions"), "give at least one region");
        for (region, first) in &self.regions {
            let location = file.key("regions").key(region);
            diagnostics.require(
                region.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'),
                location,
                "expected an AWS region, such as eu-west-1",
            );
            if first.compare(oldest).is_lt() || first.compare(newest).is_gt() {
                diagnostics.error(location, format!("{first} is not between `oldest` and `newest`"));
            }
        }
        for (region, last) in &self.last_without {
            diagnostics.require(
                self.first(region).is_some_and(|first| last.compare(first).is_lt()),
                file.key("last_without").key(region),
                "`regions` must have this region too, with a later release",
            );
        }
    }

    fn age(&self, built_in: &Self, _: Date) -> Freshness {
        Freshness::by_coverage(
            (self.newest.sort_key(), self.as_of),
            (built_in.newest.sort_key(), built_in.as_of),
        )
    }

    fn merge(&mut self, mut from_user: Self, age: Freshness) {
        // A table shows that a region is unsupported by omitting it, so an older table has nothing to add.
        if age == Freshness::Older {
            return;
        }
        for (region, mut first) in std::mem::take(&mut self.regions) {
            if from_user.regions.contains_key(&region) {
                continue;
            }
            if first.compare(&from_user.oldest).is_le() {
                first = from_user.oldest.clone();
            } else if first == self.oldest {
                // No release before the built-in table's oldest was read, so none is known to lack the region.
                from_user.last_without.insert(region.clone(), Minor::new(0, 0).into());
            } else if let Some(last) = self.last_without.remove(&region) {
                from_user.last_without.insert(region.clone(), last);
            }
            from_user.regions.insert(region, first);
        }
        merge_rows(&mut self.sources, from_user.sources, age, PartialEq::eq);
        (self.oldest, self.newest) = (from_user.oldest, from_user.newest);
        (self.regions, self.last_without) = (from_user.regions, from_user.last_without);
        self.module = from_user.module.or(self.module.take());
    }
}
