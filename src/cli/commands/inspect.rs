//! `holdshort inspect`: prints plans as they were understood, with the origin of each value.

use holdshort_model::Plan;
use holdshort_model::text::printable;
use serde_json::{Value, json};

use crate::cli::args::InspectArgs;
use crate::cli::terminal;
use crate::error::Error;
use crate::flatten::flatten_plan;
use crate::readers::{self, Inventory};
use crate::report::{Format, json};
use crate::{Holdshort, engines};

pub fn run(holdshort: &Holdshort, args: &InspectArgs) -> Result<(), Error> {
    if args.plan.files.is_empty() {
        return Err(Error::usage("give a plan to inspect; - is standard input"));
    }
    let (engine, inventory) =
        (engines::with_all_checks(holdshort, &args.knowledge.options())?, Inventory::new([]));
    let plans = readers::read_plans(&args.plan.options(), &engine, Plan::default(), &inventory)?;
    inventory.log_unread_files(holdshort);
    terminal::print(&match args.format {
        Format::Json => json::render(&json!({ "plans": plans, "files": inventory.files() }))?,
        Format::Text => plans.iter().map(table).collect::<Result<Vec<_>, _>>()?.join("\n"),
    })
}

/// Formats a line for each value of the plan: its path, the value, and where it came from or why it is missing.
fn table(plan: &Plan) -> Result<String, Error> {
    let rows: Vec<[String; 3]> = flatten_plan(plan)?
        .into_iter()
        .filter_map(|(path, value)| {
            let origin = plan.provenance.origins.get(&path).map(ToString::to_string);
            let note = match (plan.provenance.unsettled.get(&path), origin) {
                (Some(why), Some(origin)) => format!("{why}, {origin}"),
                (why, origin) => origin.or(why.map(ToString::to_string))?,
            };
            let value = match value {
                Value::Null => "-".to_owned(),
                Value::String(text) => text,
                other => other.to_string(),
            };
            Some([path, value, note].map(|cell| printable(&cell)))
        })
        .collect();
    let paths = rows.iter().map(|[path, ..]| path.len()).max().unwrap_or(0).min(48);
    let values = rows.iter().map(|[_, value, _]| value.len()).max().unwrap_or(0).min(32);
    Ok(rows.iter().map(|[path, value, note]| format!("{path:paths$}  {value:values$}  ({note})\n")).collect())
}
