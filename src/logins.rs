//! Finds the kubeconfig context and credentials for the cluster that a plan is for.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use holdshort_kubernetes::{COLLISION_REMEDY, Login, LoginError, Logins};
use holdshort_model::plan::{Action, Origin};
use holdshort_model::text::printable;
use holdshort_model::{Cause, Gap, Plan};

use crate::access::Access;
use crate::error::Error;

const CONTEXT: &str = "cluster.context";

/// Finds each plan's credentials. It reads the kubeconfig once, and only if a plan needs it.
pub struct LoginFinder<'a> {
    access: &'a Access,
    /// Whether the plans come from files. Such a plan does not fall back on the default kubeconfig's current context.
    from_files: bool,
    /// The kubeconfig collisions that have already been reported to the user.
    reported: Mutex<BTreeSet<String>>,
}

/// Sets the plan's context, and records `flag` as the origin of that value.
pub fn set_context(plan: &mut Plan, context: &str, flag: &str) {
    plan.cluster.context = Some(context.to_owned());
    plan.provenance.settle(CONTEXT, Origin::Flag { flag: flag.to_owned() });
}

/// The gap for a cluster that was not read because two kubeconfig files collide. `collision` is the clause that names
/// both files.
pub fn collision_gap(collision: &str) -> Gap {
    Gap::new(Cause::NoCluster, format!("the cluster was not read, because {collision}"), COLLISION_REMEDY)
}

impl<'a> LoginFinder<'a> {
    pub fn new(access: &'a Access, from_files: bool) -> Self {
        Self { access, from_files, reported: Mutex::default() }
    }

    pub fn logins(&self) -> Result<&Logins, LoginError> {
        self.access.logins()
    }

    /// Finds the plan's credentials, and fills in its context. A mistake in a flag is an error (the outer result). A
    /// cluster that cannot be found is a gap (the inner result), and so is an unusable context that is one of several.
    pub async fn login(&self, plan: &mut Plan, is_only_cluster: bool) -> Result<Result<Login, Gap>, Error> {
        let is_named = self.access.kubeconfig.is_some();
        if plan.action == Action::Create {
            return Ok(Err(Gap::no_cluster_yet()));
        } else if let [only] = self.access.context.as_slice() {
            set_context(plan, only, "--context");
        }
        if plan.provenance.is_unexpanded(CONTEXT) {
            return Ok(Err(no_cluster(plan, "the plan's context is an unexpanded variable")));
        } else if self.from_files && plan.cluster.context.is_none() && !is_named {
            return Ok(Err(no_cluster(plan, "the plan names no context")));
        }
        let found = match self.logins() {
            Ok(logins) => logins.find(plan.cluster.context.as_deref()).await,
            Err(error) if is_named => return Err(error.into()),
            Err(error) => Err(error),
        };
        match found {
            Ok(login) => {
                if plan.cluster.context.replace(login.context.clone()).is_none() {
                    plan.provenance.settle(CONTEXT, Origin::Kubeconfig);
                }
                self.notify_of_collisions(&login.context);
                Ok(Ok(login))
            }
            Err(LoginError::Collision(collision)) => {
                // A run looks up its credentials again later. If the current context collides, the plan has no context
                // for it to look up, so the collision is reported here.
                if plan.cluster.context.is_none() {
                    self.notify_once(format!("The current context is not used: {collision}."));
                }
                Ok(Err(collision_gap(&collision)))
            }
            Err(error @ LoginError::UnknownContext { .. }) if !self.access.context.is_empty() => {
                Err(error.into())
            }
            Err(error @ LoginError::Unusable(_)) if is_named && is_only_cluster => Err(error.into()),
            Err(error) => Ok(Err(no_cluster(plan, &error.to_string()))),
        }
    }

    /// Refuses a create whose context collides. Its preflight reads no cluster, so it would not notice that the steps
    /// would run against a different one.
    pub fn refuse_colliding_create(&self, plan: &Plan) -> Result<(), Error> {
        let context = plan.cluster.context.as_ref().filter(|_| plan.action == Action::Create);
        match context.and_then(|context| self.logins().ok()?.collision(context)) {
            Some(collision) => Err(Error::usage(format!("{collision}; {COLLISION_REMEDY}"))),
            None => Ok(()),
        }
    }

    /// Reports the collisions that leave no doubt about which cluster is read. They do not affect the verdict.
    fn notify_of_collisions(&self, context: &str) {
        let Ok(logins) = self.logins() else { return };
        let shadowed = logins.shadowed_contexts().iter().filter(|shadowed| shadowed.name == context);
        for collision in shadowed.map(|shadowed| &shadowed.collision).chain(&logins.user_collision(context)) {
            self.notify_once(format!("Kubeconfig files collide: {collision}."));
        }
    }

    fn notify_once(&self, note: String) {
        let line = printable(&note);
        if self.reported.lock().unwrap_or_else(PoisonError::into_inner).insert(note) {
            self.access.holdshort.notify(&line);
        }
    }
}

fn no_cluster(plan: &Plan, detail: &str) -> Gap {
    let may_be_a_create = !plan.provenance.formats.is_empty() && !plan.provenance.is_from("terraform");
    let or_create = if may_be_a_create { "; or pass --create if it does not exist yet" } else { "" };
    Gap::new(
        Cause::NoCluster,
        format!("there is no cluster to look at: {detail}"),
        format!(
            "name one with --kubeconfig or --context, or pass --offline to check the plan alone{or_create}"
        ),
    )
}
