//! Masks secrets in a line of a step's output. No logic depends on that text, so far more is masked than in a message.

use super::{is_sensitive, quote};

/// A run of letters and digits this long is treated as a key or a token.
const TOKEN_LENGTH: usize = 16;

pub fn log_line(line: &str) -> String {
    let quoted = quote(before_secret(line));
    let words = quoted
        .split(' ')
        .map(|word| if word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_token) { "…" } else { word });
    let cut = if before_secret(line).len() < line.len() { " …" } else { "" };
    Vec::from_iter(words).join(" ") + cut
}

/// Returns the line up to the first name that introduces a secret, as in `password = x`, `"token": "x"`, `--key x` or
/// `-u x`. There is no way to know where the value ends, so the rest of the line is dropped.
fn before_secret(line: &str) -> &str {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut end = 0;
    for piece in line.split_inclusive(|c| !is_in_name(c)) {
        let name = piece.trim_end_matches(|c| !is_in_name(c));
        let (kept, rest) = line.split_at_checked(end + name.len()).unwrap_or((line, ""));
        let is_assigned = rest.trim_start_matches([' ', '\t', '"', '\'', '\\']).starts_with([':', '=']);
        if ["-u", "--user", "-p"].contains(&name)
            || (is_sensitive(name) && (is_assigned || name.starts_with('-')))
        {
            return kept;
        }
        end += piece.len();
    }
    line
}

fn is_token(part: &str) -> bool {
    part.len() >= TOKEN_LENGTH && part.contains(|c: char| c.is_ascii_digit())
}
