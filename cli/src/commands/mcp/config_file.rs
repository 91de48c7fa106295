//! Reading another program's configuration, and replacing it in one step.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// The file's text. A missing file is an empty one.
pub fn read(path: &Path) -> io::Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            Ok(String::new())
        }
        outcome => outcome,
    }
}

/// Writes through a link, as a folder of dotfiles has them. A file keeps its permissions unless
/// it gets a secret, and is then its owner's alone, as a new file is.
pub fn replace(path: &Path, text: &str, holds_secret: bool) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(&path) {
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        } else if !holds_secret {
            draft.as_file().set_permissions(old.permissions())?;
        }
    }
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
