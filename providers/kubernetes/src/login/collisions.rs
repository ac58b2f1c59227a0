//! Finds the entries that are lost when kubeconfig files are merged.
//!
//! The first file to define a name wins. kubeadm calls every cluster `kubernetes` and k3s every context `default`,
//! so a context of a later file can silently lead to the cluster of an earlier one.

use std::collections::{BTreeMap, BTreeSet};

use kube::config::Context;
use serde_json::Value;

use super::destination::Destination;
use super::files::Document;

/// Every entry of every kubeconfig file, by name. If several entries share a name, the first is the one in use.
#[derive(Default)]
pub struct Entries {
    /// The file of each document.
    files: Vec<String>,
    clusters: BTreeMap<String, Vec<Entry<Destination>>>,
    users: BTreeMap<String, Vec<Entry<Value>>>,
    contexts: BTreeMap<String, Vec<Entry<Context>>>,
    /// The document that sets `current-context`.
    sets_current_context: Option<usize>,
}

struct Entry<T> {
    document: usize,
    value: T,
}

/// A context that cannot be selected, because an earlier one has its name and leads to another server.
pub struct ShadowedContext {
    pub name: String,
    /// The name under which it appears in a report. No real context has this name.
    pub label: String,
    /// A description of the collision that names both files.
    pub collision: String,
}

impl Entries {
    pub fn of(documents: &[Document]) -> Self {
        let mut entries = Self::default();
        for (document, Document { file, kubeconfig }) in documents.iter().enumerate() {
            entries.files.push(file.display().to_string());
            for named in &kubeconfig.clusters {
                let destination = named.cluster.as_ref().and_then(Destination::of);
                add(&mut entries.clusters, &named.name, document, destination);
            }
            for named in &kubeconfig.auth_infos {
                add(&mut entries.users, &named.name, document, serde_json::to_value(&named.auth_info).ok());
            }
            for named in &kubeconfig.contexts {
                add(&mut entries.contexts, &named.name, document, named.context.clone());
            }
            if kubeconfig.current_context.is_some() {
                entries.sets_current_context.get_or_insert(document);
            }
        }
        entries
    }

    /// Describes the collision if the context's cluster name resolves to a different server than its own file intends.
    pub fn cluster_collision(&self, context_name: &str) -> Option<String> {
        let context = self.contexts.get(context_name)?.first()?;
        let name = &context.value.cluster;
        let clusters = self.clusters.get(name)?;
        let used = clusters.first()?;
        // A context whose own file has no such cluster could mean any of them.
        let in_own_file = in_document(clusters, context.document);
        let intended = if in_own_file.is_empty() { clusters } else { in_own_file };
        let hidden = intended.iter().find(|cluster| !cluster.value.is_same_as(&used.value))?;
        Some(format!(
            "the cluster `{name}` of context `{context_name}` in {} is shadowed by one in {} that has the same name \
             and another server",
            self.file(hidden),
            self.file(used)
        ))
    }

    /// Describes the collision if the context's user name resolves to different credentials than its own file defines.
    pub fn user_collision(&self, context_name: &str) -> Option<String> {
        let context = self.contexts.get(context_name)?.first()?;
        let name = context.value.user.as_ref()?;
        let users = self.users.get(name)?;
        let used = users.first()?;
        let hidden = in_document(users, context.document).iter().find(|user| user.value != used.value)?;
        Some(format!(
            "the user `{name}` of context `{context_name}` in {} is shadowed by one in {} that has the same name and \
             other credentials",
            self.file(hidden),
            self.file(used)
        ))
    }

    /// A user collision in which the other file's credentials are for the same server. That server accepts them, and
    /// if it is a gateway they lead to the other file's cluster.
    pub fn gateway_collision(&self, context_name: &str) -> Option<String> {
        let collision = self.user_collision(context_name)?;
        let context = self.contexts.get(context_name)?.first()?;
        let destination = self.intended_destination(context)?;
        let used = self.users.get(context.value.user.as_ref()?)?.first()?;
        let shares_the_server = |other: &Entry<Context>| {
            other.value.user == context.value.user
                && self.intended_destination(other).is_some_and(|it| it.is_same_as(destination))
        };
        let mut of_other_file = self.contexts.values().flat_map(|all| in_document(all, used.document));
        of_other_file.any(shares_the_server).then_some(collision)
    }

    /// Describes the collision if the file that sets `current-context` means a context that an earlier file shadows.
    pub fn current_context_collision(&self, name: &str) -> Option<String> {
        let contexts = self.contexts.get(name)?;
        self.context_collision(
            name,
            contexts.first()?,
            in_document(contexts, self.sets_current_context?).first()?,
        )
    }

    /// Returns the shadowed contexts, sorted by name. For each name, a server is listed only once. `taken` are the
    /// names that a label must not use.
    pub fn shadowed_contexts(&self, taken: &BTreeSet<&str>) -> Vec<ShadowedContext> {
        let mut shadowed = Vec::new();
        for (name, contexts) in &self.contexts {
            let Some((used, others)) = contexts.split_first() else { continue };
            let mut seen = BTreeSet::new();
            let collisions = others
                .iter()
                .filter(|other| seen.insert(self.intended_destination(other)))
                .filter_map(|other| self.context_collision(name, used, other));
            // A label names no file, so that shards which keep their files in different folders still agree.
            let labels = (1_usize..).map(|number| match number {
                1 => format!("{name} (shadowed)"),
                _ => format!("{name} (shadowed {number})"),
            });
            let labels = labels.filter(|label| !taken.contains(label.as_str()));
            for (collision, label) in collisions.zip(labels) {
                shadowed.push(ShadowedContext { name: name.clone(), label, collision });
            }
        }
        shadowed
    }

    /// Where the context leads once the files are merged.
    pub fn destination(&self, context_name: &str) -> Option<&Destination> {
        let context = self.contexts.get(context_name)?.first()?;
        Some(&self.clusters.get(&context.value.cluster)?.first()?.value)
    }

    fn context_collision(
        &self,
        name: &str,
        used: &Entry<Context>,
        hidden: &Entry<Context>,
    ) -> Option<String> {
        let destination = self.intended_destination(hidden)?;
        if self.intended_destination(used).is_some_and(|other| other.is_same_as(destination)) {
            return None;
        }
        Some(format!(
            "the context `{name}` in {} is shadowed by one in {} that has the same name and another server",
            self.file(hidden),
            self.file(used)
        ))
    }

    /// Where the context would lead if its own file came first.
    fn intended_destination(&self, context: &Entry<Context>) -> Option<&Destination> {
        let clusters = self.clusters.get(&context.value.cluster)?;
        Some(&in_document(clusters, context.document).first().or(clusters.first())?.value)
    }

    fn file<T>(&self, entry: &Entry<T>) -> &str {
        self.files.get(entry.document).map_or("", String::as_str)
    }
}

fn add<T>(entries: &mut BTreeMap<String, Vec<Entry<T>>>, name: &str, document: usize, value: Option<T>) {
    if let Some(value) = value {
        entries.entry(name.to_owned()).or_default().push(Entry { document, value });
    }
}

/// Returns the entries that come from one document. `entries` must be sorted by document.
fn in_document<T>(entries: &[Entry<T>], document: usize) -> &[Entry<T>] {
    let start = entries.partition_point(|entry| entry.document < document);
    let end = entries.partition_point(|entry| entry.document <= document);
    entries.get(start..end).unwrap_or_default()
}
