//! Finds secrets in text by their syntax. Each search takes linear time.

use std::borrow::Cow;
use std::ops::Range;

use super::{MASK, names};

const QUOTES: [char; 3] = ['"', '\'', '\\'];
/// How JSON Web Tokens, and the tokens of GitHub, GitLab, Slack and Vault, begin.
const TOKEN_PREFIXES: [&str; 7] = ["eyJ", "ghp_", "ghs_", "github_pat_", "glpat-", "xoxb-", "hvs."];
const SHORTEST_TOKEN: usize = 20;

/// The kind of text, which determines how aggressively it is masked.
#[derive(Clone, Copy, PartialEq)]
pub enum Text {
    /// holdshort's own output. A masked span never crosses a quotation mark or a backslash.
    Output,
    /// One argument of a command, which may be a script.
    Argument,
    /// Another program's message.
    Message,
}

pub fn masked(text: &str, kind: Text) -> Cow<'_, str> {
    let mut spans = Vec::new();
    if text.contains(['@', '?', ';', '#']) {
        find_in_urls(text, kind, &mut spans);
    }
    if kind != Text::Output || text.contains('=') {
        find_after_names(text, kind, &mut spans);
    }
    spans.retain(|span| !span.is_empty());
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let (mut shown, mut end) = (String::new(), 0);
    for span in spans {
        if span.start >= end {
            shown.extend([text.get(end..span.start).unwrap_or_default(), MASK]);
        }
        end = end.max(span.end);
    }
    Cow::Owned(shown + text.get(end..).unwrap_or_default())
}

/// Finds the `@` that ends the credentials in the part of a URL after `://`. A password may contain an unencoded slash.
pub fn credentials_end(address: &str) -> Option<usize> {
    let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
    authority.rfind('@').or_else(|| last_at_sign(address).filter(|_| authority.contains(':')))
}

/// Finds the last `@`, ignoring one that introduces an image's digest.
pub fn last_at_sign(text: &str) -> Option<usize> {
    let is_of_digest =
        |at: usize| ["@sha256:", "@sha512:"].iter().any(|it| text.split_at(at).1.starts_with(it));
    text.rmatch_indices('@').map(|(at, _)| at).find(|at| !is_of_digest(*at))
}

/// Whether the value is a boolean or an unexpanded variable, and so not a secret.
pub fn is_harmless(value: &str) -> bool {
    let variable = value.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    matches!(value, "true" | "false")
        || value.starts_with("$(")
        || variable.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'))
}

fn find_in_urls(text: &str, kind: Text, spans: &mut Vec<Range<usize>>) {
    let ends_word = |c: char| c.is_whitespace() || c == '"' || c == '\\';
    let mut next = 0;
    for piece in text.split_inclusive(ends_word) {
        let (start, word) = (next, piece.trim_end_matches(ends_word));
        next += piece.len();
        let mut at = start;
        // One word may list several URLs.
        for (index, part) in word.split("://").enumerate() {
            if index > 0 {
                let credentials_length = credentials_end(part).unwrap_or(0);
                spans.push(at..at + credentials_length);
                let query =
                    part.split_at(credentials_length).1.find(['?', '#']).filter(|_| kind != Text::Output);
                spans.extend(query.map(|mark| {
                    at + credentials_length + mark + 1..start + word.trim_end_matches('\'').len()
                }));
            } else if kind != Text::Output && !part.contains("arn:") {
                // As in `user:password@tcp(host)`.
                let password = part.find(':').zip(last_at_sign(part));
                spans.extend(password.map(|(colon, end)| at + colon + 1..at + end));
            }
            at += part.len() + "://".len();
        }
    }
}

fn find_after_names(text: &str, kind: Text, spans: &mut Vec<Range<usize>>) {
    let is_in_name = |c: char| u8::try_from(c).is_ok_and(names::is_in_name);
    let (mut from, mut p_is_password) = (0, false);
    while let Some(start) = text.get(from..).and_then(|rest| rest.find(is_in_name)).map(|at| from + at) {
        let (before, rest) = text.split_at(start);
        let (name, after) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
        from = start + name.len();
        if kind == Text::Output {
            if let Some(value) = after.strip_prefix('=').filter(|_| names::is_secret(name)) {
                let value = value.split(|c: char| c.is_whitespace() || "\"\\`".contains(c)).next();
                let value = value.unwrap_or_default();
                if !is_harmless(value) {
                    spans.push(from + 1..from + 1 + value.len());
                }
                from += 1 + value.len();
            }
            continue;
        }
        p_is_password |= names::makes_p_a_password_flag(name);
        if name.len() >= SHORTEST_TOKEN && TOKEN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            spans.push(start..from);
        } else if name == "-----BEGIN" {
            return spans.push(start..text.len());
        } else if let Some(value) = secret_introduced_by(before, name, after, kind, p_is_password) {
            let (opening, length) = measure_value(value);
            let value_start = text.len() - value.len() + opening;
            from = value_start + length;
            if text.get(value_start..from).is_some_and(is_harmless) {
                continue;
            }
            // An argument that begins with the flag is not a script, so the rest of the argument is the value.
            let is_whole_argument = start == 0 && name.starts_with('-') && after.starts_with('=');
            let has_no_known_end =
                if kind == Text::Message { names::is_password(name) } else { is_whole_argument };
            if has_no_known_end {
                return spans.push(value_start..text.len());
            }
            spans.push(value_start..from);
        }
    }
}

/// If `name` introduces a secret, returns the text from the start of that secret onwards.
fn secret_introduced_by<'a>(
    before: &str,
    name: &str,
    after: &'a str,
    kind: Text,
    p_is_password: bool,
) -> Option<&'a str> {
    let is_any = |words: &[&str]| words.iter().any(|word| name.eq_ignore_ascii_case(word));
    let unquoted = after.trim_start_matches(QUOTES);
    let separated = unquoted.trim_start_matches(' ');
    if let Some(value) = separated.strip_prefix('=') {
        let is_secret = names::is_secret(name) || (kind == Text::Message && names::is_sensitive(name));
        return is_secret.then(|| if unquoted.starts_with(' ') { value.trim_start() } else { value });
    }
    if let Some(value) = separated.strip_prefix(':') {
        // An image's tag and the parts of an ARN follow a colon too.
        let is_in_path = before.ends_with(['/', ':']) && !value.starts_with(' ');
        let value = value.trim_start();
        if is_any(&["authorization", "proxy-authorization"]) {
            let scheme = value.split_once(' ').filter(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
            return Some(scheme.map_or(value, |(_, credentials)| credentials));
        }
        return (names::is_secret(name) && !is_in_path).then_some(value);
    }
    let value = after.strip_prefix([' ', '\t'])?.trim_start();
    let word = || value.split(char::is_whitespace).next().unwrap_or_default();
    let is_secret = is_any(&["bearer"]) || name == "Basic";
    (is_secret || (name.starts_with('-') && names::flag_takes_secret(name, word(), p_is_password)))
        .then_some(value)
}

/// Returns the length of the value's opening quotation mark, and the length of the value itself.
fn measure_value(value: &str) -> (usize, usize) {
    let Some(mark) = ["\\\"", "\"", "'"].into_iter().find(|mark| value.starts_with(mark)) else {
        let word = value.split(char::is_whitespace).next().unwrap_or_default();
        return (0, word.trim_end_matches(QUOTES).len());
    };
    let inside = value.split_at(mark.len()).1;
    let mut ends = inside.match_indices(mark).map(|(at, _)| at);
    (mark.len(), ends.find(|at| !inside.split_at(*at).0.ends_with('\\')).unwrap_or(inside.len()))
}
