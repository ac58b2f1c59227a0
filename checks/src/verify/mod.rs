//! The `verify/*` checks, which run after an upgrade by any tool: whether the cluster reached the target, and whether
//! anything broke. The `check` command does not run them.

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

/// The evidence for a problem that the `--before` snapshot has too.
const EXISTED_BEFORE: &str = "it was so before the change";

/// The options that `verify` was run with. No other command has this fact.
#[derive(Serialize, Deserialize)]
pub struct Verification {
    /// `--wait` was given, so a rollout that has not finished prevents a go verdict.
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
