//! How a plan differs from the one that a run holds.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::Plan;
use serde_json::Value;

use crate::leaves::leaves;

/// A line for each value, such as `steps[0].run[1]: "a" is now "b"`. Comments and layout make none.
pub fn edits(old: &Plan, new: &Plan) -> Result<Vec<String>, serde_json::Error> {
    let (old, new) = (values(old)?, values(new)?);
    let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let edit = |path: &String| match (old.get(path), new.get(path)) {
        (Some(old), Some(new)) => (old != new).then(|| format!("{path}: {old} is now {new}")),
        (Some(old), None) => Some(format!("{path}: {old} is gone")),
        (None, new) => new.map(|new| format!("{path}: {new} is new")),
    };
    Ok(paths.into_iter().filter_map(edit).collect())
}

/// The rest settled the route and the nodes when the run began.
pub fn can_be_amended(edit: &str) -> bool {
    edit.starts_with("steps[") || edit.starts_with("components[")
}

/// The components whose URL the journal cannot keep whole.
pub fn redacted(plan: &Plan) -> BTreeSet<String> {
    let secret =
        plan.components.iter().filter(|component| component.url.as_ref().is_some_and(|url| url.has_secret()));
    secret.map(|component| component.name.clone()).collect()
}

fn values(plan: &Plan) -> Result<BTreeMap<String, Value>, serde_json::Error> {
    Ok(leaves(plan)?.into_iter().filter(|(_, value)| !value.is_null()).collect())
}
