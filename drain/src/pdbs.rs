//! PodDisruptionBudgets, counted as the disruption controller counts them.

use std::collections::BTreeSet;

use holdshort_model::facts::{Budget, Limit};

use crate::classes::{ClassId, LabelIndex, OnEviction};
use crate::model::ClusterModel;
use crate::table::id;

id!(PdbId);

pub struct Pdb<'a> {
    pub budget: &'a Budget,
    /// The classes whose pods it selects.
    pub classes: Vec<ClassId>,
    /// The controller's `expectedPods`.
    pub expected: u32,
    /// The controller's `desiredHealthy`.
    pub desired: i32,
    /// How many of the selected pods exist.
    pub size: i32,
    /// How many replicas the workloads want and do not have.
    pub missing: i32,
    /// The controller cannot count its pods, and so allows no eviction.
    pub is_uncountable: bool,
}

impl<'a> ClusterModel<'a> {
    pub(super) fn add_pdb(&mut self, budget: &'a Budget, index: &LabelIndex<'a>) {
        let classes =
            Vec::from_iter(index.matching(&budget.selector, &BTreeSet::from([budget.namespace.as_str()])));
        let size = |counts: fn(OnEviction) -> bool| {
            let classes =
                classes.iter().map(|id| &self.classes[*id]).filter(|class| counts(class.on_eviction));
            classes.map(|class| class.pods.len() as u32).sum::<u32>()
        };
        let (all, owned) = (size(|_| true), size(|on_eviction| on_eviction != OnEviction::Lost));
        let (expected, missing) = match budget.limit.map(Limit::uses_controller_scale) {
            None => (0, 0),
            Some(false) => (all, 0),
            Some(true) => {
                budget.expected.map_or((owned, 0), |expected| (expected, expected.saturating_sub(owned)))
            }
        };
        let signed = |number: u32| number.min(1 << 30) as i32;
        let id = self.pdbs.add(Pdb {
            budget,
            classes: classes.clone(),
            expected,
            desired: signed(budget.limit.map_or(0, |limit| limit.desired(expected))),
            size: signed(all),
            missing: signed(missing),
            is_uncountable: budget.failure.is_some() || expected == 0,
        });
        classes.into_iter().for_each(|class| self.classes[class].pdbs.push(id));
    }
}
