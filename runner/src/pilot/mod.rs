//! Takes a run from wherever its journal stands to its end, or to a halt. A first run and a resumed one are the
//! same code: each step is observed, gated, recorded, done, waited for, verified and recorded again.

mod act;
mod cordon;
mod gate;
mod recover;
mod verify;
mod wait;

use std::time::Duration;

use futures::future::BoxFuture;
use holdshort_model::run::{Driver, Gate, NodeDriver, Problem};

use self::wait::Stop;
use crate::process::Launcher;
use crate::{Advice, Entry, Event, Halt, Hop, Journal, JournalError, Run, StepKey};

/// The clock, and the person at the keyboard.
pub trait Host: Send + Sync {
    /// Since any fixed moment. It never goes back.
    fn elapsed(&self) -> Duration;

    fn sleep(&self, time: Duration) -> BoxFuture<'_, ()>;

    /// Ready once the user has asked the run to stop, and from then on.
    fn interruption(&self) -> BoxFuture<'_, ()>;

    fn recorded(&self, entry: &Entry, run: &Run);

    fn waiting(&self, step: Option<&StepKey>, what: &str);
}

#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub gate: &'a dyn Gate,
    pub nodes: &'a dyn NodeDriver,
    pub cloud: Option<&'a dyn Driver>,
    pub launcher: &'a dyn Launcher,
    pub host: &'a dyn Host,
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// How long what is good must stay good.
    pub settle: Duration,
    /// For each of a step's drain, action and verification.
    pub step_timeout: Duration,
}

/// What the user says of the step that the run had stopped at, and of no later one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Orders {
    #[default]
    None,
    Retry(StepKey),
    AssumeDone(StepKey),
}

/// Needs the lease, and releases it unless the journal cannot be written.
pub struct Pilot<'a> {
    journal: &'a mut Journal,
    outside: Surroundings<'a>,
    pace: Pace,
    orders: Orders,
    at: Option<StepKey>,
    last_write: Duration,
    /// The cluster has been changed just now, and deserves time to recover.
    has_acted: bool,
    /// Those of the last whole view that are not accepted.
    problems: Vec<Problem>,
    /// Why the last request to the cloud may not have arrived.
    doubt: Option<String>,
}

impl<'a> Pilot<'a> {
    pub fn new(journal: &'a mut Journal, outside: Surroundings<'a>, pace: Pace) -> Self {
        let last_write = outside.host.elapsed();
        Self {
            journal,
            outside,
            pace,
            orders: Orders::None,
            at: None,
            last_write,
            has_acted: false,
            problems: Vec::new(),
            doubt: None,
        }
    }

    /// `Ok` when the journal says how it ended: finished, or halted.
    pub async fn fly(mut self, orders: Orders) -> Result<(), JournalError> {
        self.orders = orders;
        let flown = self.hops().await;
        self.land(flown).await
    }

    /// Ends the run for good. A cordon that cannot be lifted stays in the state, for the user to be told of.
    pub async fn abandon(mut self) -> Result<(), JournalError> {
        let abandoned = async {
            self.at = self.run().attempt.as_ref().map(|attempt| attempt.step.clone());
            if self.command_is_running().await {
                return Err(self.halt("its command is still running", Vec::new(), Advice::StillRunning));
            }
            for node in self.run().cordons.clone() {
                self.try_uncordon(&node).await?.ok();
            }
            self.record(Event::Abandoned).await
        };
        let abandoned = abandoned.await;
        self.land(abandoned).await
    }

    fn run(&self) -> &Run {
        self.journal.run()
    }

    async fn hops(&mut self) -> Result<(), Stop> {
        loop {
            while !self.run().hop_is_done {
                self.pending_steps().await?;
            }
            let Some(next) = self.run().next_hop().cloned() else {
                return self.record(Event::Finished).await;
            };
            let (view, operations) = self.clear(&next).await?;
            self.record(Event::HopBegan(Hop::new(Some(next), Some(&view), operations))).await?;
        }
    }

    /// Returns early when the list of steps has changed.
    async fn pending_steps(&mut self) -> Result<(), Stop> {
        let revision = self.run().revision;
        for step in self.run().pending() {
            self.at = Some(step.key.clone());
            self.restore_cordons(step.key.node.as_deref()).await?;
            let done = match self.run().attempt {
                Some(_) => self.recover(&step).await?,
                None => self.observe_first(&step).await?,
            };
            let done = match done {
                Some(done) => done,
                None => self.try_step(&step).await?,
            };
            self.record(Event::Done { step: step.key, proof: done.proof, replacement: done.replacement })
                .await?;
            self.orders = Orders::None;
            if self.run().revision != revision {
                return Ok(());
            }
        }
        self.at = None;
        self.restore_cordons(None).await?;
        let closed = self.close_hop().await?;
        self.record(closed).await
    }

    async fn land(&mut self, flown: Result<(), Stop>) -> Result<(), JournalError> {
        let halt = match flown {
            Ok(()) => return Ok(()),
            Err(Stop::Halt(halt)) => *halt,
            Err(Stop::Interrupted) => self.stopped_by("it was interrupted".into(), Advice::Resume).await,
            // The store may be back by now, and the lease can then be released.
            Err(Stop::Journal(error @ (JournalError::Write(_) | JournalError::Illegal(_)))) => {
                // The write that seemed to fail may be there, and the next one takes it in.
                match self.write(Event::Heartbeat).await {
                    Err(JournalError::Illegal(_)) if self.run().has_ended() => return Ok(()),
                    written => written?,
                }
                self.stopped_by(error.to_string(), Advice::Mend).await
            }
            Err(Stop::Journal(error)) => return Err(error),
        };
        self.spare_cordons().await?;
        self.write(Event::Halted(halt)).await
    }

    /// A halt that is no fault of the step's. What it started is left to run.
    async fn stopped_by(&self, reason: String, otherwise: Advice) -> Halt {
        let is_with_cloud = self
            .run()
            .attempt
            .as_ref()
            .is_some_and(|attempt| attempt.output.is_none() && attempt.outcome.is_none());
        let advice =
            if is_with_cloud || self.command_is_running().await { Advice::StillRunning } else { otherwise };
        Halt { step: self.at.clone(), reason, seen: Vec::new(), advice }
    }
}
