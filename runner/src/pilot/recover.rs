//! Observing comes first: what is done is not done again, and what is still running is waited for.

use std::time::Duration;

use super::verify::{Done, Evidence};
use super::wait::{Reading, Stop};
use super::{Orders, Pilot};
use crate::process::Process;
use crate::{Advice, Event, Outcome, Proof, Step, Work};

impl Pilot<'_> {
    /// For a step that this run has not started. `None` if it is to be done.
    pub(super) async fn observe_first(&mut self, step: &Step) -> Result<Option<Done>, Stop> {
        if self.orders == Orders::AssumeDone(step.key.clone()) {
            return Ok(Some(Proof::Assumed.into()));
        }
        if !step.is_observable() {
            let key = (self.run().hop.to.clone(), step.key.clone());
            return Ok(self.run().charter.inherited.contains(&key).then(|| Proof::EarlierRun.into()));
        }
        let is_said_done = match &step.work {
            Work::Cloud(operation) => self.follow(operation, None).await? == Outcome::Succeeded,
            Work::Command(_) => match self.examine_fully(step).await? {
                Evidence { is_needless: true, .. } => return Ok(Some(Proof::NodeGone.into())),
                evidence if evidence.lacks.is_empty() => return Ok(Some(Proof::Found.into())),
                evidence => evidence.is_vouched_for,
            },
        };
        if !is_said_done || self.orders == Orders::Retry(step.key.clone()) {
            return Ok(None);
        }
        match self.verify(step, self.briefly()).await? {
            Ok(_) => Ok(Some(Proof::Found.into())),
            Err(evidence) => {
                let witness = if step.command().is_some() { "its `done` command" } else { "the cloud" };
                Err(self.halt(
                    format!("{witness} says that it is done, and the cluster does not"),
                    evidence.lacks,
                    Advice::Decide,
                ))
            }
        }
    }

    /// For the step that was started. `None` if it is to be tried again.
    pub(super) async fn recover(&mut self, step: &Step) -> Result<Option<Done>, Stop> {
        let Some(attempt) = self.run().attempt.clone() else { return Ok(None) };
        let may_run_elsewhere =
            attempt.was_left_running && self.process().await == Some(Ok(Process::Elsewhere));
        let outcome = match (&step.work, attempt.outcome) {
            // Its exit status may have turned up since, or somebody may have mended things in the cloud's console.
            (Work::Command(_), None | Some(Outcome::Unknown(_))) => self.await_command().await?,
            (Work::Cloud(operation), None) => self.follow(operation, attempt.handle).await?,
            (Work::Cloud(operation), Some(recorded)) => match self.follow(operation, None).await? {
                Outcome::NotStarted if recorded != Outcome::Succeeded => recorded,
                outcome => outcome,
            },
            (Work::Command(_), Some(outcome)) => outcome,
        };
        self.settle(outcome.clone()).await?;
        if self.orders == Orders::AssumeDone(step.key.clone()) {
            return Ok(Some(Proof::Assumed.into()));
        }
        let is_ordered = self.orders == Orders::Retry(step.key.clone());
        let is_repeatable =
            step.command().is_some_and(|command| command.spec.repeatable) && !may_run_elsewhere;
        match self.conclude(step, outcome, is_ordered).await? {
            Ok(done) => Ok(Some(done)),
            Err(_) if is_ordered => Ok(None),
            Err((Outcome::Failed(_) | Outcome::Refused(_) | Outcome::NotStarted, _)) => {
                self.outlast(attempt.output).await.map(|()| None)
            }
            Err((Outcome::Unknown(_), _)) if is_repeatable => Ok(None),
            Err((outcome, seen)) => Err(self.not_done(outcome, seen)),
        }
    }

    /// A script can end, or be killed, while the installer that it started goes on.
    async fn outlast(&mut self, output: Option<String>) -> Result<(), Stop> {
        let mut watch = self.watch(Duration::ZERO, self.briefly().max(Duration::from_secs(1)));
        while let Some(output) = output.as_ref().filter(|output| self.outside.launcher.lingers(output)) {
            if self.weigh(&mut watch, &["what its last try started to end".into()]).await?
                == Reading::OutOfPatience
            {
                let seen = vec![format!("`fuser {output} {output}.lock` shows its processes")];
                return Err(self.halt(
                    "its last try failed, but something that it started is still running",
                    seen,
                    Advice::Decide,
                ));
            }
        }
        Ok(())
    }

    pub(super) async fn settle(&mut self, outcome: Outcome) -> Result<(), Stop> {
        let is_news =
            self.run().attempt.as_ref().is_some_and(|attempt| attempt.outcome.as_ref() != Some(&outcome));
        if is_news { self.record(Event::Ended(outcome)).await } else { Ok(()) }
    }

    /// Holds an action that has ended against the cluster. If the step is not done, returns the outcome as it then
    /// stands, and what was seen.
    pub(super) async fn conclude(
        &mut self,
        step: &Step,
        outcome: Outcome,
        in_haste: bool,
    ) -> Result<Result<Done, (Outcome, Vec<String>)>, Stop> {
        let succeeded = outcome == Outcome::Succeeded;
        // A cloud that has failed must be asked again, however well its nodes look.
        if !succeeded && (!step.is_observable() || step.command().is_none()) {
            return Ok(Err((outcome, Vec::new())));
        }
        match self
            .verify(step, if succeeded && !in_haste { self.pace.step_timeout } else { self.briefly() })
            .await?
        {
            Ok(done) => {
                self.has_acted = true;
                Ok(Ok(if step.is_observable() { done } else { Done { proof: Proof::ExitCode, ..done } }))
            }
            Err(evidence) if succeeded && !evidence.is_blind && step.command().is_some() => {
                let outcome = Outcome::Failed("its command exited with 0, but it is not done".into());
                self.settle(outcome.clone()).await?;
                Ok(Err((outcome, evidence.lacks)))
            }
            Err(evidence) => Ok(Err((outcome, evidence.lacks))),
        }
    }

    pub(super) fn not_done(&self, outcome: Outcome, seen: Vec<String>) -> Stop {
        match outcome {
            Outcome::Failed(why) | Outcome::Refused(why) => self.halt(why, seen, Advice::Mend),
            Outcome::NotStarted => {
                let seen = self.doubt.iter().cloned().chain(seen).collect();
                self.halt("the cloud has no trace of the request", seen, Advice::Resume)
            }
            Outcome::Unknown(why) => {
                self.halt(format!("its outcome is unknown: {why}"), seen, Advice::Decide)
            }
            Outcome::Succeeded => {
                self.halt("it ended well, but the cluster does not show it done", seen, Advice::Decide)
            }
        }
    }

    /// Nothing is started on the strength of a look that failed.
    async fn examine_fully(&mut self, step: &Step) -> Result<Evidence, Stop> {
        let mut watch = self.watch(Duration::ZERO, self.patience());
        loop {
            let evidence = self.examine(step).await?;
            if !evidence.is_blind {
                return Ok(evidence);
            }
            if self.weigh(&mut watch, &evidence.lacks).await? == Reading::OutOfPatience {
                return Err(self.halt(
                    "it cannot be told whether it is done already",
                    evidence.lacks,
                    Advice::Mend,
                ));
            }
        }
    }
}
