//! Taking up a run that exists, and flying any run until it stops.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use holdshort_model::Plan;
use holdshort_model::run::{Gate, Look};
use holdshort_model::text::{all_of, printable, some_of};
use holdshort_runner::process::LocalProcesses;
use holdshort_runner::{
    Charter, Event, Holder, Journal, JournalError, Orders, Pilot, Run, Scope, State, Surroundings,
};

use super::console::{Console, Echo};
use super::edits::{can_be_amended, edits, redacted};
use super::live::Live;
use super::{Flags, Place};
use crate::Exit;
use crate::cli::{AbandonArgs, AccessArgs, RunArgs};
use crate::error::Error;
use crate::report::run::{Status, Way};
use crate::report::{Format, Layout};
use crate::{files, provider};

/// One command's dealings with a run.
pub struct Session<'a> {
    pub args: &'a RunArgs,
    pub place: Place,
    pub format: Format,
    /// Standard output is the command's, so the run's own state goes to standard error.
    pub is_line: bool,
    /// In place of the one that the run began in.
    pub directory: Option<PathBuf>,
}

/// The run with that number, or else the store's one unfinished run, or else its last.
pub async fn chosen(place: &Place, id: Option<u64>) -> Result<Journal, Error> {
    let catalog = place.catalog().await?;
    let unfinished: Vec<_> = catalog.runs.iter().filter(|run| !run.has_ended).collect();
    let run = match (id, unfinished.as_slice()) {
        (Some(id), _) => catalog.runs.iter().find(|run| run.id == id),
        (None, []) => catalog.runs.last(),
        (None, [only]) => Some(*only),
        (None, several) => {
            let listed = all_of(
                several.iter().map(|run| format!("--run {} for {}", run.id, run.charter.cluster.label())),
            );
            return Err(Error::usage(format!("{} has several unfinished runs; pass {listed}", place.name)));
        }
    };
    let run = run.ok_or_else(|| {
        let which = id.map(|id| format!(" {id}")).unwrap_or_default();
        Error::usage(format!(
            "there is no run{which} in {}; pass the --state that it was begun with",
            place.name
        ))
    })?;
    catalog.open(run).await.map_err(place.failure())
}

impl Session<'_> {
    pub fn console(&self) -> Result<Console, Error> {
        Console::new(match (self.is_line, self.format) {
            (true, Format::Text) => Echo::Stdout,
            _ if self.is_line || self.args.show_output => Echo::Stderr,
            _ => Echo::Nowhere,
        })
    }

    /// Nothing is started without a yes.
    pub fn confirm(&self, question: &str) -> Result<(), Error> {
        if self.args.yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(Error::usage("there is no terminal to ask on, and nothing was started; pass --yes"));
        }
        files::log(&format!("{} Type yes to do so.", printable(question)));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).map_err(Error::io("read the answer"))?;
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            Ok(())
        } else {
            Err(Error::usage("nothing was started"))
        }
    }

    /// Prints where the run stands, and returns the exit code for that.
    pub fn show(&self, journal: &Journal) -> Result<Exit, Error> {
        let mut way = Way::new(&self.place, Some(&self.args.access));
        way.add("--skip", &self.args.rules.skip);
        way.add("--directory", self.directory.iter().map(|directory| directory.display()));
        let status = Status::new(journal, &way, false);
        match (self.format, self.is_line) {
            (Format::Text, true) => files::log(status.render(Format::Text, Layout::PLAIN)?.trim_end()),
            (format, _) => files::print(&status.render(format, Layout::of_stdout())?)?,
        }
        Ok(Exit::of_run(journal.run()))
    }

    /// `given` is the plan that `apply` or `step` has at hand, with the secrets that the stored one lacks.
    pub async fn go_on(&self, mut journal: Journal, given: Option<Plan>) -> Result<Exit, Error> {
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
        let (orders, flags) = (self.orders(run)?, Flags::stored(&run.charter.flags)?.with(self.args)?);
        let directory = self.directory.as_ref().unwrap_or(&run.charter.directory);
        if !directory.is_dir() && !run.charter.plan.steps.is_empty() {
            return Err(Error::usage(format!(
                "the run's commands run in {}, which is not there; pass `resume --directory`",
                directory.display()
            )));
        }
        let is_asked = given.is_some() && !self.is_line;
        let live = connect(&run.charter, given, &flags, &self.args.access)?;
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

    pub(super) async fn pilot(
        &self,
        journal: &mut Journal,
        live: &Live,
        flags: &Flags,
        console: Console,
        orders: Orders,
    ) -> Result<Exit, Error> {
        let charter = &journal.run().charter;
        let context = self.args.access.context.first().or(charter.cluster.context.as_ref());
        let env = [
            ("KUBECONFIG", flags.kubeconfig.as_ref().map(Into::into)),
            ("HOLDSHORT_CONTEXT", context.map(Into::into)),
        ];
        let launcher = LocalProcesses::new(
            self.place.output.join(journal.id.to_string()),
            self.directory.clone().unwrap_or_else(|| charter.directory.clone()),
            env.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
        );
        let mut plan = charter.plan.clone();
        (plan.cluster.platform, plan.cluster.context) = (flags.platform, context.cloned());
        let cloud = provider::driver(&plan);
        let outside = Surroundings {
            gate: live,
            nodes: live,
            cloud: cloud.as_deref(),
            launcher: &launcher,
            host: &console,
        };
        let flown = Pilot::new(journal, outside, flags.pace()).fly(orders).await;
        drop(console);
        match flown {
            Ok(()) => return self.show(journal),
            Err(JournalError::Contested) => {
                files::log("Another process has taken the run over. This one starts nothing more.")
            }
            Err(error) => files::log(&printable(&format!(
                "{}. This process starts nothing more.",
                self.place.failure()(error)
            ))),
        }
        self.show(journal).map(|_| Exit::Halted)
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

pub async fn abandon(args: &AbandonArgs) -> Result<Exit, Error> {
    let place = Place::open(&args.state).await?;
    let mut journal = chosen(&place, args.which.id).await?;
    let charter = journal.run().charter.clone();
    let flags = Flags::stored(&charter.flags)?.with_access(&args.access)?;
    let (live, console) =
        (connect(&charter, Some(charter.plan.clone()), &flags, &args.access)?, Console::new(Echo::Nowhere)?);
    // The cluster may well be gone for good. This only keeps another one's nodes from being written to.
    if !journal.run().cordons.is_empty() {
        live.look(Look::Around(None)).await.ok();
    }
    let launcher = LocalProcesses::new(place.output.clone(), charter.directory, Vec::new());
    let outside =
        Surroundings { gate: &live, nodes: &live, cloud: None, launcher: &launcher, host: &console };
    let abandoned = match journal.acquire(Holder::this_process(), args.take_over).await {
        Ok(()) => Pilot::new(&mut journal, outside, flags.pace()).abandon().await,
        refused => refused,
    };
    drop(console);
    abandoned.or_else(|error| {
        if matches!(error, JournalError::Contested) { Ok(()) } else { Err(place.failure()(error)) }
    })?;
    let way = Way::new(&place, Some(&args.access));
    files::print(&Status::new(&journal, &way, false).render(args.which.format, Layout::of_stdout())?)?;
    Ok(if journal.run().has_ended() { Exit::Go } else { Exit::Halted })
}

fn connect(
    charter: &Charter,
    given: Option<Plan>,
    flags: &Flags,
    access: &AccessArgs,
) -> Result<Live, Error> {
    let mut plan = given.unwrap_or_else(|| {
        let mut stored = charter.plan.clone();
        for component in
            stored.components.iter_mut().filter(|component| charter.redacted.contains(&component.name))
        {
            component.url = None;
            files::log(&printable(&format!(
                "The URL of {} lost its secret in the journal, and is not probed again.",
                component.name
            )));
        }
        stored
    });
    for mirror in flags.lost_mirrors() {
        files::log(&printable(&format!(
            "The mirror of {mirror} lost its secret in the journal, so no download is probed; pass --mirror again."
        )));
    }
    plan.cluster.context = access.context.first().cloned().or(charter.cluster.context.clone());
    Ok(Live::new(plan, flags.clone(), flags.engine()?)?.bound_to(charter.cluster.uid.clone()))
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
