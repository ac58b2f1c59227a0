//! The command line: flags, the terminal, logs and exit codes. Nothing outside this module uses clap or prints.

mod args;
mod commands;
mod console;
mod exit;
mod logging;
mod observers;
mod outputs;
mod progress;
#[cfg(test)]
mod recorded_flags;
mod step_output;
mod terminal;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::Arc;

use holdshort_model::text::printable;

use self::observers::NoticePrinter;
use crate::{Error, Holdshort, Provider, Supervisor};

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    run_with(Vec::new())
}

/// Like [`run`], with these providers registered before the built-in ones.
pub fn run_with(providers: Vec<Box<dyn Provider>>) -> ExitCode {
    let cli = args::parse();
    let run = || {
        logging::start(cli.verbose)?;
        let holdshort = Holdshort::with_providers(providers)
            .observer(Arc::new(NoticePrinter))
            .supervisor(Supervisor::ThisProgram);
        commands::run(&holdshort, cli.command)
    };
    // A bug in holdshort must not end in an exit code that a pipeline could take for a verdict.
    ExitCode::from(match panic::catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(exit)) => exit as u8,
        Ok(Err(error)) => {
            print_error(&error);
            2
        }
        Err(_) => 2,
    })
}

fn print_error(error: &Error) {
    terminal::log(&format!("error: {}", printable(&error.to_string())));
    if let Error::Explained { lines, .. } = error {
        for line in lines {
            terminal::log(&format!("  {}", printable(line)));
        }
    }
}
