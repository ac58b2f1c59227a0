//! Answers that the clusters of a fleet share.

use std::any::{Any, type_name};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Cause, Gap};

type Slot = futures::lock::Mutex<Option<Box<dyn Any + Send>>>;

#[derive(Default)]
pub struct Lookups(Mutex<HashMap<(&'static str, String), Arc<Slot>>>);

impl Lookups {
    /// The first to ask for a `T` under this key reads it, and the others wait for that. A timeout is not kept, since
    /// the next to ask may have more time.
    pub async fn once<T: Clone + Send + 'static>(
        &self,
        key: String,
        read: impl Future<Output = Result<T, Gap>>,
    ) -> Result<T, Gap> {
        let slot = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((type_name::<T>(), key))
            .or_default()
            .clone();
        let mut kept = slot.lock().await;
        if let Some(answer) = kept.as_ref().and_then(|answer| answer.downcast_ref::<Result<T, Gap>>()) {
            return answer.clone();
        }
        let answer = read.await;
        if !answer.as_ref().is_err_and(|gap| gap.cause == Cause::TimedOut) {
            *kept = Some(Box::new(answer.clone()));
        }
        answer
    }
}
