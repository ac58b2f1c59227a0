//! A simulation of the rolling drain. A [`Stage`] is the cluster, indexed; a `State` is one moment of a drain.
//!
//! [`Rehearsals`] play the drain a few times to find stalls. [`must_stall`] proves one by counting the room that
//! could ever be there, and [`stalls_every_way`] by trying every choice in a small drain.

mod bound;
mod chance;
mod classes;
mod fit;
mod guards;
mod hosts;
mod play;
mod progress;
mod search;
mod stage;
mod state;
mod table;
mod terms;

pub use self::bound::{Proof, must_stall};
pub use self::classes::{Class, Health, Motion, WorkloadId};
pub use self::fit::{Homeless, Refusal};
pub use self::guards::GuardId;
pub use self::play::{Impasse, Kind, Rehearsals};
pub use self::search::stalls_every_way;
pub use self::stage::Stage;
