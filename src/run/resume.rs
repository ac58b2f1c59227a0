//! Resumes a run that already exists.

use holdshort_model::run::{Gate, View, ViewScope};
use holdshort_model::text::{join_truncated, printable};
use holdshort_model::{Gap, Plan};
use holdshort_runner::{Event, Holder, Journal, JournalError, ResumeOverride, Run, RunSpec, State, steps};

use super::amend::warn_about_edited_done_steps;
use super::edits::redacted;
use super::finished::differences_from_target;
use super::frontend::notify_if_slow;
use super::{
    Flags, LiveCluster, ObservedFrontend, RunOutcome, Session, StateStore, allowances, prerequisites,
};
use crate::access::Access;
use crate::error::Error;
use crate::{Holdshort, ResumeOptions};

pub async fn resume(holdshort: &Holdshort, options: &ResumeOptions) -> Result<RunOutcome, Error> {
    if options.run.after_halt.amend {
        return Err(Error::usage("resume reads no plan; use `holdshort apply PLAN --amend`"));
    }
    let access = Access::to_one_cluster(holdshort, &options.run.access)?;
    let state_store = StateStore::open(options.run.state.as_deref()).await?;
    let journal = state_store.open_run(options.run_id).await?;
    let directory = options
        .directory
        .as_ref()
        .map(std::path::absolute)
        .transpose()
        .map_err(Error::io("find --directory"))?;
    let session = Session { options: &options.run, access, state_store, is_step_command: false, directory };
    session.resume(journal, None).await
}

impl Session<'_> {
    /// `given` is set by `apply` and `step`. It holds their plan, which has the secrets that the stored plan lacks, and
    /// their flags.
    pub async fn resume(
        &self,
        mut journal: Journal,
        given: Option<(Plan, &Flags)>,
    ) -> Result<RunOutcome, Error> {
        let (given, later) = given.unzip();
        let (after_halt, run) = (&self.options.after_halt, journal.run());
        let amended = given.as_ref().map(|given| self.amended(&journal, given)).transpose()?.flatten();
        if matches!(run.state, State::Abandoned) {
            self.show(&journal)?;
            return Err(Error::usage(
                "an abandoned run cannot be resumed; `holdshort apply` begins a new one",
            ));
        }
        if !run.has_ended()
            && (self.options.dry_run || (matches!(run.state, State::Held(_)) && !after_halt.take_over))
        {
            return self.show(&journal);
        }
        let (flags, notices) = self.flags_of_run(run, later)?;
        for notice in &notices {
            self.holdshort().notify(notice);
        }
        let needs_confirmation = given.is_some() && !self.is_step_command;
        let mut live = LiveCluster::of_run(&run.spec, given, &flags, &self.access)?;
        live.remember_control_plane(run.hop.control_plane().map(|member| member.name.clone())).await;
        let observed =
            notify_if_slow(self.holdshort(), "the API server to answer", live.view(ViewScope::Whole)).await;
        require_same_cluster(&live, &observed, &journal).await?;
        if run.has_ended() {
            return self.confirm_finished(&journal, &live, &observed).await;
        }
        let resume_override = self.resume_override(run)?;
        let directory = self.directory.as_ref().unwrap_or(&run.spec.directory);
        if !directory.is_dir() && !run.spec.plan.steps.is_empty() {
            return Err(Error::usage(format!(
                "the run's commands run in {}, which is not there; pass `resume --directory`",
                directory.display()
            )));
        }
        let newly_waived =
            allowances::bind_new_waivers(self.holdshort(), &mut live, run, &flags, &observed).await;
        let spec = amended.as_ref().unwrap_or(&run.spec);
        if let Some(amended) = &amended {
            holdshort_runner::validate(amended, &run.hop, None)?;
            if let Some(refusal) = self.preflight_of_amendment(run, &live).await {
                return Ok(refusal);
            }
            warn_about_edited_done_steps(self.holdshort(), run, &amended.plan);
        }
        let mut pending = steps(spec, &run.hop);
        pending.retain(|step| !run.done.contains_key(&step.key));
        // This is skipped while a step has an open attempt, because a retry may be an urgent repair. Each drain checks
        // for consent again anyway.
        if let (Ok(view), None) = (&observed, &run.attempt)
            && let Ok(losses) = prerequisites::losses(&live, spec, &run.hop, &pending, view).await
        {
            prerequisites::require_consent(&live, &losses)?;
        }
        if needs_confirmation {
            let next = join_truncated(
                run.pending().iter().map(|step| step.key.to_string()).chain(["the last gate".to_owned()]),
            );
            self.holdshort().notify(&printable(&format!(
                "Run {} of this plan is unfinished. What is left: {next}.",
                journal.id
            )));
            self.holdshort().observer.confirm("Resume it?")?;
        }
        if observed.is_ok()
            && let Err(gap) = prerequisites::require_rights(&live, spec, &run.hop, &pending).await
        {
            return Ok(RunOutcome::not_started(self.holdshort(), &gap));
        }
        self.state_store.ensure_writable()?;
        let executor_options =
            self.executor_options(&live, &flags, self.state_store.catalog().await?.ended_uids());
        let frontend = ObservedFrontend::new(self.holdshort())?;
        let amendment = amended
            .map(|RunSpec { plan, .. }| Event::Amended { redacted: redacted(&plan), plan: Box::new(plan) });
        let accepted = allowances::accept(self.holdshort(), run, &after_halt.accept, &observed);
        let taken = async {
            journal.acquire(Holder::this_process(), after_halt.take_over).await?;
            for event in amendment.into_iter().chain(newly_waived).chain(accepted) {
                journal.append(event).await?;
            }
            Ok(())
        };
        match taken.await {
            Ok(()) => {
                self.run_executor(&mut journal, &live, &flags, frontend, executor_options, resume_override)
                    .await
            }
            Err(JournalError::Contested) => self.show(&journal),
            Err(error) => Err(self.state_store.failure()(error)),
        }
    }

    /// Returns the run's stored flags overridden by this command's, and a notice for each stored path that no longer
    /// exists.
    pub fn flags_of_run(&self, run: &Run, later: Option<&Flags>) -> Result<(Flags, Vec<String>), Error> {
        let data = self.options.rules.data.as_deref();
        let (stored, notices) = Flags::stored(&run.spec.flags)?.without_missing_files(&self.access, data);
        let mut flags = stored.with(self.options, &self.access)?;
        if let Some(later) = later {
            flags.tighten(later);
        }
        Ok((flags, notices))
    }

    fn resume_override(&self, run: &Run) -> Result<ResumeOverride, Error> {
        let halted_at = if let State::Halted(halt) = &run.state { halt.step.clone() } else { None };
        let options = &self.options.after_halt;
        match run.attempt.as_ref().map(|attempt| attempt.step.clone()).or(halted_at) {
            Some(step) if options.assume_done => Ok(ResumeOverride::AssumeDone(step)),
            Some(step) if options.retry => Ok(ResumeOverride::Retry(step)),
            None if options.assume_done => {
                Err(Error::usage("--assume-done: the run has not stopped at a step"))
            }
            _ => Ok(ResumeOverride::None),
        }
    }

    /// A run that the journal records as finished counts as finished only while the cluster is still at its target.
    async fn confirm_finished(
        &self,
        journal: &Journal,
        live: &LiveCluster,
        observed: &Result<View, Gap>,
    ) -> Result<RunOutcome, Error> {
        let run = journal.run();
        let mut lines = match observed {
            Ok(view) => differences_from_target(run, view),
            // The cluster of a create that names no context has never been read, and the run's status says so.
            Err(_) if run.spec.cluster.uid.is_none() => Vec::new(),
            Err(gap) => {
                self.holdshort()
                    .notify(&format!("Run {} has finished, but its cluster cannot be read.", journal.id));
                return Ok(RunOutcome::not_started(self.holdshort(), gap));
            }
        };
        match live.undone_operations(run).await {
            Ok(undone) => lines.extend(undone),
            Err(gap) => {
                self.holdshort()
                    .notify(&format!("Run {} has finished, but its cloud API cannot be read.", journal.id));
                return Ok(RunOutcome::not_started(self.holdshort(), &gap));
            }
        }
        if lines.is_empty() {
            return self.show(journal);
        }
        let headline = format!(
            "run {} has finished, but the cluster is no longer at its target; run `apply` or `step` again to begin a new run",
            journal.id
        );
        Err(Error::Explained { headline, lines })
    }
}

/// If the API server is down, the cluster can be identified only by its address.
async fn require_same_cluster(
    live: &LiveCluster,
    observed: &Result<View, Gap>,
    journal: &Journal,
) -> Result<(), Error> {
    let cluster = &journal.run().spec.cluster;
    let (Some(uid), Some(server)) = (&cluster.uid, &cluster.server) else { return Ok(()) };
    let found = match (observed, live.login().await) {
        (Ok(view), _) if view.uid != *uid => {
            format!("the cluster at {} has the UID {}", view.server, view.uid)
        }
        (Err(gap), Ok(login)) if login.server() != *server => {
            format!("these credentials are for {}, where {gap}", login.server())
        }
        _ => return Ok(()),
    };
    Err(Error::usage(format!(
        "run {} is of the cluster at {server} whose kube-system has the UID {uid}, but {found}; pass the right --context, or \
         abandon the run if its cluster is gone",
        journal.id
    )))
}
