//! Renders the difference between two reports as text, JSON or Markdown.

use holdshort_model::text::{join_truncated, join_with_commas};

use super::{Difference, Entry, NewGap};
use crate::error::Error;
use crate::report::markdown::{Document, escape};
use crate::report::{Layout, Page, Tone, json, text};

#[derive(Clone, Copy)]
pub enum DiffFormat {
    Text,
    Json,
    Markdown,
}

impl Difference<'_> {
    pub fn render(&self, format: DiffFormat, layout: Layout) -> Result<String, Error> {
        let line = |Entry { cluster, finding, remark }: &Entry| {
            let remark = remark.as_ref().map(|remark| format!("; {remark}")).unwrap_or_default();
            let waived = if finding.waiver.is_some() { "waived " } else { "" };
            format!(
                "{waived}{} in {cluster}: {} ({} [{}]){remark}",
                finding.severity, finding.message, finding.subject, finding.check
            )
        };
        let gap = |it: &NewGap| {
            format!("in {}: {} ({})", it.cluster, it.reason, join_truncated(&it.checks)).replace(" ()", "")
        };
        let lines = |entries: &[Entry]| Vec::from_iter(entries.iter().map(line));
        let sections = [
            ("new", Tone::Bad, lines(&self.new)),
            ("not checked", Tone::Doubtful, self.gaps.iter().map(gap).collect()),
            ("fixed", Tone::Good, lines(&self.fixed)),
            ("gone unchecked", Tone::Doubtful, lines(&self.unchecked)),
            ("unchanged", Tone::Plain, lines(&self.unchanged)),
        ];
        let shown = || sections.iter().filter(|(.., lines)| !lines.is_empty());
        let title = match join_with_commas(shown().map(|(name, _, lines)| format!("{} {name}", lines.len())))
        {
            none if none.is_empty() => "neither report has a finding".to_owned(),
            counts => counts,
        };
        let inputs =
            self.inputs.iter().map(|it| format!("in {}: {}", join_truncated(&it.clusters), it.difference));
        let inputs = Vec::from_iter(inputs);
        match format {
            DiffFormat::Json => json::render(self),
            DiffFormat::Markdown => {
                let mut page = Document::new(self.verdict, &title);
                for (name, _, lines) in shown() {
                    let items = lines.iter().map(|line| format!("- {}\n", escape(line)));
                    page.section(&format!("\n### What is {name}\n\n"), &format!("{name} line"), items);
                }
                let items = inputs.iter().map(|line| format!("- {}\n", escape(line)));
                page.section("\n### How the inputs differ\n\n", "input", items);
                Ok(page.finish())
            }
            DiffFormat::Text => {
                let mut page = Page::new(layout);
                page.heading(&self.verdict.to_string(), text::tone(self.verdict), &title);
                for (name, tone, lines) in shown() {
                    page.blank();
                    lines.iter().for_each(|line| page.row(&name.to_uppercase(), *tone, line));
                }
                if !inputs.is_empty() {
                    page.blank();
                    inputs.iter().for_each(|line| page.row("INPUTS", Tone::Plain, line));
                }
                Ok(page.finish())
            }
        }
    }
}
