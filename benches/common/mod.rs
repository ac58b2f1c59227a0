//! Runs the binary under GNU time.

#![allow(dead_code, reason = "each benchmark uses a part of this")]

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Measured {
    pub time: Duration,
    /// At its peak.
    pub mib: u64,
    pub report: Value,
}

/// The arguments must ask for JSON.
pub fn measure(home: &Path, arguments: &str) -> Measured {
    let mut command = Command::new("/usr/bin/time");
    command.env_clear().current_dir(home).args(["--quiet", "--format=%M", "--output=memory"]);
    command.arg(env!("CARGO_BIN_EXE_holdshort")).args(arguments.split(' '));
    let started = Instant::now();
    let output = command.output().unwrap();
    let time = started.elapsed();
    assert!(!output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let kib: u64 = fs::read_to_string(home.join("memory")).unwrap().trim().parse().unwrap();
    Measured { time, mib: kib.div_ceil(1024), report: serde_json::from_slice(&output.stdout).unwrap() }
}

pub fn median(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort();
    times.swap_remove(times.len() / 2)
}
