//! The top level of a map.

use indexmap::IndexMap;
use serde_json::json;
use toolfold_runtime::surface::HeaderSource;

use super::actions::{ACTIONS, Action, Placement, TOOLS, Tool};
use super::exclude::{EXCLUSIONS, Exclude};
use super::format::{
    Always, ByName, COUNT, Cursor, Custom, FLAG, Form, Keys, List, ORIGIN, Origin, Required, TEXT,
    keys,
};
use super::names::VARIABLE;
use super::settings::Settings;
use super::yaml::Node;

/// The version of the map's format that this toolfold writes, and the newest that it reads.
pub(super) const VERSION: usize = 1;

keys! {
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Map {
        /// The version of the map's format.
        pub version: () as Always(THIS_VERSION, ()),
        /// The OpenAPI description: a path relative to the map, or a URL.
        pub spec: String as Required(
            TEXT,
            "add `spec:` with the path of the OpenAPI description, relative to the map",
        ),
        /// OpenAPI Overlays to apply to the spec, in order.
        pub overlays: Vec<String> as List(TEXT),
        /// The server's name. The default comes from the API's title.
        pub name: Option<String> as TEXT,
        /// What the API's environment variables start with.
        pub env_prefix: Option<String> as ENV_PREFIX,
        /// The API's URL, in place of the spec's.
        pub base_url: Option<String> as TEXT,
        /// What the host is told about the server.
        pub instructions: Option<String> as TEXT,
        /// Headers that go with every request.
        pub headers: IndexMap<String, HeaderSource> as ByName(HEADER, "`Header-Name: value`"),
        /// The most that the listing may cost, built-in tools included.
        pub budget: Budget as Always(Budget::FORM, Budget::default()),
        /// Whether each operation also answers, unlisted, to its name in an unfolded surface.
        pub operation_aliases: bool as FLAG,
        /// Settings for every operation. Those of a tool, an action and an operation win, in turn.
        pub defaults: Settings as DEFAULTS,
        /// The tools that are listed for the model.
        pub tools: Vec<Tool> as TOOLS,
        /// Actions that the model finds with `list_capabilities`.
        pub on_demand: Vec<Action> as ACTIONS,
        /// Patterns such as `POST /admin/*` or `tag:admin`, each with the reason.
        pub exclude: Vec<Exclude> as EXCLUSIONS,
        pub origin: Origin as ORIGIN,
    }
}

keys! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Budget {
        /// How many tools may be listed.
        #[key = "tools"]
        pub max_tools: usize as Always(COUNT, Budget::default().max_tools),
        /// How many tokens they may cost.
        #[key = "tokens"]
        pub max_tokens: usize as Always(COUNT, Budget::default().max_tokens),
    }
}

keys! {
    struct HeaderVariable {
        /// The environment variable that holds the value.
        pub env: String as Required(VARIABLE, "write a value, or `{env: VARIABLE}`"),
    }
}

impl Map {
    /// Every action, with its tool if it is resident.
    pub fn actions(&self) -> impl Iterator<Item = (Option<&Tool>, &Action)> {
        let resident = (self.tools.iter())
            .flat_map(|tool| tool.actions.iter().map(move |action| (Some(tool), action)));
        resident.chain(self.on_demand.iter().map(|action| (None, action)))
    }

    pub fn actions_mut(&mut self) -> impl Iterator<Item = &mut Action> {
        let resident = self.tools.iter_mut().flat_map(|tool| &mut tool.actions);
        resident.chain(&mut self.on_demand)
    }

    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.actions().flat_map(|(_, action)| &action.placements)
    }

    pub fn placements_mut(&mut self) -> impl Iterator<Item = &mut Placement> {
        self.actions_mut().flat_map(|action| &mut action.placements)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_tools: 12, max_tokens: 5000 }
    }
}

/// A newer version is refused before any key is read.
const THIS_VERSION: Custom<()> = Custom {
    read: |cursor| COUNT.read(cursor).map(drop),
    write: |()| COUNT.write(&VERSION),
    schema: || json!({"const": VERSION}),
};

const ENV_PREFIX: Custom<String> = Custom { read: |it| VARIABLE.read(it.given()?), ..VARIABLE };

const DEFAULTS: Custom<Settings> =
    Custom { write: |it| Node::Mapping(it.entries()), ..Settings::FORM };

const HEADER: Custom<HeaderSource> = Custom {
    read: header,
    write: |source| match source {
        HeaderSource::Value(value) => TEXT.write(value),
        HeaderSource::Env(env) => Node::Inline(json!({"env": env})),
    },
    schema: || {
        let value = json!({"type": ["string", "number", "boolean"]});
        json!({"anyOf": [value, HeaderVariable::schema()]})
    },
};

fn header(cursor: &Cursor) -> Option<HeaderSource> {
    if reqwest::header::HeaderName::try_from(cursor.key).is_err() {
        let message = format!("`{}` cannot be the name of a header", cursor.key);
        cursor.error("invalid-name", message, "use letters, digits and `-`");
    }
    if cursor.value.is_object() {
        return Some(HeaderSource::Env(HeaderVariable::read(cursor)?.env));
    }
    cursor.parsed("a value on one line, or `{env: VARIABLE}`", |text| {
        (!text.contains(char::is_control)).then(|| HeaderSource::Value(text.to_owned()))
    })
}
