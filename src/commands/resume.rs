use std::path;

use crate::Exit;
use crate::cli::ResumeArgs;
use crate::error::Error;
use crate::run::{Place, Session};

pub async fn run(args: &ResumeArgs) -> Result<Exit, Error> {
    if args.run.after_halt.amend {
        return Err(Error::usage("resume reads no plan; use `holdshort apply PLAN --amend`"));
    }
    let place = Place::open(&args.run.state).await?;
    let journal = place.chosen(args.which.id).await?;
    let directory =
        args.directory.as_ref().map(path::absolute).transpose().map_err(Error::io("find --directory"))?;
    Session { args: &args.run, place, format: args.which.format, is_line: false, directory }
        .go_on(journal, None)
        .await
}
