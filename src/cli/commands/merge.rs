//! `holdshort merge`: joins reports, such as those of a fleet's shards.

use holdshort_model::report::Verdict;

use crate::cli::args::MergeArgs;
use crate::cli::outputs::ReportOutputs;
use crate::error::Error;
use crate::{Holdshort, files, merge, readers};

pub fn run(holdshort: &Holdshort, args: &MergeArgs) -> Result<Verdict, Error> {
    let paths = args.reports.iter().map(|path| files::walk(path)).collect::<Result<Vec<_>, _>>()?.concat();
    if paths.is_empty() {
        return Err(Error::usage("there is no report to merge; no shard has written one"));
    }
    let outputs = ReportOutputs::new(&args.out, paths.iter())?;
    let reports = paths.iter().map(|path| Ok((files::name(path), readers::stored::report(path)?)));
    let report = merge::merge(holdshort, reports.collect::<Result<_, Error>>()?)?;
    outputs.send(&report).map(|()| report.verdict)
}
