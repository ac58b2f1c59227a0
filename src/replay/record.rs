//! The collection parameters that are saved with a snapshot.
//!
//! What holdshort collects depends on its data: it looks only for the removed APIs, Go modules and settings that the
//! data lists. If a snapshot is later checked with newer data, an empty result could mean either "none found" or "never
//! looked for". `check --snapshot` uses this record to tell the two apart, and reports the second as a gap.

use std::collections::BTreeSet;

use holdshort_engine::knowledge::{Knowledge, Removal};
use holdshort_model::{Fact, SettingAllowlist};
use serde::{Deserialize, Serialize};

/// What holdshort looked for when it took a snapshot.
///
/// This is stored among the snapshot's facts, but no check reads it. Snapshots from earlier releases do not have it.
#[derive(Serialize, Deserialize)]
pub struct CollectionScope {
    /// The removed APIs whose usage was looked for, each as `group/version kind`.
    removed_apis: BTreeSet<String>,
    /// The Go modules, such as the AWS SDK, that `--inspect-images` looked for in images.
    pub(super) go_modules: BTreeSet<String>,
    /// The environment variables and command-line flags whose values were kept. Other values may be secrets, and are
    /// not stored.
    #[serde(rename = "watch")]
    pub(super) allowlist: SettingAllowlist,
}

impl Fact for CollectionScope {
    // This id is part of the snapshot format.
    const ID: &'static str = "snapshot/questions";
}

impl CollectionScope {
    /// Records what is collected with this data and this allowlist.
    pub fn new(knowledge: &Knowledge, allowlist: &SettingAllowlist) -> Self {
        Self {
            removed_apis: knowledge.apis.removals.iter().map(api_and_kind).collect(),
            go_modules: knowledge.regions.iter().filter_map(|table| table.module.clone()).collect(),
            allowlist: allowlist.clone(),
        }
    }

    /// Whether the snapshot looked for usage of this removed API.
    pub(super) fn includes_api(&self, removal: &Removal) -> bool {
        self.removed_apis.contains(&api_and_kind(removal))
    }
}

fn api_and_kind(removal: &Removal) -> String {
    format!("{} {}", removal.api, removal.kind)
}
