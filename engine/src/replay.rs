//! Support for checking a stored snapshot against a different plan from the one that it was taken with.
//!
//! Much of what a source reads depends on the plan. Each provider compares what its sources would request now with what
//! they requested then, and replaces each stored fact that is no longer sufficient with a gap.

use holdshort_model::{Cause, Fact, Facts, Gap, Plan, Snapshot, Source};

use crate::{Change, Clock, Engine};

/// The change that a snapshot was taken for (`then`), and the change that is being checked against it (`now`).
pub struct Replay<'a> {
    pub engine: &'a Engine,
    pub snapshot: &'a Snapshot,
    /// The plan as it is given now, before the cluster completes it.
    pub plan: &'a Plan,
    pub then: Derived<'a>,
    pub now: Derived<'a>,
}

/// A change and its derived facts, as the sources of the last collection stage receive them.
pub struct Derived<'a> {
    pub change: Change<'a>,
    pub facts: Facts,
}

impl<'a> Replay<'a> {
    /// `unneeded` returns gaps for the facts that a plan does not need. For example, a plan that creates a cluster
    /// needs no facts from the cluster.
    pub fn new(
        engine: &'a Engine,
        snapshot: &'a Snapshot,
        plan: &'a Plan,
        unneeded: impl Fn(&Plan) -> Facts,
    ) -> Self {
        let derive = |plan: &Plan| {
            let facts = Facts::from_iter([snapshot.facts.clone(), unneeded(plan)]);
            let (change, facts) = engine.derive(plan, &facts, Clock::at(snapshot.taken_at));
            Derived { change, facts }
        };
        Self { engine, snapshot, plan, then: derive(&snapshot.plan), now: derive(plan) }
    }

    /// Returns as much of a fact as the snapshot has.
    pub fn stored<F: Fact>(&self) -> Option<&'a F> {
        self.snapshot.facts.get::<F>().value()
    }

    /// Returns gaps for the facts of these sources if the plan differs in any way. This is for sources that do not say
    /// which parts of the plan they use.
    pub fn invalidate_if_plan_differs(&self, sources: &[Box<dyn Source>]) -> Facts {
        let dependent = sources.iter().filter(|source| source.depends_on_plan());
        let ids = Vec::from_iter(dependent.flat_map(|source| source.provides()));
        // The plans are compared in serialised form, because secrets were removed from the snapshot's plan when it was
        // stored.
        let as_stored = |derived: &Derived| {
            serde_json::to_string(&Plan { provenance: Default::default(), ..derived.change.plan.clone() })
                .ok()
        };
        if ids.is_empty() || as_stored(&self.then) == as_stored(&self.now) {
            return Facts::default();
        }
        Facts::unavailable(ids, &not_in_snapshot("the snapshot was taken for another plan"))
    }

    /// Returns the ids of one cloud's facts that the selected checks need.
    pub fn ids_of(&self, cloud: &str) -> Vec<&'static str> {
        let ids = self.engine.needs().into_iter().map(|fact| fact.id);
        ids.filter(|id| id.split('/').next() == Some(cloud)).collect()
    }
}

/// Returns the gap for something that was not collected when the snapshot was taken.
pub fn not_in_snapshot(detail: impl Into<String>) -> Gap {
    Gap::new(Cause::NotCollected, detail, "take a new snapshot with this plan and these flags")
}

pub fn other_region(then: Option<&str>, now: Option<&str>) -> Gap {
    not_in_snapshot(match then.zip(now) {
        Some((then, now)) => format!("the snapshot was taken for the region {then}, not {now}"),
        None => "the snapshot was not taken for this plan's region".to_owned(),
    })
}
