//! Reads the snapshots and reports that holdshort wrote earlier, and waiver files.

use std::path::{Path, PathBuf};

use holdshort_engine::{Engine, Registry};
use holdshort_model::report::Report;
use holdshort_model::text::printable;
use holdshort_model::yaml::{self, InputError};
use holdshort_model::{FactType, Plan, Snapshot, Waiver, Waivers};
use serde::Deserialize;

use crate::error::Error;
use crate::files;
use crate::replay::CollectionScope;

const MAX_BYTES: usize = 512 << 20;

/// Reads a snapshot, decoding only the facts that the engine needs.
pub fn snapshot(path: &Path, engine: &Engine) -> Result<Snapshot, Error> {
    let input = files::read(path, MAX_BYTES)?;
    let json = yaml::decode(&input.bytes).map_err(Error::input(&input.name))?;
    let snapshot =
        Snapshot::from_json(&json, &[engine.needs(), vec![FactType::of::<CollectionScope>()]].concat())
            .map_err(|error| Error::Snapshot { file: input.name.clone(), error })?;
    require_readable_sections(&snapshot.plan, engine.registry(), &input.name)?;
    Ok(snapshot)
}

/// Refuses a stored plan with a section that this build cannot read. `stored_in` names the snapshot or the journal.
pub fn require_readable_sections(plan: &Plan, registry: &Registry, stored_in: &str) -> Result<(), Error> {
    match registry.unreadable_section(plan) {
        Some(key) => Err(Error::usage(printable(&format!(
            "{stored_in}: this holdshort cannot read the plan's `cluster.{key}`; use the holdshort that wrote it"
        )))),
        None => Ok(()),
    }
}

pub fn report(path: &Path) -> Result<Report, Error> {
    #[derive(Deserialize)]
    struct Header {
        schema_version: u32,
    }
    let input = files::read(path, MAX_BYTES)?;
    let foreign = |error: serde_json::Error| {
        let message = "this is not a holdshort report in JSON, or it is cut short; make one with `holdshort check --output report.json`";
        InputError::on_line(error.line() as u64, message)
    };
    let read = || {
        let json = yaml::decode(&input.bytes)?;
        match serde_json::from_str::<Header>(&json).map_err(foreign)?.schema_version {
            Report::SCHEMA_VERSION => serde_json::from_str(&json).map_err(foreign),
            found => Err(InputError::new(format!(
                "this is report format {found}, and this holdshort reads {}; upgrade holdshort",
                Report::SCHEMA_VERSION
            ))),
        }
    };
    read().map_err(Error::input(&input.name))
}

pub fn waivers(paths: &[PathBuf]) -> Result<Vec<Waiver>, Error> {
    let read = |path: &PathBuf| {
        let input = files::read(path, yaml::MAX_BYTES)?;
        Waivers::parse(&input.bytes).map_err(Error::input(&input.name))
    };
    Ok(paths.iter().map(read).collect::<Result<Vec<_>, _>>()?.concat())
}
