//! The rules between pods: affinity, anti-affinity and topology spread.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use holdshort_model::facts::{Constraints, Namespaces, NodeChoice, PodTerm, Spread, Toleration};

use crate::classes::{ClassId, LabelIndex};
use crate::hosts::{Host, HostId};
use crate::model::ClusterModel;
use crate::table::{Table, id};

id!(TermId);
id!(TopologyId);
id!(DomainId);

/// A set of pods that an affinity or a spread constraint selects, counted for each topology domain.
pub struct Term<'a> {
    pub key: &'a str,
    pub topology: TopologyId,
    pub classes: Vec<ClassId>,
}

/// The hosts, grouped into domains by the value of one label.
pub struct Topology {
    pub domains: Table<DomainId, ()>,
    pub of: Table<HostId, Option<DomainId>>,
    /// A cordoned host is in no domain.
    pub honours_cordon: bool,
}

#[derive(Clone, Copy)]
pub struct SpreadRule {
    pub term: TermId,
    pub max_skew: i32,
    pub min_domains: i32,
}

/// Which hosts belong to a topology. A spread constraint counts only the hosts that its pod could run on.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Scope<'a> {
    keys: Vec<&'a str>,
    choice: Option<&'a NodeChoice>,
    tolerations: Option<&'a [Toleration]>,
}

pub struct TermBuilder<'s, 'a> {
    pub index: &'s LabelIndex<'a>,
    pub namespaces: &'a Namespaces,
    pub cache: TermCache<'a>,
}

#[derive(Default)]
pub struct TermCache<'a> {
    topologies: BTreeMap<(&'a str, Scope<'a>), TopologyId>,
    terms: BTreeMap<(TopologyId, &'a str, Vec<&'a PodTerm>), TermId>,
}

impl<'a> TermBuilder<'_, 'a> {
    pub fn add_terms(&mut self, model: &mut ClusterModel<'a>, id: ClassId) {
        let constraints: &'a Constraints = &model.classes[id].template.constraints;
        for term in &constraints.anti_affinity {
            let term = self.term(model, id, &term.key, Scope::default(), vec![term]);
            model.classes[id].anti_affinity.push(term);
        }
        // Only a pod that matches all the terms of an affinity counts for any of them.
        for term in &constraints.affinity {
            let term =
                self.term(model, id, &term.key, Scope::default(), constraints.affinity.iter().collect());
            model.classes[id].affinity.push(term);
        }
        for Spread { term, max_skew, min_domains, ignores_choice, honours_taints } in &constraints.spread {
            let scope = Scope {
                keys: constraints.spread.iter().map(|spread| spread.term.key.as_str()).collect(),
                choice: (!ignores_choice).then_some(&constraints.nodes),
                tolerations: honours_taints.then_some(&constraints.tolerations),
            };
            let [max_skew, min_domains] = [max_skew, min_domains].map(|number| (*number).min(1 << 30) as i32);
            let term = self.term(model, id, &term.key, scope, vec![term]);
            model.classes[id].spreads.push(SpreadRule { term, max_skew, min_domains });
        }
    }

    fn term(
        &mut self,
        model: &mut ClusterModel<'a>,
        of: ClassId,
        key: &'a str,
        scope: Scope<'a>,
        all: Vec<&'a PodTerm>,
    ) -> TermId {
        let (template, tolerates_cordon) = (model.classes[of].template, model.classes[of].tolerates_cordon);
        let topology = *self.cache.topologies.entry((key, scope.clone())).or_insert_with(|| {
            let is_in_scope = |host: &Host| {
                scope.keys.iter().all(|key| host.label(key).is_some())
                    && scope.choice.is_none_or(|choice| choice.admits(|key| host.label(key)))
                    && (scope.tolerations.is_none()
                        || host.taints.iter().all(|it| template.constraints.tolerates(it)))
            };
            let (mut domains, mut ids) = (Table::default(), HashMap::new());
            let of = model.hosts.map(|host| {
                let value = host.label(key).filter(|_| is_in_scope(host))?;
                Some(*ids.entry(value).or_insert_with(|| domains.add(())))
            });
            let honours_cordon = scope.tolerations.is_some() && !tolerates_cordon;
            model.topologies.add(Topology { domains, of, honours_cordon })
        });
        let own_namespace = template.workload.namespace.as_str();
        let (index, namespaces) = (self.index, self.namespaces);
        *self.cache.terms.entry((topology, own_namespace, all.clone())).or_insert_with(|| {
            let matched = all
                .iter()
                .map(|term| index.matching(&term.pods, &term_namespaces(term, own_namespace, namespaces)));
            let classes = Vec::from_iter(matched.reduce(|all, more| &all & &more).unwrap_or_default());
            let id = model.terms.add(Term { key, topology, classes: classes.clone() });
            classes.into_iter().for_each(|class| model.classes[class].counted_by.push(id));
            id
        })
    }
}

fn term_namespaces<'a>(term: &'a PodTerm, own_namespace: &'a str, all: &'a Namespaces) -> BTreeSet<&'a str> {
    let names_no_namespace = term.namespaces.is_empty() && term.namespace_selector.is_none();
    let selected = term
        .namespace_selector
        .iter()
        .flat_map(|selector| all.iter().filter(|it| selector.matches(&it.labels)));
    let selected = selected.map(|namespace| namespace.name.as_str());
    term.namespaces
        .iter()
        .map(String::as_str)
        .chain(selected)
        .chain(names_no_namespace.then_some(own_namespace))
        .collect()
}
