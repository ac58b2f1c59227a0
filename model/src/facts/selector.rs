//! Label selectors, and how they match labels.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Labels = BTreeMap<String, String>;

/// A label selector: every requirement must hold, so an empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Selector(pub Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    #[serde(default)]
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

impl Selector {
    pub fn equal_to(labels: impl IntoIterator<Item = (String, String)>) -> Self {
        let equal = |(key, value)| Requirement { key, operator: Operator::In, values: vec![value] };
        Self(labels.into_iter().map(equal).collect())
    }

    pub fn nothing() -> Self {
        Self(vec![Requirement { key: String::new(), operator: Operator::In, values: Vec::new() }])
    }

    /// Returns the `In` requirements. Their values can be used to look up matching objects in an index.
    pub fn in_requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.0.iter().filter(|requirement| requirement.operator == Operator::In)
    }

    /// Whether the selector matches only nodes that are labelled as part of the control plane.
    pub fn requires_control_plane(&self) -> bool {
        self.0.iter().any(|requirement| {
            matches!(requirement.operator, Operator::In | Operator::Exists)
                && matches!(
                    requirement.key.strip_prefix("node-role.kubernetes.io/"),
                    Some("control-plane" | "master" | "etcd")
                )
        })
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.admits(|key| labels.get(key).map(String::as_str))
    }

    /// Like [`Selector::matches`], with a function that looks up the value of a label.
    pub fn admits<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|Requirement { key, operator, values }| {
            let value = label(key);
            let is_listed = || value.is_some_and(|value| values.iter().any(|listed| listed == value));
            let order = || Some(value?.parse::<i64>().ok()?.cmp(&values.first()?.parse().ok()?));
            match operator {
                Operator::In => is_listed(),
                Operator::NotIn => !is_listed(),
                Operator::Exists => value.is_some(),
                Operator::DoesNotExist => value.is_none(),
                Operator::Gt => order().is_some_and(Ordering::is_gt),
                Operator::Lt => order().is_some_and(Ordering::is_lt),
            }
        })
    }
}
