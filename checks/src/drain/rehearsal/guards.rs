//! The disruption budgets, as their controller would count them.

use std::collections::BTreeSet;

use holdshort_model::facts::{Budget, Limit};

use super::classes::{ClassId, LabelIndex, Motion};
use super::stage::Stage;
use super::table::id;

id!(GuardId);

pub struct Guard<'a> {
    pub budget: &'a Budget,
    pub classes: Vec<ClassId>,
    pub expected: u32,
    pub desired: i32,
    /// Its pods that exist.
    pub size: i32,
    /// Replicas that are asked for and do not exist.
    pub missing: i32,
    /// The controller cannot count its pods, and so allows no eviction.
    pub is_uncountable: bool,
}

impl<'a> Stage<'a> {
    pub(super) fn add_guard(&mut self, budget: &'a Budget, index: &LabelIndex<'a>) {
        let classes =
            Vec::from_iter(index.matching(&budget.selector, &BTreeSet::from([budget.namespace.as_str()])));
        let size = |counts: fn(Motion) -> bool| {
            let classes = classes.iter().map(|id| &self.classes[*id]).filter(|class| counts(class.motion));
            classes.map(|class| class.pods.len() as u32).sum::<u32>()
        };
        let (all, owned) = (size(|_| true), size(|motion| motion != Motion::Lost));
        let (expected, missing) = match budget.limit.map(Limit::goes_by_scale) {
            None => (0, 0),
            Some(false) => (all, 0),
            Some(true) => {
                budget.expected.map_or((owned, 0), |expected| (expected, expected.saturating_sub(owned)))
            }
        };
        let signed = |number: u32| number.min(1 << 30) as i32;
        let id = self.guards.add(Guard {
            budget,
            classes: classes.clone(),
            expected,
            desired: signed(budget.limit.map_or(0, |limit| limit.desired(expected))),
            size: signed(all),
            missing: signed(missing),
            is_uncountable: budget.failure.is_some() || expected == 0,
        });
        classes.into_iter().for_each(|class| self.classes[class].guards.push(id));
    }
}
