//! Joins the runner to the providers, the checks, the store and the terminal.

mod approval;
mod begin;
mod console;
mod edits;
mod flags;
mod go_on;
mod live;
mod place;
mod session;

pub use self::approval::Approval;
pub use self::begin::{Beginning, Start};
pub use self::console::{Console, Echo};
pub use self::flags::Flags;
pub use self::live::Live;
pub use self::place::Place;
pub use self::session::Session;
