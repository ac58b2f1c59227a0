//! Assigns each Terraform resource, such as a node group, to its cluster. The cluster's own resource may be in another
//! Terraform state.

use std::collections::{BTreeSet, HashMap};

use holdshort_engine::readers::terraform::{MAX_MODULE_DEPTH, Resource, ResourceIdentity};
use holdshort_model::plan::Platform;
use holdshort_model::text::join_truncated;

use super::types::ResourceTypes;

pub struct Cluster<'a> {
    /// The cluster's own resource or, if the plan has none, the first part that identifies the cluster.
    pub source: Resource<'a>,
    pub parts: Vec<Resource<'a>>,
}

/// The parts that fit several clusters equally well, which each of those clusters' reports must mention.
pub struct AmbiguousParts<'a> {
    pub platform: Option<Platform>,
    pub are_left_alone: bool,
    pub first: Resource<'a>,
    pub addresses: String,
}

pub fn group_by_cluster<'a>(
    resources: &[Resource<'a>],
    types: &ResourceTypes,
) -> (Vec<Cluster<'a>>, Vec<AmbiguousParts<'a>>) {
    let (own, parts): (Vec<_>, Vec<_>) =
        resources.iter().copied().partition(|resource| types.cluster_type(*resource).is_some());
    let mut index = Index::default();
    for cluster in own {
        index.add(cluster, types);
    }
    // The parts that identify their cluster most precisely go first, so that the others can be matched to it.
    let mut most_specific_first = parts.clone();
    most_specific_first.sort_by_cached_key(|part| {
        let ResourceIdentity { platform, name, id } = types.identity(*part);
        (id.is_none(), platform.is_none(), name.is_none())
    });
    for part in most_specific_first {
        if index.candidates(part, types).is_empty() {
            index.add(part, types);
        }
    }
    let mut ambiguous_parts = Vec::new();
    for part in parts {
        let only = <[usize; 1]>::try_from(index.candidates(part, types)).ok();
        match only.and_then(|[only]| index.clusters.get_mut(only)) {
            Some(cluster) => cluster.parts.push(part),
            None => ambiguous_parts.push((types.identity(part).platform, part)),
        }
    }
    let mut summaries = Vec::new();
    for platform in BTreeSet::from_iter(ambiguous_parts.iter().map(|(platform, _)| platform)) {
        for are_left_alone in [false, true] {
            let alike = ambiguous_parts
                .iter()
                .filter(|(own, part)| own == platform && part.is_left_alone() == are_left_alone);
            let addresses = join_truncated(alike.clone().map(|(_, part)| part.address()));
            let first = alike.map(|(_, part)| *part).next();
            summaries.extend(first.map(|first| AmbiguousParts {
                platform: platform.clone(),
                are_left_alone,
                first,
                addresses,
            }));
        }
    }
    (index.clusters, summaries)
}

/// What a part may say about its cluster. Each cluster is indexed under every key that matches it.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    platform: Option<Platform>,
    name: Option<String>,
    /// The start of a module's address.
    module: &'a str,
    /// The `count` or `for_each` key of the resource. `None` matches any instance.
    instance: Option<&'a str>,
}

#[derive(Default)]
struct Index<'a> {
    clusters: Vec<Cluster<'a>>,
    has_id: Vec<bool>,
    by_id: HashMap<String, [usize; 1]>,
    by_key: HashMap<Key<'a>, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn add(&mut self, source: Resource<'a>, types: &ResourceTypes) {
        let (position, ResourceIdentity { platform, name, id }) =
            (self.clusters.len(), types.identity(source));
        self.clusters.push(Cluster { source, parts: Vec::new() });
        self.has_id.push(id.is_some());
        if let Some(id) = id {
            self.by_id.entry(id.to_lowercase()).or_insert([position]);
        }
        for platform in platform.map(Some).into_iter().chain([None]) {
            for name in name.map(Some).into_iter().chain([None]) {
                for key in keys(source, platform.clone(), name) {
                    self.by_key.entry(key).or_default().push(position);
                }
            }
        }
    }

    /// Returns the clusters that a part may belong to, matched by id or name where those are known. An id is unknown
    /// until the cluster exists, and the nearest module then decides.
    fn candidates(&self, part: Resource<'a>, types: &ResourceTypes) -> &[usize] {
        let ResourceIdentity { platform, name, id } = types.identity(part);
        if let Some(only) = id.as_ref().and_then(|id| self.by_id.get(&id.to_lowercase())) {
            return only;
        }
        let nearest = keys(part, platform, name).find_map(|key| self.by_key.get(&key));
        match nearest.map(Vec::as_slice).unwrap_or_default() {
            // The ids differ, so that cluster only has the same name, in another region, account or resource group.
            [first, ..] if id.is_some() && self.has_id.get(*first) == Some(&true) => &[],
            nearest => nearest,
        }
    }
}

/// Returns a resource's lookup keys, from its own module and instance outwards to the root module.
fn keys<'a>(
    resource: Resource<'a>,
    platform: Option<Platform>,
    name: Option<&'a str>,
) -> impl Iterator<Item = Key<'a>> {
    let (module, instance) = (resource.module(), resource.0.at("index").text().unwrap_or_default());
    let callers = module.rmatch_indices(".module.").filter_map(move |(end, _)| module.get(..end));
    let modules =
        [module].into_iter().chain(callers.take(MAX_MODULE_DEPTH)).filter(|module| !module.is_empty());
    modules.chain([""]).flat_map(move |module| {
        [Some(instance), None].map(|instance| Key {
            platform: platform.clone(),
            name: name.map(str::to_lowercase),
            module,
            instance,
        })
    })
}
