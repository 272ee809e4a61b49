//! The loopback address to which the browser brings the issuer's answer (RFC 8252).

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use url::{Host, Url};

use crate::api::client::is_loopback;

pub(super) const USUAL_URI: &str = "http://127.0.0.1:8976/callback";
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const LARGEST_REQUEST: u64 = 64 << 10;

pub(super) struct Callback {
    /// As the user wrote it, since issuers compare it letter by letter.
    pub uri: String,
    url: Url,
    listener: TcpListener,
}

type Answer = BTreeMap<String, String>;

impl Callback {
    pub async fn listen(uri: &str) -> Result<Self, String> {
        let url = Url::parse(uri).ok().filter(|it| it.scheme() == "http" && is_loopback(it));
        let url = url
            .ok_or_else(|| format!("--redirect-uri must be on this machine, as {USUAL_URI} is"))?;
        let ip: IpAddr = match url.host() {
            Some(Host::Ipv4(ip)) => ip.into(),
            Some(Host::Ipv6(ip)) => ip.into(),
            _ => Ipv4Addr::LOCALHOST.into(),
        };
        let port = url.port().unwrap_or(80);
        let unusable = |error: io::Error| {
            let why = match error.kind() {
                io::ErrorKind::AddrInUse => "another program is using it".into(),
                _ => error.to_string(),
            };
            format!(
                "cannot wait for the browser on port {port}: {why}. Free the port, or give another \
                 of the application's addresses with --redirect-uri."
            )
        };
        let listener = TcpListener::bind((ip, port)).await.map_err(unusable)?;
        let taken = listener.local_addr().map_err(unusable)?.port();
        // Issuers compare the rest as it was typed, so the parsed URL will not do.
        let before = if ip.is_ipv6() { "]:" } else { ":" };
        let uri = match port {
            0 => uri.replacen(&format!("{before}0"), &format!("{before}{taken}"), 1),
            _ => uri.into(),
        };
        Ok(Self { uri, url, listener })
    }

    /// Waits for the browser, and returns the code if its answer is to this very request.
    pub async fn code(&self, state: &str, issuer: Option<&str>) -> Result<String, String> {
        let minutes = LONGEST_WAIT.as_secs() / 60;
        let (mut browser, answer) = timeout(LONGEST_WAIT, self.answer())
            .await
            .map_err(|_| format!("no answer came to {} within {minutes} minutes", self.uri))?;
        let code = code_in(&answer, state, issuer);
        let page = match &code {
            Ok(_) => "Consent was given. You can close this page, and go back to the terminal.",
            Err(_) => "You are not signed in. The terminal says why.",
        };
        respond(&mut browser, "200 OK", page).await;
        code
    }

    /// Browsers open connections that they never use, and ask for an icon.
    async fn answer(&self) -> (TcpStream, Answer) {
        let mut reading = FuturesUnordered::new();
        loop {
            tokio::select! {
                Ok((stream, _)) = self.listener.accept() => reading.push(self.read(stream)),
                Some(read) = reading.next() => {
                    if let Some(found) = read {
                        return found;
                    }
                }
                else => {}
            }
        }
    }

    async fn read(&self, mut stream: TcpStream) -> Option<(TcpStream, Answer)> {
        let mut lines = BufReader::new((&mut stream).take(LARGEST_REQUEST)).lines();
        let first = lines.next_line().await.ok()??;
        while !lines.next_line().await.ok()??.is_empty() {}
        let asked = self.url.join(first.split(' ').nth(1)?).ok()?;
        let answer: Answer = asked.query_pairs().into_owned().collect();
        if asked.path() == self.url.path()
            && ["code", "error"].iter().any(|it| answer.contains_key(*it))
        {
            return Some((stream, answer));
        }
        respond(&mut stream, "404 Not Found", "This address only takes the answer to a login.")
            .await;
        None
    }
}

fn code_in(answer: &Answer, state: &str, issuer: Option<&str>) -> Result<String, String> {
    let get = |name: &str| answer.get(name).map(String::as_str);
    if get("state") != Some(state) {
        return Err("the browser's answer has the wrong `state`, so it is to another login or is \
                    forged. Nothing was stored. Close old sign-in pages, and try again."
            .into());
    }
    if get("iss").zip(issuer).is_some_and(|(named, asked)| named != asked) {
        return Err("the browser's answer is from another issuer. Nothing was stored.".into());
    }
    match (get("error"), get("code")) {
        (None, Some(code)) => Ok(code.into()),
        (error, _) => {
            let said = Vec::from_iter(error.into_iter().chain(get("error_description")));
            Err(format!("consent was refused ({}). Nothing was stored.", said.join(": ")))
        }
    }
}

async fn respond(browser: &mut TcpStream, status: &str, text: &str) {
    let head = "content-type: text/plain\r\ncache-control: no-store\r\nconnection: close";
    let response =
        format!("HTTP/1.1 {status}\r\n{head}\r\ncontent-length: {}\r\n\r\n{text}", text.len());
    // The terminal tells the outcome, whatever the browser shows.
    let _ = browser.write_all(response.as_bytes()).await;
}
