//! Where a URL leads, and whether a redirect may lead to another origin.

use std::net::Ipv4Addr;

use url::{Host, Url};

/// Endings of names that only a private network resolves.
const PRIVATE_NAMES: [&str; 4] = [".home.arpa", ".internal", ".local", ".localhost"];

/// Why a request must not go on to another origin. `carries` says that it has a body, or a secret
/// in its new URL.
pub(super) fn objection(from: &Url, to: &Url, carries: bool) -> Option<&'static str> {
    if !matches!(to.scheme(), "http" | "https") {
        Some("it is not HTTP")
    } else if from.scheme() == "https" && to.scheme() == "http" {
        Some("it is not encrypted")
    } else if is_internal(to) && !is_internal(from) {
        Some("it is an internal address")
    } else {
        carries.then_some("the request's body or credentials would go with it")
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        None => false,
    }
}

fn is_internal(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            let name = name.trim_end_matches('.');
            !name.contains('.') || PRIVATE_NAMES.iter().any(|end| name.ends_with(end))
        }
        Some(Host::Ipv4(ip)) => is_internal_v4(ip),
        Some(Host::Ipv6(ip)) => {
            // `::` and `::1` count as addresses in 0.0.0.0/8.
            ip.is_unique_local()
                || ip.is_unicast_link_local()
                || ip.to_ipv4().is_some_and(is_internal_v4)
        }
        None => false,
    }
}

fn is_internal_v4(ip: Ipv4Addr) -> bool {
    // "This network", and the shared range that carriers and VPNs use.
    let is_reserved = matches!(ip.octets(), [0, ..] | [100, 64..=127, ..]);
    is_reserved || ip.is_loopback() || ip.is_private() || ip.is_link_local()
}

#[cfg(test)]
mod tests {
    fn objection(from: &str, to: &str, carries: bool) -> &'static str {
        super::objection(&from.parse().unwrap(), &to.parse().unwrap(), carries).unwrap_or("none")
    }

    #[test]
    fn only_an_internal_api_may_lead_to_an_internal_address() {
        let hosts = "localhost App.LOCALHOST. wiki db.internal nas.local 127.0.0.2 2130706433 \
            0x7f.1 0.0.0.0 0.1.2.3 10.0.0.7 172.16.0.7 192.168.0.7 169.254.0.7 100.64.0.7 [::] \
            [::1] [fd00::7] [fe80::7] [::ffff:10.0.0.7] files.example.com@10.0.0.7";
        for host in hosts.split_whitespace() {
            let to = format!("https://{host}/file");
            let from_outside = objection("https://api.example.com", &to, false);
            assert_eq!(from_outside, "it is an internal address", "{host}");
            assert_eq!(objection("https://10.0.0.1", &to, false), "none", "{host}");
        }
    }

    #[test]
    fn a_public_host_is_followed_if_nothing_is_exposed() {
        for (to, carries, expected) in [
            ("https://files.example.com", false, "none"),
            ("https://localhost.example.com", false, "none"),
            ("https://203.0.113.7", false, "none"),
            ("https://[2001:db8::7]", false, "none"),
            ("https://files.example.com", true, "credentials"),
            ("http://files.example.com", false, "not encrypted"),
            ("ftp://files.example.com", false, "not HTTP"),
        ] {
            let found = objection("https://api.example.com", to, carries);
            assert!(found.contains(expected), "{to}: {found}");
        }
    }
}
