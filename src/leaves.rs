//! A plan as a flat list of its values.

use holdshort_model::Plan;
use serde_json::Value;

/// Each with its path, such as `steps[0].run[1]`, in the plan's order.
pub fn leaves(plan: &Plan) -> Result<Vec<(String, Value)>, serde_json::Error> {
    let mut leaves = Vec::new();
    flatten(
        String::new(),
        serde_json::to_value(Plan { provenance: Default::default(), ..plan.clone() })?,
        &mut leaves,
    );
    Ok(leaves)
}

fn flatten(path: String, value: Value, leaves: &mut Vec<(String, Value)>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                flatten(if path.is_empty() { key } else { format!("{path}.{key}") }, field, leaves);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.into_iter().enumerate() {
                flatten(format!("{path}[{index}]"), item, leaves);
            }
        }
        leaf => leaves.push((path, leaf)),
    }
}
