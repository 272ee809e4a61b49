//! The crate's templates, with the filters that keep foreign text inert in each language.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error, UndefinedBehavior, Value};
use serde::Serialize;

use super::internal;
use crate::diagnostic::Result;
use crate::text::markdown;

const SOURCES: [(&str, &str); 10] = [
    ("Cargo.toml", include_str!("../../templates/crate/Cargo.toml.jinja")),
    ("Dockerfile", include_str!("../../templates/crate/Dockerfile.jinja")),
    ("README.md", include_str!("../../templates/crate/README.md.jinja")),
    ("actions.rs", include_str!("../../templates/crate/actions.rs.jinja")),
    ("arguments.rs", include_str!("../../templates/crate/arguments.rs.jinja")),
    ("hooks.rs", include_str!("../../templates/crate/hooks.rs.jinja")),
    ("main.rs", include_str!("../../templates/crate/main.rs.jinja")),
    ("runtime.toml", include_str!("../../templates/crate/runtime.toml.jinja")),
    ("table.rs", include_str!("../../templates/crate/table.rs.jinja")),
    ("tools.rs", include_str!("../../templates/crate/tools.rs.jinja")),
];

/// Data in a form that several templates can share, as it is not converted again.
pub(super) fn context(data: impl Serialize) -> Value {
    Serde(data).into()
}

pub(super) fn render(name: &str, data: impl Serialize) -> Result<String> {
    static ENVIRONMENT: LazyLock<Result<Environment<'_>, Error>> = LazyLock::new(environment);
    let template = ENVIRONMENT.as_ref().map_err(internal)?.get_template(name);
    template.and_then(|template| template.render(context(data))).map_err(internal)
}

fn environment() -> Result<Environment<'static>, Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.add_filter("literal", |text: &str| format!("{text:?}"));
    environment.add_filter("toml", |text: &str| toml_edit::Value::from(text).to_string());
    environment.add_filter("markdown", |text: &str| markdown::escape(text));
    environment.add_filter("code", |text: &str| markdown::code(text));
    SOURCES.iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
    Ok(environment)
}
