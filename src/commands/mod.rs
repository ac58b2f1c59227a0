//! One file for each command, and the set-up that they share.

mod apply;
mod check;
mod demo;
mod diff;
mod explain;
mod inspect;
mod judge;
mod lint;
mod manual;
mod merge;
mod permissions;
mod resume;
mod schema;
mod snapshot;
mod status;
mod step;
mod verify;

use std::path::{Path, PathBuf};

use holdshort_checks::knowledge::Data;
use holdshort_checks::pitfall::Pitfall;
use holdshort_checks::{Engine, EngineError, Selection};
use holdshort_model::yaml;
use holdshort_runner::process::supervise;

use crate::cli::{Command, KnowledgeArgs, PitfallsCommand, RuleArgs, SuperviseArgs};
use crate::collect::block_on;
use crate::error::Error;
use crate::files::{self, Input};
use crate::{Exit, provider, readers};

pub fn run(command: Command) -> Result<Exit, Error> {
    match command {
        Command::Check(args) => check::run(&args).map(Exit::from),
        Command::Snapshot(args) => snapshot::run(&args).map(Exit::from),
        Command::Demo(args) => demo::run(&args).map(Exit::from),
        Command::Diff(args) => diff::run(&args).map(Exit::from),
        Command::Merge(args) => merge::run(&args).map(Exit::from),
        Command::Verify(args) => verify::run(&args).map(Exit::from),
        Command::Permissions(args) => permissions::run(&args).map(|()| Exit::Go),
        Command::Schema { document } => schema::run(document).map(|()| Exit::Go),
        Command::Completions { shell } => manual::completions(shell).map(|()| Exit::Go),
        Command::Man { folder } => manual::man(folder.as_deref()).map(|()| Exit::Go),
        Command::Inspect(args) => inspect::run(&args).map(|()| Exit::Go),
        Command::Explain(args) => explain::run(&args).map(|()| Exit::Go),
        Command::Pitfalls(PitfallsCommand::Lint(args)) => lint::run(&args),
        Command::Apply(args) => block_on(apply::run(&args)),
        Command::Resume(args) => block_on(resume::run(&args)),
        Command::Status(args) => block_on(status::run(&args)),
        Command::Abandon(args) => block_on(crate::run::abandon(&args)),
        Command::Step(args) => block_on(step::run(&args)),
        Command::Supervise(SuperviseArgs { output, program, arguments }) => {
            supervise(&output, &program, &arguments)
                .map(|()| Exit::Go)
                .map_err(Error::io("record the command's exit status"))
        }
    }
}

fn selected_engine(rules: &RuleArgs) -> Result<Engine, Error> {
    let mut engine = engine(&rules.knowledge)?;
    select(&mut engine, rules).map(|()| engine)
}

fn select(engine: &mut Engine, rules: &RuleArgs) -> Result<(), Error> {
    engine.waive(readers::stored::waivers(&rules.waivers)?);
    Ok(engine.select(Selection { only: rules.only.clone(), skip: rules.skip.clone() })?)
}

fn engine(knowledge: &KnowledgeArgs) -> Result<Engine, Error> {
    let mut engine = bare_engine(knowledge.data.data.as_deref())?;
    for input in pitfall_files(&knowledge.pitfalls)? {
        let pitfall = Pitfall::parse(&input.bytes).map_err(Error::input(&input.name))?;
        engine.add_pitfall(pitfall).map_err(|error| Error::usage(format!("{}: {error}", input.name)))?;
    }
    Ok(engine)
}

/// Without the user's pitfalls.
pub fn bare_engine(data_folder: Option<&Path>) -> Result<Engine, Error> {
    let mut data = Data::default();
    if let Some(folder) = data_folder {
        for input in pitfall_files(&[folder.to_owned()])? {
            let path = Path::new(&input.name).strip_prefix(folder).ok().filter(|path| *path != Path::new(""));
            data.add(path.map_or(input.name.clone(), |path| path.display().to_string()), input.bytes)
                .map_err(EngineError::from)?;
        }
    }
    let mut engine = Engine::with(&data)?;
    provider::rules().try_for_each(|rule| engine.add(rule))?;
    Ok(engine)
}

pub fn pitfall_files(folders: &[PathBuf]) -> Result<Vec<Input>, Error> {
    let mut inputs = Vec::new();
    for folder in folders {
        let paths = files::walk(folder)?;
        if paths.is_empty() {
            return Err(Error::usage(format!("{} holds no .yaml, .yml or .json file", folder.display())));
        }
        for path in paths {
            inputs.push(files::read(&path, yaml::MAX_BYTES)?);
        }
    }
    Ok(inputs)
}
