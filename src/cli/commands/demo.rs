//! `holdshort demo`: checks a built-in plan and snapshot of a public incident.

use holdshort_engine::Engine;
use holdshort_model::report::Verdict;
use holdshort_model::text::suggest;
use holdshort_model::{Snapshot, yaml};
use include_dir::{Dir, include_dir};

use crate::cli::args::DemoArgs;
use crate::cli::outputs::ReportOutputs;
use crate::cli::terminal;
use crate::error::Error;
use crate::files::Input;
use crate::judge::Judge;
use crate::{Holdshort, readers};

/// Holds a folder for each demo, with `plan.yaml` and `snapshot.yaml`. The first line of the plan describes the demo.
static DEMOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/demos");

pub fn run(holdshort: &Holdshort, args: &DemoArgs) -> Result<Verdict, Error> {
    let mut names: Vec<&str> = DEMOS.dirs().filter_map(|folder| folder.path().to_str()).collect();
    names.sort_unstable();
    if args.list {
        terminal::print(
            &names.iter().map(|name| format!("{name:24}  {}\n", summary(name))).collect::<String>(),
        )?;
        return Ok(Verdict::Go);
    }
    if !names.contains(&args.name.as_str()) {
        return Err(Error::usage(format!(
            "there is no demo `{}`; {}",
            args.name,
            suggest(&args.name, &names)
        )));
    }
    let rules = args.rules.options();
    let engine = holdshort.engine(&rules)?;
    let outputs = ReportOutputs::new(&args.report.out, rules.files())?;
    let judge = Judge::new(&engine, args.report.options());
    terminal::log(&format!(
        "Demo {}: {}\n`holdshort demo --list` shows the others.\n",
        args.name,
        summary(&args.name)
    ));
    let report = judge.report(vec![judge.evaluate(&load(&engine, &args.name)?, &engine.given())]);
    outputs.send(&report).map(|()| report.verdict)
}

fn file(demo: &str, name: &str) -> Input {
    let bytes = DEMOS.get_file(format!("{demo}/{name}")).map(|file| file.contents().to_vec());
    Input { name: name.to_owned(), bytes: bytes.unwrap_or_default() }
}

fn summary(demo: &str) -> String {
    let plan = file(demo, "plan.yaml");
    String::from_utf8_lossy(&plan.bytes)
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches("# ")
        .to_owned()
}

/// The snapshots are written as YAML, to be read and edited by people.
fn load(engine: &Engine, demo: &str) -> Result<Snapshot, Error> {
    let stored = file(demo, "snapshot.yaml");
    let json =
        yaml::parse::<serde_json::Value>(&stored.bytes).map_err(Error::input(&stored.name))?.to_string();
    let mut snapshot = Snapshot::from_json(&json, &engine.needs())
        .map_err(|error| Error::Snapshot { file: stored.name, error })?;
    snapshot.plan = readers::read(&file(demo, "plan.yaml"), engine)?;
    Ok(snapshot)
}
