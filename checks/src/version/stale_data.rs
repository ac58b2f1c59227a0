//! The check `version/stale-data`, which reports that holdshort's release data is old.

use holdshort_engine::prelude::*;

pub struct StaleData;

/// Kubernetes makes a minor release every four months, so older data has missed at least one.
const FRESH_DAYS: i64 = 180;

impl Check for StaleData {
    const ID: &'static str = "version/stale-data";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "holdshort's release data is old",
        trigger: "The built-in list of Kubernetes releases is more than 180 days old.",
        why: "Later releases and bugs are not known, so fewer mistakes are caught.",
        fix: "Upgrade holdshort.",
        sources: &[],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let as_of = change.knowledge.kubernetes().as_of;
        out.examined(1);
        if change.clock.today.duration_since(as_of).as_hours() > FRESH_DAYS * 24 {
            out.finding(
                Warning,
                "Data/releases",
                format!("the release data is more than {FRESH_DAYS} days old"),
            )
            .evidence([format!("it is complete up to {as_of}")]);
        }
        Ok(())
    }
}
