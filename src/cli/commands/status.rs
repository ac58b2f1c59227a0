//! `holdshort status`: prints a run's timeline, and the command that continues it.

use crate::RunOutcome;
use crate::cli::args::StatusArgs;
use crate::cli::step_output::show_last_lines;
use crate::cli::terminal;
use crate::error::Error;
use crate::report::run::{ResumeFlags, Status};
use crate::run::StateStore;

/// Reads only the journal, so it works while the cluster is down.
pub async fn run(args: &StatusArgs) -> Result<RunOutcome, Error> {
    let state_store = StateStore::open(args.state.state.as_deref()).await?;
    let journal = state_store.open_run(args.which.id).await?;
    show_last_lines(journal.run());
    terminal::print(
        &Status::new(&journal, &ResumeFlags::new(&state_store, None), true)
            .render(args.which.format, terminal::layout())?,
    )?;
    Ok(RunOutcome::of_run(journal.run()))
}
