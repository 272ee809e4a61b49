//! Where an API is served.

use toolfold_runtime::surface::Server;
use toolfold_runtime::tooling::template;
use url::Url;

use super::fetch;
use super::node::Node;

pub(super) fn of_api(root: &Node<'_>) -> Option<Server> {
    let url = || from_swagger(root).or_else(|| spec_url(root).map(|_| "/".into()));
    declared(root).or_else(|| Some(Server { url: absolute(root, url()?), ..Server::default() }))
}

/// The first of the `servers` of a spec, a path or an operation.
pub(super) fn declared(owner: &Node<'_>) -> Option<Server> {
    let node = owner.list("servers").into_iter().next()?;
    let url = node.text("url").or_else(|| node.as_text())?;
    let variables = node.get("variables");
    let defaults = template::variables(&url).filter_map(|name| {
        let default = variables.as_ref().and_then(|all| all.get(name)?.suggested_value());
        if default.is_none() {
            let message = format!("the server variable `{name}` has no default");
            node.warn("server", message, "set it, or `--base-url`, when you run the server");
        }
        Some((name.to_owned(), default?))
    });
    Some(Server { variables: defaults.collect(), url: absolute(owner, url.trim().to_owned()) })
}

fn from_swagger(root: &Node<'_>) -> Option<String> {
    let base = (root.text("basePath")).map(|base| format!("/{}", base.trim_start_matches('/')));
    let Some(host) = root.stated("host") else {
        return base;
    };
    let schemes = root.texts("schemes");
    let offers = |scheme: &str| schemes.iter().any(|it| it.eq_ignore_ascii_case(scheme));
    let scheme = match spec_url(root) {
        _ if host.contains("://") => "",
        Some(spec_url) if schemes.is_empty() && spec_url.scheme() == "http" => "http://",
        _ if offers("http") && !offers("https") => "http://",
        _ => "https://",
    };
    let (host, base) = (host.trim_end_matches('/'), base.unwrap_or_default());
    Some(format!("{scheme}{host}{}", base.trim_end_matches('/')))
}

/// The URL that the spec was fetched from.
fn spec_url<'a>(node: &Node<'a>) -> Option<&'a Url> {
    node.files.main.origin.try_as_url_ref()
}

/// A relative URL counts from where the spec was served; from a file it stays relative.
fn absolute(node: &Node<'_>, url: String) -> String {
    if url.contains("://") || url.starts_with('{') {
        return url;
    }
    match spec_url(node).and_then(|spec_url| spec_url.join(&url).ok()) {
        Some(joined) => fetch::name_of(&joined).replace("%7B", "{").replace("%7D", "}"),
        None if url.starts_with("//") => format!("https:{url}"),
        None => url,
    }
}
