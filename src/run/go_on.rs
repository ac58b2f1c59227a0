//! Taking up a run that exists.

use std::collections::BTreeSet;

use holdshort_model::Plan;
use holdshort_model::run::{Gate, Look};
use holdshort_model::text::{printable, some_of};
use holdshort_runner::{Charter, Event, Holder, Journal, JournalError, Orders, Run, Scope, State};

use super::edits::{can_be_amended, edits, redacted};
use super::{Flags, Live, Session};
use crate::error::Error;
use crate::report::run::Way;
use crate::{Exit, files};

impl Session<'_> {
    /// `given` is what `apply` or `step` has at hand: the plan, with the secrets that the stored one lacks, and its flags.
    pub async fn go_on(&self, mut journal: Journal, given: Option<(Plan, &Flags)>) -> Result<Exit, Error> {
        let (given, later) = given.unzip();
        let (args, run) = (&self.args.after_halt, journal.run());
        let amendment = given.as_ref().map(|given| self.amendment(&journal, given)).transpose()?.flatten();
        if run.has_ended() || self.args.dry_run || (matches!(run.state, State::Held(_)) && !args.take_over) {
            let exit = self.show(&journal)?;
            return match journal.run().state {
                State::Abandoned => Err(Error::usage(
                    "an abandoned run cannot be resumed; `holdshort apply` begins a new one",
                )),
                _ => Ok(exit),
            };
        }
        let (orders, mut flags) = (self.orders(run)?, Flags::stored(&run.charter.flags)?.with(self.args)?);
        later.into_iter().for_each(|later| flags.tighten(later));
        let directory = self.directory.as_ref().unwrap_or(&run.charter.directory);
        if !directory.is_dir() && !run.charter.plan.steps.is_empty() {
            return Err(Error::usage(format!(
                "the run's commands run in {}, which is not there; pass `resume --directory`",
                directory.display()
            )));
        }
        let is_asked = given.is_some() && !self.is_line;
        let live = Live::of_run(&run.charter, given, &flags, &self.args.access)?;
        require_same_cluster(&live, &journal).await?;
        if is_asked {
            let next = some_of(
                run.pending().iter().map(|step| step.key.to_string()).chain(["the last gate".to_owned()]),
            );
            files::log(&printable(&format!(
                "Run {} of this plan is unfinished. What is left: {next}.",
                journal.id
            )));
            self.confirm("Go on with it?")?;
        }
        let console = self.console()?;
        let accepted: BTreeSet<_> =
            args.accept.iter().filter(|id| !run.charter.accepted.contains(*id)).cloned().collect();
        let taken = async {
            journal.acquire(Holder::this_process(), args.take_over).await?;
            for event in amendment
                .into_iter()
                .chain((!accepted.is_empty()).then_some(Event::Accepted { problems: accepted }))
            {
                journal.append(event).await?;
            }
            Ok(())
        };
        match taken.await {
            Ok(()) => self.pilot(&mut journal, &live, &flags, console, orders).await,
            Err(JournalError::Contested) => self.show(&journal),
            Err(error) => Err(self.place.failure()(error)),
        }
    }

    fn orders(&self, run: &Run) -> Result<Orders, Error> {
        let halted_at = if let State::Halted(halt) = &run.state { halt.step.clone() } else { None };
        let args = &self.args.after_halt;
        match run.attempt.as_ref().map(|attempt| attempt.step.clone()).or(halted_at) {
            Some(step) if args.assume_done => Ok(Orders::AssumeDone(step)),
            Some(step) if args.retry => Ok(Orders::Retry(step)),
            None if args.assume_done => Err(Error::usage("--assume-done: the run has not stopped at a step")),
            _ => Ok(Orders::None),
        }
    }

    /// The event that takes an edited plan in. Without `--amend`, one is refused.
    fn amendment(&self, journal: &Journal, given: &Plan) -> Result<Option<Event>, Error> {
        let (run, way) = (journal.run(), Way::new(&self.place, Some(&self.args.access)));
        let edits = edits(&run.charter.plan, given)?;
        if edits.is_empty() {
            return Ok(None);
        }
        let amended = Charter { plan: given.clone(), ..run.charter.clone() };
        let keeps = |key: &holdshort_runner::StepKey| {
            holdshort_runner::steps(&amended, &run.hop).iter().any(|step| step.key == *key)
        };
        let dropped = run.attempt.as_ref().map(|attempt| &attempt.step).filter(|key| !keeps(key));
        let is_possible = edits.iter().all(|edit| can_be_amended(edit))
            && dropped.is_none()
            && (run.hop.operations.is_empty() || given.steps.is_empty());
        if is_possible && self.args.after_halt.amend {
            holdshort_runner::validate(&amended, &run.hop)?;
            return Ok(Some(Event::Amended { plan: Box::new(given.clone()), redacted: redacted(given) }));
        }
        let noun = if run.charter.scope == Scope::Line { "line" } else { "plan" };
        let amend = match is_possible {
            true => "To take the changes into the run, give this command again with --amend.".to_owned(),
            false => "--amend takes only changes to `components` and `steps`, and the step that was started must keep its id and its node.".to_owned(),
        };
        Err(Error::Explained {
            headline: format!(
                "run {} of {} is unfinished, and this is not its {noun}",
                journal.id,
                run.charter.cluster.label()
            ),
            lines: edits
                .iter()
                .map(|edit| format!("- {edit}"))
                .chain([
                    amend,
                    format!("To go on as it was: {}", way.command("resume", journal.id, &[])),
                    format!("To give it up: {}", way.command("abandon", journal.id, &[])),
                ])
                .collect(),
        })
    }
}

/// With its API server away, a cluster can be told only by its address.
async fn require_same_cluster(live: &Live, journal: &Journal) -> Result<(), Error> {
    let cluster = &journal.run().charter.cluster;
    let (Some(uid), Some(server)) = (&cluster.uid, &cluster.server) else { return Ok(()) };
    let found = match (live.look(Look::Around(None)).await, live.login().await) {
        (Ok(view), _) if view.uid != *uid => {
            format!("the cluster at {} has the UID {}", view.server, view.uid)
        }
        (Err(gap), Ok(login)) if login.server() != *server => {
            format!("this login is for {}, where {gap}", login.server())
        }
        _ => return Ok(()),
    };
    Err(Error::usage(format!(
        "run {} is of the cluster at {server} whose kube-system has the UID {uid}, but {found}; pass the right --context, or \
         abandon the run if its cluster is gone",
        journal.id
    )))
}
