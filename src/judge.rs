//! Evaluates the checks on collected facts, and builds the report according to the verdict options.

use std::time::Duration;

use holdshort_engine::{Clock, Engine, Policy};
use holdshort_model::inputs::{Given, Inputs};
use holdshort_model::report::{CheckResult, ClusterReport, Report, Status, Verdict};
use holdshort_model::{Cause, Facts, Gap, Plan, Snapshot};
use jiff::Timestamp;

use crate::collect::gaps_for_skipped_sources;
use crate::{VerdictOptions, threads};

pub struct Judge<'a> {
    engine: &'a Engine,
    options: VerdictOptions,
}

impl<'a> Judge<'a> {
    pub fn new(engine: &'a Engine, options: VerdictOptions) -> Self {
        Self { engine, options }
    }

    pub fn evaluate(&self, snapshot: &Snapshot, given: &Given) -> ClusterReport {
        let (facts, clock) = (self.facts(snapshot, given.offline), self.clock(snapshot.taken_at));
        let report = self.engine.evaluate(&snapshot.plan, &facts, clock, self.policy());
        ClusterReport { inputs: Some(self.inputs(snapshot, given)), ..report }
    }

    /// If the checks do not finish within `limit`, the verdict is incomplete, regardless of waivers.
    pub fn evaluate_within(&self, limit: Duration, snapshot: &Snapshot, given: &Given) -> ClusterReport {
        let (engine, plan, policy) = (self.engine.clone(), snapshot.plan.clone(), self.policy());
        let (facts, clock) = (self.facts(snapshot, given.offline), self.clock(snapshot.taken_at));
        let report = threads::within(limit, move || engine.evaluate(&plan, &facts, clock, policy))
            .unwrap_or_else(|| self.timed_out_report(&snapshot.plan, clock));
        ClusterReport { inputs: Some(self.inputs(snapshot, given)), ..report }
    }

    fn inputs(&self, snapshot: &Snapshot, given: &Given) -> Inputs {
        let Policy { fail_on, strict } = self.policy();
        snapshot.inputs_with(Given { fail_on, strict, as_of: self.options.as_of, ..given.clone() })
    }

    fn timed_out_report(&self, plan: &Plan, clock: Clock) -> ClusterReport {
        let gap = Gap::new(Cause::TimedOut, "the checks did not finish in time", "raise --timeout");
        let unknown = |id: &str| CheckResult {
            id: id.to_owned(),
            status: Status::Unknown,
            examined: None,
            reason: Some(gap.to_string()),
            gaps: vec![gap.clone()],
            makes_incomplete: true,
            waiver: None,
        };
        ClusterReport {
            verdict: Verdict::Incomplete,
            checks: self.engine.rules().iter().map(|rule| unknown(rule.id())).collect(),
            ..self.without_checks(plan, clock.now)
        }
    }

    /// Returns a report in which no check was evaluated. The caller sets its verdict.
    pub fn without_checks(&self, plan: &Plan, observed_at: Timestamp) -> ClusterReport {
        let engine = self.engine.clone().filter_rules(|_| false);
        let report = engine.evaluate(plan, &Facts::default(), self.clock(observed_at), self.policy());
        ClusterReport { partial: true, ..report }
    }

    pub fn report(&self, clusters: Vec<ClusterReport>) -> Report {
        Report::new(clusters, Vec::new())
            .with_waivers(self.engine.waivers(), self.clock(Timestamp::now()).waiver_day)
    }

    fn facts(&self, snapshot: &Snapshot, offline: bool) -> Facts {
        Facts::from_iter([
            snapshot.facts.clone(),
            gaps_for_skipped_sources(self.engine.registry(), &snapshot.plan, offline),
        ])
    }

    fn policy(&self) -> Policy {
        Policy { fail_on: self.options.fail_on, strict: self.options.strict }
    }

    fn clock(&self, observed_at: Timestamp) -> Clock {
        Clock::at(observed_at).as_of(self.options.as_of, Timestamp::now())
    }
}
