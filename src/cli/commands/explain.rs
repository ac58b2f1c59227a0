//! `holdshort explain`: lists the checks that match a glob, or describes a check in full if only one matches.
//!
//! Built-in checks and pitfalls are both a [`Rule`] in the engine, so both are included.

use holdshort_engine::Rule;
use holdshort_model::FactType;
use holdshort_model::text::{join_with_commas, printable};
use serde_json::json;

use crate::cli::args::ExplainArgs;
use crate::cli::terminal;
use crate::error::Error;
use crate::report::{Format, Page, Tone, json};
use crate::{Holdshort, engines};

/// A longer id shifts the rest of its own line, instead of widening the whole column.
const MAX_ID_COLUMN_WIDTH: usize = 60;

pub fn run(holdshort: &Holdshort, args: &ExplainArgs) -> Result<(), Error> {
    let mut engine = engines::with_all_checks(holdshort, &args.knowledge.options())?;
    // The checks that only `verify` runs can be explained too.
    engine.add_verification()?;
    let rules = engine.matching(args.id.as_deref().unwrap_or("*"))?;
    let output = match (args.format, rules.as_slice()) {
        (Format::Json, rules) => {
            let descriptions: Vec<_> = rules.iter().map(|rule| &rule.description).collect();
            json::render(&json!({ "checks": descriptions }))?
        }
        (Format::Text, [rule]) => format_details(rule),
        (Format::Text, rules) => format_list(rules),
    };
    terminal::print(&output)
}

/// Formats one line for each check: its id, the highest severity that it can report, and its title.
fn format_list(rules: &[&Rule]) -> String {
    let longest_id = rules.iter().map(|rule| rule.id().len()).max().unwrap_or(0);
    let id_width = longest_id.min(MAX_ID_COLUMN_WIDTH);
    let mut list = String::new();
    for rule in rules {
        let id = rule.id();
        let highest_severity = &rule.description.worst;
        let title = printable(&rule.description.title);
        list.push_str(&format!("{id:id_width$}  {highest_severity:7}  {title}\n"));
    }
    list
}

/// Formats the full description of one check.
fn format_details(rule: &Rule) -> String {
    let description = &rule.description;
    // These are the facts that the check declares, and the facts that those are derived from.
    let facts = FactType::with_inputs(rule.needs.clone());
    let fact_ids = join_with_commas(facts.iter().map(|fact| fact.id));
    let reads = if fact_ids.is_empty() { "the plan, and what kind of cluster it is for" } else { &fact_ids };

    let mut page = Page::new(terminal::layout());
    page.heading(&description.id, Tone::Plain, &description.title);
    page.blank();
    page.item("  At worst: ", &description.worst.to_string());
    page.item("  Trigger:  ", &description.trigger);
    page.item("  Why:      ", &description.why);
    page.item("  Fix:      ", &description.fix);
    page.item("  Reads:    ", reads);
    for source in &description.sources {
        page.item("  Source:   ", source);
    }
    page.finish()
}
