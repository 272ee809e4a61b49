//! Copies files of one commit into a temporary folder.
//!
//! Only git's plumbing is run, without a shell. It changes nothing, and runs no hook or filter.

use std::io::{Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;

use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// What a spec, its parts and a crate's data are kept in. The rest of a folder may be huge.
const DATA_EXTENSIONS: [&str; 5] = ["json", "yaml", "yml", "md", "txt"];

pub(super) struct Export {
    /// The root of the working tree.
    pub repository: PathBuf,
    revision: String,
    commit: String,
    folder: TempDir,
}

impl Export {
    /// An empty export of `revision`, in the repository that holds the folder `inside`.
    pub(super) fn of(revision: &str, inside: &Path) -> Result<Self> {
        let root = ask(inside, &["rev-parse", "--show-toplevel"]).map_err(|why| {
            failure(why, "name two files to compare, or run this in a git repository")
        })?;
        let repository = files::resolved(Path::new(&root));
        let wanted = format!("{revision}^{{commit}}");
        let commit = ask(&repository, &["rev-parse", "--verify", "--end-of-options", &wanted]);
        let commit = commit.map_err(|_| {
            let message = format!("git knows no commit `{revision}`");
            failure(message, "check the name; in a shallow clone, fetch it first")
        })?;
        let folder =
            TempDir::new().map_err(|why| files::io_error("create", &std::env::temp_dir(), why))?;
        Ok(Self { repository, revision: revision.to_owned(), commit, folder })
    }

    /// The first of some absolute paths that the commit has.
    pub(super) fn find(&self, guesses: &[PathBuf]) -> Result<PathBuf> {
        let is_there = |path: &&PathBuf| {
            let object = self.name(path).map(|name| format!("{}:{name}", self.commit));
            object.is_some_and(|it| ask(&self.repository, &["cat-file", "-e", &it]).is_ok())
        };
        let found = guesses.iter().find(is_there).map(|path| files::resolved(path));
        found.ok_or_else(|| {
            let name = guesses.iter().find_map(|path| self.name(path)).unwrap_or_default();
            let message = format!("`{}` has no `{name}`", self.revision);
            failure(message, "check the path; if it is new, `toolfold review` shows it on its own")
                .into()
        })
    }

    /// Copies a file, or the data in a folder. Returns its place, unless it is outside the repository.
    pub(super) fn copy(&self, path: &Path) -> Result<Option<PathBuf>> {
        let Some(wanted) = self.name(path) else { return Ok(None) };
        let pathspec = format!("./{wanted}");
        let command = ["--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only"];
        let arguments = [&command[..], &[&self.commit, "--", &pathspec]].concat();
        let listing = ask(&self.repository, &arguments).map_err(unreadable)?;
        let names: Vec<&str> = (listing.split_terminator('\0'))
            .filter(|name| *name == wanted || is_data(name))
            .filter(|name| is_contained(name) && !self.folder.path().join(name).exists())
            .collect();
        self.write(&names).map_err(|why| unreadable(why.to_string()))?;
        Ok(Some(self.folder.path().join(wanted)))
    }

    /// Names the copies in a diagnostic as `REV:path`.
    pub(super) fn relabel(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let label = format!("{}:", self.revision);
        for folder in [files::resolved(self.folder.path()), self.folder.path().to_owned()] {
            let prefix = folder.join("").display().to_string();
            let file = diagnostic.location.as_mut().map(|location| &mut location.file);
            for text in file.into_iter().chain([&mut diagnostic.message]) {
                *text = text.replace(&prefix, &label);
            }
        }
        diagnostic
    }

    /// A link becomes a copy of what it leads to in the commit, so none leads out of the folder.
    fn write(&self, names: &[&str]) -> io::Result<()> {
        let mut requests = tempfile::tempfile()?;
        names.iter().try_for_each(|name| writeln!(requests, "{}:{name}", self.commit))?;
        requests.rewind()?;
        let replies =
            git(&self.repository, &["cat-file", "--batch", "--follow-symlinks"], requests.into());
        let replies = replies.map_err(io::Error::other)?;
        let mut rest = replies.as_slice();
        for name in names {
            let (header, content) = next_reply(&mut rest).ok_or(io::ErrorKind::UnexpectedEof)?;
            if header.split(' ').nth(1) == Some("blob") {
                let path = self.folder.path().join(name);
                fs::create_dir_all(files::folder_of(&path))?;
                fs::write(path, content)?;
            }
        }
        Ok(())
    }

    /// What git calls an absolute path.
    fn name(&self, path: &Path) -> Option<String> {
        let name = files::relative(path, &self.repository);
        is_contained(&name).then_some(name)
    }
}

/// Takes one header line off the front, and the content whose size it ends with, if any.
fn next_reply<'a>(rest: &mut &'a [u8]) -> Option<(&'a str, &'a [u8])> {
    let header = rest.split_off(..=rest.iter().position(|byte| *byte == b'\n')?)?;
    let header = str::from_utf8(header).ok()?.trim_end();
    let content = match header.rsplit(' ').next()?.parse::<usize>() {
        Ok(size) => rest.split_off(..=size)?.get(..size)?,
        Err(_) => &[],
    };
    Some((header, content))
}

fn is_data(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    DATA_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

fn is_contained(name: &str) -> bool {
    !name.contains('\n')
        && Path::new(name).components().all(|it| matches!(it, Component::Normal(_)))
}

/// The text that git prints, without its last line break.
fn ask(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = git(folder, arguments, Stdio::null())?;
    Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
}

/// What git prints, or why it failed.
fn git(folder: &Path, arguments: &[&str], input: Stdio) -> Result<Vec<u8>, String> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).stdin(input).output();
    match output {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(format!("git says: {}", String::from_utf8_lossy(&output.stderr).trim())),
        Err(why) => Err(format!("cannot run git: {why}")),
    }
}

fn failure(message: String, remedy: &str) -> Diagnostic {
    Diagnostic::error("unknown-revision", message).remedy(remedy)
}

fn unreadable(why: String) -> Diagnostic {
    failure(why, "check the repository with `git fsck`, and the free space for temporary files")
}
