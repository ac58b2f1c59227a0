//! Decides whether a `holdshort step` command, which is one line of a runbook, is already done. Where the cluster's
//! state can show that, it takes precedence over the journal.

use holdshort_model::plan::Step;
use holdshort_model::run::View;
use holdshort_model::{Plan, Version, WrittenVersion};
use holdshort_runner::process::{DONE_COMMAND_TIMEOUT, Invocation, Launcher, LocalProcesses};
use holdshort_runner::{Journal, RUNBOOK_SPAN, Run, RunSpec, Scope, State, StepKey, StepsError};
use jiff::Timestamp;

use super::finished::differences_from_target;
use super::{PreparedRun, Session, step_environment};
use crate::error::Error;

pub struct RunbookLine<'a> {
    pub plan: &'a Plan,
    pub key: &'a StepKey,
    pub session: &'a Session<'a>,
    pub prepared: &'a PreparedRun<'a>,
}

impl RunbookLine<'_> {
    fn step(&self) -> Option<&Step> {
        self.plan.steps.first()
    }

    fn to(&self) -> Option<&Version> {
        self.plan.kubernetes.to.as_ref().and_then(WrittenVersion::valid)
    }

    /// Whether the node's version is the only evidence that the step is done.
    fn is_verified_by_version(&self, step: &Step) -> bool {
        let is_on_this_node =
            step.for_each.is_some() && self.step().is_some_and(|own| own.for_each == step.for_each);
        self.to().is_some() && step.done.is_none() && is_on_this_node
    }

    /// Whether the run is for a line with the same id and node as this one.
    pub fn matches_run(&self, spec: &RunSpec) -> bool {
        let is_same =
            |(ours, theirs): (&Step, &Step)| (&ours.id, &ours.for_each) == (&theirs.id, &theirs.for_each);
        spec.scope == Scope::Line && self.step().zip(spec.plan.steps.first()).is_some_and(is_same)
    }

    /// Returns the earlier run that completed this line, if the line still counts as done. `unfinished` is the
    /// cluster's unfinished run, which is for another line.
    pub async fn done_earlier(&self, unfinished: Option<&Journal>) -> Result<Option<Journal>, Error> {
        let Some(step) = self.step() else { return Ok(None) };
        // If the exit code is the only evidence that a line is done, a changed command counts as new work.
        let is_same_work = |spec: &RunSpec| {
            step.done.is_some()
                || self.is_verified_by_version(step)
                || spec.plan.steps.iter().all(|it| it.run == step.run)
        };
        let earlier = self.prepared.earlier(|spec| self.matches_run(spec) && is_same_work(spec)).await?;
        let Some(done) =
            earlier.into_iter().next().filter(|last| matches!(last.run().state, State::Finished))
        else {
            return Ok(None);
        };
        // When a runbook is rerun, it must get past its earlier lines to reach the one that halted, even if the cluster
        // is down.
        let halted_line =
            unfinished.filter(|later| later.id > done.id && later.run().spec.scope == Scope::Line);
        let is_create = done.run().spec.is_create();
        let is_done = match (&self.prepared.observed, &step.done) {
            (Err(_), _) if halted_line.is_some() => true,
            (Err(_), _) if !is_create => false,
            // A node that no longer exists needs no more work.
            (Ok(view), _) if self.key.node.as_ref().is_some_and(|node| view.node(node).is_none()) => true,
            (observed, Some(command)) => self.done_command_succeeds(command, observed.as_ref().ok()).await,
            (Ok(view), None) if self.is_verified_by_version(step) => {
                differences_from_target(done.run(), view).is_empty()
            }
            (Ok(view), None) if !is_create => {
                self.is_same_upgrade(&done, halted_line.map(Journal::run), view).await?
            }
            _ => true,
        };
        Ok(is_done.then_some(done))
    }

    /// Whether `done` belongs to the current upgrade and not to an earlier one. This decides for a line whose exit code
    /// is the only evidence that it is done. `halted_line` is a later line that is unfinished.
    async fn is_same_upgrade(
        &self,
        done: &Journal,
        halted_line: Option<&Run>,
        view: &View,
    ) -> Result<bool, Error> {
        let (run, now) = (done.run(), &view.state.oldest_api_server);
        let versions = self.prepared.versions_since(done).await?;
        if self.to().is_some() {
            return Ok(versions.iter().all(|then| now.compare(then).is_ge()));
        }
        let is_recent = Timestamp::now().duration_since(run.last_heard) < RUNBOOK_SPAN;
        // A journal of format 1 does not record the cluster's version.
        let (Some(own), Some(latest)) = (&run.version_at_end, versions.last()) else { return Ok(is_recent) };
        // If later lines have changed the version, the runbook is still in the same upgrade. It must then not take a
        // node down again, and must be able to reach a line that has halted.
        Ok(match halted_line {
            Some(halted) => halted.hop.from.as_ref() == Some(latest),
            None if self.key.node.is_some() && is_recent => now.compare(latest).is_eq(),
            None => now.compare(own).is_eq(),
        })
    }

    /// Runs the `--done` command. If it cannot be run, the line counts as not done, and the new run then reports why.
    async fn done_command_succeeds(&self, command: &[String], view: Option<&View>) -> bool {
        let (PreparedRun { flags, plan, .. }, output) = (self.prepared, &self.session.state_store.output);
        let env =
            step_environment::of(flags.kubeconfig.clone(), plan.cluster.context.clone(), output.clone());
        let supervisor = self.session.holdshort().supervisor.clone();
        let launcher = LocalProcesses::new(
            supervisor,
            output.clone(),
            self.session.directory.clone().unwrap_or_default(),
            env,
        );
        let node = self.key.node.as_deref();
        let pool = node.and_then(|node| view?.node(node)).map(|node| node.pool.as_str());
        let invocation = Invocation::new(command, &self.key.id, node, pool, self.to());
        launcher.run_done_command(invocation, DONE_COMMAND_TIMEOUT).await == Ok(true)
    }

    /// Refuses a line that would downgrade a node's minor version, or that would appear done because of another line's
    /// work.
    pub async fn require_possible(&self, view: &View) -> Result<(), Error> {
        let node = self.key.node.as_deref().and_then(|name| view.state.nodes.named(name));
        let (Some(node), Some(to)) = (node, self.to()) else { return Ok(()) };
        let Some(kubelet) = node.kubelet.valid() else { return Ok(()) };
        if kubelet.minor() > to.minor() {
            return Err(Error::usage(format!(
                "{} is at {kubelet}, and --to {to} is an older minor, so nothing was started; correct --to, or take \
                 the lines of an earlier upgrade out of the runbook",
                node.name
            )));
        }
        if kubelet.compare(to).is_ne() || !self.step().is_some_and(|step| self.is_verified_by_version(step)) {
            return Ok(());
        }
        let is_indistinguishable = |spec: &RunSpec| {
            spec.scope == Scope::Line
                && !self.matches_run(spec)
                && spec.plan.steps.iter().all(|step| self.is_verified_by_version(step))
        };
        let indistinguishable = self.prepared.earlier(is_indistinguishable).await?;
        let mut finished =
            indistinguishable.iter().map(Journal::run).filter(|run| matches!(run.state, State::Finished));
        match finished.find_map(|run| run.spec.plan.steps.first()) {
            Some(other) => {
                Err(StepsError::Indistinct(other.id.clone(), self.key.id.clone(), node.name.clone()).into())
            }
            None => Ok(()),
        }
    }
}
