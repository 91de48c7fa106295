//! Runs the programs in `benchmarks/` and prints one table. `benchmarks/README.md` has the format.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{self, Run, command, executable};

struct Comparison {
    name: String,
    ours: f64,
    peer: f64,
    unit: String,
    target: f64,
}

impl Comparison {
    fn parse(line: &str) -> Option<Self> {
        let fields: Value = serde_json::from_str(line).ok()?;
        let positive = |name: &str| fields[name].as_f64().filter(|&number| number > 0.0);
        Some(Self {
            name: fields["name"].as_str()?.to_owned(),
            ours: positive("ours")?,
            peer: positive("peer")?,
            unit: fields["unit"].as_str()?.to_owned(),
            target: positive("target")?,
        })
    }

    /// How many times better ours is: a rate should be high, and anything else low.
    fn ratio(&self) -> f64 {
        if self.unit.ends_with("/s") { self.ours / self.peer } else { self.peer / self.ours }
    }

    fn margin(&self) -> f64 {
        self.ratio() / self.target
    }
}

/// Runs one benchmark or all. A missed target is shown in the table; only a broken run fails.
pub fn run(only: Option<&str>) -> Result<()> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir("benchmarks")? {
        let folder = entry?.path();
        if folder.join("main.rs").exists() || folder.join("run").exists() {
            names.extend(folder.file_name().map(|name| name.to_string_lossy().into_owned()));
        }
    }
    names.sort();
    let known = names.join(", ");
    names.retain(|name| only.is_none_or(|only| only == name));
    ensure!(!names.is_empty(), "choose one of: {known}");

    let (mut comparisons, mut failed) = (Vec::new(), Vec::new());
    for name in names {
        match measure(&name) {
            Ok(measured) => comparisons.extend(measured),
            Err(error) => failed.push(format!("{name}: {error:#}")),
        }
    }
    comparisons.sort_by(|a, b| a.margin().total_cmp(&b.margin()));
    print_table(&comparisons);
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}

fn measure(name: &str) -> Result<Vec<Comparison>> {
    let folder = Path::new("benchmarks").join(name);
    let mut build = command("cargo build --workspace --locked --release --bin whk");
    let program = if folder.join("run").exists() {
        folder.join("run")
    } else {
        let binary = format!("bench-{name}");
        build.args(["--bin", &binary]);
        executable("release", &binary)
    };
    build.run()?;
    let output = shell::program(program).env("WHK_BIN", executable("release", "whk")).read()?;
    ensure!(!output.is_empty(), "it printed no comparison");
    let parse = |line| Comparison::parse(line).with_context(|| format!("not a comparison: {line}"));
    output.lines().map(parse).collect()
}

/// Markdown, so that it can go into the docs as it is.
fn print_table(comparisons: &[Comparison]) {
    let header = ["Benchmark", "Ours", "Peer", "Unit", "Ratio", "Target", "Met"].map(String::from);
    let rows = comparisons.iter().map(|each| {
        [
            each.name.clone(),
            three_figures(each.ours),
            three_figures(each.peer),
            each.unit.clone(),
            format!("{}x", three_figures(each.ratio())),
            format!("{}x", each.target),
            if each.margin() >= 1.0 { "yes" } else { "NO" }.to_owned(),
        ]
    });
    let mut rows: Vec<_> = [header].into_iter().chain(rows).collect();
    let widths: [usize; 7] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    for row in rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} "));
        println!("{}|", cells.collect::<String>());
    }
}

fn three_figures(number: f64) -> String {
    let decimals = (2.0 - number.log10().floor()).max(0.0) as usize;
    format!("{number:.decimals$}")
}
