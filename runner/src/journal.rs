//! Reads and appends the journal entries of one run. Each entry number can be written only once, which is how two
//! processes that compete for a run detect each other.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde::Deserialize;

use crate::migrate;
use crate::{Entry, Event, Holder, Hop, Run, RunSpec, State, StepKey, Store, StoreError};

pub(crate) const MAX_CONCURRENT_READS: usize = 32;
/// How many times a takeover is tried while the holder keeps writing.
const MAX_TAKEOVER_TRIES: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("cannot read the journal: {0}")]
    Read(StoreError),
    #[error("cannot write the journal: {0}")]
    Write(StoreError),
    #[error(
        "the journal of run {run} is damaged at entry {number}: {why}; it is left as it is: restore it from a \
         copy, or look at the cluster yourself and move runs/{run} out of the store"
    )]
    Damaged { run: u64, number: u64, why: String },
    #[error(
        "run {run} has journal format {found}, and this holdshort reads {format}; it is left as it is: upgrade holdshort",
        format = Entry::FORMAT
    )]
    Newer { run: u64, found: u32 },
    /// After this error, the journal's state shows who holds the run, or that it has ended.
    #[error("another process holds the run")]
    Contested,
    #[error("a bug in holdshort: an entry was not written because {0}")]
    Illegal(&'static str),
}

pub struct Journal {
    store: Arc<dyn Store>,
    pub id: u64,
    run: Run,
    entries: Vec<Entry>,
    writer: String,
}

impl Journal {
    /// Writes the first entry of a new run. Fails with `Contested` if a run with this number exists.
    pub async fn begin(
        store: Arc<dyn Store>,
        id: u64,
        holder: Holder,
        spec: RunSpec,
        hop: Hop,
    ) -> Result<Self, JournalError> {
        let writer = holder.id.clone();
        let entry = entry(0, &writer, Event::Began { holder, spec: Box::new(spec), hop });
        let run = Run::begin(&entry).map_err(JournalError::Illegal)?;
        match write(&*store, id, &entry).await? {
            None => Ok(Self { store, id, run, entries: vec![entry], writer }),
            Some(_) => Err(JournalError::Contested),
        }
    }

    /// `last` is the highest entry number that the store lists. Every entry up to it must exist.
    pub async fn load(store: Arc<dyn Store>, id: u64, last: u64) -> Result<Self, JournalError> {
        let first = read(&*store, id, 0).await?;
        let run = Run::begin(&first).map_err(|why| damaged(id, 0, why))?;
        let mut journal = Self { store: store.clone(), id, run, entries: vec![first], writer: String::new() };
        let mut rest =
            stream::iter(1..=last).map(|number| content(&*store, id, number)).buffered(MAX_CONCURRENT_READS);
        while let Some(content) = rest.try_next().await? {
            journal.apply_entry(journal.parse_next(&content)?)?;
        }
        Ok(journal)
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The id under which this process writes.
    pub fn writer(&self) -> &str {
        &self.writer
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Takes the journal's lease. A lease never expires, so one that is held can only be taken with `take_over`.
    pub async fn acquire(&mut self, holder: Holder, take_over: bool) -> Result<(), JournalError> {
        self.writer.clone_from(&holder.id);
        for _ in 0..MAX_TAKEOVER_TRIES {
            let took_over = matches!(self.run.state, State::Held(_));
            if self.run.has_ended() || (took_over && !take_over) {
                break;
            }
            match self.append(Event::Acquired { holder: holder.clone(), took_over }).await {
                Err(JournalError::Contested) => self.catch_up().await?,
                result => return result,
            }
        }
        Err(JournalError::Contested)
    }

    pub async fn append(&mut self, event: Event) -> Result<(), JournalError> {
        loop {
            let new_entry = entry(self.run.next_number, &self.writer, event.clone());
            self.run.admits(&new_entry).map_err(JournalError::Illegal)?;
            let Some(found) = write(&*self.store, self.id, &new_entry).await? else {
                return self.apply_entry(new_entry);
            };
            // The entry that exists may be our own, from a write that was reported as failed.
            let found = self.parse_next(&found)?;
            let (is_from_other_process, is_this_event) = (found.by != self.writer, found.event == event);
            self.apply_entry(found)?;
            if is_from_other_process {
                return Err(JournalError::Contested);
            } else if is_this_event {
                return Ok(());
            }
        }
    }

    /// Reads the entries that other processes have appended.
    pub async fn catch_up(&mut self) -> Result<(), JournalError> {
        while let Some(bytes) =
            self.store.read(self.id, self.run.next_number).await.map_err(JournalError::Read)?
        {
            self.apply_entry(self.parse_next(&bytes)?)?;
        }
        Ok(())
    }

    fn parse_next(&self, content: &[u8]) -> Result<Entry, JournalError> {
        parse(self.id, self.run.next_number, content, self.run.attempt.as_ref().map(|attempt| &attempt.step))
    }

    fn apply_entry(&mut self, entry: Entry) -> Result<(), JournalError> {
        self.run.apply(&entry).map_err(|why| damaged(self.id, self.run.next_number, why))?;
        self.entries.push(entry);
        Ok(())
    }
}

fn entry(number: u64, by: &str, event: Event) -> Entry {
    Entry { holdshort_journal: Entry::FORMAT, number, at: Timestamp::now(), by: by.to_owned(), event }
}

/// Writes an entry. If a different entry already has its number, returns that one's content. After an error the entry
/// is read back, since the write may have succeeded.
async fn write(store: &dyn Store, run: u64, entry: &Entry) -> Result<Option<Vec<u8>>, JournalError> {
    let content = serde_json::to_vec(entry)
        .map_err(|error| JournalError::Write(StoreError::permanent(error.to_string())))?;
    let Err(error) = store.create(run, entry.number, content.clone()).await else { return Ok(None) };
    match store.read(run, entry.number).await {
        Ok(Some(found)) if found == content => Ok(None),
        Ok(Some(found)) => Ok(Some(found)),
        Ok(None) | Err(_) => Err(JournalError::Write(error)),
    }
}

/// Reads an entry that does not depend on earlier ones, such as a run's first or last.
pub(crate) async fn read(store: &dyn Store, run: u64, number: u64) -> Result<Entry, JournalError> {
    parse(run, number, &content(store, run, number).await?, None)
}

async fn content(store: &dyn Store, run: u64, number: u64) -> Result<Vec<u8>, JournalError> {
    let content = store.read(run, number).await.map_err(JournalError::Read)?;
    content.ok_or_else(|| damaged(run, number, "it is missing"))
}

/// `started` is the step that was started and is not done, which entries of format 1 do not name.
fn parse(run: u64, number: u64, content: &[u8], started: Option<&StepKey>) -> Result<Entry, JournalError> {
    #[derive(Deserialize)]
    struct Header {
        holdshort_journal: u32,
    }
    let unreadable =
        |error: serde_json::Error| damaged(run, number, &holdshort_model::quote(&error.to_string()));
    match serde_json::from_slice::<Header>(content).map_err(unreadable)?.holdshort_journal {
        Entry::FORMAT => serde_json::from_slice(content).map_err(unreadable),
        1 => migrate::from_format_1(content, started).map_err(unreadable),
        found => Err(JournalError::Newer { run, found }),
    }
}

pub(crate) fn damaged(run: u64, number: u64, why: &str) -> JournalError {
    JournalError::Damaged { run, number, why: why.to_owned() }
}
