//! The C library. Its tests are driven from `conformance/harness`, so they need Go too.

use std::{
    env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS},
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result};

use super::{Language, go::harness};
use crate::shell::{Run, artifact, command, program};

pub const LANGUAGE: Language = Language { name: "c", test, lint, dist };

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

fn test() -> Result<()> {
    harness("TestC")
}

fn lint() -> Result<()> {
    let strict = "-pedantic -Wall -Wextra -Werror -fsyntax-only bindings-c/include/webhookscc.h";
    command(&format!("cc -x c -std=c99 {strict}")).run()?;
    command(&format!("c++ -x c++ -std=c++11 {strict}")).run()
}

fn dist(folder: &Path) -> Result<()> {
    let bundle = Bundle::new("c")?;
    let shared = format!("{DLL_PREFIX}webhookscc{DLL_SUFFIX}");
    bundle.add_static_library("lib/libwebhookscc.a")?;
    bundle.copy(artifact("release", &shared), &format!("lib/{shared}"))?;
    bundle.copy("bindings-c/include/webhookscc.h", "include/webhookscc.h")?;
    bundle.copy("examples/c/quickstart.c", "quickstart.c")?;
    bundle.copy("docs/c.md", "README.md")?;
    let template = fs::read_to_string("bindings-c/webhookscc.pc.in")?;
    let libraries = system_libraries()?;
    let text = template.replace("@VERSION@", VERSION).replace("@SYSTEM_LIBRARIES@", &libraries);
    fs::write(bundle.place("lib/pkgconfig/webhookscc.pc")?, text)?;

    let with_shared = "$(pkg-config --cflags --libs webhookscc)";
    let with_static = format!("-Iinclude lib/libwebhookscc.a {libraries}");
    bundle.finish(folder, |unpacked| {
        [with_shared, &with_static].into_iter().try_for_each(|flags| {
            command("sh -ec")
                .arg(format!("cc quickstart.c {flags}; ./a.out"))
                .env("PKG_CONFIG_PATH", unpacked.join("lib/pkgconfig"))
                .current_dir(unpacked)
                .run()
        })
    })
}

/// The linker flags that must follow the static library.
pub fn system_libraries() -> Result<String> {
    let mut probe = command("rustc - --crate-type staticlib --print native-static-libs -o");
    let output = probe.arg(artifact("release", "libempty.a")).stdin(Stdio::null()).output()?;
    let notes = String::from_utf8(output.stderr)?;
    let flags = notes.lines().find_map(|line| line.strip_prefix("note: native-static-libs: "));
    // The standard library's needs are ours, but for reading the system's certificates on macOS.
    let more = if OS == "macos" { " -framework Security -framework CoreFoundation" } else { "" };
    Ok(flags.context("rustc named no system libraries")?.to_owned() + more)
}

/// A folder that becomes an archive in `dist/`.
pub struct Bundle {
    name: String,
}

impl Bundle {
    /// Builds the release libraries, and starts a bundle with the licence in it.
    pub fn new(language: &str) -> Result<Self> {
        command("cargo build --workspace --locked --lib --release").run()?;
        let bundle = Self { name: format!("webhooks-cc-{language}-{VERSION}-{OS}-{ARCH}") };
        let _ = fs::remove_dir_all(artifact("release", &bundle.name));
        bundle.copy("LICENSE", "LICENSE")?;
        Ok(bundle)
    }

    /// Where to write one of its files.
    pub fn place(&self, file: &str) -> Result<PathBuf> {
        let path = artifact("release", &self.name).join(file);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(path)
    }

    pub fn copy(&self, source: impl AsRef<Path>, file: &str) -> Result<()> {
        let source = source.as_ref();
        let copied = fs::copy(source, self.place(file)?);
        copied.map(drop).with_context(|| format!("cannot copy {}", source.display()))
    }

    /// Cargo strips no static library.
    pub fn add_static_library(&self, file: &str) -> Result<()> {
        self.copy(artifact("release", "libwebhookscc.a"), file)?;
        let bitcode = if OS == "linux" { "-R .llvmbc -R .llvmcmd" } else { "" };
        command(&format!("strip -S {bitcode}")).arg(self.place(file)?).run()
    }

    /// Packs it into `folder`, and has `check` try it, unpacked outside the checkout.
    pub fn finish(self, folder: &Path, check: impl Fn(&Path) -> Result<()>) -> Result<()> {
        let archive = folder.join(format!("{}.tar.gz", self.name));
        let mut pack = command("tar -czf");
        pack.arg(&archive).arg("-C").arg(artifact("release", "")).arg(&self.name).run()?;

        let scratch = PathBuf::from(command("mktemp -d").read()?.trim());
        let unpacked = program("tar").arg("-xzf").arg(archive).arg("-C").arg(&scratch).run();
        let outcome = unpacked.and_then(|()| check(&scratch.join(&self.name)));
        fs::remove_dir_all(scratch)?;
        outcome
    }
}
