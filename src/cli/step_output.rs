//! Shows the end of a halted command's output. That may hold secrets which no rule can tell, so it goes to a person's
//! terminal and never to a journal, a report or a pipeline's log.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};

use holdshort_model::text::printable;
use holdshort_model::{is_sensitive, redact};
use holdshort_runner::{Run, State};

use super::terminal;

const LINES: usize = 10;
const BYTES: u64 = 16 << 10;
/// A shorter value would match ordinary words.
const SHORTEST_SECRET: usize = 4;

pub fn show_last_lines(run: &Run) {
    let output = run.attempt.as_ref().and_then(|attempt| attempt.output.as_deref());
    let Some(output) = output.filter(|_| matches!(run.state, State::Halted(_)) && io::stderr().is_terminal())
    else {
        return;
    };
    // On another machine the file is not there, and the halt still gives its path.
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
    let start = file.metadata()?.len().saturating_sub(BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut end = Vec::new();
    file.take(BYTES).read_to_end(&mut end)?;
    // A line that is cut at its start may have lost the word that marks its secret.
    let text = String::from_utf8_lossy(&end);
    let whole = text.lines().skip(usize::from(start > 0)).filter(|line| !line.trim().is_empty());
    let mut lines = Vec::from_iter(whole.map(str::to_owned));
    Ok(lines.split_off(lines.len().saturating_sub(LINES)))
}

/// Steps get their secrets from the environment, so those are known by value. Others are told by their shape.
fn without_secrets(line: &str) -> String {
    let mut line = line.to_owned();
    for (name, value) in std::env::vars_os() {
        if is_sensitive(&name.to_string_lossy()) && value.len() >= SHORTEST_SECRET {
            line = line.replace(&*value.to_string_lossy(), "…");
        }
    }
    redact::log_line(&line)
}
