//! A holdshort plan adds to what another tool's file says: a context, steps, components, or a value in its place.

use holdshort_model::Plan;
use holdshort_model::plan::{Action, Component, Origin, Provenance};

use super::terraform;
use crate::error::Error;

/// Each of `own` joins the plan of its cluster's name or, if it has no name, the only one. Otherwise it stands alone.
pub fn join(mut foreign: Vec<Plan>, own: Vec<Plan>) -> Result<Vec<Plan>, Error> {
    let mut alone = Vec::new();
    for plan in own {
        let is_its = |other: &&mut Plan| {
            plan.cluster.name.is_none()
                || other.cluster.name.is_none()
                || other.cluster.name == plan.cluster.name
        };
        let mut candidates: Vec<_> = foreign.iter_mut().filter(is_its).collect();
        if candidates
            .iter()
            .any(|other| other.cluster.name.is_some() && other.cluster.name == plan.cluster.name)
        {
            candidates.retain(|other| other.cluster.name.is_some());
        }
        match candidates.as_mut_slice() {
            [] => alone.push(plan),
            [only] => add(only, plan)?,
            _ => {
                let place =
                    plan.provenance.origins.get("holdshort").map(ToString::to_string).unwrap_or_default();
                return Err(Error::usage(format!(
                    "{place}: this plan could add to several of the clusters; give it the `cluster.name` of one"
                )));
            }
        }
    }
    Ok(foreign.into_iter().chain(alone).collect())
}

fn add(plan: &mut Plan, more: Plan) -> Result<(), Error> {
    let Plan { action, cluster, kubernetes, pools, components, steps, settings, remarks, provenance, .. } =
        more;
    terraform::require_same(plan, "`kubernetes.to`", plan.kubernetes.to.as_ref(), kubernetes.to.as_ref())?;
    terraform::require_same(
        plan,
        "`kubernetes.from`",
        plan.kubernetes.from.as_ref(),
        kubernetes.from.as_ref(),
    )?;
    if provenance.origins.get("action") != Some(&Origin::Default)
        && !plan.provenance.is_from(terraform::FORMAT)
    {
        plan.action = action;
    }
    (plan.cluster, plan.kubernetes) = (over(&plan.cluster, &cluster)?, over(&plan.kubernetes, &kubernetes)?);
    plan.kubernetes.from.take_if(|_| plan.action == Action::Create);
    if !steps.is_empty() {
        plan.steps = steps;
    }
    plan.settings.extend(settings);
    plan.remarks.extend(remarks);
    for (index, pool) in pools.into_iter().enumerate() {
        let known = plan.pools.iter().position(|known| known.name == pool.name).unwrap_or(plan.pools.len());
        match plan.pools.get_mut(known) {
            Some(known) => *known = over(known, &pool)?,
            None => plan.pools.push(pool),
        }
        carry(&provenance, &format!("pools[{index}]"), &format!("pools[{known}]"), &mut plan.provenance);
    }
    for (index, component) in components.into_iter().enumerate() {
        let known = plan
            .components
            .iter()
            .position(|known| (&known.name, known.chart) == (&component.name, component.chart))
            .unwrap_or(plan.components.len());
        match plan.components.get_mut(known) {
            // As JSON a URL would lose its secret.
            Some(known) => {
                *known =
                    Component { url: component.url.clone().or(known.url.take()), ..over(known, &component)? }
            }
            None => plan.components.push(component),
        }
        carry(
            &provenance,
            &format!("components[{index}]"),
            &format!("components[{known}]"),
            &mut plan.provenance,
        );
    }
    for part in ["action", "cluster.", "kubernetes.", "steps["] {
        carry(&provenance, part, part, &mut plan.provenance);
    }
    Ok(())
}

/// What `more` states, over `base`.
fn over<T: serde::Serialize + serde::de::DeserializeOwned>(
    base: &T,
    more: &T,
) -> Result<T, serde_json::Error> {
    fn merge(base: &mut serde_json::Value, more: serde_json::Value) {
        match (base, more) {
            (serde_json::Value::Object(base), serde_json::Value::Object(more)) => {
                more.into_iter().for_each(|(key, value)| {
                    merge(base.entry(key).or_insert(serde_json::Value::Null), value)
                });
            }
            (base, more)
                if base.is_null() || !(more.is_null() || more.as_array().is_some_and(Vec::is_empty)) =>
            {
                *base = more
            }
            _ => {}
        }
    }
    let mut merged = serde_json::to_value(base)?;
    merge(&mut merged, serde_json::to_value(more)?);
    serde_json::from_value(merged)
}

fn carry(from: &Provenance, prefix: &str, new_prefix: &str, to: &mut Provenance) {
    for (path, origin) in from.origins.iter().filter(|(_, origin)| **origin != Origin::Default) {
        let Some(rest) = path.strip_prefix(prefix) else { continue };
        let new_path = format!("{new_prefix}{rest}");
        to.settle(&new_path, origin.clone());
        to.unsettled.extend(from.unsettled.get(path).map(|why| (new_path, *why)));
    }
}
