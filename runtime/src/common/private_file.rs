//! Files that only their owner may read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

/// Where this user's ledger and logins are, unless they are said to be elsewhere.
pub(crate) fn state_folder() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("toolfold"))
}

/// Creates or empties a file.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    options(path)?.create(true).truncate(true).open(path)
}

/// Makes the folder of `path`, and returns the options by which to write there.
pub(crate) fn options(path: &Path) -> io::Result<OpenOptions> {
    let (mut folder, mut file) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    if let Some(parent) = path.parent() {
        folder.recursive(true).create(parent)?;
    }
    file.write(true);
    Ok(file)
}
