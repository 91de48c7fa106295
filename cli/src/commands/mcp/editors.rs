//! Where each editor keeps its MCP servers.

use std::path::PathBuf;

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Editor {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Windsurf,
    Devin,
}

impl Editor {
    /// Whether the file is the current project's, and so may well be committed.
    pub fn is_per_project(self) -> bool {
        matches!(self, Self::Cursor | Self::Vscode)
    }

    /// The member of the file that holds the servers.
    pub fn section(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    /// Whether an entry names its transport.
    pub fn wants_type(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Vscode)
    }

    /// `None` when the user has no home folder.
    pub fn file(self) -> Option<PathBuf> {
        Some(match self {
            Self::ClaudeCode => folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"),
            Self::ClaudeDesktop if cfg!(target_os = "macos") => {
                home()?.join("Library/Application Support/Claude/claude_desktop_config.json")
            }
            Self::ClaudeDesktop => settings_folder()?.join("Claude/claude_desktop_config.json"),
            Self::Cursor => ".cursor/mcp.json".into(),
            Self::Vscode => ".vscode/mcp.json".into(),
            Self::Codex => folder("CODEX_HOME", ".codex")?.join("config.toml"),
            Self::Windsurf => home()?.join(".codeium/windsurf/mcp_config.json"),
            Self::Devin => settings_folder()?.join("devin/mcp_config.json"),
        })
    }
}

fn home() -> Option<PathBuf> {
    std::env::home_dir().filter(|home| home.is_absolute())
}

/// The folder that `variable` names, or else the usual one under the home folder.
fn folder(variable: &str, usual: &str) -> Option<PathBuf> {
    let chosen = std::env::var_os(variable).filter(|path| !path.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(home()?.join(usual)))
}

fn settings_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        folder("APPDATA", "AppData/Roaming")
    } else {
        folder("XDG_CONFIG_HOME", ".config")
    }
}
