//! `holdshort pitfalls lint`: validates the user's own pitfalls.

use std::collections::BTreeMap;

use holdshort_engine::pitfall::Pitfall;
use holdshort_model::text::{count, printable};

use crate::cli::args::LintArgs;
use crate::cli::exit::Exit;
use crate::cli::terminal;
use crate::error::Error;
use crate::{Holdshort, engines};

/// Reports every problem, instead of stopping at the first.
pub fn run(holdshort: &Holdshort, args: &LintArgs) -> Result<Exit, Error> {
    let engine = engines::without_user_pitfalls(holdshort, args.data.data.as_deref())?;
    let inputs = engines::pitfall_files(&args.folders)?;
    let (mut problems, mut ids) = (Vec::new(), BTreeMap::new());
    for file in engine.knowledge().overrides() {
        problems.extend(file.lint.iter().map(|problem| format!("the data file {}{problem}", file.path)));
    }
    for input in &inputs {
        match Pitfall::parse(&input.bytes) {
            Err(error) => problems.push(format!("{}{error}", input.name)),
            Ok(pitfall) => {
                let located = pitfall.all_diagnostics(&input.bytes, engine.knowledge());
                problems.extend(located.iter().map(|problem| format!("{}{problem}", input.name)));
                let id = pitfall.check_id();
                let is_taken = engine
                    .matching(&id)
                    .is_ok_and(|rules| rules.iter().all(|rule| rule.description.title != pitfall.headline()));
                let other =
                    ids.insert(id.clone(), input.name.as_str()).or(is_taken.then_some("a built-in pitfall"));
                let clash = other.map(|other| format!("{id} is the id of {other} too"));
                problems.extend(
                    clash
                        .into_iter()
                        .chain(pitfall.lint(&engine))
                        .map(|problem| format!("{}: {problem}", input.name)),
                );
            }
        }
    }
    let lines: String = problems.iter().map(|problem| format!("{}\n", printable(problem))).collect();
    terminal::print(&format!(
        "{lines}{} in {}\n",
        count(problems.len(), "fault"),
        count(inputs.len(), "pitfall")
    ))?;
    Ok(if problems.is_empty() { Exit::Go } else { Exit::NoGo })
}
