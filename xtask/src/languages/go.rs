//! The Go package. In a checkout it links the debug build of the C library.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use super::{
    Language,
    c::{add_static_library, system_libraries},
};
use crate::{
    bundle::Bundle,
    shell::{Run, artifact, command},
};

pub const LANGUAGE: Language = Language { name: "go", test, lint, dist };

const MODULES: [&str; 4] = ["bindings-go", "conformance/harness", "examples/go", "benchmarks/go"];

fn test() -> Result<()> {
    build()?;
    // Go's cache knows nothing of the native library, so no result may come from it.
    go("test -race -count=1 ./...", "bindings-go").run()?;
    go("test -count=1 -run Memory .", "bindings-go").run()?;
    harness("TestGo")
}

fn lint() -> Result<()> {
    let unformatted = command("gofmt -l bindings-go benchmarks conformance examples").read()?;
    ensure!(unformatted.is_empty(), "run gofmt -w on:\n{unformatted}");
    MODULES.iter().try_for_each(|module| go("vet ./...", module).run())
}

/// Runs the tests of `conformance/harness` whose names start with `prefix`.
pub fn harness(prefix: &str) -> Result<()> {
    build()?;
    go(&format!("test -count=1 -run ^{prefix} ."), "conformance/harness").run()
}

fn build() -> Result<()> {
    command("cargo build --workspace --locked --lib --bins").run()
}

fn go(arguments: &str, folder: &str) -> Command {
    let built = artifact("debug", "");
    let mut go = command(&format!("go {arguments}"));
    go.current_dir(folder).env("WHK_BUILD_DIR", &built);
    if std::env::var_os("CARGO_TARGET_DIR").is_some() {
        go.env("CGO_LDFLAGS", format!("-L{0} -Wl,-rpath,{0}", built.display()));
    }
    go
}

fn dist(folder: &Path) -> Result<()> {
    let bundle = Bundle::new("webhooks-cc-go")?;
    bundle.copy_tree(Path::new("bindings-go"), "", "_test.go")?;
    bundle.copy("docs/go.md", "README.md")?;
    bundle.copy("examples/go/quickstart.go", "examples/quickstart/quickstart.go")?;
    // Beside Go source, so that `go mod vendor` takes it along.
    add_static_library(&bundle, "internal/native/libwebhookscc.a")?;
    let flags = format!("-L${{SRCDIR}} -lwebhookscc {}", system_libraries()?);
    let link = format!("package native\n\n// #cgo LDFLAGS: {flags}\nimport \"C\"\n");
    fs::write(bundle.place("internal/native/link.go")?, link)?;

    bundle.finish(folder, |unpacked| {
        let user = unpacked.with_file_name("user");
        fs::create_dir(&user)?;
        fs::copy("examples/go/quickstart.go", user.join("main.go"))?;
        let replacement = format!("webhooks-cc/go={}", unpacked.display());
        command("go mod init example").current_dir(&user).run()?;
        command("go mod edit -replace").arg(replacement).current_dir(&user).run()?;
        let steps = ["go mod tidy", "go run .", "go mod vendor", "go run ."];
        steps.iter().try_for_each(|step| command(step).current_dir(&user).run())
    })
}
