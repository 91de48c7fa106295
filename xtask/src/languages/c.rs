//! The C library. Its tests are driven from `conformance/harness`, so they need Go too.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX, OS},
    fs,
    path::Path,
    process::Stdio,
};

use anyhow::{Context, Result, ensure};

use super::{Language, go::harness};
use crate::{
    bundle::Bundle,
    release::{self, IS_MINGW, VERSION},
    shell::{Run, artifact, command},
};

pub const LANGUAGE: Language = Language { name: "c", test, lint, dist };

fn test() -> Result<()> {
    harness("TestC")
}

fn lint() -> Result<()> {
    let strict = "-pedantic -Wall -Wextra -Werror -fsyntax-only bindings-c/include/webhookscc.h";
    command(&format!("cc -x c -std=c99 {strict}")).run()?;
    command(&format!("c++ -x c++ -std=c++11 {strict}")).run()
}

fn dist(folder: &Path) -> Result<()> {
    let bundle = Bundle::new("webhooks-cc-c")?;
    let shared = format!("{DLL_PREFIX}webhookscc{DLL_SUFFIX}");
    add_static_library(&bundle, "lib/libwebhookscc.a")?;
    bundle.copy(artifact("release", &shared), &format!("lib/{shared}"))?;
    if IS_MINGW {
        bundle.copy(artifact("release", "libwebhookscc.dll.a"), "lib/libwebhookscc.dll.a")?;
    }
    bundle.copy("bindings-c/include/webhookscc.h", "include/webhookscc.h")?;
    bundle.copy("examples/c/quickstart.c", "quickstart.c")?;
    bundle.copy("docs/c.md", "README.md")?;
    let template = fs::read_to_string("bindings-c/webhookscc.pc.in")?;
    let libraries = system_libraries()?;
    let text = template.replace("@VERSION@", VERSION).replace("@SYSTEM_LIBRARIES@", &libraries);
    fs::write(bundle.place("lib/pkgconfig/webhookscc.pc")?, text)?;

    let with_shared = "$(pkg-config --cflags --libs webhookscc)";
    let with_static = format!("-Iinclude lib/libwebhookscc.a {libraries}");
    let compile = format!("{} quickstart.c -o quickstart", if IS_MINGW { "gcc" } else { "cc" });
    // Windows has no rpath, and looks for a library on the PATH.
    let run = if IS_MINGW { "PATH=lib:$PATH ./quickstart" } else { "./quickstart" };
    bundle.finish(folder, |unpacked| {
        [with_shared, &with_static].into_iter().try_for_each(|flags| {
            command("sh -ec")
                .arg(format!("{compile} {flags}; {run}"))
                .env("PKG_CONFIG_PATH", unpacked.join("lib/pkgconfig"))
                .current_dir(unpacked)
                .run()
        })
    })
}

/// Builds the static library and adds it without its debug information, which Cargo leaves in.
pub fn add_static_library(bundle: &Bundle, file: &str) -> Result<()> {
    ensure!(
        OS != "windows" || IS_MINGW,
        "the C and Go bundles need MinGW: use Rust's x86_64-pc-windows-gnu toolchain for them"
    );
    release::build()?;
    bundle.copy(artifact("release", "libwebhookscc.a"), file)?;
    match OS {
        "linux" => command("strip -S -R .llvmbc -R .llvmcmd").arg(bundle.place(file)?).run(),
        "macos" => command("strip -S").arg(bundle.place(file)?).run(),
        // The archive holds import stubs, which are not safe to rewrite.
        _ => Ok(()),
    }
}

/// The linker flags that must follow the static library.
pub fn system_libraries() -> Result<String> {
    let mut probe = command("rustc - --crate-type staticlib --print native-static-libs");
    probe.args(["-C", "target-feature=-crt-static", "-o"]).arg(artifact("release", "libempty.a"));
    let notes = String::from_utf8(probe.stdin(Stdio::null()).output()?.stderr)?;
    let flags = notes.lines().find_map(|line| line.strip_prefix("note: native-static-libs: "));
    // Beyond the standard library's needs: the system's certificates, and random numbers.
    let more = match OS {
        "macos" => " -framework Security -framework CoreFoundation",
        "windows" => " -lbcrypt -ladvapi32",
        _ => "",
    };
    Ok(flags.context("rustc named no system libraries")?.to_owned() + more)
}
