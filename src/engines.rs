//! Builds the engine that a command's options ask for.

use std::path::{Path, PathBuf};

use holdshort_engine::pitfall::Pitfall;
use holdshort_engine::{Engine, EngineError, Selection};
use holdshort_model::yaml;

use crate::error::Error;
use crate::files::{self, Input};
use crate::{Holdshort, RuleOptions, readers};

pub fn selected(holdshort: &Holdshort, rules: &RuleOptions) -> Result<Engine, Error> {
    let mut engine = knowing(holdshort, rules)?;
    select(&mut engine, rules).map(|()| engine)
}

/// For what must serve both `check` and a later `verify`, such as a snapshot or a role.
pub fn selected_with_verification(holdshort: &Holdshort, rules: &RuleOptions) -> Result<Engine, Error> {
    let mut engine = knowing(holdshort, rules)?;
    engine.add_verification()?;
    select(&mut engine, rules).map(|()| engine)
}

pub fn select(engine: &mut Engine, rules: &RuleOptions) -> Result<(), Error> {
    engine.waive(readers::stored::waivers(&rules.waivers)?);
    Ok(engine.select(Selection { only: rules.only.clone(), skip: rules.skip.clone() })?)
}

/// With the user's data and pitfalls, and with every check selected.
pub fn knowing(holdshort: &Holdshort, rules: &RuleOptions) -> Result<Engine, Error> {
    let mut engine = bare(holdshort, rules.data.as_deref())?;
    for input in pitfall_files(&rules.pitfalls)? {
        let pitfall =
            Pitfall::parse_checked(&input.bytes, engine.knowledge()).map_err(Error::input(&input.name))?;
        let text = yaml::decode(&input.bytes).map_err(Error::input(&input.name))?;
        engine.add_own_pitfall(pitfall, &text).map_err(Error::context(&input.name))?;
    }
    Ok(engine)
}

/// For a run, which stores the text of its pitfalls and builds its engine from that.
pub fn require_valid_pitfalls(
    holdshort: &Holdshort,
    inputs: &[Input],
    data_folder: Option<&Path>,
) -> Result<(), Error> {
    if !inputs.is_empty() {
        let engine = bare(holdshort, data_folder)?;
        for input in inputs {
            Pitfall::parse_checked(&input.bytes, engine.knowledge()).map_err(Error::input(&input.name))?;
        }
    }
    Ok(())
}

/// Without the user's pitfalls.
pub fn bare(holdshort: &Holdshort, data_folder: Option<&Path>) -> Result<Engine, Error> {
    let mut data = holdshort_checks::data();
    if let Some(folder) = data_folder {
        for input in pitfall_files(&[folder.to_owned()])? {
            let path = Path::new(&input.name).strip_prefix(folder).ok().filter(|path| *path != Path::new(""));
            let path = path.map_or(input.name.clone(), |path| path.display().to_string());
            data.add(path, input.bytes).map_err(EngineError::from)?;
        }
    }
    let mut engine = Engine::new(holdshort.registry.clone(), &data)?;
    if let Some(folder) = data_folder {
        engine.record_data_folder(files::name(folder));
    }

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
