//! Runs a step's command so that the command and its exit status survive if holdshort is killed.
//!
//! The command is the child of a supervisor, which is a holdshort process in a process group of its own. The supervisor
//! writes the exit status beside the output. Both processes inherit files that were locked before the intent was
//! written, so a lock that is still held means that some process of the step is still running.

mod exit;
mod local;
mod supervisor;

use std::time::Duration;

use futures::future::BoxFuture;
use holdshort_model::Version;
use holdshort_model::run::StartedAttempt;

use crate::Outcome;

pub(crate) use self::exit::outcome_of_format_1;
pub use self::local::{Environment, LocalProcesses};
pub use self::supervisor::{SUPERVISE, Supervisor, supervise};

pub const DONE_COMMAND_TIMEOUT: Duration = Duration::from_mins(2);

#[derive(Clone, Debug)]
pub struct Invocation {
    pub argv: Vec<String>,
    /// Added to holdshort's own environment.
    pub env: Vec<(&'static str, String)>,
}

impl Invocation {
    pub fn new(
        argv: &[String],
        step: &str,
        node: Option<&str>,
        pool: Option<&str>,
        to: Option<&Version>,
    ) -> Self {
        let env = vec![
            ("HOLDSHORT_STEP", step.to_owned()),
            ("HOLDSHORT_NODE", node.unwrap_or_default().to_owned()),
            ("HOLDSHORT_POOL", pool.unwrap_or_default().to_owned()),
            ("HOLDSHORT_TO", to.map(ToString::to_string).unwrap_or_default()),
        ];
        Self { argv: argv.to_vec(), env }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Process {
    Running,
    Ended(Outcome),
    /// None of its processes is running, and it left no exit status.
    Vanished,
    /// Its files are not on this machine.
    Elsewhere,
}

/// Starts and inspects commands. A command is identified by the path of its output file. Each error is a clause for a
/// halt's message.
pub trait Launcher: Send + Sync {
    /// Creates and locks the output file of a command that has not started yet.
    fn reserve(&self, name: &str) -> BoxFuture<'_, Result<String, String>>;

    /// After an error nothing has been started.
    fn start<'a>(
        &'a self,
        attempt: &'a StartedAttempt,
        invocation: Invocation,
    ) -> BoxFuture<'a, Result<(), String>>;

    /// Every attempt that has left its record in the output folder, whatever a journal says.
    fn started_attempts(&self) -> Vec<StartedAttempt>;

    fn poll<'a>(&'a self, output: &'a str) -> BoxFuture<'a, Result<Process, String>>;

    /// Whether a process that the command started is still running, although the command has ended.
    fn has_leftover_processes(&self, output: &str) -> bool;

    /// Kills the command's whole process group. Returns false if another process started it, since its group id is
    /// then not certain.
    fn end<'a>(&'a self, output: &'a str) -> BoxFuture<'a, bool>;

    /// Runs a read-only command, such as a step's `done` command, and returns whether it exits with 0.
    fn run_done_command(
        &self,
        invocation: Invocation,
        limit: Duration,
    ) -> BoxFuture<'_, Result<bool, String>>;
}

fn status_file(output: &str) -> String {
    format!("{output}.status")
}

/// The command's standard input. A script that sends its output elsewhere still holds this.
fn input_file(output: &str) -> String {
    format!("{output}.lock")
}
