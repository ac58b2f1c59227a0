//! Checks the user's data files, merges them with the built-in ones, and records what became of each.

use holdshort_model::yaml::{self, InputError};
use jiff::civil::Date;

use super::Knowledge;
use super::data::{Data, DataError};
use super::faults::Faults;
use super::table::{Age, Table};
use crate::Registry;
use crate::pitfall::Pitfall;

const TABLE_FORMAT: u32 = 1;

/// A file of the `--data` folder.
#[derive(Debug)]
pub struct Override {
    /// Its path in the folder, such as `addons/keda.yaml`.
    pub path: String,
    pub bytes: Vec<u8>,
    /// It is older than the built-in file, and was set aside wherever the two differ. What only it has still counts.
    pub is_older: bool,
    /// Its faults that do not keep it from being used.
    pub lint: Vec<InputError>,
}

pub struct Loader<'a> {
    data: &'a Data,
    registry: &'a Registry,
    overrides: Vec<Override>,
    data_date: Option<Date>,
}

impl<'a> Loader<'a> {
    pub fn new(data: &'a Data, registry: &'a Registry) -> Self {
        Self { data, registry, overrides: Vec::new(), data_date: None }
    }

    pub fn file<T: Table>(&mut self, path: &'static str) -> Result<T, DataError> {
        self.merged(path, vec![self.data.built_in_file(path)?])?.pop().ok_or(DataError::Missing(path))
    }

    pub fn folder<T: Table>(&mut self, folder: &'static str) -> Result<Vec<T>, DataError> {
        self.merged(folder, self.data.built_in_folder(folder, yaml::parse)?)
    }

    /// Pitfalls are checked last, because they refer to the tables. Returns all the files, in order of path.
    pub fn finish(mut self, knowledge: &Knowledge) -> Result<Vec<Override>, DataError> {
        for (path, bytes) in self.data.files("pitfalls") {
            let pitfall = Pitfall::parse(bytes).map_err(DataError::in_file(path))?;
            let lint = pitfall.faults(bytes, knowledge).into_result().map_err(DataError::in_file(path))?;
            let is_older = pitfall.is_older_than_built_in(self.data, self.data_date()?);
            self.overrides.push(Override { path: path.to_owned(), bytes: bytes.to_vec(), is_older, lint });
        }
        self.overrides.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(self.overrides)
    }

    fn merged<T: Table>(&mut self, name: &'static str, mut tables: Vec<T>) -> Result<Vec<T>, DataError> {
        for (path, bytes) in self.data.files(name) {
            let (table, lint) = parse::<T>(bytes, self.registry).map_err(DataError::in_file(path))?;
            let mut is_older = false;
            match tables.iter_mut().find(|known| known.name().eq_ignore_ascii_case(table.name())) {
                Some(known) => {
                    let age = table.age(known, self.data_date()?);
                    is_older = age == Age::Older;
                    known.merge(table, age);
                }
                None => tables.push(table),
            }
            self.overrides.push(Override { path: path.to_owned(), bytes: bytes.to_vec(), is_older, lint });
        }
        Ok(tables)
    }

    /// Read on first use, so that a command without `--data` does not pay for it.
    fn data_date(&mut self) -> Result<Date, DataError> {
        let date = self.data_date.map_or_else(|| self.data.built_in_date(), Ok)?;
        self.data_date = Some(date);
        Ok(date)
    }
}

fn parse<T: Table>(bytes: &[u8], registry: &Registry) -> Result<(T, Vec<InputError>), InputError> {
    yaml::allow_format(bytes, TABLE_FORMAT)?;
    let table: T = yaml::parse(bytes)?;
    let lint =
        Faults::find(bytes, registry.platforms(), |file, faults| table.check(file, faults)).into_result()?;
    Ok((table, lint))
}
