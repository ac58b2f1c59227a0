//! A guarded run, for people and as JSON: what it will do, and where it stands.

mod preview;
mod status;
mod timeline;
mod way;

pub use self::preview::Preview;
pub use self::status::Status;
pub use self::timeline::{spent, tell};
pub use self::way::{Way, line};

const SCHEMA_VERSION: u32 = 1;
