//! Makes a doctest of every Rust block in the README and in `docs/`.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new("..");
    let mut pages = vec![root.join("README.md")];
    for entry in fs::read_dir(root.join("docs"))? {
        pages.extend(Some(entry?.path()).filter(|path| path.extension() == Some("md".as_ref())));
    }
    let mut modules = String::new();
    for page in pages {
        let name = page.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {page:?})"#);
        writeln!(modules, "#[doc = include_str!({path})] mod {} {{}}", name.to_lowercase())?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), modules)?;
    println!("cargo::rerun-if-changed=../docs");
    Ok(())
}
