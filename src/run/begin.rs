//! What `apply` and `step` share: finding the cluster's run if it has one, and beginning one if not.

use holdshort_checks::Engine;
use holdshort_model::run::{Gate, Look, View};
use holdshort_model::{Gap, Plan, Severity, Version};
use holdshort_runner::{Catalog, Charter, Holder, Hop, Identity, Journal, JournalError, Scope, State};

use super::edits::{edits, redacted};
use super::live::Live;
use super::{Flags, Session};
use crate::Exit;
use crate::error::Error;
use crate::files;
use crate::logins::Finder;

/// A plan, the cluster that it is for, and what the store knows of that cluster.
pub struct Beginning<'a> {
    session: &'a Session<'a>,
    /// As it was written, which is what a later command's plan is held against.
    written: Plan,
    /// With its context.
    pub plan: Plan,
    pub flags: Flags,
    pub live: Live,
    pub sight: Result<View, Gap>,
    cluster: Identity,
    catalog: Catalog,
}

/// A run that only needs to be recorded.
pub struct Start {
    pub charter: Charter,
    pub hop: Hop,
}

impl<'a> Beginning<'a> {
    /// With `from_file`, the plan never falls back on the current context.
    pub async fn new(
        session: &'a Session<'a>,
        written: Plan,
        from_file: bool,
        flags: Flags,
        engine: Engine,
    ) -> Result<Self, Error> {
        let (access, mut plan) = (&session.args.access, written.clone());
        // A kubeconfig's current context must not stand in for the one that the plan meant.
        if plan.provenance.is_unexpanded("cluster.context") && access.context.is_empty() {
            return Err(Error::usage(
                "the plan's context is an unexpanded variable; expand it, or pass --context",
            ));
        }
        Finder::new(access, from_file).login(&mut plan, true).await?.ok();
        plan.cluster.context = access.context.first().cloned().or(plan.cluster.context);
        let live = Live::new(plan.clone(), flags.clone(), engine)?;
        let (catalog, sight) = futures::join!(session.place.catalog(), live.look(Look::Whole));
        let cluster = Identity {
            name: plan.cluster.name.clone(),
            context: plan.cluster.context.clone(),
            server: live.login().await.ok().map(|login| login.server()),
            uid: sight.as_ref().ok().map(|view| view.uid.clone()),
        };
        Ok(Self { session, written, plan, flags, live, sight, cluster, catalog: catalog? })
    }

    pub async fn unfinished(&self) -> Result<Option<Journal>, Error> {
        self.catalog.unfinished(&self.cluster).await.map_err(self.session.place.failure())
    }

    /// The cluster's ended runs that had this target and pass `filter`, newest first.
    pub async fn earlier(&self, filter: impl Fn(&Charter) -> bool) -> Result<Vec<Journal>, Error> {
        let mut journals = Vec::new();
        for run in self.catalog.ended(&self.cluster) {
            let theirs = &run.charter.plan;
            if (theirs.action, &theirs.kubernetes.to) == (self.written.action, &self.written.kubernetes.to)
                && filter(&run.charter)
            {
                journals.push(self.catalog.open(run).await.map_err(self.session.place.failure())?);
            }
        }
        Ok(journals)
    }

    pub fn has_finished(&self, earlier: &Journal) -> bool {
        let run = earlier.run();
        matches!(run.state, State::Finished)
            && edits(&run.charter.plan, &self.written).is_ok_and(|edits| edits.is_empty())
    }

    /// A control-plane node that an abandoned run has lost still counts. Otherwise giving up and starting again would
    /// take the next one.
    async fn recall_lost_masters(&self, hop: &mut Hop) -> Result<(), Error> {
        let last = self.catalog.ended(&self.cluster).next();
        let Some(last) = last.filter(|run| {
            !hop.roster.is_empty() && !run.charter.cluster.has_another_uid(self.cluster.uid.as_deref())
        }) else {
            return Ok(());
        };
        let journal = self.catalog.open(last).await.map_err(self.session.place.failure())?;
        if matches!(journal.run().state, State::Abandoned) {
            for lost in hop.recall(&journal.run().hop, &self.session.args.retired) {
                files::log(&holdshort_model::text::printable(&format!(
                    "Run {} had the control-plane node {lost}, which is gone and counts as down. If it was removed for good, abandon this run and begin again with --retired {lost}.",
                    journal.id
                )));
            }
        }
        Ok(())
    }

    pub async fn start(
        &self,
        scope: Scope,
        route: Vec<Version>,
        mut hop: Hop,
        earlier: &[Journal],
    ) -> Result<Start, Error> {
        self.recall_lost_masters(&mut hop).await?;
        let warnings = self
            .sight
            .iter()
            .flat_map(|view| &view.problems)
            .filter(|problem| problem.severity < Severity::Blocker);
        let charter = Charter {
            cluster: self.cluster.clone(),
            scope,
            redacted: redacted(&self.written),
            plan: self.written.clone(),
            route,
            directory: std::env::current_dir().map_err(Error::io("find the working directory"))?,
            flags: serde_json::to_value(&self.flags)?,
            accepted: warnings
                .map(|problem| problem.id.clone())
                .chain(self.session.args.after_halt.accept.clone())
                .collect(),
            inherited: earlier.iter().flat_map(|journal| journal.run().by_word.clone()).collect(),
        };
        holdshort_runner::validate(&charter, &hop)?;
        Ok(Start { charter, hop })
    }

    /// Of two processes that begin a run of one cluster together, one is told that the other holds it.
    pub async fn fly(mut self, Start { charter, hop }: Start) -> Result<Exit, Error> {
        let (place, console) = (&self.session.place, self.session.console()?);
        let mut journal = loop {
            let (id, holder) = (self.catalog.next_id(), Holder::this_process());
            match Journal::begin(place.store.clone(), id, holder, charter.clone(), hop.clone()).await {
                Err(JournalError::Contested) => self.catalog = place.catalog().await?,
                begun => break begun.map_err(place.failure())?,
            }
            let ended = self.catalog.ended(&self.cluster).find(|run| run.id >= id);
            let rival = match (self.unfinished().await?, ended) {
                (None, Some(ended)) => Some(self.catalog.open(ended).await.map_err(place.failure())?),
                (unfinished, _) => unfinished,
            };
            if let Some(rival) = rival {
                files::log(
                    "Another process began a run of this cluster meanwhile. This one has started nothing.",
                );
                self.session.show(&rival)?;
                return Ok(Exit::Halted);
            }
        };
        files::log(&holdshort_model::text::printable(&format!(
            "Run {} has begun. Its journal is in {}.",
            journal.id, place.name
        )));
        let live = self.live.bound_to(charter.cluster.uid);
        self.session.pilot(&mut journal, &live, &self.flags, console, Default::default()).await
    }
}
