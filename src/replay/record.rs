//! What the sources were asked that neither the plan nor the answers show.

use std::collections::BTreeSet;

use holdshort_engine::knowledge::{Knowledge, Removal};
use holdshort_model::{Fact, SettingAllowlist};
use serde::{Deserialize, Serialize};

/// No check reads this fact. A snapshot of an earlier release does not have it.
#[derive(Serialize, Deserialize)]
pub struct Questions {
    /// The APIs whose users were looked for, each as `group/version kind`.
    removed_apis: BTreeSet<String>,
    /// The Go modules that images were inspected for.
    pub(super) go_modules: BTreeSet<String>,
    #[serde(rename = "watch")]
    pub(super) allowlist: SettingAllowlist,
}

impl Fact for Questions {
    const ID: &'static str = "snapshot/questions";
}

impl Questions {
    pub fn new(knowledge: &Knowledge, allowlist: &SettingAllowlist) -> Self {
        Self {
            removed_apis: knowledge.apis.removals.iter().map(name_of).collect(),
            go_modules: knowledge.regions.iter().filter_map(|table| table.module.clone()).collect(),
            allowlist: allowlist.clone(),
        }
    }

    pub(super) fn covers(&self, removal: &Removal) -> bool {
        self.removed_apis.contains(&name_of(removal))
    }
}

fn name_of(removal: &Removal) -> String {
    format!("{} {}", removal.api, removal.kind)
}
