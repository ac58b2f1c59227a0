//! Flattens a plan into a list of paths and values, for printing and comparing plans.

use holdshort_model::Plan;
use serde_json::Value;

/// Returns each value with its path, such as `steps[0].run[1]`, in the plan's order.
pub fn flatten_plan(plan: &Plan) -> Result<Vec<(String, Value)>, serde_json::Error> {
    let mut values = Vec::new();
    add_values(
        String::new(),
        serde_json::to_value(Plan { provenance: Default::default(), ..plan.clone() })?,
        &mut values,
    );
    Ok(values)
}

fn add_values(path: String, value: Value, values: &mut Vec<(String, Value)>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                add_values(if path.is_empty() { key } else { format!("{path}.{key}") }, field, values);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.into_iter().enumerate() {
                add_values(format!("{path}[{index}]"), item, values);
            }
        }
        leaf => values.push((path, leaf)),
    }
}
