//! Turns facts into a report, as the flags say.

use std::path::PathBuf;

use holdshort_checks::{Clock, Engine, Policy};
use holdshort_model::report::{ClusterReport, Report};
use holdshort_model::{Facts, Snapshot};
use jiff::Timestamp;

use crate::cli::ReportArgs;
use crate::collect::unasked;
use crate::error::Error;
use crate::report::Outlets;

pub struct Judge<'a> {
    engine: &'a Engine,
    args: &'a ReportArgs,
    pub outlets: Outlets,
}

impl<'a> Judge<'a> {
    /// No output may overwrite one of the `inputs`.
    pub fn new<'p>(
        engine: &'a Engine,
        args: &'a ReportArgs,
        inputs: impl Iterator<Item = &'p PathBuf> + Clone,
    ) -> Result<Self, Error> {
        Ok(Self { engine, args, outlets: Outlets::new(&args.out, inputs)? })
    }

    pub fn evaluate(&self, snapshot: &Snapshot, offline: bool) -> ClusterReport {
        let facts = Facts::from_iter([snapshot.facts.clone(), unasked(&snapshot.plan, offline)]);
        let policy = Policy { fail_on: self.args.fail_on.into(), strict: self.args.strict };
        self.engine.evaluate(&snapshot.plan, &facts, self.clock(snapshot.taken_at), policy)
    }

    pub fn report(&self, clusters: Vec<ClusterReport>) -> Report {
        Report::new(clusters, Vec::new())
            .with_waivers(self.engine.waivers(), self.clock(Timestamp::now()).waiver_day)
    }

    fn clock(&self, observed_at: Timestamp) -> Clock {
        Clock::at(observed_at).as_of(self.args.as_of, Timestamp::now())
    }
}
