//! Diagnoses files that no reader recognises, such as the output of a failed command or an unsupported format.

use std::path::Path;

use holdshort_model::document::{Documents, Node};
use holdshort_model::yaml;
use serde::de::IgnoredAny;

use super::inventory::NotRead;
use crate::files;

/// An error comes first in a command's output, or after a few lines of progress.
const LINES_BEFORE_ERROR: usize = 20;
/// A larger file is assumed to contain more than a header.
const MAX_HEADER_ONLY_BYTES: usize = 4096;

/// Classifies a file in a folder of plans that describes no cluster. `what` is what it appears to be, or is empty.
pub fn classify_in_plan_folder(path: &Path, bytes: &[u8], what: &str) -> NotRead {
    if !what.is_empty() {
        // `terraform show -json` prints the state when it is given no plan.
        let is_wrong_terraform_output =
            what.starts_with("a Terraform state") || bytes.starts_with(super::ZIP);
        let why = if is_wrong_terraform_output { NotRead::MayBePartOfChange } else { NotRead::Unrelated };
        return why(format!("it appears to be {what}"));
    }
    let damage = match yaml::decode(bytes) {
        Ok(text) => sign_of_failed_command(path, &text),
        // A file that was being written when its machine stopped is full of zeros.
        Err(_) => bytes.contains(&0).then_some("it is not text"),
    };
    match damage {
        Some(why) => NotRead::MayBePartOfChange(why.to_owned()),
        None => NotRead::Unrelated("it holds no cluster or upgrade".to_owned()),
    }
}

/// Why the file looks like the output of a command that failed, if it does.
pub fn sign_of_failed_command(path: &Path, text: &str) -> Option<&'static str> {
    let text = text.trim();
    if text.is_empty() {
        // Helm's and Kustomize's own files are often left empty.
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        return (!name.contains("values") && !name.starts_with("kustomization.")).then_some("it is empty");
    }
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).take(LINES_BEFORE_ERROR);
    if text.starts_with("error: ") || lines.any(is_error_message) {
        return Some("it holds a command's error message");
    }
    let is_json = text.starts_with(['{', '[']);
    if is_json && serde_json::from_str::<IgnoredAny>(text).is_err_and(|error| error.is_eof()) {
        return Some("its JSON is cut short");
    }
    if text.starts_with('[') && text.contains("\"resource_changes\"") {
        return Some("it holds Terraform plans in a JSON array, and not one after the other");
    }
    // Editors' settings are JSON with comments.
    if files::has_extension(path, &["json"]) && !is_json && !text.starts_with('/') {
        return Some("it is not JSON");
    }
    if text.len() > MAX_HEADER_ONLY_BYTES {
        return None;
    }
    let last = Documents::of(text, 0).last()?.ok()?;
    if last.text().is_some() {
        Some("it holds plain text, and may be cut short")
    } else {
        is_only_header(&last).then_some("it ends after its header, and may be cut short")
    }
}

/// Terraform draws a coloured box around its errors, which is stripped first.
fn is_error_message(line: &str) -> bool {
    let line = anstream::adapter::strip_str(line).to_string();
    let line = line.strip_prefix("│ ").unwrap_or(&line);
    ["Error: ", "Error from server", "ERROR", "fatal: ", "panic: "]
        .iter()
        .any(|start| line.starts_with(start))
        || (line.ends_with("not found") && line.split(": ").next().is_some_and(|shell| shell.ends_with("sh")))
}

fn is_only_header(document: &Node) -> bool {
    let is_header = |key: &str| ["apiVersion", "kind", "holdshort", "format_version"].contains(&key);
    let is_kustomize = document
        .get("kind")
        .and_then(Node::text)
        .is_some_and(|kind| ["Kustomization", "Component"].contains(&kind));
    !is_kustomize && document.entries().next().is_some() && document.entries().all(|(key, _)| is_header(key))
}

/// If the file describes a cluster in an unsupported format, names the format and says what to do instead.
pub fn other_format(text: &str) -> Option<String> {
    let has_line = |test: &dyn Fn(&str) -> bool| text.lines().any(test);
    let has_key = |key: &str| has_line(&|line| line.trim_end() == key);
    let (what, platform) = if has_line(&|line| line.starts_with("resource ") && line.contains(" 'Microsoft."))
    {
        ("Bicep", "aks")
    } else if text.contains("deploymentTemplate.json") && text.contains("\"$schema\"") {
        ("an ARM template", "aks")
    } else if has_line(&|line| line.starts_with("apiVersion:") && line.contains("k0sctl.k0sproject.io/")) {
        ("a k0sctl configuration", "generic")
    } else if (has_key("machine:") && has_key("cluster:"))
        || has_line(&|line| line.starts_with("talosVersion:"))
    {
        ("a Talos configuration", "generic")
    } else {
        return None;
    };
    Some(format!(
        "{what}, which holdshort does not read; check the running cluster with `holdshort check --context NAME --to \
         VERSION`, or a new one with `holdshort check --create --platform {platform} --to VERSION`"
    ))
}
