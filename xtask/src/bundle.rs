//! A folder that becomes an archive in `dist/`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    release::{VERSION, in_empty_folder, platform},
    shell::{Run, artifact, command},
};

pub struct Bundle {
    name: String,
}

impl Bundle {
    /// Starts a bundle for this platform, with the licence in it.
    pub fn new(product: &str) -> Result<Self> {
        let bundle = Self { name: format!("{product}-{VERSION}-{}", platform()) };
        let _ = fs::remove_dir_all(bundle.folder());
        bundle.copy("LICENSE", "LICENSE")?;
        Ok(bundle)
    }

    /// Where its files are gathered.
    pub fn folder(&self) -> PathBuf {
        artifact("release", &self.name)
    }

    /// Where to write one of its files.
    pub fn place(&self, file: &str) -> Result<PathBuf> {
        let path = self.folder().join(file);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(path)
    }

    pub fn copy(&self, source: impl AsRef<Path>, file: &str) -> Result<()> {
        let source = source.as_ref();
        let copied = fs::copy(source, self.place(file)?);
        copied.map(drop).with_context(|| format!("cannot copy {}", source.display()))
    }

    /// Copies the files under `source`, but for those whose names end in `except`, to `prefix`.
    pub fn copy_tree(&self, source: &Path, prefix: &str, except: &str) -> Result<()> {
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            let name = format!("{prefix}{}", entry.file_name().display());
            if entry.file_type()?.is_dir() {
                self.copy_tree(&entry.path(), &format!("{name}/"), except)?;
            } else if !name.ends_with(except) {
                self.copy(entry.path(), &name)?;
            }
        }
        Ok(())
    }

    /// Packs it into `folder`, and has `check` try it, unpacked outside the checkout.
    pub fn finish(self, folder: &Path, check: impl Fn(&Path) -> Result<()>) -> Result<()> {
        // GNU tar takes the drive of a Windows path for a host, so the archive is named bare.
        let archive = format!("{}.tar.gz", self.name);
        let staging = artifact("release", "");
        command(&format!("tar -czf {archive} {}", self.name)).current_dir(&staging).run()?;
        fs::copy(staging.join(&archive), folder.join(&archive))?;
        in_empty_folder(|empty| {
            fs::copy(folder.join(&archive), empty.join(&archive))?;
            command(&format!("tar -xzf {archive}")).current_dir(empty).run()?;
            check(&empty.join(&self.name))
        })
    }
}
