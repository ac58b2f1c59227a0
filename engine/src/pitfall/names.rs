//! Finds the names in a pitfall or a table that nothing in a cluster can have. Each `_fault` function says what to
//! write instead.

use holdshort_model::ImageRef;
use holdshort_model::facts::NodePlatform;

use crate::inventory::ComponentNames;
use crate::knowledge::faults::{Faults, Place};

/// The values of `GOARCH` on Linux and Windows, which is what a kubelet reports.
const ARCHITECTURES: [&str; 13] = [
    "amd64", "arm64", "arm", "386", "ppc64", "ppc64le", "s390x", "riscv64", "loong64", "mips", "mipsle",
    "mips64", "mips64le",
];
/// The usual kinds of a pod's owner, and those that holdshort gives to pods with none.
const WORKLOAD_KINDS: [&str; 8] = [
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "ReplicationController",
    "Job",
    "StaticPod",
    "Pod",
];

pub type NameFault = fn(&str) -> Option<String>;

/// Any one name in the list will do, so the list is an error only if all of them are wrong.
pub fn check_list(names: &[String], list: Place, fault: NameFault, faults: &mut Faults) {
    let has_valid_name = names.iter().any(|name| fault(name).is_none());
    for (name, place) in list.items(names) {
        match fault(name) {
            Some(message) if has_valid_name => faults.lint(place, message),
            Some(message) => faults.error(place, message),
            None => {}
        }
    }
}

/// `map` is the one that has the component's `images`.
pub fn check_component(naming: &ComponentNames, name: Place, map: Place, faults: &mut Faults) {
    let lower_case = naming.name.trim().to_ascii_lowercase();
    let is_special =
        lower_case == "kubernetes" || ComponentNames { name: &lower_case, ..*naming }.is_of_nodes();
    if lower_case.is_empty() {
        faults.error(name, "give the name of the component");
    } else if lower_case.contains([':', '*']) {
        faults.error(name, "give the component's name alone, with no tag or wildcard");
    } else if is_special && lower_case != naming.name {
        faults.error(name, format!("write this component as `{lower_case}`"));
    } else if naming.images.is_empty() && naming.charts.is_empty() && image_fault(naming.name).is_some() {
        // A plan may still list a component of this name.
        faults.lint(name, "no image's repository can end in this name; give `images`");
    }
    check_list(naming.images, map.key("images"), image_fault, faults);
}

fn image_fault(ending: &str) -> Option<String> {
    let is_whole_path = |text: String| {
        text.parse::<ImageRef>()
            .is_ok_and(|image| format!("{}/{}", image.registry(), image.repository()) == text)
    };
    let is_valid = is_whole_path(ending.to_owned()) || is_whole_path(format!("registry.example/{ending}"));
    (!is_valid).then(|| {
        "no image's repository ends like this; write it as team/gate, in lower case and with no tag or wildcard".into()
    })
}

pub fn chart_fault(name: &str) -> Option<String> {
    let is_valid = !name.is_empty() && !name.contains(['/', ':', '*', ' ']);
    (!is_valid).then(|| "give the chart's name alone, with no repository, version or wildcard".into())
}

pub fn namespace_fault(name: &str) -> Option<String> {
    let is_valid =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    (!is_valid).then(|| "no namespace has this name; it is lower-case letters, digits and dashes".into())
}

pub fn workload_fault(name: &str) -> Option<String> {
    let is_valid = !name.is_empty()
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c));
    (!is_valid).then(|| "no workload has this name; give it in lower case, with no kind or namespace".into())
}

pub fn kind_fault(kind: &str) -> Option<String> {
    let singular = kind.strip_suffix('s').unwrap_or(kind);
    match WORKLOAD_KINDS.into_iter().find(|known| known.eq_ignore_ascii_case(singular)) {
        Some(known) => (known != kind).then(|| format!("no workload is of this kind; write `{known}`")),
        None if singular.eq_ignore_ascii_case("CronJob") => {
            Some("the pods of a CronJob belong to its Jobs; write `Job`".into())
        }
        None if kind.is_empty() || !kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => {
            Some("expected a kind with no group, such as StatefulSet".into())
        }
        None => None,
    }
}

pub fn arch_fault(name: &str) -> Option<String> {
    let usual = NodePlatform::arch(name);
    if ARCHITECTURES.contains(&name) {
        None
    } else if ARCHITECTURES.contains(&usual.as_str()) {
        Some(format!("a node reports this architecture as `{usual}`; write that"))
    } else {
        Some("no node has this architecture; write one such as amd64 or arm64".into())
    }
}

pub fn region_fault(name: &str) -> Option<String> {
    let is_valid = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
    if !is_valid {
        return Some("no region has this name; list each in full, such as eu-west-1".into());
    }
    let region = name.strip_suffix(|c: char| c.is_ascii_lowercase())?;
    let parts = Vec::from_iter(region.split('-'));
    let is_zone =
        matches!(parts[..], [area, .., _, number] if area.len() == 2 && number.parse::<u8>().is_ok());
    is_zone.then(|| format!("this is a zone; write its region, {region}"))
}

/// For the names of an operating system or a kernel.
pub fn substring_fault(text: &str) -> Option<String> {
    text.contains(['*', '<', '>'])
        .then(|| "give a part of the name as a node reports it, with no range or wildcard".into())
}

pub fn build_fault(words: &str) -> Option<String> {
    let is_valid = words.contains(|c: char| c.is_ascii_alphanumeric()) && !words.contains(['*', '<', '>']);
    (!is_valid)
        .then(|| "a build is matched by whole words, such as 6.8.0-57, with no range or wildcard".into())
}

pub fn variable_fault(name: &str) -> Option<String> {
    let is_valid = !name.trim().is_empty() && !name.contains('=');
    (!is_valid).then(|| "give the variable's name alone, and its value in `one_of`".into())
}

pub fn flag_fault(name: &str) -> Option<String> {
    let is_valid = !name.trim_start_matches('-').is_empty() && !name.contains(['=', ' ']);
    (!is_valid).then(|| "give the flag's name alone, and its value in `one_of`".into())
}
