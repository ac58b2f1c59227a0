//! The trait that each kind of data file implements, to validate a user's file and merge it with the built-in one.

use jiff::civil::Date;
use serde::de::DeserializeOwned;

use super::faults::{Diagnostics, YamlLocation};

/// How a user's file compares with the built-in one of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Older,
    Same,
    Newer,
}

impl Freshness {
    pub fn of<T: Ord>(from_user: T, built_in: T) -> Self {
        match from_user.cmp(&built_in) {
            std::cmp::Ordering::Less => Self::Older,
            std::cmp::Ordering::Equal => Self::Same,
            std::cmp::Ordering::Greater => Self::Newer,
        }
    }

    /// Compares two tables by the newest version that each covers, and then by date. A missing date counts as the
    /// oldest.
    pub fn by_coverage<T: Ord>(from_user: (T, Option<Date>), built_in: (T, Option<Date>)) -> Self {
        Self::of(from_user, built_in)
    }
}

pub trait DataTable: DeserializeOwned {
    /// The table's name. Tables in one folder with the same name are merged, regardless of their file names.
    fn name(&self) -> &str {
        ""
    }

    /// Records the mistakes in this table. `file` is the root of the YAML that it was parsed from.
    fn check(&self, file: YamlLocation, diagnostics: &mut Diagnostics);

    /// Compares this user's table with the built-in one. `data_date` is used if the built-in file has no date.
    fn age(&self, built_in: &Self, data_date: Date) -> Freshness;

    /// Merges a user's table into this one. An older table may add entries, but never changes existing ones.
    fn merge(&mut self, from_user: Self, age: Freshness);
}

/// Merges the user's rows into `rows`. If both lists have a row about the same thing, the user's row wins unless their
/// file is older.
pub fn merge_rows<T>(rows: &mut Vec<T>, from_user: Vec<T>, age: Freshness, is_same: impl Fn(&T, &T) -> bool) {
    // After this line, `rows` has the list that wins a conflict, and `others` has the list that loses.
    let mut others = if age == Freshness::Older { from_user } else { std::mem::replace(rows, from_user) };
    others.retain(|other| !rows.iter().any(|row| is_same(row, other)));
    rows.extend(others);
}
