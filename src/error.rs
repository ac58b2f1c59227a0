//! The errors that stop a command before it has a verdict. The command line exits with 2 for each of these.

use std::io;

use holdshort_artifacts::InvalidMirror;
use holdshort_engine::EngineError;
use holdshort_engine::readers::FileError;
use holdshort_kubernetes::LoginError;
use holdshort_model::SnapshotError;
use holdshort_model::yaml::InputError;
use holdshort_runner::{JournalError, StepsError};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    /// An error with lines of detail that are printed below its headline.
    #[error("{headline}")]
    Explained { headline: String, lines: Vec<String> },
    #[error("{place}: {error}")]
    Journal {
        place: String,
        #[source]
        error: JournalError,
    },
    #[error(transparent)]
    Steps(#[from] StepsError),
    #[error(transparent)]
    Input(#[from] FileError),
    #[error("{context}: {error}")]
    Other {
        context: String,
        #[source]
        error: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error("{file}: {error}")]
    Snapshot {
        file: String,
        #[source]
        error: SnapshotError,
    },
    #[error("cannot {action}: {error}")]
    Io {
        action: String,
        #[source]
        error: io::Error,
    },
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Login(#[from] LoginError),
    #[error(transparent)]
    Mirror(#[from] InvalidMirror),
    #[error("cannot write JSON: {0}")]
    Json(#[from] serde_json::Error),
}

impl Error {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// For `map_err`: `cannot {action}: …`.
    pub(crate) fn io(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        |error| Self::Io { action: action.into(), error }
    }

    /// For `map_err`: `{context}: …`.
    pub(crate) fn context<E: std::error::Error + Send + Sync + 'static>(
        context: &str,
    ) -> impl FnOnce(E) -> Self {
        |error| Self::Other { context: context.to_owned(), error: Box::new(error) }
    }

    /// For `map_err`: an error in the named input file.
    pub(crate) fn input(file: &str) -> impl FnOnce(InputError) -> Self {
        |error| FileError::in_file(file)(error).into()
    }
}
