//! Checks that control-plane nodes are alive. Before one is changed, every other one must send a new heartbeat. No flag
//! overrides this.

use std::collections::BTreeMap;
use std::time::Duration;

use holdshort_model::run::{Heartbeat, NodeView, SignOfLife, View, ViewScope};
use holdshort_model::text::join_with_commas;

use super::Executor;
use super::gate::GateFailure;
use super::wait::{PollResult, Stop};
use crate::quorum::{self, QuorumStatus};
use crate::{Event, Step};

/// Tracks the step's own control-plane node from the moment that it first looks healthy.
pub struct RecoveryTracker {
    since: Duration,
    heartbeat: Heartbeat,
}

impl Executor<'_> {
    /// The last check before a node is cordoned or a step is started. It ignores general health, since a drain
    /// disturbs that for a time.
    pub(super) async fn require_safe_to_touch(&mut self, step: &Step) -> Result<(), Stop> {
        self.require_quorum(step, ViewScope::ControlPlaneAnd(step.key.node.as_deref())).await?;
        // The lock is written before the liveness check, because no node can renew its Lease while etcd refuses
        // writes.
        self.require_lock(None).await?;
        if !step.may_touch_control_plane_node() {
            return Ok(());
        }
        let step_node =
            quorum::own_node(&self.run().hop, step).filter(|_| self.is_retry() || step.key.node.is_some());
        let step_node = step_node.map(str::to_owned);
        self.require_liveness(|node| Some(&node.name) != step_node.as_ref()).await?;
        // Only a full view reads the pods of etcd and the API servers consistently.
        self.require_quorum(step, ViewScope::Whole).await
    }

    async fn require_quorum(&mut self, step: &Step, scope: ViewScope<'_>) -> Result<(), Stop> {
        let mut poller = self.new_poller(Duration::ZERO, self.short_timeout());
        loop {
            let view = self.observe_with_retry(scope).await?;
            let QuorumStatus::Degraded(down) = self.quorum_status(&view, Some(step)) else { return Ok(()) };
            if self.poll(&mut poller, &down).await? == PollResult::TimedOut {
                return Err(self.gate_failed("", &GateFailure::Quorum(down)));
            }
        }
    }

    /// Requires a new heartbeat from each control-plane node that `is_required` selects. The nodes are selected again
    /// after each wait, since a node that sent none may have been replaced under another name.
    pub(super) async fn require_liveness(
        &mut self,
        is_required: impl Fn(&NodeView) -> bool,
    ) -> Result<(), Stop> {
        let mut poller = self.new_poller(Duration::ZERO, self.recovery_timeout());
        let (began, mut earlier) = (self.backends.frontend.elapsed(), None);
        let signs = loop {
            let view = self.observe_with_retry(ViewScope::ControlPlaneAnd(None)).await?;
            let nodes = Vec::from_iter(
                view.control_plane().filter(|node| is_required(node)).map(|node| node.name.clone()),
            );
            let is_out_of_time = self.backends.frontend.elapsed().saturating_sub(began) >= poller.timeout;
            if let Some((_, silent)) = earlier.filter(|(before, _)| *before == nodes && is_out_of_time) {
                return Err(self.gate_failed("", &GateFailure::Quorum(silent)));
            }
            match self.await_liveness(&nodes).await? {
                Ok(signs) => break signs,
                Err(silent) => {
                    self.poll(&mut poller, &silent).await?;
                    earlier = Some((nodes, silent));
                }
            }
        };
        let mut by_sign: BTreeMap<SignOfLife, Vec<String>> = BTreeMap::new();
        for (node, sign) in signs {
            by_sign.entry(sign).or_default().push(node);
        }
        for (sign, nodes) in by_sign {
            self.note(sign.describe(&join_with_commas(nodes))).await?;
        }
        Ok(())
    }

    /// Waits until each node has sent a heartbeat since this call began, allowing as long as a healthy node may take.
    /// On a timeout, the inner error describes the nodes that sent none.
    pub(super) async fn await_liveness(
        &mut self,
        nodes: &[String],
    ) -> Result<Result<BTreeMap<String, SignOfLife>, Vec<String>>, Stop> {
        let mut poller = self.new_poller(Duration::ZERO, Duration::ZERO);
        // Failed reads are counted separately, because they do not show that a node has stopped sending heartbeats.
        let mut failed_reads = self.new_poller(Duration::ZERO, Duration::ZERO);
        let began = self.backends.frontend.elapsed();
        let (mut first_heartbeats, mut signs) = (BTreeMap::new(), BTreeMap::new());
        while signs.len() < nodes.len() {
            let heartbeats = match self.interruptible(self.backends.gate.heartbeats(nodes)).await? {
                Ok(heartbeats) => heartbeats,
                Err(gap) => {
                    let details = vec![self.reword_if_restarting(gap).to_string()];
                    failed_reads.timeout = poller.timeout;
                    if self.poll(&mut failed_reads, &details).await? == PollResult::TimedOut {
                        return Ok(Err(details));
                    }
                    continue;
                }
            };
            let (now, mut silent) = (self.backends.frontend.elapsed(), Vec::new());
            for (node, heartbeat) in heartbeats {
                let (since, earlier) =
                    first_heartbeats.entry(node.clone()).or_insert((now, heartbeat.clone()));
                poller.timeout = poller.timeout.max(since.saturating_sub(began) + heartbeat.due_within());
                match heartbeat.sign_of_life(earlier, now.saturating_sub(*since)) {
                    Some(sign) => drop(signs.insert(node, sign)),
                    None if signs.contains_key(&node) => {}
                    None => silent.push(heartbeat.describe_silence(&node)),
                }
            }
            if self.poll(&mut poller, &silent).await? == PollResult::TimedOut {
                return Ok(Err(silent));
            }
        }
        Ok(Ok(signs))
    }

    /// The started step, if the control plane may be down because of it. Its retry is then a repair, and may skip the
    /// quorum gate.
    fn step_under_repair(&self) -> Option<&Step> {
        let (run, step) = (self.run(), self.current.as_ref()?);
        let attempt = run.attempt.as_ref().filter(|attempt| attempt.step == step.key)?;
        let is_unconfirmed = attempt.has_run && attempt.outcome.is_some() && !attempt.seen_healthy;
        let needs_quorum_gate = step.command().is_some() && !run.spec.is_create();
        (is_unconfirmed && needs_quorum_gate && quorum::may_have_stopped_the_api_server(&run.hop, step))
            .then_some(step)
    }

    /// Called with every view of the cluster. Records when the step's node has been seen both healthy and alive.
    pub(super) async fn track_recovery(&mut self, view: &View) -> Result<(), Stop> {
        let Some(step) = self.step_under_repair() else {
            self.recovery = None;
            return Ok(());
        };
        let (key, step_node) = (step.key.clone(), quorum::own_node(&self.run().hop, step).map(str::to_owned));
        let heartbeat = match &step_node {
            None => Some(Heartbeat::Absent),
            Some(name) if view.node(name).is_some_and(|node| node.outage.is_none()) => {
                let heartbeats =
                    self.interruptible(self.backends.gate.heartbeats(std::slice::from_ref(name))).await?;
                let Ok(mut heartbeats) = heartbeats else { return Ok(()) };
                heartbeats.remove(name)
            }
            Some(_) => None,
        };
        let Some(heartbeat) = heartbeat else {
            self.recovery = None;
            return Ok(());
        };
        let (now, required_time) = (self.backends.frontend.elapsed(), self.required_healthy_time());
        let tracker =
            self.recovery.get_or_insert(RecoveryTracker { since: now, heartbeat: heartbeat.clone() });
        let waited = now.saturating_sub(tracker.since);
        if heartbeat.sign_of_life(&tracker.heartbeat, waited).is_some() && waited >= required_time {
            self.record(Event::SeenHealthy { step: key }).await?;
        }
        Ok(())
    }

    /// How long the node must stay healthy to count as recovered. With other control-plane nodes to protect, the
    /// first evidence is enough. A single node must stay healthy for a time, because if its API server then restarts,
    /// a retry must still count as a repair.
    fn required_healthy_time(&self) -> Duration {
        if self.run().hop.control_plane_size > 1 { Duration::ZERO } else { self.timeouts.settle }
    }

    /// Before a halt, waits to see whether the step's node has recovered. If the API server is down at the next
    /// `resume`, only this record shows whether a retry is a repair.
    pub(super) async fn await_recovery(&mut self) -> Result<(), Stop> {
        let mut poller = self.new_poller(Duration::ZERO, Duration::ZERO);
        let mut failed_reads = self.new_poller(Duration::ZERO, Duration::ZERO);
        if self.is_api_server_down {
            return Ok(());
        }
        while self.step_under_repair().is_some() {
            if let Err(gap) = self.try_observe(ViewScope::ControlPlaneAnd(None)).await? {
                if self.poll(&mut failed_reads, &[gap.to_string()]).await? == PollResult::TimedOut {
                    break;
                }
                // A failed read discards the heartbeat that was seen, so the node gets its full time again.
                poller = self.new_poller(Duration::ZERO, Duration::ZERO);
                continue;
            }
            let due_within = self
                .recovery
                .as_ref()
                .map(|recovery| recovery.heartbeat.due_within().max(self.required_healthy_time()));
            poller.timeout = due_within.unwrap_or_default();
            let awaited = ["the step's node to show whether it is alive".to_owned()];
            if self.step_under_repair().is_some()
                && self.poll(&mut poller, &awaited).await? == PollResult::TimedOut
            {
                break;
            }
        }
        Ok(())
    }
}
