//! The environment variables and flags that rules inspect. All others may be secrets, so they are not kept.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// Values by name. `None` means that the setting is present, but its value was withheld or cannot be read.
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
    /// Rules only test whether these are set.
    presence: BTreeSet<String>,
    /// A rule compares the values of these.
    values: BTreeSet<String>,
}

impl Names {
    pub fn add(&mut self, name: &str, needs_value: bool) {
        let names = if needs_value { &mut self.values } else { &mut self.presence };
        names.insert(name.to_owned());
    }

    pub fn contains(&self, name: &str) -> bool {
        self.presence.contains(name) || self.values.contains(name)
    }

    pub fn keeps_value_of(&self, name: &str) -> bool {
        self.values.contains(name)
    }

    /// Returns the value if it may be kept. An empty value is always kept, to distinguish "set" from "set but empty".
    pub fn keep(&self, name: &str, value: &str) -> Option<String> {
        (value.is_empty() || self.values.contains(name)).then(|| crate::quote(value))
    }
}

/// Whether the variable or flag is set to `true`.
pub fn is_on(settings: &Settings, name: &str) -> bool {
    settings.get(name).and_then(Option::as_deref).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}
