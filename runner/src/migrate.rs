//! Converts an entry of journal format 1 to the current format as it is read. The stored entry is never rewritten, and
//! a run that began in format 1 continues in the current format.

use serde_json::{Value, json};

use crate::process::outcome_of_format_1;
use crate::{Entry, Event, Outcome, StepKey};

/// Format 1 had one step under way at a time, and left it out of that step's later events. `started` is that step.
pub fn from_format_1(content: &[u8], started: Option<&StepKey>) -> Result<Entry, serde_json::Error> {
    let mut entry: Value = serde_json::from_slice(content)?;
    if let Some(event) = entry.get_mut("event") {
        if let Some(outcome) = event.get("ended") {
            *event = json!({"ended": {"step": started, "outcome": outcome}});
        } else if let Some(handle) = event.pointer("/following/handle") {
            *event = json!({"following": {"step": started, "handle": handle}});
        } else if let Some(nodes) = event.get("others-down") {
            *event = json!({"others-down": {"step": started, "nodes": nodes}});
        } else if event == "hop-done" {
            *event = json!({"hop-done": {"exceptions": []}});
        }
    }
    let mut entry: Entry = serde_json::from_value(entry)?;
    if let Event::Ended { outcome, .. } = &mut entry.event
        && let Outcome::Failed(why) = outcome
    {
        *outcome = outcome_of_format_1(std::mem::take(why));
    }
    Ok(entry)
}
