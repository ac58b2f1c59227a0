//! Judging a stored snapshot for another plan than the one that it was taken with.
//!
//! Much of what a source reads depends on the plan. Its provider compares what the source would ask now with what it
//! asked then, and puts a gap in place of each fact that does not hold the answer.

use holdshort_model::{Cause, Fact, Facts, Gap, Plan, Snapshot, Source};

use crate::{Change, Clock, Engine};

/// The change that a snapshot was taken for, and the one that it is now to judge.
pub struct Replay<'a> {
    pub engine: &'a Engine,
    pub snapshot: &'a Snapshot,
    /// The plan as it is given now, before the cluster completes it.
    pub plan: &'a Plan,
    pub then: Derived<'a>,
    pub now: Derived<'a>,
}

/// What the sources of the last stage are given.
pub struct Derived<'a> {
    pub change: Change<'a>,
    pub facts: Facts,
}

impl<'a> Replay<'a> {
    /// `unasked` gives the gaps for the facts that a plan has no use for, such as a create for the cluster's.
    pub fn new(
        engine: &'a Engine,
        snapshot: &'a Snapshot,
        plan: &'a Plan,
        unasked: impl Fn(&Plan) -> Facts,
    ) -> Self {
        let derive = |plan: &Plan| {
            let facts = Facts::from_iter([snapshot.facts.clone(), unasked(plan)]);
            let (change, facts) = engine.derive(plan, &facts, Clock::at(snapshot.taken_at));
            Derived { change, facts }
        };
        Self { engine, snapshot, plan, then: derive(&snapshot.plan), now: derive(plan) }
    }

    /// Whatever the snapshot has of a fact.
    pub fn stored<F: Fact>(&self) -> Option<&'a F> {
        self.snapshot.facts.get::<F>().split().0
    }

    /// For sources that do not say which parts of the plan they use, so that any difference counts.
    pub fn void_if_plan_differs(&self, sources: &[Box<dyn Source>]) -> Facts {
        let dependent = sources.iter().filter(|source| source.depends_on_plan());
        let ids = Vec::from_iter(dependent.flat_map(|source| source.provides()));
        // Plans are compared as they are stored, because the snapshot's has lost its secrets.
        let as_stored = |derived: &Derived| {
            serde_json::to_string(&Plan { provenance: Default::default(), ..derived.change.plan.clone() })
                .ok()
        };
        if ids.is_empty() || as_stored(&self.then) == as_stored(&self.now) {
            return Facts::default();
        }
        Facts::unavailable(ids, &not_asked("the snapshot was taken for another plan"))
    }

    /// The facts of one cloud that the selected checks need.
    pub fn ids_of(&self, cloud: &str) -> Vec<&'static str> {
        let ids = self.engine.needs().into_iter().map(|fact| fact.id);
        ids.filter(|id| id.split('/').next() == Some(cloud)).collect()
    }
}

/// The gap for something that the snapshot was not taken for.
pub fn not_asked(detail: impl Into<String>) -> Gap {
    Gap::new(Cause::NotCollected, detail, "take a new snapshot with this plan and these flags")
}

pub fn other_region(then: Option<&str>, now: Option<&str>) -> Gap {
    not_asked(match then.zip(now) {
        Some((then, now)) => format!("the snapshot was taken for the region {then}, not {now}"),
        None => "the snapshot was not taken for this plan's region".to_owned(),
    })
}
