//! A cache of read results that the clusters of a fleet share, so that the same request is sent only once.

use std::any::{Any, type_name};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Cause, Gap};

#[derive(Default)]
pub struct Lookups(Mutex<HashMap<(&'static str, String), Arc<Slot>>>);

#[derive(Default)]
struct Slot {
    reads_begun: AtomicU64,
    /// This lock is held for the whole of a read.
    latest: futures::lock::Mutex<Option<CachedResult>>,
}

struct CachedResult {
    answer: Box<dyn Any + Send>,
    /// The number of reads that had started before the read that produced this result.
    earlier_reads: u64,
    is_transient: bool,
}

impl Lookups {
    /// The first caller that needs a `T` under this key runs `read`. The other callers wait for its result.
    ///
    /// A transient failure, such as a 429 or a 503, is shared only with callers that were already waiting when the
    /// failed read started, since their own read would have been no more recent. Every other caller reads again. So a
    /// single failure affects a single cluster, and a service that is down is not tried by each waiting cluster in
    /// turn. A timeout is never shared, since the next caller may have more time.
    pub async fn once<T: Clone + Send + 'static>(
        &self,
        key: String,
        read: impl Future<Output = Result<T, Gap>>,
    ) -> Result<T, Gap> {
        self.once_with_inner_gap(key, read, |_| None).await
    }

    /// Like [`Lookups::once`], for a value that can record that part of its read failed.
    pub(crate) async fn once_with_inner_gap<T: Clone + Send + 'static>(
        &self,
        key: String,
        read: impl Future<Output = Result<T, Gap>>,
        inner_gap: fn(&T) -> Option<&Gap>,
    ) -> Result<T, Gap> {
        let slot = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((type_name::<T>(), key))
            .or_default()
            .clone();
        let reads_before_asking = slot.reads_begun.load(Ordering::SeqCst);
        let mut latest = slot.latest.lock().await;
        if let Some(stored) = latest.as_ref()
            && (!stored.is_transient || stored.earlier_reads >= reads_before_asking)
            && let Some(answer) = stored.answer.downcast_ref::<Result<T, Gap>>()
        {
            return answer.clone();
        }
        let earlier_reads = slot.reads_begun.fetch_add(1, Ordering::SeqCst);
        let answer = read.await;
        let gap = match &answer {
            Ok(value) => inner_gap(value),
            Err(gap) => Some(gap),
        };
        if gap.is_none_or(|gap| gap.cause != Cause::TimedOut) {
            let is_transient = gap.is_some_and(Gap::is_transient);
            *latest = Some(CachedResult { answer: Box::new(answer.clone()), earlier_reads, is_transient });
        }
        answer
    }
}
