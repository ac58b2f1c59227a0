//! Reads what a Terraform plan does to a node pool, in the same way for every cloud.

use std::collections::{HashMap, HashSet};

use holdshort_model::plan::{Action, Pool, RemarkKind, Replacement};

use super::{Resource, TERRAFORM_FORMAT};
use crate::readers::{Field, PlanDraft};

/// The attributes in which a resource type has a pool's name and its number of nodes.
#[derive(Clone, Copy)]
pub struct PoolKeys {
    pub name: &'static str,
    pub count: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy)]
pub struct PoolChange<'a> {
    pub resource: Resource<'a>,
    /// `None` if the pool is new.
    pub before: Option<Field<'a>>,
    /// The same as `before` if the pool is removed.
    pub after: Field<'a>,
    pub replace: Option<Replacement>,
}

impl<'a> PoolChange<'a> {
    pub fn of(resource: Resource<'a>) -> Self {
        let is_new = resource.is_created() && !resource.is_deleted();
        let before = (!is_new).then(|| resource.before());
        Self { resource, before, after: resource.after(), replace: resource.replacement() }
    }

    /// Returns one change for each pool of this resource type. A resource that is renamed without a `moved` block
    /// appears as a delete and a create, which are merged into one replacement.
    pub fn all(parts: &[Resource<'a>], kind: &str, keys: PoolKeys) -> Vec<Self> {
        let changes = parts.iter().filter(|part| part.is(kind)).map(|part| Self::of(*part));
        let name = |change: &Self| change.after.at(keys.name).text();
        let gone = changes.clone().filter(|change| change.resource.is_gone());
        let gone: HashMap<_, _> = gone.filter_map(|change| Some((name(&change)?, change.after))).collect();
        let new = changes.clone().filter(|change| change.before.is_none());
        let new: HashSet<_> = new.filter_map(|change| name(&change)).collect();
        let merged = changes.filter_map(|change| match name(&change) {
            Some(name) if change.resource.is_gone() && new.contains(name) => None,
            Some(name) if change.before.is_none() && gone.contains_key(name) => Some(Self {
                before: gone.get(name).copied(),
                replace: Some(Replacement::DeleteFirst),
                ..change
            }),
            _ => Some(change),
        });
        merged.collect()
    }

    /// Whether the pool is updated in place, and the value at `path` may change.
    pub fn updates(&self, path: &str) -> bool {
        let is_updated = self.replace.is_none() && !self.resource.is_left_alone() && !self.resource.is_gone();
        let before = self.before.filter(|_| is_updated);
        before.is_some_and(|before| self.after.at(path).may_differ_from(before.at(path), &[]))
    }

    /// Whether the value at `path` changes to one that is unknown or sensitive. Such a value is omitted from
    /// holdshort's plan, so no check could notice the change.
    pub fn updates_to_hidden_value(&self, path: &str) -> bool {
        self.updates(path) && self.after.at(path).public_text().is_none()
    }

    /// A taint with the effect NoExecute evicts pods at once, and no check simulates that.
    pub fn remark_on_new_taints(&self, draft: &mut PlanDraft, key: &str) {
        let evicting = |side: Field<'a>| {
            // A Terraform provider has each taint either as text or as a block.
            let taints = side.at(key).items().filter(|taint| {
                taint.at("effect").is("NO_EXECUTE")
                    || taint.text().is_some_and(|text| text.ends_with(":NoExecute"))
            });
            HashSet::<_>::from_iter(
                taints.map(|taint| [taint, taint.at("key"), taint.at("value")].map(Field::text)),
            )
        };
        if self.updates(key)
            && self.before.is_some_and(|before| !evicting(self.after).is_subset(&evicting(before)))
        {
            let text = format!(
                "{} gets a NoExecute taint, whose evictions are not checked",
                self.resource.address()
            );
            draft.remark(RemarkKind::StrayPart, self.after.at(key), &text);
        }
    }

    /// Adds the pool to the plan, under the name that its nodes have now. `read` reads its state before or after the
    /// change.
    pub fn add_to(
        self,
        draft: &mut PlanDraft,
        keys: PoolKeys,
        is_rolled: bool,
        read: impl Fn(&mut PlanDraft, &dyn Fn(&str) -> String, Field<'a>, Side) -> Pool,
    ) {
        let before = self.before.filter(|_| draft.plan.action != Action::Create);
        let name = before.unwrap_or(self.after).at(keys.name).or(self.after.at(keys.name));
        let actions = self.resource.actions();
        let count = self.after.at(keys.count);
        if self.updates_to_hidden_value(keys.count) && (count.is_unknown() || count.exists()) {
            let text = format!(
                "the new size of {} is sensitive, or known only after apply",
                self.resource.address()
            );
            draft.remark(RemarkKind::StrayPart, actions, &text);
        }
        draft.pool(name, self.resource.address(), |draft, at| {
            let pool = Pool {
                add: before.is_none(),
                remove: self.resource.is_gone(),
                replace: before.and(self.replace.or(is_rolled.then_some(Replacement::Rolling))),
                ..read(draft, at, self.after, Side::After)
            };
            for (key, is_set) in
                [("add", pool.add), ("remove", pool.remove), ("replace", pool.replace.is_some())]
            {
                if is_set {
                    draft.settle(&at(key), actions);
                }
            }
            pool
        });
        if let Some((before, pool)) = before.zip(draft.plan.pools.last_mut()) {
            // The origins of the old values are not needed, so they are recorded in a draft that is discarded.
            let was = read(
                &mut PlanDraft::new(TERRAFORM_FORMAT, None, before),
                &str::to_owned,
                before,
                Side::Before,
            );
            pool.was = Some(Box::new(Pool { name: pool.name.clone(), ..was }));
        }
    }
}
