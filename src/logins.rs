//! Which cluster a plan is for.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use holdshort_kubernetes::{COLLISION_REMEDY, Login, LoginError, Logins};
use holdshort_model::plan::{Action, Origin};
use holdshort_model::text::printable;
use holdshort_model::{Cause, Gap, Plan};

use crate::access::Access;
use crate::error::Error;

const CONTEXT: &str = "cluster.context";

/// Reads the kubeconfig once, and only if a plan needs it.
pub struct Finder<'a> {
    access: &'a Access,
    /// No plan falls back on the current context.
    from_files: bool,
    /// The collisions that the user has been told of.
    mentioned: Mutex<BTreeSet<String>>,
}

/// For `flag`'s sake, the plan is for this context.
pub fn aim(plan: &mut Plan, context: &str, flag: &str) {
    plan.cluster.context = Some(context.to_owned());
    plan.provenance.settle(CONTEXT, Origin::Flag { flag: flag.to_owned() });
}

/// `collision` is the clause that names both kubeconfig files.
pub fn not_read(collision: &str) -> Gap {
    Gap::new(Cause::NoCluster, format!("the cluster was not read, because {collision}"), COLLISION_REMEDY)
}

impl<'a> Finder<'a> {
    pub fn new(access: &'a Access, from_files: bool) -> Self {
        Self { access, from_files, mentioned: Mutex::default() }
    }

    pub fn logins(&self) -> Result<&Logins, LoginError> {
        self.access.logins()
    }

    /// A mistake in a flag is an error. A cluster that merely cannot be found is a gap, and so is one context of several
    /// that cannot be used.
    pub async fn login(&self, plan: &mut Plan, is_alone: bool) -> Result<Result<Login, Gap>, Error> {
        let is_named = self.access.kubeconfig.is_some();
        if plan.action == Action::Create {
            return Ok(Err(Gap::no_cluster_yet()));
        } else if let [only] = self.access.context.as_slice() {
            aim(plan, only, "--context");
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
                self.mention_collisions(&login.context);
                Ok(Ok(login))
            }
            Err(LoginError::Collision(collision)) => {
                // A run looks for its login again by itself, and has no context to look for if the current one failed.
                if plan.cluster.context.is_none() {
                    self.mention(format!("The current context is not used: {collision}."));
                }
                Ok(Err(not_read(&collision)))
            }
            Err(error @ LoginError::UnknownContext { .. }) if !self.access.context.is_empty() => {
                Err(error.into())
            }
            Err(error @ LoginError::Unusable(_)) if is_named && is_alone => Err(error.into()),
            Err(error) => Ok(Err(no_cluster(plan, &error.to_string()))),
        }
    }

    /// The preflight of a create reads no cluster, so it would not notice that the steps are sent to another one.
    pub fn refuse_colliding_create(&self, plan: &Plan) -> Result<(), Error> {
        let context = plan.cluster.context.as_ref().filter(|_| plan.action == Action::Create);
        match context.and_then(|context| self.logins().ok()?.collision(context)) {
            Some(collision) => Err(Error::usage(format!("{collision}; {COLLISION_REMEDY}"))),
            None => Ok(()),
        }
    }

    /// These collisions leave no doubt about which cluster is read, so they withhold nothing.
    fn mention_collisions(&self, context: &str) {
        let Ok(logins) = self.logins() else { return };
        let shadowed = logins.shadowed_contexts().iter().filter(|shadowed| shadowed.name == context);
        for collision in shadowed.map(|shadowed| &shadowed.collision).chain(&logins.user_collision(context)) {
            self.mention(format!("Kubeconfig files collide: {collision}."));
        }
    }

    fn mention(&self, note: String) {
        let line = printable(&note);
        if self.mentioned.lock().unwrap_or_else(PoisonError::into_inner).insert(note) {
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
