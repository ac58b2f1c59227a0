//! `holdshort explain`: lists and describes the checks.

use holdshort_engine::Rule;
use holdshort_model::FactType;
use holdshort_model::text::{all_of, printable};
use serde_json::json;

use crate::cli::args::ExplainArgs;
use crate::cli::terminal;
use crate::error::Error;
use crate::report::{Format, Page, Tone, json};
use crate::{Holdshort, engines};

pub fn run(holdshort: &Holdshort, args: &ExplainArgs) -> Result<(), Error> {
    let mut engine = engines::knowing(holdshort, &args.knowledge.options())?;
    engine.add_verification()?;
    let rules = engine.matching(args.id.as_deref().unwrap_or("*"))?;
    terminal::print(&match (args.format, rules.as_slice()) {
        (Format::Json, rules) => json::render(
            &json!({ "checks": rules.iter().map(|rule| &rule.description).collect::<Vec<_>>() }),
        )?,
        (Format::Text, [rule]) => describe(rule),
        (Format::Text, rules) => list(rules),
    })
}

fn list(rules: &[&Rule]) -> String {
    let width = rules.iter().map(|rule| rule.id().len()).max().unwrap_or(0).min(60);
    let line = |rule: &&Rule| {
        format!(
            "{:width$}  {:7}  {}\n",
            rule.id(),
            rule.description.worst,
            printable(&rule.description.title)
        )
    };
    rules.iter().map(line).collect()
}

fn describe(rule: &Rule) -> String {
    let about = &rule.description;
    let reads = all_of(FactType::with_inputs(rule.needs.clone()).iter().map(|fact| fact.id));
    let mut page = Page::new(terminal::layout());
    page.heading(&about.id, Tone::Plain, &about.title);
    page.blank();
    page.item("  At worst: ", &about.worst.to_string());
    page.item("  Trigger:  ", &about.trigger);
    page.item("  Why:      ", &about.why);
    page.item("  Fix:      ", &about.fix);
    page.item(
        "  Reads:    ",
        if reads.is_empty() { "the plan, and what kind of cluster it is for" } else { &reads },
    );
    about.sources.iter().for_each(|source| page.item("  Source:   ", source));
    page.finish()
}
