//! Which release of an SDK, or of a tool with a list of its own, first knew each AWS region.

use std::collections::BTreeMap;

use holdshort_model::facts::GoModules;
use holdshort_model::{Fact, Facts, ImageRef, Minor, Version};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::faults::{Faults, Place};
use super::table::{Age, Table, merge_rows};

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
    /// The Go module that holds it.
    pub module: Option<String>,
    oldest: Version,
    newest: Version,
    regions: BTreeMap<String, Version>,
    /// Where not every release was read: the last one seen to lack the region.
    #[serde(default)]
    last_without: BTreeMap<String, Version>,
}

impl RegionTable {
    /// `None` for a release that the table says nothing of.
    pub fn lacks(&self, version: &Version, region: &str) -> Option<bool> {
        match self.first(region) {
            Some(first) if version.compare(first).is_ge() => Some(false),
            Some(first) if *first == self.oldest => None,
            Some(_) => {
                self.last_without.get(region).is_none_or(|last| version.compare(last).is_le()).then_some(true)
            }
            // The first SDK for Go takes no new regions, in any patch.
            None if self.name == "aws-sdk-go" => Some(true),
            None => version.compare(&self.newest).is_le().then_some(true),
        }
    }

    /// `None` if the image was not inspected. Inside, `None` if it does not link that SDK.
    pub fn linked_version(&self, image: &ImageRef, facts: &Facts) -> Option<Option<Version>> {
        let modules = facts.get::<GoModules>().split().0?.0.get(image)?.as_ref().ok()?;
        Some(modules.get(self.module.as_ref()?).and_then(|version| Version::found_in(version)))
    }

    pub fn first(&self, region: &str) -> Option<&Version> {
        self.regions.get(region)
    }

    pub fn has_always_known(&self, region: &str) -> bool {
        self.first(region) == Some(&self.oldest)
    }
}

impl Table for RegionTable {
    fn name(&self) -> &str {
        &self.name
    }

    fn check(&self, file: Place, faults: &mut Faults) {
        faults.check_spelling(file, &["as_of", "module", "last_without"]);
        faults.require(!self.name.trim().is_empty(), file.key("name"), "give the name of the SDK or tool");
        faults.check_sources(&self.sources, file.key("sources"));
        let (oldest, newest) = (&self.oldest, &self.newest);
        faults.require(oldest.compare(newest).is_le(), file.key("newest"), "`newest` is before `oldest`");
        faults.require(!self.regions.is_empty(), file.key("regions"), "give at least one region");
        for (region, first) in &self.regions {
            let place = file.key("regions").key(region);
            faults.require(
                region.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'),
                place,
                "expected an AWS region, such as eu-west-1",
            );
            if first.compare(oldest).is_lt() || first.compare(newest).is_gt() {
                faults.error(place, format!("{first} is not between `oldest` and `newest`"));
            }
        }
        for (region, last) in &self.last_without {
            faults.require(
                self.first(region).is_some_and(|first| last.compare(first).is_lt()),
                file.key("last_without").key(region),
                "`regions` must have this region too, with a later release",
            );
        }
    }

    fn age(&self, built_in: &Self, _: Date) -> Age {
        Age::of_extent((self.newest.sort_key(), self.as_of), (built_in.newest.sort_key(), built_in.as_of))
    }

    fn merge(&mut self, mut users: Self, age: Age) {
        // A table says that a release lacks a region by leaving it out, so an older one has nothing to add.
        if age == Age::Older {
            return;
        }
        for (region, mut first) in std::mem::take(&mut self.regions) {
            if users.regions.contains_key(&region) {
                continue;
            }
            if first.compare(&users.oldest).is_le() {
                first = users.oldest.clone();
            } else if first == self.oldest {
                // No release before the built-in table's oldest was read, so none is known to lack the region.
                users.last_without.insert(region.clone(), Minor::new(0, 0).into());
            } else if let Some(last) = self.last_without.remove(&region) {
                users.last_without.insert(region.clone(), last);
            }
            users.regions.insert(region, first);
        }
        merge_rows(&mut self.sources, users.sources, age, PartialEq::eq);
        (self.oldest, self.newest) = (users.oldest, users.newest);
        (self.regions, self.last_without) = (users.regions, users.last_without);
        self.module = users.module.or(self.module.take());
    }
}
