//! The keys that providers add to a plan.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// A provider's own keys in a plan, which are grouped under `cluster.KEY`.
///
/// Derive the serde traits with `#[serde(default, deny_unknown_fields)]`. A value that is blank or an unexpanded
/// variable is read as null, so make each one an `Option`. The values are stored in reports, so none may be a secret.
pub trait PlanSection: Serialize + DeserializeOwned + 'static {
    const KEY: &'static str;
}

/// The sections of one plan, by key. They are kept as JSON, so a stored plan can be read without the provider.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Sections(pub BTreeMap<String, Value>);

impl Sections {
    pub fn get<S: PlanSection>(&self) -> Option<S> {
        S::deserialize(self.0.get(S::KEY)?).ok()
    }

    pub fn set<S: PlanSection>(&mut self, section: &S) {
        if let Ok(value) = serde_json::to_value(section) {
            self.0.insert(S::KEY.to_owned(), value);
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.stated().any(|(stated_key, _)| stated_key == key)
    }

    /// The sections that are not null. A section that is null means the same as one that is left out.
    pub fn stated(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.iter().filter(|(_, section)| !section.is_null())
    }
}

impl PartialEq for Sections {
    fn eq(&self, other: &Self) -> bool {
        self.stated().eq(other.stated())
    }
}

/// Takes every key of `cluster` that is not one of its fields.
impl<'de> Deserialize<'de> for Sections {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let sections = BTreeMap::<String, Value>::deserialize(deserializer)?;

        match sections.iter().find(|(_, section)| !section.is_object() && !section.is_null()) {
            Some((key, _)) => Err(D::Error::unknown_field(key, super::Cluster::KEYS)),
            None => Ok(Self(sections)),
        }
    }
}
