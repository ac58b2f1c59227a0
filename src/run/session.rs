//! One command's dealings with a run: asking the user, flying it until it stops, and showing where it stands.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use holdshort_model::text::printable;
use holdshort_runner::process::LocalProcesses;
use holdshort_runner::{Journal, JournalError, Orders, Pilot, Surroundings};

use super::{Console, Echo, Flags, Live, Place};
use crate::cli::RunArgs;
use crate::error::Error;
use crate::report::run::{Status, Way};
use crate::report::{Format, Layout};
use crate::{Exit, files, provider};

pub struct Session<'a> {
    pub args: &'a RunArgs,
    pub place: Place,
    pub format: Format,
    /// Standard output is the command's, so the run's own state goes to standard error.
    pub is_line: bool,
    /// In place of the one that the run began in.
    pub directory: Option<PathBuf>,
}

impl Session<'_> {
    pub fn console(&self) -> Result<Console, Error> {
        Console::new(match (self.is_line, self.format) {
            (true, Format::Text) => Echo::Stdout,
            _ if self.is_line || self.args.show_output => Echo::Stderr,
            _ => Echo::Nowhere,
        })
    }

    /// Nothing is started without a yes.
    pub fn confirm(&self, question: &str) -> Result<(), Error> {
        if self.args.yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(Error::usage("there is no terminal to ask on, and nothing was started; pass --yes"));
        }
        files::log(&format!("{} Type yes to do so.", printable(question)));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).map_err(Error::io("read the answer"))?;
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            Ok(())
        } else {
            Err(Error::usage("nothing was started"))
        }
    }

    /// Prints where the run stands, and returns the exit code for that.
    pub fn show(&self, journal: &Journal) -> Result<Exit, Error> {
        let mut way = Way::new(&self.place, Some(&self.args.access));
        way.add("--skip", &self.args.rules.skip);
        way.add("--directory", self.directory.iter().map(|directory| directory.display()));
        let status = Status::new(journal, &way, false);
        match (self.format, self.is_line) {
            (Format::Text, true) => files::log(status.render(Format::Text, Layout::PLAIN)?.trim_end()),
            (format, _) => files::print(&status.render(format, Layout::of_stdout())?)?,
        }
        Ok(Exit::of_run(journal.run()))
    }

    pub(super) async fn pilot(
        &self,
        journal: &mut Journal,
        live: &Live,
        flags: &Flags,
        console: Console,
        orders: Orders,
    ) -> Result<Exit, Error> {
        let charter = &journal.run().charter;
        let context = self.args.access.context.first().or(charter.cluster.context.as_ref());
        let env = [
            ("KUBECONFIG", flags.kubeconfig.as_ref().map(Into::into)),
            ("HOLDSHORT_CONTEXT", context.map(Into::into)),
        ];
        let launcher = LocalProcesses::new(
            self.place.output.join(journal.id.to_string()),
            self.directory.clone().unwrap_or_else(|| charter.directory.clone()),
            env.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
        );
        let mut plan = charter.plan.clone();
        (plan.cluster.platform, plan.cluster.context) = (flags.platform, context.cloned());
        let cloud = provider::driver(&plan);
        let outside = Surroundings {
            gate: live,
            nodes: live,
            cloud: cloud.as_deref(),
            launcher: &launcher,
            host: &console,
        };
        let flown = Pilot::new(journal, outside, flags.pace()).fly(orders).await;
        drop(console);
        match flown {
            Ok(()) => return self.show(journal),
            Err(JournalError::Contested) => {
                files::log("Another process has taken the run over. This one starts nothing more.")
            }
            Err(error) => files::log(&printable(&format!(
                "{}. This process starts nothing more.",
                self.place.failure()(error)
            ))),
        }
        self.show(journal).map(|_| Exit::Halted)
    }
}
