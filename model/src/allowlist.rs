//! Which environment variables and flags the rules ask about. All others may be secrets, and are not kept.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// Values by name. `None` means set, to a value that was withheld or cannot be seen.
pub type Settings = BTreeMap<String, Option<String>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SettingAllowlist {
    pub env: Names,
    pub flags: Names,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Names {
    /// A rule asks only whether these are set.
    presence: BTreeSet<String>,
    /// A rule compares the values of these.
    values: BTreeSet<String>,
}

impl Names {
    pub fn add(&mut self, name: &str, needs_value: bool) {
        if needs_value { &mut self.values } else { &mut self.presence }.insert(name.to_owned());
    }

    pub fn contains(&self, name: &str) -> bool {
        self.presence.contains(name) || self.values.contains(name)
    }

    pub fn keeps_value_of(&self, name: &str) -> bool {
        self.values.contains(name)
    }

    /// The value, if it may be kept. An empty one always may, and tells "set" from "set to nothing".
    pub fn keep(&self, name: &str, value: &str) -> Option<String> {
        (value.is_empty() || self.values.contains(name)).then(|| crate::quote(value))
    }
}

/// Whether the variable or flag is set to `true`.
pub fn is_on(settings: &Settings, name: &str) -> bool {
    settings.get(name).and_then(Option::as_deref).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}
