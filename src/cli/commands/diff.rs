//! `holdshort diff`: compares the findings of two reports.

use holdshort_model::report::Verdict;

use crate::cli::args::DiffArgs;
use crate::cli::terminal;
use crate::error::Error;
use crate::readers::stored;
use crate::report::Difference;

pub fn run(args: &DiffArgs) -> Result<Verdict, Error> {
    let (old, new) = (stored::report(&args.old)?, stored::report(&args.new)?);
    let difference = Difference::between(&old, &new, args.fail_on.into());
    terminal::print(&difference.render(args.format, terminal::layout())?).map(|()| difference.verdict)
}
