//! A user's machine: a home of its own, and a server to talk to.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;
use webhooks_cc_local::{LocalServer, LocalServerOptions};

pub const WHK: &str = env!("CARGO_BIN_EXE_whk");

pub async fn server() -> LocalServer {
    let options = LocalServerOptions {
        pow_difficulty: Some(8),
        claim_interval: Some(Duration::ZERO),
        ..Default::default()
    };
    LocalServer::start_with(options).await.unwrap()
}

pub struct Machine {
    pub home: TempDir,
    pub base_url: String,
    pub api_key: String,
}

impl Machine {
    pub fn at(base_url: &str) -> Self {
        Self { home: TempDir::new().unwrap(), base_url: base_url.into(), api_key: String::new() }
    }

    pub fn with_key(server: &LocalServer) -> Self {
        Self { api_key: server.api_key().into(), ..Self::at(server.base_url()) }
    }

    pub fn settings_file(&self, name: &str) -> PathBuf {
        let mac = cfg!(target_os = "macos");
        let settings = if mac { "Library/Application Support" } else { ".config" };
        self.home.path().join(settings).join("whk").join(name)
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.home).stdin(Stdio::null());
        command.env("HOME", self.home.path());
        command.env("WHK_BASE_URL", &self.base_url).env("WHK_API_KEY", &self.api_key);
        command
    }

    /// `whk` with arguments that are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(WHK);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a command that succeeds shows a person.
    #[track_caller]
    pub fn text(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The result of a command that succeeds, and is quiet on stderr.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let output = self.run(&format!("--json {arguments}"));
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The error of a command that fails with this status and code.
    #[track_caller]
    pub fn error(&self, arguments: &str, exit: i32, code: &str) -> Value {
        let output = self.run(&format!("--json {arguments}"));
        assert_eq!(output.status.code(), Some(exit), "{arguments}: {output:?}");
        let error = serde_json::from_slice::<Value>(&output.stderr).unwrap()["error"].take();
        assert_eq!((&error["exit"], &error["code"]), (&exit.into(), &code.into()), "{error}");
        error
    }

    /// The slug of the endpoint that a command creates.
    #[track_caller]
    pub fn slug(&self, arguments: &str) -> String {
        text(&self.json(arguments)["slug"])
    }

    pub fn start(&self, arguments: &str) -> Running {
        let mut command = self.command(&format!("--json {arguments}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Running { child, lines }
    }

    /// Connects the server's person.
    pub async fn connect(&self, server: &LocalServer) -> Value {
        let mut connect = self.start(&format!("sandbox connect --email {}", server.person_email()));
        server.approve(&text(&connect.line()["user_code"])).await.unwrap();
        let claimed = connect.line();
        assert_eq!(connect.exit(), 0);
        claimed
    }
}

/// A command that prints lines of JSON. Dropping it kills it.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    #[track_caller]
    pub fn line(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(90)).unwrap()).unwrap()
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// The exit status, once every line has been read.
    #[track_caller]
    pub fn exit(&mut self) -> i32 {
        let more = self.lines.recv_timeout(Duration::from_secs(90));
        assert_eq!(more, Err(mpsc::RecvTimeoutError::Disconnected));
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}")).to_owned()
}

pub fn keys(value: &Value) -> Vec<&str> {
    value.as_object().unwrap().keys().map(String::as_str).collect()
}

/// One member of each element of an array.
pub fn column(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| text(&row[name])).collect()
}
