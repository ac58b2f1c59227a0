//! Joins the runner to the providers, the checks, the store and the terminal.

mod approval;
mod begin;
mod console;
mod edits;
mod flags;
mod go_on;
mod live;
mod place;

pub use self::approval::Approval;
pub use self::begin::{Beginning, Start};
pub use self::flags::Flags;
pub use self::go_on::{Session, abandon, chosen};
pub use self::place::Place;
