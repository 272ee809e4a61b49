//! Local files, which a call may upload only from the folders that the operator has allowed.

use std::path::{Component, Path, PathBuf, Prefix};

use tokio::io::AsyncReadExt;

use super::input::Fault;

const MAX_FILE_BYTES: u64 = 100 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct UploadFolders(Vec<PathBuf>);

impl UploadFolders {
    pub fn new(folders: &[PathBuf]) -> Result<Self, String> {
        let resolve = |folder: &PathBuf| match folder.canonicalize() {
            Ok(real) if real.is_dir() => Ok(real),
            Ok(_) => Err(format!("--upload-dir {} is not a folder", folder.display())),
            Err(error) => Err(format!("cannot open --upload-dir {}: {error}", folder.display())),
        };
        folders.iter().map(resolve).collect::<Result<_, _>>().map(Self)
    }

    pub(super) async fn read(&self, path: &Path) -> Result<Vec<u8>, Fault> {
        let real = self.resolve(path).await?;
        let unreadable = |error| format!("names a file that cannot be read: {error}");
        let too_large = || format!("names a file of over {} MiB", MAX_FILE_BYTES >> 20);
        let about = tokio::fs::metadata(&real).await.map_err(unreadable)?;
        if !about.is_file() {
            return Err("has a `path` that is not a regular file".into());
        }
        if about.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let file = tokio::fs::File::open(&real).await.map_err(unreadable)?;
        let mut content = Vec::new();
        let read = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content).await;
        if read.map_err(unreadable)? as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(content)
    }

    /// A missing file and a forbidden one get the same answer, which says nothing about the disk.
    async fn resolve(&self, path: &Path) -> Result<PathBuf, Fault> {
        if self.0.is_empty() {
            return Err("names a local file, but this server allows none (the operator can set \
                --upload-dir). Give the content as `text` or `base64`"
                .into());
        }
        // On Windows, merely resolving `\\host\share` would contact that host.
        let is_disk = |kind| matches!(kind, Prefix::Disk(_) | Prefix::VerbatimDisk(_));
        let is_remote =
            matches!(path.components().next(), Some(Component::Prefix(it)) if !is_disk(it.kind()));
        for folder in self.0.iter().filter(|_| !is_remote) {
            if let Ok(real) = tokio::fs::canonicalize(folder.join(path)).await
                && self.0.iter().any(|allowed| real.starts_with(allowed))
            {
                return Ok(real);
            }
        }
        let folders: Vec<_> = self.0.iter().map(|it| it.display().to_string()).collect();
        Err(format!("has a `path` that is no file inside {}", folders.join(" or ")))
    }
}
