use holdshort_model::run::{Gate, Look};
use holdshort_runner::process::LocalProcesses;
use holdshort_runner::{Holder, JournalError, Pilot, Surroundings};

use crate::cli::AbandonArgs;
use crate::error::Error;
use crate::report::Layout;
use crate::report::run::{Status, Way};
use crate::run::{Console, Echo, Flags, Live, Place};
use crate::{Exit, files};

pub async fn run(args: &AbandonArgs) -> Result<Exit, Error> {
    let place = Place::open(&args.state).await?;
    let mut journal = place.chosen(args.which.id).await?;
    let charter = journal.run().charter.clone();
    let flags = Flags::stored(&charter.flags)?.with_access(&args.access)?;
    let (live, console) = (
        Live::of_run(&charter, Some(charter.plan.clone()), &flags, &args.access)?,
        Console::new(Echo::Nowhere)?,
    );
    // The cluster may well be gone for good. This only keeps another one's nodes from being written to.
    if !journal.run().cordons.is_empty() {
        live.look(Look::Around(None)).await.ok();
    }
    let launcher = LocalProcesses::new(place.output.clone(), charter.directory, Vec::new());
    let outside =
        Surroundings { gate: &live, nodes: &live, cloud: None, launcher: &launcher, host: &console };
    let abandoned = match journal.acquire(Holder::this_process(), args.take_over).await {
        Ok(()) => Pilot::new(&mut journal, outside, flags.pace()).abandon().await,
        refused => refused,
    };
    drop(console);
    abandoned.or_else(|error| {
        if matches!(error, JournalError::Contested) { Ok(()) } else { Err(place.failure()(error)) }
    })?;
    let way = Way::new(&place, Some(&args.access));
    files::print(&Status::new(&journal, &way, false).render(args.which.format, Layout::of_stdout())?)?;
    Ok(Exit::of_run(journal.run()))
}
