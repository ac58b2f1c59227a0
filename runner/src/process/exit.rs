//! The exit status that a command's supervisor writes, and how it maps to the outcome of a step.

use serde::{Deserialize, Serialize};

use crate::Outcome;

/// ssh exits with this when its connection drops, while the remote command may go on.
const CONNECTION_LOST: i32 = 255;
/// A shell exits with 128 plus the number of the signal that ended its child. Linux has 64 signals.
const SIGNALLED: std::ops::RangeInclusive<i32> = 129..=192;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    NotStarted(String),
}

impl Exit {
    fn outcome(self) -> Outcome {
        match self {
            Self::Code(0) => Outcome::Succeeded,
            Self::Code(CONNECTION_LOST) => Outcome::Unknown(format!(
                "its command exited with {CONNECTION_LOST}, as ssh does when its connection drops, so its work may still be going on"
            )),
            Self::Code(code) if SIGNALLED.contains(&code) => Outcome::Unknown(format!(
                "its command exited with {code}, as a shell does when signal {} ends its child",
                code - 128
            )),
            Self::Code(code) => Outcome::Failed(format!("its command exited with {code}")),
            Self::Signal(signal) => Outcome::Unknown(format!("its command was ended by signal {signal}")),
            Self::NotStarted(why) => Outcome::Refused(why),
        }
    }
}

/// `None` until a whole status has been written.
pub fn read(status: &[u8]) -> Option<Outcome> {
    if let Ok(exit) = serde_json::from_slice::<Exit>(status) {
        return Some(exit.outcome());
    }
    // The status files beside a journal of format 1 hold null for success, and otherwise a sentence.
    let failure: Option<String> = serde_json::from_slice(status).ok()?;
    Some(failure.map_or(Outcome::Succeeded, outcome_of_format_1))
}

/// Journal format 1 records everything but success as a failure, so the real outcome has to be read from its text.
pub fn outcome_of_format_1(failure: String) -> Outcome {
    let number_after = |words: &str| failure.strip_prefix(words)?.parse().ok();
    if let Some(code) = number_after("its command exited with ") {
        Exit::Code(code).outcome()
    } else if let Some(signal) = number_after("its command was ended by signal ") {
        Exit::Signal(signal).outcome()
    } else if failure.starts_with("its command did not end within --step-timeout") {
        Outcome::Unknown(failure)
    } else {
        Outcome::Failed(failure)
    }
}
