//! One try of a step. Nothing starts until its intent is stored.

use std::collections::BTreeSet;
use std::time::Duration;

use holdshort_model::run::{Driver, Look, Operation, Part, Refusal, Standing};

use super::Pilot;
use super::gate::Passage;
use super::verify::Done;
use super::wait::{LOOKS, Reading, Stop};
use crate::process::{Invocation, Process};
use crate::{Advice, Command, Event, Member, Outcome, Step, Work};

impl<'a> Pilot<'a> {
    pub(super) async fn try_step(&mut self, step: &Step) -> Result<Done, Stop> {
        let passage = self.gate(step).await?;
        let had = self.system_pods(step, &passage).await?;
        if let Passage::Open(view) = &passage
            && let Some(node) = step.cordoned().and_then(|name| view.node(name))
        {
            self.cordon(node).await?;
            // Pods never finish terminating on a node whose kubelet is silent.
            if node.ready {
                self.drain(&node.name).await?;
            }
        }
        // The drain and the search for downloads take time, in which another master may have gone.
        if matches!(passage, Passage::Open(_)) {
            self.require_quorum(step).await?;
        }
        self.unless_interrupted()?;
        let outcome = match &step.work {
            Work::Command(command) => self.run_command(step, command, had).await?,
            Work::Cloud(operation) => self.run_operation(step, operation, had).await?,
        };
        self.settle(outcome.clone()).await?;
        self.conclude(step, outcome, false).await?.map_err(|(outcome, seen)| self.not_done(outcome, seen))
    }

    /// Those that serve on the step's node now, or on every node of its pool.
    async fn system_pods(&mut self, step: &Step, passage: &Passage) -> Result<BTreeSet<String>, Stop> {
        let (Passage::Open(view) | Passage::Rescue(view)) = passage else { return Ok(BTreeSet::new()) };
        if let Work::Cloud(Operation { part: Part::Pool(pool), .. }) = &step.work {
            let nodes = self
                .see(Look::Whole)
                .await?
                .nodes
                .into_iter()
                .filter(|node| node.in_plan && node.pool == *pool);
            return Ok(nodes.map(|node| node.serving).reduce(|all, more| &all & &more).unwrap_or_default());
        }
        Ok(step
            .key
            .node
            .as_ref()
            .and_then(|name| view.node(name))
            .map(|node| node.serving.clone())
            .unwrap_or_default())
    }

    async fn run_command(
        &mut self,
        step: &Step,
        command: &Command,
        had: BTreeSet<String>,
    ) -> Result<Outcome, Stop> {
        let token = new_token();
        let name = format!("{}-{token}", self.run().next_number);
        let output = self
            .outside
            .launcher
            .reserve(&name)
            .await
            .map_err(|why| self.halt(why, Vec::new(), Advice::Mend))?;
        self.record(Event::Intent { step: step.key.clone(), token, output: Some(output.clone()), had })
            .await?;
        match self
            .outside
            .launcher
            .start(&output, self.invocation(step, &command.spec.run, step.member()))
            .await
        {
            Ok(()) => self.await_command().await,
            Err(why) => Ok(Outcome::Refused(why)),
        }
    }

    pub(super) fn invocation(&self, step: &Step, argv: &[String], node: Option<&Member>) -> Invocation {
        let run = self.run();
        let env = [
            ("HOLDSHORT_STEP", Some(step.key.id.clone())),
            ("HOLDSHORT_NODE", node.map(|node| node.name.clone())),
            ("HOLDSHORT_POOL", node.map(|node| node.pool.clone())),
            ("HOLDSHORT_TO", run.hop.to.as_ref().map(ToString::to_string)),
        ];
        let env = env.into_iter().map(|(name, value)| (name, value.unwrap_or_default()));
        Invocation { argv: argv.to_vec(), env: env.collect() }
    }

    /// `None` where no command was started.
    pub(super) async fn process(&self) -> Option<Result<Process, String>> {
        Some(self.outside.launcher.poll(self.run().attempt.as_ref()?.output.as_ref()?).await)
    }

    /// One that cannot be looked at may be.
    pub(super) async fn command_is_running(&self) -> bool {
        let is_open = self
            .run()
            .attempt
            .as_ref()
            .is_some_and(|attempt| matches!(attempt.outcome, None | Some(Outcome::Unknown(_))));
        is_open && matches!(self.process().await, Some(Ok(Process::Running) | Err(_)))
    }

    /// For a command that this process started, and for one that outlived another.
    pub(super) async fn await_command(&mut self) -> Result<Outcome, Stop> {
        let output =
            self.run().attempt.as_ref().and_then(|attempt| attempt.output.clone()).unwrap_or_default();
        let mut watch = self.watch(Duration::ZERO, self.pace.step_timeout);
        loop {
            let state = match self.outside.launcher.poll(&output).await {
                Ok(Process::Succeeded) => return Ok(Outcome::Succeeded),
                Ok(Process::Failed(why)) => return Ok(Outcome::Failed(why)),
                Ok(Process::Vanished) => {
                    return Ok(Outcome::Unknown("its command left no exit status".into()));
                }
                Ok(Process::Elsewhere) => {
                    return Ok(Outcome::Unknown("its command was started on another machine".into()));
                }
                Ok(Process::Running) => "its command to end".to_owned(),
                Err(why) => why,
            };
            if self.weigh(&mut watch, &[state]).await? == Reading::OutOfPatience {
                return match self.outside.launcher.end(&output).await {
                    true => Ok(Outcome::Failed(
                        "its command did not end within --step-timeout, and was killed".into(),
                    )),
                    false => {
                        let seen = vec![format!("`fuser {output} {output}.lock` shows its processes")];
                        Err(self.halt(
                            "its command, which an earlier process started, is still running",
                            seen,
                            Advice::StillRunning,
                        ))
                    }
                };
            }
        }
    }

    async fn run_operation(
        &mut self,
        step: &Step,
        operation: &Operation,
        had: BTreeSet<String>,
    ) -> Result<Outcome, Stop> {
        let cloud = self.cloud()?;
        self.doubt = None;
        // Should a request that left no trace have arrived after all, its token makes the two one.
        let lost = self.run().attempt.as_ref().filter(|attempt| attempt.outcome == Some(Outcome::NotStarted));
        let token = lost.map_or_else(new_token, |attempt| attempt.token.clone());
        self.record(Event::Intent { step: step.key.clone(), token: token.clone(), output: None, had })
            .await?;
        match cloud.start(operation, &token).await {
            Ok(handle) => self.follow(operation, handle).await,
            Err(Refusal::Certain(why)) => Ok(Outcome::Refused(why)),
            Err(Refusal::Doubtful(gap)) => {
                self.doubt = Some(gap.to_string());
                self.follow(operation, None).await
            }
        }
    }

    /// Waits until the cloud is doing nothing to this part of the cluster.
    pub(super) async fn follow(
        &mut self,
        operation: &Operation,
        mut handle: Option<String>,
    ) -> Result<Outcome, Stop> {
        let cloud = self.cloud()?;
        let is_open = self.run().attempt.as_ref().is_some_and(|attempt| attempt.outcome.is_none());
        let (mut watch, mut failures) = (self.watch(Duration::ZERO, self.pace.step_timeout), 0);
        // A cloud's reads lag behind its writes, so a request that was just sent may not show yet.
        let mut lag = self.watch(Duration::ZERO, self.briefly());
        loop {
            let recorded = self.run().attempt.as_ref().and_then(|attempt| attempt.handle.as_ref());
            if let Some(handle) = handle.clone().filter(|handle| is_open && Some(handle) != recorded) {
                self.record(Event::Following { handle }).await?;
            }
            let standing = self.read(cloud.observe(operation, handle.as_deref())).await?;
            failures = if standing.is_err() { failures + 1 } else { 0 };
            let state = match standing {
                Ok(Standing::Done) => return Ok(Outcome::Succeeded),
                Ok(Standing::Failed(why)) => return Ok(Outcome::Failed(why)),
                Ok(Standing::NotStarted) => {
                    if is_open
                        && self.weigh(&mut lag, &["the request to show".into()]).await? == Reading::LookAgain
                    {
                        continue;
                    }
                    return Ok(Outcome::NotStarted);
                }
                Ok(Standing::Running { detail, handle: found }) => {
                    handle = handle.or(found);
                    detail
                }
                Err(gap) if failures >= LOOKS && !crate::quorum::is_away(&gap) => {
                    return Err(self.halt("the cloud cannot be asked", vec![gap.to_string()], Advice::Mend));
                }
                Err(gap) => gap.to_string(),
            };
            let seen = vec![state];
            if self.weigh(&mut watch, &seen).await? == Reading::OutOfPatience {
                return Err(self.halt(
                    "the cloud was not seen to finish within --step-timeout",
                    seen,
                    Advice::StillRunning,
                ));
            }
        }
    }

    fn cloud(&self) -> Result<&'a dyn Driver, Stop> {
        self.outside.cloud.ok_or_else(|| {
            self.halt("this build of holdshort cannot reach that cloud", Vec::new(), Advice::Mend)
        })
    }
}

/// EKS wants 33 to 126 characters, and Azure a UUID.
fn new_token() -> String {
    uuid::Uuid::new_v4().to_string()
}
