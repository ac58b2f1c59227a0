//! Tests against real servers. `scripts/lab` fetches them and runs this.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "helpers of tests")]

mod apis;
mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod drains;
mod inspection;
mod kubeadm;
mod logins;
mod moto;
mod registry;
mod runs;
mod stores;
mod terminal;
