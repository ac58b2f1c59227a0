//! Reads a provider's section of a holdshort plan, such as `cluster.acme`.

use std::fmt;
use std::marker::PhantomData;

use holdshort_model::plan::{PlanSection, Provenance, Unsettled};
use holdshort_model::redact::scrub;
use holdshort_model::yaml::{self, InputError};
use schemars::JsonSchema;
use schemars::r#gen::SchemaGenerator;
use schemars::schema::Schema;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Field;
use super::recorder::is_unexpanded;

/// The type of a [`PlanSection`] as a value, for [`Provider::plan_sections`](crate::Provider::plan_sections).
#[derive(Clone, Copy)]
pub struct SectionReader {
    pub key: &'static str,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    parse: fn(&[u8]) -> Result<Value, InputError>,
    complete: fn(&Value) -> Option<Value>,
}

impl SectionReader {
    pub fn of<S: PlanSection + JsonSchema>() -> Self {
        Self {
            key: S::KEY,
            schema: |generator| generator.subschema_for::<Option<S>>(),
            parse: |bytes| {
                let file: PlanFile<S> = yaml::parse(bytes)?;
                serde_json::to_value(file.cluster.0).map_err(|error| InputError::new(error.to_string()))
            },
            complete: |value| serde_json::to_value(S::deserialize(value).ok()?).ok(),
        }
    }

    /// Reads the section from a plan's `bytes`, and records the line of each value. `section` is its position in the
    /// file. Returns `None` if the section has no value.
    pub fn read(
        &self,
        bytes: &[u8],
        section: Field,
        provenance: &mut Provenance,
    ) -> Result<Option<Value>, InputError> {
        let mut value = (self.parse)(bytes)?;
        if value.is_null() {
            return Ok(None);
        }
        let path = format!("cluster.{}", self.key);
        clean(&mut value, &path, section, provenance)?;
        let value = self.complete(&value).ok_or_else(|| required(&path, section))?;
        Ok(Some(value))
    }

    /// Adds the keys that the section omits, so that it is stored in the same form whichever reader made it. Returns
    /// `None` if it does not match its type.
    pub fn complete(&self, section: &Value) -> Option<Value> {
        (self.complete)(section)
    }
}

/// Treats each value as the plan's own keys are treated: text is trimmed and scrubbed, and is null if it is blank or
/// an unexpanded variable.
fn clean(value: &mut Value, path: &str, field: Field, provenance: &mut Provenance) -> Result<(), InputError> {
    match value {
        Value::Object(entries) => {
            for (key, entry) in entries {
                clean(entry, &format!("{path}.{key}"), field.key(key), provenance)?;
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                let (path, field) = (format!("{path}[{index}]"), field.key(&index.to_string()));
                clean(item, &path, field, provenance)?;
                // A list with a missing item would be mistaken for the whole list.
                if item.is_null() {
                    return Err(required(&path, field));
                }
            }
        }
        Value::String(text) if text.trim().is_empty() => *value = Value::Null,
        Value::String(text) if is_unexpanded(text) => {
            provenance.settle(path, field.origin());
            provenance.unsettled.insert(path.to_owned(), Unsettled::UnexpandedVariable);
            *value = Value::Null;
        }
        Value::String(text) => {
            provenance.settle(path, field.origin());
            *text = scrub(text.trim()).into_owned();
        }
        Value::Bool(_) | Value::Number(_) if field.exists() => provenance.settle(path, field.origin()),
        Value::Bool(_) | Value::Number(_) | Value::Null => {}
    }
    Ok(())
}

fn required(path: &str, field: Field) -> InputError {
    InputError::on_line(field.line(), format!("`{path}` is empty or an unexpanded variable"))
}

/// A plan of which only one section is parsed.
#[derive(Deserialize)]
#[serde(bound = "S: PlanSection")]
struct PlanFile<S> {
    cluster: OneSection<S>,
}

struct OneSection<S>(Option<S>);

/// This is written out because the key's name is a constant of `S`, which a derive cannot use.
impl<'de, S: PlanSection> Deserialize<'de> for OneSection<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(SectionFinder(PhantomData))
    }
}

struct SectionFinder<S>(PhantomData<S>);

impl<'de, S: PlanSection> Visitor<'de> for SectionFinder<S> {
    type Value = OneSection<S>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`key: value` pairs")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut section = None;
        while let Some(key) = map.next_key::<String>()? {
            if key == S::KEY {
                section = map.next_value()?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(OneSection(section))
    }
}
