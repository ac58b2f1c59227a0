//! Loads the data files: validates those in the user's `--data` folder, merges them with the built-in ones, and records
//! how each user file was treated.

use holdshort_model::yaml::{self, InputError};
use jiff::civil::Date;

use super::Knowledge;
use super::data::{Data, DataError};
use super::faults::Diagnostics;
use super::table::{DataTable, Freshness};
use crate::Registry;
use crate::pitfall::Pitfall;

const TABLE_FORMAT: u32 = 1;

/// A file of the `--data` folder.
#[derive(Debug)]
pub struct Override {
    /// Its path in the folder, such as `addons/keda.yaml`.
    pub path: String,
    pub bytes: Vec<u8>,
    /// The file is older than the built-in one, so the built-in one wins wherever they differ. Entries that only this
    /// file has are still used.
    pub is_older: bool,
    /// The mistakes in the file that do not prevent its use.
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

    pub fn file<T: DataTable>(&mut self, path: &'static str) -> Result<T, DataError> {
        self.merged(path, vec![self.data.built_in_file(path)?])?.pop().ok_or(DataError::Missing(path))
    }

    pub fn folder<T: DataTable>(&mut self, folder: &'static str) -> Result<Vec<T>, DataError> {
        self.merged(folder, self.data.built_in_folder(folder, yaml::parse)?)
    }

    /// Pitfalls are checked last, because they refer to the tables. Returns all the files, in order of path.
    pub fn finish(mut self, knowledge: &Knowledge) -> Result<Vec<Override>, DataError> {
        for (path, bytes) in self.data.files("pitfalls") {
            let pitfall = Pitfall::parse(bytes).map_err(DataError::in_file(path))?;
            let lint =
                pitfall.diagnostics(bytes, knowledge).into_result().map_err(DataError::in_file(path))?;
            let is_older = pitfall.is_older_than_built_in(self.data, self.data_date()?);
            self.overrides.push(Override { path: path.to_owned(), bytes: bytes.to_vec(), is_older, lint });
        }
        self.overrides.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(self.overrides)
    }

    /// Merges the user's files at `name`, which is a file or a folder, into the built-in `tables`.
    fn merged<T: DataTable>(&mut self, name: &'static str, mut tables: Vec<T>) -> Result<Vec<T>, DataError> {
        for (path, bytes) in self.data.files(name) {
            let (table, lint) = parse::<T>(bytes, self.registry).map_err(DataError::in_file(path))?;
            let mut is_older = false;
            match tables.iter_mut().find(|known| known.name().eq_ignore_ascii_case(table.name())) {
                Some(known) => {
                    let age = table.age(known, self.data_date()?);
                    is_older = age == Freshness::Older;
                    known.merge(table, age);
                }
                None => tables.push(table),
            }
            self.overrides.push(Override { path: path.to_owned(), bytes: bytes.to_vec(), is_older, lint });
        }
        Ok(tables)
    }

    /// Returns the date of the built-in data. It is read on first use, so that a command without `--data` does not
    /// parse it.
    fn data_date(&mut self) -> Result<Date, DataError> {
        let date = self.data_date.map_or_else(|| self.data.built_in_date(), Ok)?;
        self.data_date = Some(date);
        Ok(date)
    }
}

fn parse<T: DataTable>(bytes: &[u8], registry: &Registry) -> Result<(T, Vec<InputError>), InputError> {
    yaml::check_format(bytes, TABLE_FORMAT)?;
    let table: T = yaml::parse(bytes)?;
    let lint =
        Diagnostics::collect(bytes, registry.platforms(), |file, diagnostics| table.check(file, diagnostics))
            .into_result()?;
    Ok((table, lint))
}
