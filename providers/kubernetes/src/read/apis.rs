//! Who still writes and calls the APIs that are to be removed.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use holdshort_model::facts::{ApiQuestion, ApiWrites, DeprecatedRequests, Write, WrittenObject};
use holdshort_model::manifest::{RECORDS, is_prerelease, recorded_api};
use holdshort_model::{Cause, Gap, Observed, quote};
use jiff::Timestamp;
use serde::Deserialize;

use crate::api::{Api, List};

/// Only controllers write these, and there are a great many; or they are never stored.
const UNLISTED: [&str; 5] = ["events", "leases", "endpointslices", "reviews", "certificatesigningrequests"];

/// The versions of each group that the server has, the preferred one first.
pub struct Served(BTreeMap<String, Vec<String>>);

impl Served {
    pub async fn read(api: &Api<'_>) -> Result<Self, Gap> {
        #[derive(Deserialize)]
        struct Groups {
            groups: Vec<Group>,
        }
        #[derive(Deserialize)]
        struct Group {
            name: String,
            versions: Vec<GroupVersion>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct GroupVersion {
            group_version: String,
        }
        let Groups { groups } =
            api.get("/apis", "get /apis").await?.ok_or_else(|| api.unparsable("get /apis"))?;
        Ok(Self(
            groups
                .into_iter()
                .map(|group| {
                    (group.name, group.versions.into_iter().map(|version| version.group_version).collect())
                })
                .collect(),
        ))
    }

    fn versions(&self, api: &str) -> &[String] {
        api.split_once('/').and_then(|(group, _)| self.0.get(group)).map_or(&[], Vec::as_slice)
    }

    /// Nobody can be using an API that is not served.
    pub fn among<'a>(&self, questions: &'a [ApiQuestion]) -> Vec<&'a ApiQuestion> {
        questions.iter().filter(|question| self.versions(&question.api).contains(&question.api)).collect()
    }
}

pub async fn writes(api: &Api<'_>, served: &Served, questions: &[&ApiQuestion]) -> Observed<ApiWrites> {
    let mut kinds = BTreeSet::new();
    let asked = questions.iter().filter(|question| {
        !UNLISTED.iter().any(|name| question.resource.ends_with(name)) && kinds.insert(&question.kind)
    });
    let lists = join_all(asked.map(|question| list(api, served, question))).await;
    lists
        .into_iter()
        .fold(Observed::Known(Vec::new()), |all, more| all.and(more.routine_if_denied(), Extend::extend))
        .map(ApiWrites)
}

/// Through the newest version that has the kind: a call to the old one would count as a use of it.
async fn list(api: &Api<'_>, served: &Served, question: &ApiQuestion) -> Observed<Vec<WrittenObject>> {
    let mut listed = Observed::Known(Vec::new());
    for version in served.versions(question.replacement.as_ref().unwrap_or(&question.api)) {
        listed = api
            .list(List::of(version, &question.resource).metadata_only(), |object: Object| {
                object.into_fact(&question.kind)
            })
            .await;
        if !matches!(&listed, Observed::Unavailable(gap) if gap.cause == Cause::NotVisible) {
            return listed;
        }
    }
    // The group is served, and this kind is not.
    Observed::Known(listed.whole().unwrap_or_default())
}

#[derive(Deserialize)]
struct Object {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    namespace: Option<String>,
    annotations: BTreeMap<String, String>,
    managed_fields: Vec<Managed>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Managed {
    manager: String,
    api_version: String,
    time: Option<Timestamp>,
    subresource: Option<String>,
}

impl Object {
    fn into_fact(self, kind: &str) -> Option<WrittenObject> {
        let Metadata { name, namespace, annotations, managed_fields } = self.metadata;
        let writes = managed_fields.into_iter().filter(|entry| entry.subresource.is_none());
        let writes: Vec<_> = writes
            .map(|entry| Write {
                manager: quote(&entry.manager),
                api: quote(&entry.api_version),
                at: entry.time,
            })
            .collect();
        let recorded =
            RECORDS.iter().find_map(|key| recorded_api(annotations.get(*key)?)).map(|api| quote(&api));
        let is_of_note = writes.iter().map(|write| &write.api).chain(&recorded).any(|api| is_prerelease(api));
        let subject = [Some(kind.to_owned()), namespace, Some(name)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("/");
        is_of_note.then(|| WrittenObject { kind: kind.to_owned(), subject, writes, recorded })
    }
}

/// The page is large, so it is not fetched from a server that has nothing to remove.
pub async fn deprecated_requests(api: &Api<'_>, questions: &[&ApiQuestion]) -> Observed<DeprecatedRequests> {
    if questions.is_empty() {
        return Observed::Known(DeprecatedRequests::default());
    }
    let page = api.text("/metrics", "get /metrics").await;
    let called = |page: String| {
        let called = page.lines().filter_map(|line| {
            let labels =
                line.strip_prefix("apiserver_requested_deprecated_apis{").filter(|_| line.ends_with(" 1"))?;
            let label = |name| {
                labels
                    .split(',')
                    .find_map(|label| label.strip_prefix(name)?.strip_prefix("=\"")?.split('"').next())
            };
            Some(quote(&format!("{}/{} {}", label("group")?, label("version")?, label("resource")?)))
        });
        DeprecatedRequests(called.collect::<BTreeSet<_>>().into_iter().collect())
    };
    Observed::from(page.map(called)).routine_if_denied()
}
