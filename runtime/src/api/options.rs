//! The operator's choices about the network.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;

use crate::common::words::shell_word;

#[derive(Clone, clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// The API's URL, in place of the whole server URL of the spec
    #[arg(long, env = "TOOLFOLD_BASE_URL", value_name = "URL", hide_env_values = true)]
    pub base_url: Option<String>,
    /// How long a request to the API may take, with its retries and redirects
    #[arg(long, env = "TOOLFOLD_TIMEOUT", value_name = "SECONDS", value_parser = seconds)]
    #[arg(default_value = "30")]
    pub timeout: Duration,
    /// PEM certificates to trust for the API, besides the system's
    #[arg(long, env = "TOOLFOLD_CA_FILE", value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// The proxy to the API, in place of HTTPS_PROXY and the system's settings
    #[arg(long, env = "TOOLFOLD_PROXY", value_name = "URL", hide_env_values = true)]
    pub proxy: Option<String>,
    /// The largest reply to accept from the API, after decompression
    #[arg(long, env = "TOOLFOLD_MAX_REPLY_BYTES", value_name = "BYTES", default_value_t = 16 << 20)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1000..))]
    pub max_reply_bytes: usize,
    /// The words that sign in to this API, unless they are this program's name and `login`.
    #[arg(skip)]
    pub login_words: Option<String>,
    #[arg(skip)]
    pub read_only: bool,
}

impl Options {
    /// What the user is to type for a login that this server will find.
    pub(super) fn login_command(&self, shown_url: Option<&str>) -> String {
        let own = || {
            let program = std::env::current_exe().unwrap_or_default();
            format!("{} login", shell_word(&program.to_string_lossy()))
        };
        let mut command = self.login_words.clone().unwrap_or_else(own);
        if let Some(url) = shown_url.filter(|_| self.base_url.is_some()) {
            command += &format!(" --base-url {}", shell_word(url));
        }
        command + if self.read_only { " --read-only" } else { "" }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.001..=86_400.0).contains(it));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.001 to 86400")
}
