//! A folder of its own for each test, and the binary run inside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::Client;

/// A file of this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with the files of `specs/<name>`.
    pub fn with_example(name: &str) -> Self {
        let scratch = Self::new();
        for entry in fs::read_dir(repository("specs").join(name)).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), scratch.0.path().join(entry.file_name())).unwrap();
        }
        scratch
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    /// The content of every file under `folder`, by its path from there.
    pub fn snapshot(&self, folder: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let path = format!("./{folder}/{name}");
            if self.path(&path).is_dir() {
                let inner = self.snapshot(&path).into_iter();
                files.extend(inner.map(|(file, content)| (format!("{name}/{file}"), content)));
            } else {
                files.insert(name, self.read(&path));
            }
        }
        files
    }

    /// Replaces text that must be in the file.
    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} lacks {old:?}:\n{text}");
        self.write(file, text.replace(old, new));
    }

    /// The binary with `words`, split at spaces, as its arguments.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolfold"));
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command.env("NO_COLOR", "1").env("NO_PROXY", "127.0.0.1,localhost");
        command.env("TOOLFOLD_LOGINS", self.path("logins"));
        command
    }

    /// Runs the binary and checks its exit status.
    #[track_caller]
    pub fn run(&self, words: &str, status: i32) -> Ran {
        Ran::from(&mut self.command(words), status)
    }

    /// The command that serves `source` against a loopback API, with a ledger in this folder.
    pub fn server(&self, source: &str, base_url: &str) -> Command {
        self.command(&format!("serve {source} --base-url {base_url} --state state.db"))
    }

    pub fn serve(&self, source: &str, base_url: &str) -> Client {
        Client::start(&mut self.server(source, base_url))
    }
}

/// What a finished command printed.
pub struct Ran {
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn from(command: &mut Command, status: i32) -> Self {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{command:?}\n{stdout}\n{stderr}");
        Self { stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Checks that each phrase is on one stream or the other.
    #[track_caller]
    pub fn says(&self, phrases: &[&str]) {
        let said = format!("{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(said.contains(phrase), "{phrase:?} is not in:\n{said}");
        }
    }
}
