//! The JSON Schemas of the types that are stored as text.

use schemars::JsonSchema;
use schemars::r#gen::SchemaGenerator;
use schemars::schema::Schema;
use serde_json::{Value, json};

use crate::facts::NodePlatform;
use crate::plan::{ForEach, NodesOrPercent, Platform};
use crate::{ImageRef, Link, Minor, Version, WrittenVersion};

/// The schema of a string that may be written without quotes in YAML, so that other tools see a number or a boolean.
pub struct Scalar;

macro_rules! schemas {
    ($($type:ident => $schema:expr,)+) => {$(
        impl JsonSchema for $type {
            fn is_referenceable() -> bool {
                false
            }

            fn schema_name() -> String {
                stringify!($type).to_owned()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                from_json($schema)
            }
        }
    )+};
}

schemas! {
    Scalar => json!({"type": ["string", "number", "boolean"]}),
    Version => json!({"type": ["string", "number"]}),
    Minor => json!({"type": ["string", "number"], "pattern": "^v?[0-9]+\\.[0-9]+$"}),
    WrittenVersion => json!({"type": ["string", "number"]}),
    Link => json!({"type": "string"}),
    ImageRef => json!({"type": "string"}),
    NodePlatform => json!({"type": "string", "pattern": "/"}),
    NodesOrPercent => json!({"type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9]+%?$"}),
    ForEach => json!({"type": "string", "pattern": "^(control-plane$|workers$|(pool|node):.)"}),

}

/// This schema is a named definition, so that `holdshort schema` can fill in the platforms that its providers add.
impl JsonSchema for Platform {
    fn schema_name() -> String {
        "Platform".to_owned()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        from_json(json!({"type": "string"}))
    }
}

fn from_json(schema: Value) -> Schema {
    serde_json::from_value(schema).unwrap_or(Schema::Bool(false))
}
