//! Shows the last lines of a halted command's output. They may contain secrets that redaction cannot detect, so they
//! are shown only on a terminal, and never written to a journal, a report or a CI log.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};

use holdshort_model::text::printable;
use holdshort_model::{is_sensitive, redact};
use holdshort_runner::{Run, State};

use super::terminal;

const MAX_LINES: usize = 10;
const MAX_BYTES: u64 = 16 << 10;
/// Shorter values are not redacted, because they would match ordinary words.
const MIN_SECRET_LENGTH: usize = 4;

pub fn show_last_lines(run: &Run) {
    let output = run.attempt.as_ref().and_then(|attempt| attempt.output.as_deref());
    let Some(output) = output.filter(|_| matches!(run.state, State::Halted(_)) && io::stderr().is_terminal())
    else {
        return;
    };
    // On another machine the file does not exist. The run's status still shows its path.
    let Ok(lines) = last_lines(output) else { return };
    if !lines.is_empty() {
        terminal::log("The end of the command's output:");
    }
    for line in lines {
        terminal::log(&format!("  | {}", printable(&without_secrets(&line))));
    }
}

fn last_lines(path: &str) -> io::Result<Vec<String>> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(MAX_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut end = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut end)?;
    // A partial first line is skipped, because it may have lost the keyword by which its secret is recognised.
    let text = String::from_utf8_lossy(&end);
    let whole = text.lines().skip(usize::from(start > 0)).filter(|line| !line.trim().is_empty());
    let mut lines = Vec::from_iter(whole.map(str::to_owned));
    Ok(lines.split_off(lines.len().saturating_sub(MAX_LINES)))
}

/// Steps get their secrets from environment variables, so those are redacted by value. Others are recognised by
/// pattern.
fn without_secrets(line: &str) -> String {
    let mut line = line.to_owned();
    for (name, value) in std::env::vars_os() {
        if is_sensitive(&name.to_string_lossy()) && value.len() >= MIN_SECRET_LENGTH {
            line = line.replace(&*value.to_string_lossy(), "…");
        }
    }
    redact::log_line(&line)
}
