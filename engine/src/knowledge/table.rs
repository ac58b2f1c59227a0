//! What every kind of data file must say: what is wrong with it, and how it is merged with the built-in one.

use jiff::civil::Date;
use serde::de::DeserializeOwned;

use super::faults::{Faults, Place};

/// How a user's file compares with the built-in one of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    Older,
    Same,
    Newer,
}

impl Age {
    pub fn of<T: Ord>(users: T, built_in: T) -> Self {
        match users.cmp(&built_in) {
            std::cmp::Ordering::Less => Self::Older,
            std::cmp::Ordering::Equal => Self::Same,
            std::cmp::Ordering::Greater => Self::Newer,
        }
    }

    /// For a table that says how far it goes. That outranks its date, and no date is earlier than any.
    pub fn of_extent<T: Ord>(users: (T, Option<Date>), built_in: (T, Option<Date>)) -> Self {
        Self::of(users, built_in)
    }
}

pub trait Table: DeserializeOwned {
    /// The tables of one folder that have the same name are merged, whatever their files are called.
    fn name(&self) -> &str {
        ""
    }

    fn check(&self, file: Place, faults: &mut Faults);

    /// `data_date` stands in for the date of a built-in file that has none.
    fn age(&self, built_in: &Self, data_date: Date) -> Age;

    /// Takes in a user's table. An older one may add to this one, and never changes what it says.
    fn merge(&mut self, users: Self, age: Age);
}

/// Keeps the rows of both lists. Of two rows about the same thing, the user's is kept unless their file is older.
pub fn merge_rows<T>(rows: &mut Vec<T>, users: Vec<T>, age: Age, is_same: impl Fn(&T, &T) -> bool) {
    let mut others = if age == Age::Older { users } else { std::mem::replace(rows, users) };
    others.retain(|other| !rows.iter().any(|row| is_same(row, other)));
    rows.extend(others);
}
