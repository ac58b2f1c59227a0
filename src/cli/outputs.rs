//! Sends a report to standard output and to the files of `--output`.

use std::path::PathBuf;

use holdshort_model::report::Report;

use super::args::OutputArgs;
use super::terminal;
use crate::files::Output;
use crate::{Error, ReportFormat};

pub struct ReportOutputs {
    standard: ReportFormat,
    files: Vec<(ReportFormat, Output)>,
}

impl ReportOutputs {
    pub fn new<'p>(
        args: &OutputArgs,
        inputs: impl Iterator<Item = &'p PathBuf> + Clone,
    ) -> Result<Self, Error> {
        let files = args.output.iter().map(|path| {
            let format = ReportFormat::of_file(path, args.format)?;
            Ok((format, Output::new(path, format.output_kind(), inputs.clone())?))
        });
        Ok(Self { standard: args.format, files: files.collect::<Result<_, Error>>()? })
    }

    /// Prints the report, and then saves it to the files.
    pub fn send(&self, report: &Report) -> Result<(), Error> {
        self.print(report).and_then(|()| self.save(report))
    }

    pub fn print(&self, report: &Report) -> Result<(), Error> {
        terminal::print(&self.standard.render_with(report, terminal::layout())?)
    }

    pub fn save(&self, report: &Report) -> Result<(), Error> {
        self.files.iter().try_for_each(|(format, file)| file.write(format.render(report)?.as_bytes()))
    }
}
