//! The checks that hold on every platform, and the data that all checks consult. Nothing here does I/O.
//!
//! No check here names a platform. Each asks the platform's profile instead, and a test keeps it so.

mod addon;
mod api;
mod artifact;
mod drain;
mod extension;
mod health;
mod plan;
mod storage;
mod verify;
mod version;
mod view;

use holdshort_engine::knowledge::Data;
use holdshort_engine::{Provider, Rule};
use include_dir::{Dir, include_dir};

pub use self::verify::{Before, Verification};
pub use self::view::view;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

/// The built-in releases, tables and pitfalls.
pub fn data() -> Data {
    Data::new(&DATA)
}

pub struct GenericChecks;

impl Provider for GenericChecks {
    fn rules(&self) -> Vec<Rule> {
        let areas = [
            plan::rules(),
            version::rules(),
            artifact::rules(),
            addon::rules(),
            api::rules(),
            health::rules(),
            storage::rules(),
            extension::rules(),
            drain::rules(),
        ];
        areas.into_iter().flatten().map(Rule::counted).collect()
    }

    fn verification_rules(&self) -> Vec<Rule> {
        verify::rules()
    }
}
