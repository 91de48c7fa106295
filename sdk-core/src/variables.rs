//! The environment variables that the SDK reads.

use std::{env, ffi::OsString};

/// The variable that names the AAuth key file.
pub const KEY_FILE_ENV: &str = "WHK_AAUTH_KEY_FILE";
pub(crate) const API_URL_ENV: &str = "WHK_API_URL";

tokio::task_local! {
    static GIVEN: Variables;
}

/// A host's values for [`Variables::NAMES`], in that order, which stand in for the process's.
///
/// In a Node worker and under Jest, `process.env` is a copy that the process never sees.
#[derive(Clone)]
pub struct Variables(pub Vec<Option<String>>);

impl Variables {
    /// The variables that choose the server and the credentials.
    pub const NAMES: [&str; 8] = [
        crate::API_KEY_ENV,
        crate::BASE_URL_ENV,
        API_URL_ENV,
        crate::WEBHOOK_URL_ENV,
        crate::credentials::AGENT_FILE_ENV,
        KEY_FILE_ENV,
        "XDG_CONFIG_HOME",
        "APPDATA",
    ];

    /// Applies them while `call` runs.
    pub fn during<T>(self, call: impl FnOnce() -> T) -> T {
        GIVEN.sync_scope(self, call)
    }

    /// The same for a future.
    pub fn over<F: Future>(self, call: F) -> impl Future<Output = F::Output> {
        GIVEN.scope(self, call)
    }
}

/// A variable's exact value.
pub(crate) fn raw_variable(name: &str) -> Option<OsString> {
    let place = Variables::NAMES.iter().position(|known| *known == name);
    let given = GIVEN.try_with(|given| given.0.get(place?).cloned()).ok().flatten();
    given.map_or_else(|| env::var_os(name), |value| value.map(OsString::from))
}
