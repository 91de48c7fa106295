//! A `whk serve` with the fixtures in it, for one suite.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{Run, artifact, executable, program};

pub struct Server {
    process: Child,
    variables: Vec<(String, String)>,
}

impl Server {
    pub fn start() -> Result<Self> {
        let mut serve = program(executable("release", "whk"));
        let process =
            serve.args(["serve", "--port", "0", "--json"]).stdout(Stdio::piped()).spawn()?;
        let mut server = Self { process, variables: Vec::new() };
        let mut line = String::new();
        BufReader::new(server.process.stdout.as_mut().context("no pipe")?).read_line(&mut line)?;
        let started: Value = serde_json::from_str(&line).context("whk serve did not start")?;
        let text = |name: &str| started[name].as_str().unwrap_or_default().to_owned();
        let variables = [
            ("WHK_BASE_URL", text("base_url")),
            ("WHK_WEBHOOK_URL", text("webhook_url")),
            ("WHK_API_KEY", text("api_key")),
            ("BENCH_SMTP_PORT", started["smtp_port"].to_string()),
            // It reads a body and stores nothing, so that sending cannot push out the fixtures.
            ("BENCH_SINK", text("webhook_url") + "/health"),
        ];
        server.variables.extend(variables.map(|(name, value)| (name.to_owned(), value)));

        let mut fill = program(executable("release", "benchmarks"));
        let fixtures = server.lend(fill.arg("fixtures")).read()?;
        let pairs = fixtures.lines().filter_map(|line| line.split_once('='));
        server.variables.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Ok(server)
    }

    /// Points a program at this server and at the release build.
    pub fn lend<'a>(&self, program: &'a mut Command) -> &'a mut Command {
        program
            .envs(self.variables.iter().cloned())
            .env("WHK_BIN", executable("release", "whk"))
            .env("WHK_AGENT_FILE", artifact("release", "benchmarks-agent.json"))
            // `cargo run` has put the debug libraries there.
            .env("LD_LIBRARY_PATH", artifact("release", ""))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
