//! The library, called in this process as a program that embeds it would. Nothing here has a terminal.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use holdshort::model::report::{Report, Verdict};
use holdshort::{
    AccessOptions, ApplyOptions, CheckOptions, Entry, Error, Holdshort, Observer, ReportFormat,
    ResumeOptions, Run, RunObserver, RunOutcome, SnapshotOptions, Status, Supervisor, describe_event,
};
use serde_json::json;

use super::{ALL, World};

/// Keeps a line for everything that it is told.
#[derive(Clone, Default)]
struct Recorder(Arc<Mutex<Vec<String>>>);

impl Recorder {
    fn add(&self, line: String) {
        self.0.lock().unwrap().push(line);
    }

    fn has(&self, text: &str) -> bool {
        self.0.lock().unwrap().iter().any(|line| line.contains(text))
    }
}

impl Observer for Recorder {
    fn notice(&self, message: &str) {
        self.add(message.to_owned());
    }

    fn preflight(&self, report: &Report) -> Result<(), Error> {
        self.add(format!("the preflight says {}", report.verdict));
        Ok(())
    }

    fn executing(&self) -> Result<Box<dyn RunObserver>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn status(&self, status: &Status) -> Result<(), Error> {
        self.add(status.to_text()?);
        Ok(())
    }
}

impl RunObserver for Recorder {
    fn recorded(&self, entry: &Entry, _: &Run) {
        self.add(format!("event: {}", describe_event(&entry.event).unwrap_or_default()));
    }
}

struct Refuses;

impl Observer for Refuses {
    fn confirm(&self, _: &str) -> Result<(), Error> {
        Err(Error::usage("not today"))
    }
}

/// The commands run in this process's directory and environment, so each step goes to the world's folder itself.
fn world() -> World {
    let world = World::new();
    let run = json!(["sh", "-c", "cd \"$0\" && . \"$1\"", world.shell.path(""), world.shell.path("upgrade")]);
    let steps = [("masters", "control-plane"), ("workers", "workers")]
        .map(|(id, each)| json!({"id": id, "for_each": each, "run": run}));
    world.plan(json!({"steps": steps}));
    world.shell.write("kubeconfig", world.cluster.kubeconfig());
    world
}

fn access(world: &World) -> AccessOptions {
    let mut access = AccessOptions::default();
    access.kubeconfig = Some(world.shell.path("kubeconfig"));
    access
}

fn apply_options(world: &World) -> ApplyOptions {
    let mut options = ApplyOptions::default();
    options.plan.files = vec![world.shell.path("plan.json")];
    options.run.access = access(world);
    options.run.state = Some(world.shell.path("state").display().to_string());
    options.run.settle = Some(Duration::ZERO);
    options.run.step_timeout = Some(Duration::from_secs(20));
    options
}

/// The mock server has a runtime of its own, which cannot start inside another, so the tests are not async.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Runtime::new().unwrap().block_on(future)
}

fn holdshort() -> Holdshort {
    Holdshort::new().supervisor(Supervisor::Program(env!("CARGO_BIN_EXE_holdshort").into()))
}

#[test]
fn a_program_checks_a_cluster_and_its_snapshot() {
    let world = world();
    let mut check = CheckOptions::default();
    check.access = access(&world);
    check.plan.to = Some("1.34.3".into());
    assert_eq!(block_on(holdshort().check(check.clone())).unwrap().verdict, Verdict::Go);

    let mut snapshot = SnapshotOptions::default();
    (snapshot.plan, snapshot.access, snapshot.output) =
        (check.plan, check.access, world.shell.path("facts.json"));
    assert_eq!(block_on(holdshort().snapshot(snapshot)).unwrap(), Verdict::Go);

    let mut replay = CheckOptions::default();
    (replay.snapshot, replay.plan.to) = (Some(world.shell.path("facts.json")), Some("1.35.0".into()));
    let report = block_on(holdshort().check(replay)).unwrap();
    assert_eq!(report.verdict, Verdict::NoGo);
    assert!(ReportFormat::Text.render(&report).unwrap().contains("[version/skipped-minor]"));
}

#[test]
fn a_program_runs_a_plan_of_commands_and_resumes_it() {
    let (world, recorder) = (world(), Recorder::default());
    let holdshort = holdshort().observer(Arc::new(recorder.clone()));
    world.on("worker-0", "exit 1");
    // A task of its own shows that the future is `Send`.
    let (for_task, options) = (holdshort.clone(), apply_options(&world));
    let outcome =
        block_on(async { tokio::spawn(async move { for_task.apply(options).await }).await }).unwrap();
    assert_eq!(outcome.unwrap(), RunOutcome::Halted);
    assert_eq!(world.ran(), ALL[..4]);
    for told in ["the preflight says GO", "Run 1 has begun", "event: masters", "HALTED"] {
        assert!(recorder.has(told), "{told} is not in {:#?}", recorder.0);
    }

    world.on("worker-0", "");
    let mut resume = ResumeOptions::default();
    resume.run = apply_options(&world).run;
    assert_eq!(block_on(holdshort.resume(resume)).unwrap(), RunOutcome::Finished);
    assert_eq!(world.ran()[4..], ALL[3..]);
}

#[test]
fn nothing_runs_without_consent_or_with_options_that_contradict() {
    let world = world();
    let refused = block_on(holdshort().observer(Arc::new(Refuses)).apply(apply_options(&world)));
    assert_eq!(refused.unwrap_err().to_string(), "not today");

    let mut dry_run = apply_options(&world);
    dry_run.run.dry_run = true;
    assert_eq!(block_on(holdshort().apply(dry_run)).unwrap(), RunOutcome::DryRun);

    let mut endless = apply_options(&world);
    endless.run.access.timeout = Some(Duration::MAX);
    assert!(block_on(holdshort().apply(endless)).unwrap_err().to_string().contains("at most a day"));

    let mut both = apply_options(&world);
    (both.run.after_halt.retry, both.run.after_halt.assume_done) = (true, true);
    assert!(block_on(holdshort().apply(both)).unwrap_err().to_string().contains("cannot be given with"));

    let mut snapshot = SnapshotOptions::default();
    (snapshot.access, snapshot.fleet.all_contexts) = (access(&world), true);
    snapshot.access.context = vec!["lab".into()];
    assert!(
        block_on(holdshort().snapshot(snapshot)).unwrap_err().to_string().contains("cannot be given with")
    );
    assert!(world.ran().is_empty());
}

#[test]
fn an_error_keeps_its_cause() {
    let mut options = CheckOptions::default();
    options.plan.files = vec!["no-such-plan.yaml".into()];
    let error = block_on(holdshort().check(options)).err().unwrap();
    let cause = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!(cause.kind(), std::io::ErrorKind::NotFound);
}
