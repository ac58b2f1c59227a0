//! Writes a report as JSON.

use holdshort_model::redact::scrub;
use holdshort_model::text::{begins_ci_command, is_terminal_control};
use serde::Serialize;

use crate::error::Error;

/// JSON escapes only the lower control characters. It may go to a terminal or a pipeline's log, so the others are
/// escaped too, and so is what a CI runner would take for a command.
pub fn render(value: &impl Serialize) -> Result<String, Error> {
    let json = serde_json::to_string_pretty(value)?;
    let json = scrub(&json);
    let mut safe = String::with_capacity(json.len() + 1);
    for (at, c) in json.char_indices() {
        if (c != '\n' && is_terminal_control(c)) || (c == '#' && begins_ci_command(json.split_at(at).1)) {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    Ok(safe + "\n")
}
