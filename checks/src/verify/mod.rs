//! After an upgrade by any tool: did it arrive, and at what cost? `check` does not run these.

mod before;
mod behind;
mod fewer_nodes;
mod late_snapshot;
mod lost_volume;
mod no_nodes;
mod progress;
mod replicas;
mod unavailable;
mod worse;

use holdshort_engine::Rule;
use holdshort_model::Fact;
use serde::{Deserialize, Serialize};

pub use self::before::Before;

/// Evidence for a finding that the snapshot excuses.
const AS_BEFORE: &str = "it was so before the change";

/// How `verify` was asked to judge. No other command has this fact.
#[derive(Serialize, Deserialize)]
pub struct Verification {
    /// `--wait` was given, so a rollout that has not finished withholds go.
    pub waits_for_rollouts: bool,
}

impl Fact for Verification {
    const ID: &'static str = "verify/verification";
}

pub fn rules() -> Vec<Rule> {
    let rules = [
        Rule::of::<behind::Behind>(),
        Rule::of::<late_snapshot::LateSnapshot>(),
        Rule::of::<lost_volume::LostVolume>(),
        Rule::of::<no_nodes::NoNodes>(),
        Rule::of::<unavailable::Unavailable>(),
        Rule::of::<worse::Worse>(),
    ];
    rules.map(Rule::counted).into()
}
