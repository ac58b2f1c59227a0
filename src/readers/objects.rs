//! Builds plans from the YAML and JSON documents of all input files together, because one cluster's documents may be
//! spread over several files.

use std::collections::{BTreeSet, HashMap};

use holdshort_engine::Registry;
use holdshort_engine::readers::{Field, Reader};
use holdshort_model::Plan;
use holdshort_model::document::{Documents, Node};
use holdshort_model::text::join_truncated;
use holdshort_model::yaml::InputError;

use crate::error::Error;

/// Parses a file into documents. Lists are expanded, and so are documents that are embedded as text in a Fleet Bundle
/// or in kubeadm's ConfigMap.
pub fn parse(text: &str) -> Result<Vec<Node>, InputError> {
    let mut all = Vec::new();
    for document in Documents::of(text, 0) {
        let document = document?;
        let held: Vec<&Node> = match document.get("kind").and_then(Node::text) {
            Some("Bundle") => {
                let resources =
                    document.get("spec").and_then(|spec| spec.get("resources")).map_or(&[][..], Node::items);
                resources
                    .iter()
                    .filter_map(|resource| resource.get("content"))
                    .filter(|content| content.text().is_some_and(|text| text.contains("upgrade.cattle.io")))
                    .collect()
            }
            Some("ConfigMap") => {
                document.get("data").and_then(|data| data.get("ClusterConfiguration")).into_iter().collect()
            }
            _ => Vec::new(),
        };
        for text in held {
            all.extend(
                Documents::of(text.text().unwrap_or_default(), text.line.saturating_sub(1))
                    .collect::<Result<Vec<_>, _>>()?,
            );
        }
        all.extend(document.get("items").into_iter().flat_map(Node::items).chain(document.items()).cloned());
        all.push(document);
    }
    Ok(all)
}

pub fn is_claimed(document: Field, readers: &[Box<dyn Reader>]) -> bool {
    readers.iter().any(|reader| reader.claims(document))
}

/// Returns the plans in the order of their files, and the names of the files that they were read from.
pub fn read<'a>(
    documents: &[Field<'a>],
    registry: &Registry,
) -> Result<(Vec<Plan>, BTreeSet<&'a str>), Error> {
    let (mut clusters, mut unclaimed) = (Vec::new(), documents.to_vec());
    for reader in registry.readers() {
        let claimed = Vec::from_iter(unclaimed.extract_if(.., |document| reader.claims(*document)));
        clusters.extend(reader.read(&claimed)?);
    }
    let positions: HashMap<_, _> =
        documents.iter().enumerate().map(|(position, document)| (document.id(), position)).collect();
    clusters.sort_by_key(|cluster| positions.get(&cluster.documents.root.id()));
    let files = clusters.iter().flat_map(|cluster| &cluster.documents.parts).map(|part| part.file).collect();
    let mut plans = Vec::from_iter(clusters.into_iter().map(|cluster| cluster.plan));
    complete_sections(&mut plans, registry);
    Ok((plans, files))
}

/// Fills in missing keys of the providers' plan sections. A reader may set another provider's section, of which it
/// knows only some keys.
fn complete_sections(plans: &mut [Plan], registry: &Registry) {
    for reader in registry.plan_sections() {
        for section in plans.iter_mut().filter_map(|plan| plan.cluster.sections.0.get_mut(reader.key)) {
            if let Some(complete) = reader.complete(section) {
                *section = complete;
            }
        }
    }
}

/// Describes what a file with no cluster in it appears to be, for a message.
pub fn describe(documents: &[Field], readers: &[Box<dyn Reader>]) -> String {
    let has = |test: &dyn Fn(Field) -> bool| documents.iter().any(|document| test(*document));
    let is_word =
        |kind: &&str| !kind.is_empty() && kind.len() < 64 && kind.chars().all(|c| c.is_ascii_alphanumeric());
    let kinds = join_truncated(
        documents.iter().map(|document| document.kind()).filter(is_word).collect::<BTreeSet<_>>(),
    );
    if let Some(part) = readers.iter().find_map(|reader| reader.describe_part(documents, &kinds)) {
        part
    } else if has(&|document| document.kind() == "Config" && document.at("clusters").exists()) {
        "a kubeconfig; pass it with --kubeconfig".into()
    } else if !kinds.is_empty() {
        format!("Kubernetes manifests ({kinds}); pass those with --manifests")
    } else if has(&|document| document.at("terraform_version").exists()) {
        "a Terraform state; give the output of `terraform show -json PLANFILE`".into()
    } else if has(&|document| document.at("schema_version").exists() && document.at("verdict").exists()) {
        "a holdshort report".into()
    } else if has(&|document| document.at("appVersion").exists()) {
        "a Helm chart; pass the output of `helm template` with --manifests".into()
    } else {
        "none of the formats that holdshort reads; a plan of its own begins `holdshort: 1`".into()
    }
}
