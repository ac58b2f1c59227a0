//! Finds the objects in a stream of Kubernetes manifests. Only each object's API version, kind and name are kept.

use crate::document::{Documents, Node};
use crate::quote;
use crate::yaml::InputError;

/// The annotations in which kubectl and kapp store the manifest that an object was last applied from.
pub const LAST_APPLIED_ANNOTATIONS: [&str; 2] =
    ["kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original"];
const KEPT_KEYS: [&str; 11] = [
    "apiVersion",
    "kind",
    "items",
    "objects",
    "$patch",
    "metadata",
    "name",
    "namespace",
    "annotations",
    LAST_APPLIED_ANNOTATIONS[0],
    LAST_APPLIED_ANNOTATIONS[1],
];

pub struct Object {
    pub api: String,
    pub kind: String,
    /// `Kind/namespace/name` or `Kind/name`.
    pub subject: String,
    pub line: u64,
    /// The API version of the manifest in the object's last-applied annotation.
    pub recorded: Option<String>,
}

/// Calls `found` for each object, up to the first error. Lists and OpenShift Templates are expanded into their items.
pub fn scan(text: &str, mut found: impl FnMut(Object)) -> Result<(), InputError> {
    Documents::of(text, 0)
        .keeping(&KEPT_KEYS)
        .try_for_each(|document| document.map(|document| visit(&document, &document, &mut found)))
}

/// The items of a typed list, such as a `PodList`, inherit their API version and kind from `list`.
fn visit(node: &Node, list: &Node, found: &mut impl FnMut(Object)) {
    let items = match node.get("kind").and_then(Node::text) {
        Some(kind) if kind.ends_with("List") && node.get("items").is_some() => node.get("items"),
        Some("Template") => node.get("objects"),
        _ => Some(node).filter(|node| !node.items().is_empty()),
    };
    match items {
        Some(items) => items.items().iter().for_each(|item| visit(item, node, found)),
        // Kustomize removes an object that has this marker.
        None if node.get("$patch").and_then(Node::text) == Some("delete") => {}
        None => {
            if let Some(object) = read_object(node, list) {
                found(object);
            }
        }
    }
}

fn read_object(node: &Node, list: &Node) -> Option<Object> {
    let api = node.get("apiVersion").or(list.get("apiVersion"))?;
    let kind =
        node.get("kind").and_then(Node::text).or_else(|| list.get("kind")?.text()?.strip_suffix("List"))?;
    let metadata = |key| node.get("metadata")?.get(key);
    let subject = [
        Some(kind),
        metadata("namespace").and_then(Node::text),
        metadata("name").and_then(Node::text).or(Some("unnamed")),
    ];
    let record = LAST_APPLIED_ANNOTATIONS.iter().find_map(|key| metadata("annotations")?.get(key)?.text());
    Some(Object {
        api: api.text()?.trim().to_owned(),
        kind: kind.trim().to_owned(),
        subject: quote(&subject.into_iter().flatten().map(str::trim).collect::<Vec<_>>().join("/")),
        line: api.line,
        recorded: record.and_then(recorded_api),
    })
}

/// Returns only the API version from a last-applied annotation. The rest is a whole manifest, which may hold secrets.
pub fn recorded_api(record: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Record {
        #[serde(rename = "apiVersion")]
        api: String,
    }
    serde_json::from_str::<Record>(record).ok().map(|record| record.api)
}

/// Whether `api` is an alpha or beta version. Kubernetes removes only those, so no others need to be kept.
pub fn is_prerelease(api: &str) -> bool {
    api.rsplit('/').next().is_some_and(|version| version.contains("alpha") || version.contains("beta"))
}
