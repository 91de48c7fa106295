//! Reading and replacing a private file so that no reader ever sees a part of it.

use std::{
    ffi::OsString,
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

const MAX_BYTES: u64 = 16 << 20;

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// The file's bytes; none for a missing file.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match File::open(path) {
        Ok(file) => file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?,
        Err(error) if is_missing(&error) => 0,
        Err(error) => return Err(error),
    };
    if bytes.len() as u64 > MAX_BYTES { Err(ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// Creates the file's folder if needed, and returns its one true name.
pub(super) fn ensure_folder(path: &Path) -> io::Result<PathBuf> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref());
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    folder.canonicalize()
}

/// The file's name with `suffix` after it.
pub(super) fn sibling_name(path: &Path, suffix: &str) -> OsString {
    let mut name = path.file_name().unwrap_or_default().to_owned();
    name.push(suffix);
    name
}

pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    written_beside(path, text.as_bytes(), ".tmp")?.persist(path)?;
    Ok(())
}

/// Keeps `bytes` as `<name>.<random>.damaged`.
pub(super) fn set_aside(path: &Path, bytes: &[u8]) -> io::Result<()> {
    written_beside(path, bytes, ".damaged")?.keep()?;
    Ok(())
}

/// Fails with `AlreadyExists` if someone else has made the file.
#[cfg(feature = "aauth")]
pub(crate) fn create_once(path: &Path, text: &str) -> io::Result<()> {
    written_beside(path, text.as_bytes(), ".tmp")?.persist_noclobber(path)?;
    Ok(())
}

fn written_beside(path: &Path, bytes: &[u8], suffix: &str) -> io::Result<tempfile::NamedTempFile> {
    // `tempfile` creates it exclusively with mode 0600, and removes it on failure.
    let mut temporary = tempfile::Builder::new()
        .prefix(&sibling_name(path, "."))
        .rand_bytes(12)
        .suffix(suffix)
        .tempfile_in(ensure_folder(path)?)?;
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(temporary)
}

pub(crate) fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if is_missing(&error) { Ok(()) } else { Err(error) })
}
