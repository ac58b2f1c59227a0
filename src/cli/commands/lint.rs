//! `holdshort pitfalls lint`: validates the user's own pitfalls.

use std::collections::BTreeMap;

use holdshort_engine::pitfall::Pitfall;
use holdshort_model::text::{count, printable};

use crate::cli::args::LintArgs;
use crate::cli::exit::Exit;
use crate::cli::terminal;
use crate::error::Error;
use crate::{Holdshort, engines};

/// Tells every fault, and not only the first.
pub fn run(holdshort: &Holdshort, args: &LintArgs) -> Result<Exit, Error> {
    let engine = engines::bare(holdshort, args.data.data.as_deref())?;
    let inputs = engines::pitfall_files(&args.folders)?;
    let (mut faults, mut ids) = (Vec::new(), BTreeMap::new());
    for file in engine.knowledge().overrides() {
        faults.extend(file.lint.iter().map(|fault| format!("the data file {}{fault}", file.path)));
    }
    for input in &inputs {
        match Pitfall::parse(&input.bytes) {
            Err(error) => faults.push(format!("{}{error}", input.name)),
            Ok(pitfall) => {
                let placed = pitfall.all_faults(&input.bytes, engine.knowledge());
                faults.extend(placed.iter().map(|fault| format!("{}{fault}", input.name)));
                let id = pitfall.check_id();
                let is_taken = engine
                    .matching(&id)
                    .is_ok_and(|rules| rules.iter().all(|rule| rule.description.title != pitfall.headline()));
                let other =
                    ids.insert(id.clone(), input.name.as_str()).or(is_taken.then_some("a built-in pitfall"));
                let clash = other.map(|other| format!("{id} is the id of {other} too"));
                faults.extend(
                    clash
                        .into_iter()
                        .chain(pitfall.lint(&engine))
                        .map(|fault| format!("{}: {fault}", input.name)),
                );
            }
        }
    }
    let lines: String = faults.iter().map(|fault| format!("{}\n", printable(fault))).collect();
    terminal::print(&format!(
        "{lines}{} in {}\n",
        count(faults.len(), "fault"),
        count(inputs.len(), "pitfall")
    ))?;
    Ok(if faults.is_empty() { Exit::Go } else { Exit::NoGo })
}
