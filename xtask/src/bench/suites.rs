//! Each suite's programs, and what must be set up before they run.

use std::{fs, path::Path, process::Command};

use anyhow::Result;

use crate::{
    languages::{node, python},
    shell::{Run, artifact, command, executable, program},
};

pub struct Suite {
    pub name: &'static str,
    pub title: &'static str,
    /// Is given the name, and returns the programs to run.
    pub prepare: fn(&str) -> Result<Vec<Command>>,
}

pub const SUITES: &[Suite] = &[
    Suite { name: "python", title: "Python", prepare: in_python },
    Suite { name: "node", title: "Node", prepare: in_node },
    Suite { name: "go", title: "Go", prepare: in_go },
    Suite { name: "c", title: "C", prepare: in_c },
    Suite { name: "rust", title: "Rust", prepare: in_rust },
    Suite { name: "cli", title: "`whk`", prepare: cli },
    Suite { name: "mcp", title: "MCP", prepare: mcp },
    Suite { name: "pow", title: "Proof of work", prepare: in_rust },
    Suite { name: "server", title: "Server", prepare: in_rust },
    Suite { name: "email", title: "Email", prepare: in_rust },
    Suite { name: "forwarding", title: "Forwarding", prepare: in_rust },
    Suite { name: "growth", title: "Growth", prepare: in_rust },
];

fn in_rust(name: &str) -> Result<Vec<Command>> {
    let mut benchmarks = program(executable("release", "benchmarks"));
    benchmarks.arg(name);
    Ok(vec![benchmarks])
}

fn in_python(_: &str) -> Result<Vec<Command>> {
    python::install_into(Path::new("target/python-official"), "official")?;
    python::install_into(Path::new("target/python-bench"), "bench")?;
    let python =
        |arguments: &str| command(&format!("target/python-bench/bin/python -E {arguments}"));
    let packages = python("-c").arg("import site; print(site.getsitepackages()[0])").read()?;
    let package = Path::new(packages.trim()).join("webhooks_cc");
    let _ = fs::remove_dir_all(&package);
    command("cp -r bindings-python/python/webhooks_cc").arg(&package).run()?;
    python::place_library("release", &package)?;
    python("-m compileall -q").arg(&package).run()?;
    Ok(["official", "aauth", "tools"]
        .map(|it| python(&format!("benchmarks/python/{it}.py")))
        .into())
}

fn in_node(_: &str) -> Result<Vec<Command>> {
    node::assemble("release")?;
    let scripts = ["calls", "signatures", "aauth", "tools"];
    Ok(scripts.map(|it| command(&format!("node benchmarks/node/{it}.mjs"))).into())
}

fn in_go(_: &str) -> Result<Vec<Command>> {
    let mut go = command("go run -C benchmarks/go .");
    go.env("CGO_LDFLAGS", format!("-L{}", artifact("release", "").display()));
    Ok(vec![go])
}

fn in_c(_: &str) -> Result<Vec<Command>> {
    let compile = |(name, libraries): (&str, &str)| {
        let built = executable("release", &format!("benchmarks-c-{name}"));
        let line =
            format!("cc -O2 -Ibindings-c/include benchmarks/c/{name}.c -lwebhookscc {libraries}");
        command(&line).arg("-L").arg(artifact("release", "")).arg("-o").arg(&built).run()?;
        Ok(program(built))
    };
    [("calls", "-lcurl -lcjson"), ("signatures", "-lcrypto")].into_iter().map(compile).collect()
}

fn cli(_: &str) -> Result<Vec<Command>> {
    Ok(vec![command("python3 benchmarks/python/cli.py")])
}

fn mcp(_: &str) -> Result<Vec<Command>> {
    node::install("mcp/clients")?;
    Ok(vec![command("python3 benchmarks/python/mcp_tools.py")])
}
