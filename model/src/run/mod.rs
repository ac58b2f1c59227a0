//! What a guarded run needs of the world outside it.

mod drivers;
mod gate;
mod view;

pub use self::drivers::{Driver, Eviction, NodeDriver, Operation, Part, Refusal, Standing, Tenant};
pub use self::gate::{Clearance, Drained, Gate, Look};
pub use self::view::{NodeView, Outage, Problem, View};
