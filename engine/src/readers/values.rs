//! Validates each kind of value in a plan. No error message repeats a value that may contain a secret.

use holdshort_model::plan::Action;
use holdshort_model::text::suggest;
use holdshort_model::{ImageRef, Link};

pub fn one_of(what: &str, value: &str, known: &[&str]) -> Result<String, String> {
    if known.contains(&value) {
        Ok(value.to_owned())
    } else {
        Err(format!("unknown {what}; {}", suggest(value, known)))
    }
}

pub fn hop(text: &str) -> Result<holdshort_model::Version, String> {
    text.parse().map_err(|error| format!("{error}"))
}

pub fn action(text: &str) -> Result<Action, String> {
    let action = one_of("action", &text.trim().to_lowercase(), &["upgrade", "create"])?;
    Ok(if action == "create" { Action::Create } else { Action::Upgrade })
}

/// Validates a component's version. It is substituted into URLs, so it must not contain characters that change their
/// structure.
pub fn version(text: &str) -> Result<String, &'static str> {
    if text.contains(['/', '?', '#', '@', '\\']) {
        Err("expected a version, such as 3.5.21")
    } else {
        Ok(text.to_owned())
    }
}

pub fn sha256(text: &str) -> Result<String, &'static str> {
    let digits = text.strip_prefix("sha256:").unwrap_or(text).to_ascii_lowercase();
    if digits.len() == 64 && digits.chars().all(|c| c.is_ascii_hexdigit()) {
        Ok(digits)
    } else {
        Err("expected 64 hexadecimal digits")
    }
}

pub fn url(template: &str, has_version: bool) -> Result<Link, String> {
    address(&fill_placeholders(template, &["{version}", "{os}", "{arch}"], has_version)?)?;
    Ok(template.to_owned().into())
}

pub fn address(text: &str) -> Result<(), &'static str> {
    let has_scheme =
        ["http://", "https://"].iter().any(|scheme| text.to_ascii_lowercase().starts_with(scheme));
    // A slash in a password would make the rest of it look like a path, which reports show.
    let is_ambiguous = |url: &url::Url| url[url::Position::BeforePath..].contains('@');
    if !has_scheme {
        Err("expected an http:// or https:// address")
    } else if url::Url::parse(text).is_ok_and(|url| !is_ambiguous(&url)) {
        Ok(())
    } else {
        Err("not a valid address; percent-encode /, ? and # in its password, and @ after its host")
    }
}

pub fn image(template: &str, has_version: bool) -> Result<String, String> {
    fill_placeholders(template, &["{version}"], has_version)?
        .parse::<ImageRef>()
        .map_err(|error| error.to_string())?;
    Ok(template.to_owned())
}

/// Replaces each placeholder with a dummy value, so that the rest of the template can be validated.
fn fill_placeholders(template: &str, placeholders: &[&str], has_version: bool) -> Result<String, String> {
    if template.contains("{version}") && !has_version {
        return Err("this uses {version}, but the component has no `version`".into());
    }
    let sample =
        placeholders.iter().fold(template.to_owned(), |sample, placeholder| sample.replace(placeholder, "x"));
    match sample.split_once('{').and_then(|(_, rest)| rest.split_once('}')) {
        Some((word, _)) => {
            Err(format!("unknown placeholder; {}", suggest(&format!("{{{word}}}"), placeholders)))
        }
        None => Ok(sample),
    }
}

/// Only the origin is kept, since the rest of a URL may hold credentials.
pub fn endpoint(text: &str) -> Result<String, &'static str> {
    let url = url::Url::parse(text).ok().filter(|url| ["https", "http"].contains(&url.scheme()));
    let url = url.ok_or("expected the API server's URL, such as https://api.example:6443")?;
    Ok(url.origin().ascii_serialization())
}
