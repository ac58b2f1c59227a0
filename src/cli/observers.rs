//! Shows on the terminal what the library reports.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;

use holdshort_model::Progress;
use holdshort_model::report::{Report, Verdict};
use holdshort_model::text::printable;

use super::args::RunArgs;
use super::console::{Console, Echo};
use super::outputs::ReportOutputs;
use super::progress::ProgressBars;
use super::step_output::show_last_lines;
use super::terminal;
use crate::report::Format;
use crate::report::run::{Preview, Status};
use crate::{Error, Observer, ReportFormat, RunObserver};

/// For the commands that only read.
pub struct Notices;

impl Observer for Notices {
    fn notice(&self, message: &str) {
        terminal::log(message);
    }

    fn reading(&self, heading: &str) -> Box<dyn Progress> {
        Box::new(ProgressBars::new(heading))
    }
}

/// For the commands that execute a run.
pub struct RunTerminal {
    format: Format,
    /// The command is `holdshort step`. Standard output then belongs to the user's command, so a text status goes to
    /// standard error.
    is_line: bool,
    is_dry_run: bool,
    is_confirmed: bool,
    echo: Echo,
    /// Where the preflight's report goes. Only `apply` has one.
    outputs: Option<ReportOutputs>,
    /// With `--format json`, a report that says go. It is printed only if no run follows it.
    unprinted: OnceLock<String>,
}

impl RunTerminal {
    pub fn new(args: &RunArgs, format: Format, outputs: Option<ReportOutputs>) -> Self {
        let echo = if args.show_output { Echo::Stderr } else { Echo::Nowhere };
        Self {
            format,
            is_line: false,
            is_dry_run: args.dry_run,
            is_confirmed: args.yes,
            echo,
            outputs,
            unprinted: OnceLock::new(),
        }
    }

    pub fn for_line(args: &RunArgs, format: Format) -> Self {
        let echo = match format {
            Format::Text => Echo::Stdout,
            Format::Json => Echo::Stderr,
        };
        Self { is_line: true, echo, ..Self::new(args, format, None) }
    }

    /// For `abandon`, which runs no command.
    pub fn without_commands(format: Format) -> Self {
        Self {
            format,
            is_line: false,
            is_dry_run: false,
            is_confirmed: true,
            echo: Echo::Nowhere,
            outputs: None,
            unprinted: OnceLock::new(),
        }
    }

    pub fn print_unprinted_report(&self) -> Result<(), Error> {
        self.unprinted.get().map_or(Ok(()), |json| terminal::print(json))
    }
}

impl Observer for RunTerminal {
    fn notice(&self, message: &str) {
        Notices.notice(message);
    }

    fn reading(&self, heading: &str) -> Box<dyn Progress> {
        Notices.reading(heading)
    }

    fn preflight(&self, report: &Report) -> Result<(), Error> {
        let Some(outputs) = &self.outputs else { return Ok(()) };
        outputs.save(report)?;
        // Standard output holds one JSON document, which after a go is the run's.
        if report.verdict == Verdict::Go && matches!(self.format, Format::Json) {
            self.unprinted.set(ReportFormat::Json.render(report)?).ok();
            return Ok(());
        }
        outputs.print(report)
    }

    fn preview(&self, preview: &Preview) -> Result<(), Error> {
        if matches!(self.format, Format::Json) && !self.is_dry_run {
            terminal::log(&preview.to_text()?);
            return Ok(());
        }
        terminal::print(&preview.render(self.format, terminal::layout())?)
    }

    fn confirm(&self, question: &str) -> Result<(), Error> {
        if self.is_confirmed {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(Error::usage("there is no terminal to ask on, and nothing was started; pass --yes"));
        }
        terminal::log(&format!("{} Type yes to do so.", printable(question)));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).map_err(Error::io("read the answer"))?;
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            Ok(())
        } else {
            Err(Error::usage("nothing was started"))
        }
    }

    fn executing(&self) -> Result<Box<dyn RunObserver>, Error> {
        Ok(Box::new(Console::new(self.echo)?))
    }

    fn status(&self, status: &Status) -> Result<(), Error> {
        if self.echo == Echo::Nowhere {
            show_last_lines(status.run());
        }
        if self.is_line && matches!(self.format, Format::Text) {
            terminal::log(status.to_text()?.trim_end());
            return Ok(());
        }
        terminal::print(&status.render(self.format, terminal::layout())?)
    }
}
