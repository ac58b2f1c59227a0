use std::collections::BTreeSet;

use holdshort_model::report::Verdict;
use holdshort_model::text::printable;
use holdshort_model::{Gap, Plan};

use crate::cli::SnapshotArgs;
use crate::collect::Collector;
use crate::engines;
use crate::error::Error;
use crate::files::{self, Output};
use crate::logins::Finder;
use crate::readers;

/// A snapshot with gaps is saved all the same, and is `Incomplete` unless they are routine.
pub fn run(args: &SnapshotArgs) -> Result<Verdict, Error> {
    let engine = engines::selected(&args.rules)?;
    let output = Output::new(
        &args.output,
        args.plan
            .files
            .iter()
            .chain(&args.access.kubeconfig)
            .chain(&args.manifests.manifests)
            .chain(args.rules.files()),
    )?;
    let manifests = readers::manifests::read(&args.manifests, &args.plan)?;
    let plan = readers::read_one_plan(&args.plan, engine.watch(), Plan::default())?;
    let finder = &Finder::new(&args.access, !args.plan.files.is_empty());
    let collector =
        Collector { engine: &engine, access: &args.access, finder, inspect_images: args.inspect_images };
    let snapshot = collector.one(plan)?.with(&manifests);
    output.write(&serde_json::to_vec(&snapshot)?)?;
    let gaps = BTreeSet::from_iter(snapshot.facts.gaps().filter(Gap::is_unknown));
    files::log(&printable(&format!("Saved {}", args.output.display())));
    gaps.iter().for_each(|gap| files::log(&printable(&format!("Not in it: {gap}"))));
    Ok(if gaps.iter().all(|gap| gap.routine) { Verdict::Go } else { Verdict::Incomplete })
}
