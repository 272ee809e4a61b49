//! The review as one page that loads nothing and runs only its own script.

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use ring::digest::{SHA256, digest};

use super::Review;
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::live;
use crate::text::prose::{counted, grouped, is_invisible};

const STYLE: &str = include_str!("../../templates/review/page.css");
const SCRIPT: &str = include_str!("../../templates/review/page.js");

/// The `.html` of each name turns escaping on.
const TEMPLATES: [(&str, &str); 7] = [
    ("page.html", include_str!("../../templates/review/page.html.jinja")),
    ("parts.html", include_str!("../../templates/review/parts.html.jinja")),
    ("overview.html", include_str!("../../templates/review/overview.html.jinja")),
    ("evaluation.html", include_str!("../../templates/review/evaluation.html.jinja")),
    ("jobs.html", include_str!("../../templates/review/jobs.html.jinja")),
    ("changes.html", include_str!("../../templates/review/changes.html.jinja")),
    ("tools.html", include_str!("../../templates/review/tools.html.jinja")),
];

pub fn html(review: &Review) -> Result<String> {
    let mut page = render(review)
        .map_err(|why| Diagnostic::error("internal", format!("cannot render the page: {why:#}")))?;
    // Escaping leaves the marks by which a path could read as another.
    page.retain(|c| c.is_whitespace() || !is_invisible(c));
    Ok(page)
}

fn render(review: &Review) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("grouped", grouped);
    environment.add_filter("counted", counted);
    environment.add_filter("pretty", |value: Value| format!("{:#}", serde_json::json!(value)));
    environment.add_filter("compact", |value: Value| serde_json::json!(value).to_string());
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    // A browser turns each line ending into a line feed before it checks a hash.
    let [style, script] = [STYLE, SCRIPT].map(|text| text.replace('\r', ""));
    let policy = format!(
        "default-src 'none'; style-src '{}'; script-src '{}'; base-uri 'none'; form-action 'none'",
        hash(&style),
        hash(&script),
    );
    let [policy, style, script] = [policy, style, script].map(Value::from_safe_string);
    let sets: Vec<_> = review.jobs.iter().map(live::View::of).collect();
    (environment.get_template("page.html")?)
        .render(context! {review => Serde(review), evaluation => Serde(&review.evaluation), sets => Serde(&sets), policy, style, script})
}

fn hash(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes())))
}
