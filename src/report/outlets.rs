//! Where a report goes, and in which formats.

use std::path::{Path, PathBuf};

use holdshort_model::report::Report;

use super::{Layout, html, json, junit, markdown, sarif, text};
use crate::cli::OutputArgs;
use crate::error::Error;
use crate::files::{self, Output};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Markdown,
    Sarif,
    Junit,
    Html,
}

const ENDINGS: [(&str, ReportFormat); 7] = [
    (".txt", ReportFormat::Text),
    (".sarif.json", ReportFormat::Sarif),
    (".json", ReportFormat::Json),
    (".md", ReportFormat::Markdown),
    (".sarif", ReportFormat::Sarif),
    (".xml", ReportFormat::Junit),
    (".html", ReportFormat::Html),
];

impl ReportFormat {
    fn of_file(path: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy().to_lowercase();
        ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, format)| *format).ok_or_else(
            || {
                let endings = ".txt, .json, .md, .sarif, .xml or .html";
                Error::usage(format!(
                    "cannot tell the format of {}; end its name in {endings}",
                    path.display()
                ))
            },
        )
    }

    fn render(self, report: &Report, layout: Layout) -> Result<String, Error> {
        match self {
            Self::Text => Ok(text::render(report, layout)),
            Self::Json => json::render(report),
            Self::Markdown => Ok(markdown::render(report)),
            Self::Sarif => json::render(&sarif::render(report)),
            Self::Junit => junit::render(report),
            Self::Html => Ok(html::render(report)),
        }
    }
}

pub struct Outlets {
    standard: ReportFormat,
    files: Vec<(ReportFormat, Output)>,
}

impl Outlets {
    pub fn new<'p>(
        args: &OutputArgs,
        inputs: impl Iterator<Item = &'p PathBuf> + Clone,
    ) -> Result<Self, Error> {
        let files = args
            .output
            .iter()
            .map(|path| Ok((ReportFormat::of_file(path)?, Output::new(path, inputs.clone())?)));
        Ok(Self { standard: args.format, files: files.collect::<Result<_, Error>>()? })
    }

    pub fn send(&self, report: &Report) -> Result<(), Error> {
        self.print(report).and_then(|()| self.save(report))
    }

    pub fn print(&self, report: &Report) -> Result<(), Error> {
        files::print(&self.standard.render(report, Layout::of_stdout())?)
    }

    pub fn save(&self, report: &Report) -> Result<(), Error> {
        self.files
            .iter()
            .try_for_each(|(format, file)| file.write(format.render(report, Layout::PLAIN)?.as_bytes()))
    }
}
