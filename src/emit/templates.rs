//! The crate's templates, with the filters that keep foreign text inert in each language.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::internal;
use crate::diagnostic::Result;
use crate::text::markdown;

macro_rules! templates {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../templates/crate/", $name, ".jinja")))),*]
    };
}

pub(super) struct Templates(Environment<'static>);

impl Templates {
    pub(super) fn new() -> Result<Self> {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
        environment.set_syntax(syntax.map_err(internal)?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("literal", |text: &str| format!("{text:?}"));
        environment.add_filter("toml", |text: &str| toml_edit::Value::from(text).to_string());
        environment.add_filter("markdown", |text: &str| markdown::escape(text));
        environment.add_filter("code", |text: &str| markdown::code(text));
        let sources = templates![
            "Cargo.toml",
            "Dockerfile",
            "README.md",
            "actions.rs",
            "hooks.rs",
            "main.rs",
            "rows.rs",
            "runtime.toml",
            "tools.rs"
        ];
        for (name, source) in sources {
            environment.add_template(name, source).map_err(internal)?;
        }
        Ok(Self(environment))
    }

    pub(super) fn render(&self, name: &str, context: impl Serialize) -> Result<String> {
        let template = self.0.get_template(name).map_err(internal)?;
        template.render(Serde(context)).map_err(internal)
    }
}
