use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use crate::variables::raw_variable;

/// The variable that names the credential file.
pub const AGENT_FILE_ENV: &str = "WHK_AGENT_FILE";

/// The systems that keep settings in different places.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    /// Under `%APPDATA%`.
    Windows,
    /// Under `~/Library/Application Support`.
    MacOs,
    /// Under `$XDG_CONFIG_HOME` or `~/.config`.
    Xdg,
}

/// The path of the shared credential file, or nothing when there is no home to keep it in.
pub fn agent_credentials_path() -> Option<PathBuf> {
    path_on_this_system(raw_variable)
}

/// Reads a leading `~` as the home folder. No shell does that for a path in code or in a settings
/// file, and secrets would land in a folder named `~` inside the project.
#[doc(hidden)]
pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| path.to_owned())
}

/// The user's `whk` settings folder, wherever `WHK_AGENT_FILE` puts the credential file.
pub(crate) fn settings_folder() -> Option<PathBuf> {
    let path = path_on_this_system(|name| raw_variable(name).filter(|_| name != AGENT_FILE_ENV))?;
    path.parent().map(Path::to_owned)
}

fn path_on_this_system(variable: impl Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    let platform = match env::consts::OS {
        "windows" => Platform::Windows,
        "macos" => Platform::MacOs,
        _ => Platform::Xdg,
    };
    agent_credentials_path_on(platform, env::home_dir().as_deref(), variable)
}

/// [`agent_credentials_path`] for a given system, home and environment.
pub fn agent_credentials_path_on(
    platform: Platform,
    home: Option<&Path>,
    variable: impl Fn(&str) -> Option<OsString>,
) -> Option<PathBuf> {
    let path_in = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = |folders: &[&str]| {
        let mut path = without_trailing_separators(home.filter(|home| *home != Path::new(""))?);
        path.extend(folders);
        Some(path)
    };
    if let Some(path) = path_in(AGENT_FILE_ENV) {
        return Some(path);
    }
    let settings = match platform {
        Platform::Windows => path_in("APPDATA").or_else(|| in_home(&["AppData", "Roaming"])),
        Platform::MacOs => in_home(&["Library", "Application Support"]),
        Platform::Xdg => path_in("XDG_CONFIG_HOME")
            .filter(|path| path.to_string_lossy().starts_with('/'))
            .or_else(|| in_home(&[".config"])),
    };
    Some(without_trailing_separators(&settings?).join("whk").join("agent.json"))
}

fn without_trailing_separators(path: &Path) -> PathBuf {
    let Some(text) = path.to_str() else { return path.to_owned() };
    let kept = text.trim_end_matches(['/', '\\']).len().max(1);
    text.get(..kept).unwrap_or(text).into()
}

/// The key under which the file holds a server's slots: no final `/`, origin in lower case.
pub fn normalize_issuer(base_url: &str) -> String {
    let url = base_url.trim_end_matches('/');
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{}://{}{path}", scheme.to_lowercase(), authority.to_lowercase())
}
