//! The settings of a server, the same for `toolfold serve` and a generated binary.

#[cfg(feature = "http")]
mod http;

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use tracing::level_filters::LevelFilter;

#[cfg(feature = "http")]
pub(crate) use self::http::HttpArgs;

use crate::api;
use crate::result;

/// Each flag is also an environment variable.
#[doc(hidden)]
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Server", about = None, long_about = None)]
pub struct ServerArgs {
    /// The API's URL, in place of the whole server URL of the spec
    #[arg(long, env = "TOOLFOLD_BASE_URL", value_name = "URL", hide_env_values = true)]
    pub base_url: Option<String>,

    /// Where the ledger and cut results are kept: a file, or postgres://… [default: a file in the
    /// platform's state folder]
    #[arg(long, env = "TOOLFOLD_STATE", value_name = "FILE|URL", hide_env_values = true)]
    pub state: Option<String>,

    /// How long a request to the API may take [default: 30]
    #[arg(long, env = "TOOLFOLD_TIMEOUT", value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// List and run only actions that change nothing
    #[arg(long, env = "TOOLFOLD_READ_ONLY", value_parser = BoolishValueParser::new())]
    pub read_only: bool,

    /// A file of allow, deny and confirm rules, read again when it changes
    #[arg(long, env = "TOOLFOLD_POLICY", value_name = "FILE")]
    pub policy: Option<PathBuf>,

    /// Append a line of JSON to this file for each call
    #[arg(long, env = "TOOLFOLD_AUDIT", value_name = "FILE")]
    pub audit: Option<PathBuf>,

    /// The `run` of the audit log's lines [default: new for each process]
    #[arg(long, env = "TOOLFOLD_RUN_ID", value_name = "ID")]
    pub run_id: Option<String>,

    /// A folder whose files calls may upload by path; may be repeated
    #[arg(long, env = "TOOLFOLD_UPLOAD_DIR", value_name = "DIR")]
    pub upload_dir: Vec<PathBuf>,

    /// PEM certificates to trust for the API, besides the system's
    #[arg(long, env = "TOOLFOLD_CA_FILE", value_name = "FILE")]
    pub ca_file: Option<PathBuf>,

    /// The proxy to the API, in place of HTTPS_PROXY and the system's settings
    #[arg(long, env = "TOOLFOLD_PROXY", value_name = "URL", hide_env_values = true)]
    pub proxy: Option<String>,

    /// The size at which a result is cut, to be continued [default: 20000]
    #[arg(long, env = "TOOLFOLD_MAX_RESULT_BYTES", value_name = "BYTES")]
    #[arg(value_parser = at_least(result::LEAST_MAX_BYTES))]
    pub max_result_bytes: Option<usize>,

    /// The largest reply to accept from the API [default: 16777216]
    #[arg(long, env = "TOOLFOLD_MAX_REPLY_BYTES", value_name = "BYTES", value_parser = at_least(1000))]
    pub max_reply_bytes: Option<usize>,

    /// What to log on standard error: off, error, warn, info or debug [default: warn]
    #[arg(long, env = "TOOLFOLD_LOG", value_name = "LEVEL")]
    pub log: Option<LevelFilter>,

    #[cfg(feature = "http")]
    #[command(flatten)]
    pub http: HttpArgs,
}

impl ServerArgs {
    pub(crate) fn upstream(&self) -> api::Options {
        let default = api::Options::default();
        api::Options {
            base_url: self.base_url.clone(),
            timeout: self.timeout.unwrap_or(default.timeout),
            ca_file: self.ca_file.clone(),
            proxy: self.proxy.clone(),
            max_reply_bytes: self.max_reply_bytes.unwrap_or(default.max_reply_bytes),
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.001..=86_400.0).contains(it));
    (seconds.map(Duration::from_secs_f64)).ok_or("give a number of seconds from 0.001 to 86400")
}

fn at_least(bytes: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(bytes as u64..)
}
