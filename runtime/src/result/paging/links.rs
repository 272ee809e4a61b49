//! Links to other pages. They are only read for their query, never followed.

use url::form_urlencoded;

use crate::model::reply::Reply;

/// What the `Link` headers of a reply say (RFC 8288).
#[derive(Default)]
pub(crate) struct Links<'a> {
    pub next: Option<&'a str>,
    /// Whether any link is to another page, so that the lack of `next` means the end.
    pub is_paged: bool,
}

pub(crate) fn in_headers(reply: &Reply) -> Links<'_> {
    let headers = reply.headers.iter().filter(|(name, _)| name == "link");
    let mut links = Links::default();
    let entries = headers.flat_map(|(_, value)| value.split('<'));
    for (url, parameters) in entries.filter_map(|it| it.split_once('>')) {
        let parameter = |wanted: &str| {
            (parameters.split([';', ',']).filter_map(|parameter| parameter.split_once('=')))
                .find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))
                .map(|(_, value)| value.trim().trim_matches(['"', '\'']).to_ascii_lowercase())
        };
        for relation in parameter("rel").unwrap_or_default().split_whitespace() {
            links.is_paged |= matches!(relation, "next" | "prev" | "previous" | "first");
            // Some APIs always link onward, and mark whether anything is there.
            if relation == "next" && parameter("results").as_deref() != Some("false") {
                links.next = Some(url);
            }
        }
    }
    links
}

pub(super) fn is_url(text: &str) -> bool {
    ["http://", "https://", "?"].iter().any(|start| text.starts_with(start))
        || (text.contains(['/', '=']) && text.contains('?'))
}

pub(super) fn query(url: &str) -> form_urlencoded::Parse<'_> {
    let (_, query) = url.split('#').next().and_then(|url| url.split_once('?')).unwrap_or_default();
    form_urlencoded::parse(query.as_bytes())
}
