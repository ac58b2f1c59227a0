//! The ids of the checks that have to be found again in a stored report, which records nothing else about a check.
//!
//! Each check takes its id from here, so the two cannot drift apart. Code that has the engine at hand uses a rule's
//! area and tags instead.

pub const BARE_POD: &str = "drain/bare-pod";
pub const LOCAL_DATA: &str = "drain/local-data";
/// The check of the files that `--manifests` names.
pub const REMOVED_API_IN_FILE: &str = "api/removed-in-file";
pub const RUN_IN_PROGRESS: &str = "plan/run-in-progress";
/// The check of the images that `--inspect-images` downloads.
pub const SDK_LACKS_REGION: &str = "addon/sdk-lacks-region";
