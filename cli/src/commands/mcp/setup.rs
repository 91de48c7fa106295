//! `whk mcp setup`: makes an editor start this `whk`.

use clap::Args;
use serde_json::json;
use webhooks_cc::{API_KEY_ENV, BASE_URL_ENV, DEFAULT_BASE_URL, WEBHOOK_URL_ENV};

use super::editors::Editor;
use super::entry::Entry;
use super::{config_file, key_in_environment};
use crate::context::Context;
use crate::failure::{Code, Failure, Outcome};

/// A program that embeds `whk` sets this to the words that start it, as a JSON array.
const COMMAND_ENV: &str = "WHK_COMMAND";

#[derive(Args)]
pub struct Setup {
    /// The editor or agent. Cursor and VS Code are set up for the project in this folder
    #[arg(ignore_case = true)]
    tool: Editor,
    /// Save a key in the entry; none is needed (default: WHK_API_KEY, except for a project)
    #[arg(long, value_name = "KEY", conflicts_with = "local")]
    api_key: Option<String>,
}

impl Setup {
    pub fn run(self, context: &Context, is_local: bool) -> Outcome {
        let mut words = own_command()?.into_iter().chain(["mcp".into()]);
        let mut entry = Entry {
            command: words.next().unwrap_or_default(),
            args: words.collect(),
            env: Vec::new(),
        };
        if is_local {
            entry.args.push("--local".into());
        } else {
            entry.env = self.variables(context)?;
        }
        let has_key = entry.env.iter().any(|(name, _)| *name == API_KEY_ENV);

        let no_home = || Failure::new(Code::Error, "There is no home folder").with_hint("Set HOME");
        let path = self.tool.file().ok_or_else(no_home)?;
        let shown = path.display();
        let untouched = |cause: String| {
            Failure::new(Code::Error, format!("{shown} was left as it is: {cause}"))
                .with_hint("Correct the file, then run this again")
        };
        let old = config_file::read(&path).map_err(|error| untouched(error.to_string()))?;
        let new = entry.put_into(&old, self.tool).map_err(untouched)?;
        let changed = new != old;
        if changed {
            config_file::replace(&path, &new, has_key)
                .map_err(|error| untouched(error.to_string()))?;
        }
        let report = json!({
            "file": shown.to_string(),
            "changed": changed,
            "command": entry.command,
            "args": entry.args,
            "apiKey": has_key,
        });
        if let Some((_, url)) = entry.env.iter().find(|(name, _)| *name == BASE_URL_ENV) {
            context.output.note(format_args!("The entry uses the server at {url}."));
        }
        if has_key && self.tool.is_per_project() {
            context.output.note(format_args!("{shown} holds your key: do not commit it."));
        }
        context.output.result(&report, || match (changed, has_key) {
            (false, _) => format!("{shown} has the server already."),
            (true, false) => format!("Added the server to {shown}. Restart the editor."),
            (true, true) => {
                format!("Added the server and your API key to {shown}. Restart the editor.")
            }
        })
    }

    /// What the entry needs to reach the server that this command was pointed at.
    fn variables(&self, context: &Context) -> Outcome<Vec<(&'static str, String)>> {
        let given = self.api_key.as_deref().map(|key| key.trim().to_owned());
        let key = given.or_else(|| key_in_environment().filter(|_| !self.tool.is_per_project()));
        if key.as_deref().is_some_and(|key| !is_api_key(key)) {
            return Err(Failure::new(
                Code::Error,
                "An API key is whcc_ and then letters, digits, _ or -",
            )
            .with_hint("Check --api-key and WHK_API_KEY, or leave both out: no key is needed"));
        }
        let base_url = Some(context.base_url()?).filter(|url| url != DEFAULT_BASE_URL);
        let all = [
            (API_KEY_ENV, key),
            (BASE_URL_ENV, base_url),
            (WEBHOOK_URL_ENV, context.options().webhook_url),
        ];
        Ok(all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
    }
}

fn is_api_key(key: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    key.strip_prefix("whcc_").is_some_and(|rest| !rest.is_empty() && rest.bytes().all(is_allowed))
}

/// A full path, because an editor that was started from the desktop has another `PATH`.
fn own_command() -> Outcome<Vec<String>> {
    if let Ok(words) = std::env::var(COMMAND_ENV) {
        let words =
            serde_json::from_str(&words).ok().filter(|words: &Vec<String>| !words.is_empty());
        let problem = format!("{COMMAND_ENV} is not a JSON array of strings");
        return words.ok_or_else(|| Failure::new(Code::Usage, problem));
    }
    let path = std::env::current_exe().map_err(|cause| Failure::io("find this program", &cause))?;
    Ok(vec![path.display().to_string()])
}
