//! Finds out what state a step is in before acting. A step that is done is not repeated, and one that is still
//! running is waited for.

use std::time::Duration;

use super::verify::{Done, Evidence};
use super::wait::{PollResult, Stop};
use super::{Executor, ResumeOverride};
use crate::process::Process;
use crate::{Advice, Attempt, Event, Outcome, Proof, Step, Work};

const AT_TARGET: &str = "the cluster shows the step's target";

impl Executor<'_> {
    /// Returns `None` if the step needs an attempt.
    pub(super) async fn check_step(&mut self, step: &Step) -> Result<Option<Done>, Stop> {
        self.adopt_lost_attempt(step).await?;
        match self.run().attempt {
            Some(_) => self.recover(step).await,
            None => self.check_unstarted_step(step).await,
        }
    }

    /// Checks whether a step that this run has not started is already done.
    async fn check_unstarted_step(&mut self, step: &Step) -> Result<Option<Done>, Stop> {
        if self.resume_override == ResumeOverride::AssumeDone(step.key.clone()) {
            return Ok(Some(Proof::Assumed.into()));
        }
        if !step.is_observable() {
            return Ok(None);
        }
        let is_reported_done = match &step.work {
            Work::Cloud(operation) => self.await_operation(operation, None).await? == Outcome::Succeeded,
            Work::Command(_) => match self.gather_complete_evidence(step).await? {
                Evidence { is_node_retired: true, .. } => return Ok(Some(Proof::NodeGone.into())),
                evidence if evidence.is_inconclusive => false,
                evidence if evidence.unmet.is_empty() => return Ok(Some(Proof::Found.into())),
                evidence => evidence.done_command_passed,
            },
        };
        if !is_reported_done || self.resume_override == ResumeOverride::Retry(step.key.clone()) {
            return Ok(None);
        }
        match self.verify(step, self.short_timeout()).await? {
            Ok(_) => Ok(Some(Proof::Found.into())),
            Err(evidence) => {
                let source = if step.command().is_some() { "its `done` command" } else { "the cloud" };
                Err(self.halt(
                    format!("{source} reports that the step is done, but the cluster does not show that"),
                    evidence.unmet,
                    Advice::Decide,
                ))
            }
        }
    }

    /// Finds out what became of the step that was started.
    async fn recover(&mut self, step: &Step) -> Result<Option<Done>, Stop> {
        let Some(attempt) = self.run().attempt.clone() else { return Ok(None) };
        let outcome = match (&step.work, attempt.outcome.clone()) {
            (Work::Command(_), None) => self.await_command().await?,
            // The command's exit status may have been written since the outcome was recorded as unknown.
            (Work::Command(_), Some(unknown @ Outcome::Unknown(_))) => match self.await_command().await? {
                Outcome::Unknown(_) => unknown,
                known => known,
            },
            (Work::Command(_), Some(outcome)) => outcome,
            (Work::Cloud(operation), None) => self.await_operation(operation, attempt.handle.clone()).await?,
            // Somebody may have fixed the problem in the cloud's console.
            (Work::Cloud(operation), Some(recorded)) => match self.await_operation(operation, None).await? {
                Outcome::NotStarted if recorded != Outcome::Succeeded => recorded,
                outcome => outcome,
            },
        };
        self.record_attempt_outcome(step, outcome.clone()).await?;
        if self.resume_override == ResumeOverride::AssumeDone(step.key.clone()) {
            return Ok(Some(Proof::Assumed.into()));
        }
        let is_retry_requested = self.resume_override == ResumeOverride::Retry(step.key.clone());
        match outcome {
            Outcome::Succeeded => {
                let timeout =
                    if is_retry_requested { self.short_timeout() } else { self.timeouts.step_timeout };
                match self.confirm_success(step, timeout).await? {
                    Ok(done) => Ok(Some(done)),
                    Err(_) if is_retry_requested => Ok(None),
                    Err(halt) => Err(halt),
                }
            }
            // A failed cloud operation must be sent again, even if its nodes look healthy.
            _ if is_retry_requested || step.command().is_none() => Ok(None),
            Outcome::Unknown(why) => self.recover_unknown(step, &attempt, why).await,
            Outcome::Failed(why) | Outcome::Refused(why) => self.recover_failed(step, why).await,
            Outcome::NotStarted => Ok(None),
        }
    }

    /// A failed command is retried. If the cluster shows its target despite the failure, the run halts, since only a
    /// person can tell what was left undone.
    async fn recover_failed(&mut self, step: &Step, why: String) -> Result<Option<Done>, Stop> {
        let Ok(done) = self.shows_target(step).await? else {
            return self.wait_for_leftover_processes().await.map(|()| None);
        };
        // A command that exited with 0 is recorded as failed if its node did not reach the target in time. That step is
        // now done.
        if !self.is_retry() || self.poll_command().await == Some(Ok(Process::Ended(Outcome::Succeeded))) {
            self.has_changed_cluster = true;
            return Ok(Some(done));
        }
        Err(self.halt_for_failure_at_target(&why))
    }

    /// `before` is the attempt as this process found it.
    async fn recover_unknown(
        &mut self,
        step: &Step,
        before: &Attempt,
        why: String,
    ) -> Result<Option<Done>, Stop> {
        let process = self.poll_command().await;
        // The user has not been told about this exit yet, and its remote work may have been cut off only a moment
        // ago.
        let is_unreported = before.outcome.is_none() && matches!(process, Some(Ok(Process::Ended(_))));
        let may_run_elsewhere = before.was_left_running && process == Some(Ok(Process::Elsewhere));
        let is_repeatable =
            step.command().is_some_and(|command| command.definition.repeatable) && !may_run_elsewhere;
        match self.shows_target(step).await? {
            Ok(done) if !is_unreported => {
                self.wait_for_leftover_processes().await?;
                self.has_changed_cluster = true;
                Ok(Some(done))
            }
            Err(_) if is_repeatable && !is_unreported => {
                self.wait_for_leftover_processes().await.map(|()| None)
            }
            shown => Err(self.halt_for_outcome(Outcome::Unknown(why), shown.err().unwrap_or_default())),
        }
    }

    /// Waits for any process that the last attempt left behind. A script can end or be killed while the installer
    /// that it started keeps running.
    async fn wait_for_leftover_processes(&mut self) -> Result<(), Stop> {
        let output = self.run().attempt.as_ref().and_then(|attempt| attempt.output.clone());
        let mut poller = self.new_poller(Duration::ZERO, self.short_timeout().max(Duration::from_secs(1)));
        while let Some(output) =
            output.as_ref().filter(|output| self.backends.launcher.has_leftover_processes(output))
        {
            if self.poll(&mut poller, &["the processes left by its last attempt to end".into()]).await?
                == PollResult::TimedOut
            {
                let details = vec![format!("`fuser {output} {output}.lock` shows its processes")];
                return Err(self.halt(
                    "its last attempt has ended, but something that it started is still running",
                    details,
                    Advice::Decide,
                ));
            }
        }
        Ok(())
    }

    pub(super) async fn record_attempt_outcome(&mut self, step: &Step, outcome: Outcome) -> Result<(), Stop> {
        let has_changed =
            self.run().attempt.as_ref().is_some_and(|attempt| attempt.outcome.as_ref() != Some(&outcome));
        if has_changed { self.record(Event::Ended { step: step.key.clone(), outcome }).await } else { Ok(()) }
    }

    /// Handles the outcome of an action that has just ended. Only success lets the run go on.
    pub(super) async fn handle_outcome(&mut self, step: &Step, outcome: Outcome) -> Result<Done, Stop> {
        if outcome == Outcome::Succeeded {
            return self.confirm_success(step, self.timeouts.step_timeout).await?;
        }
        if step.command().is_none() || !outcome.may_have_changed_something() {
            return Err(self.halt_for_outcome(outcome, Vec::new()));
        }
        Err(match (self.shows_target(step).await?, outcome) {
            (Ok(_), Outcome::Failed(why)) => self.halt_for_failure_at_target(&why),
            (Ok(_), outcome) => self.halt_for_outcome(outcome, vec![AT_TARGET.to_owned()]),
            (Err(details), outcome) => self.halt_for_outcome(outcome, details),
        })
    }

    /// The inner error is the halt for an action that succeeded and whose target the cluster does not show.
    async fn confirm_success(&mut self, step: &Step, timeout: Duration) -> Result<Result<Done, Stop>, Stop> {
        match self.verify(step, timeout).await? {
            Ok(done) => {
                self.has_changed_cluster = true;
                self.has_touched_control_plane = step.may_move_api_server();
                Ok(Ok(if step.is_observable() { done } else { Done { proof: Proof::ExitCode, ..done } }))
            }
            Err(evidence) if !evidence.is_incomplete && step.command().is_some() => {
                let outcome = Outcome::Failed("its command exited with 0, but it is not done".into());
                self.record_attempt_outcome(step, outcome.clone()).await?;
                Ok(Err(self.halt_for_outcome(outcome, evidence.unmet)))
            }
            Err(evidence) => Ok(Err(self.halt_for_outcome(Outcome::Succeeded, evidence.unmet))),
        }
    }

    /// Checks whether the cluster shows the step's target. The inner error lists what is missing. This never succeeds
    /// for a step whose only proof is its exit code.
    async fn shows_target(&mut self, step: &Step) -> Result<Result<Done, Vec<String>>, Stop> {
        if !step.is_observable() {
            return Ok(Err(Vec::new()));
        }
        Ok(match self.verify(step, self.short_timeout()).await? {
            Ok(Done { proof: Proof::ExitCode, .. }) => Err(Vec::new()),
            verified => verified.map_err(|evidence| evidence.unmet),
        })
    }

    fn halt_for_failure_at_target(&self, why: &str) -> Stop {
        let details = format!("{AT_TARGET}, but whatever the command does after that may be missing");
        self.halt(why, vec![details], Advice::Decide)
    }

    fn halt_for_outcome(&self, outcome: Outcome, details: Vec<String>) -> Stop {
        match outcome {
            Outcome::Failed(why) | Outcome::Refused(why) => self.halt(why, details, Advice::Fix),
            Outcome::NotStarted => {
                let details = self.last_cloud_error.iter().cloned().chain(details).collect();
                self.halt("the cloud has no trace of the request", details, Advice::Resume)
            }
            Outcome::Unknown(why) => {
                self.halt(format!("its outcome is unknown: {why}"), details, Advice::Decide)
            }
            Outcome::Succeeded => self.halt(
                "the action succeeded, but the cluster does not show the step's target",
                details,
                Advice::Decide,
            ),
        }
    }

    /// Retries until the evidence is complete, so that a failed read is never taken to mean that the step is not
    /// done.
    async fn gather_complete_evidence(&mut self, step: &Step) -> Result<Evidence, Stop> {
        let mut poller = self.new_poller(Duration::ZERO, self.recovery_timeout());
        loop {
            let evidence = self.gather_evidence(step).await?;
            if !evidence.is_incomplete {
                return Ok(evidence);
            }
            if self.poll(&mut poller, &evidence.unmet).await? == PollResult::TimedOut {
                return Err(self.halt(
                    "there is no way to tell whether the step is already done",
                    evidence.unmet,
                    Advice::Fix,
                ));
            }
        }
    }
}
