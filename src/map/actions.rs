//! Tools, their actions, and the operations placed in them.

use indexmap::IndexMap;
use serde_json::{Value, json};
use toolfold_runtime::surface::Endpoint;

use super::format::{
    ByName, Cursor, Custom, FLAG, Field, Flattened, Form, Implied, Keys, List, Members, ORIGIN,
    Origin, QUOTE_COMMAS, Required, TEXT, keys,
};
use super::job::{INPUT, STEP_LIST, Step};
use super::names::{
    ACTION_ALIAS, ARGUMENT_NAME, TOOL_NAME, action_name, name_schema, named_schema, tool_name,
};
use super::settings::Settings;
use super::yaml::{Entry, Node};

keys! {
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Tool {
        pub name: String as Implied(|cursor| Some(tool_name(cursor, cursor.key))),
        /// The name that hosts show to people.
        pub title: Option<String> as TEXT,
        /// What the tool does. The negative clause and the signatures are added to it.
        pub description: Option<String> as TEXT,
        /// The tools most easily confused with this one, each with what it is for.
        pub not_for: IndexMap<String, String> as ByName(PURPOSE, "`{other_tool: what it is for}`"),
        /// What comes back.
        pub returns: Option<String> as TEXT,
        /// Former names, which still work but are not listed.
        pub aliases: Vec<String> as List(TOOL_NAME),
        pub settings: Settings as Flattened,
        /// The values of the tool's `action` argument.
        pub actions: Vec<Action>
            as Required(RESIDENT_ACTIONS, "list some under `actions:`, or remove the tool"),
        pub origin: Origin as ORIGIN,
    }
}

keys! {
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Action {
        pub name: String as Implied(|cursor| Some(action_name(cursor, cursor.key))),
        /// A second enum argument, whose value picks one of the cases.
        pub by: Option<String> as ARGUMENT_NAME,
        /// The arguments of a job, as JSON Schemas. One with a `default` is optional.
        pub inputs: IndexMap<String, Value>
            as ByName(INPUT, "each input with its schema, as in `title: {type: string}`"),
        pub placements: Vec<Placement> as AsOperations,
        /// One line on what the action does.
        pub description: Option<String> as TEXT,
        /// A jq expression for what the action returns, in which `.` is the reply, or a job's last.
        pub result: Option<String> as TEXT,
        /// The part of the API under which `list_capabilities` files it.
        pub area: Option<String> as TEXT,
        /// Whether the listing gives its name, although it is on demand.
        pub named: bool as FLAG,
        /// Other words by which `list_capabilities` finds it.
        pub keywords: Vec<String> as KEYWORDS,
        /// Former names: `action`, `tool.action`, or `tool.` for a tool that took no action.
        pub aliases: Vec<String> as List(ACTION_ALIAS),
        pub settings: Settings as Flattened,
        pub origin: Origin as ORIGIN,
    }
}

keys! {
    /// The ways in which an action may give its placements.
    #[derive(Default)]
    struct Operations {
        /// The operation to run.
        pub operation: Vec<Placement> as PLACEMENTS,
        /// Operations, of which the one with the most required arguments given is run.
        pub operations: Vec<Placement> as PLACEMENT_LIST,
        /// The operation for each value of `by`.
        pub cases: IndexMap<String, Vec<Placement>>
            as ByName(PLACEMENTS, "each value with its operation, as in `csv: GET /orders.csv`"),
        /// The steps of a job, which run in order.
        pub steps: Vec<Placement> as STEP_LIST,
    }
}

keys! {
    /// One operation's place in the map.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Placement {
        /// A method and a path, as in `GET /orders/{id}`.
        #[key = "operation"]
        pub endpoint: Endpoint as Required(ENDPOINT, "add one, as in `operation: GET /orders`"),
        /// The key that it has under `cases`.
        pub case: Option<String> as Implied(|_| Some(None)),
        /// Set where it stands under `steps`, as an operation may do any number of times.
        pub step: Option<Step> as Implied(|_| Some(None)),
        /// Unlisted tools that run just this operation.
        pub aliases: Vec<String> as List(TOOL_NAME),
        pub settings: Settings as Flattened,
        /// Why a person should look at it, written as a `# review:` comment.
        pub review: Option<String> as Implied(|_| Some(None)),
        pub origin: Origin as Implied(|cursor| Some(cursor.origin().child("operation"))),
    }
}

impl Placement {
    pub fn of(endpoint: Endpoint) -> Self {
        let (aliases, settings, origin) = Default::default();
        Self { endpoint, case: None, step: None, aliases, settings, review: None, origin }
    }
}

pub(super) const TOOLS: Custom<Vec<Tool>> = Custom {
    read: |cursor| {
        Some(cursor.entries("each tool under its name").iter().filter_map(Tool::read).collect())
    },
    write: |tools| {
        let entry = |tool: &Tool| Entry::new(&tool.name, Node::Mapping(tool.entries()));
        let spaced = |(index, tool)| Entry { apart: index > 0, ..entry(tool) };
        Node::Mapping(tools.iter().enumerate().map(spaced).collect())
    },
    schema: || named_schema(TOOL_NAME.schema(), Tool::schema()),
};

pub(super) const ACTIONS: Custom<Vec<Action>> = Custom {
    read: |cursor| {
        let entries = cursor.entries("each action under its name, as in `get: GET /orders/{id}`");
        Some(entries.iter().filter_map(read_action).collect())
    },
    write: |actions| Node::Mapping(actions.iter().map(write_action).collect()),
    schema: || {
        let forms = [ENDPOINT.schema(), List(PLACEMENT).schema(), Action::schema()];
        named_schema(name_schema(), json!({"anyOf": forms}))
    },
};

const RESIDENT_ACTIONS: Custom<Vec<Action>> = Custom {
    read: |cursor| {
        let actions = ACTIONS.read(cursor)?;
        for action in actions.iter().filter(|action| action.named) {
            cursor.get(&action.name)?.get("named")?.error(
                "invalid-action",
                "`named` is for actions on demand; a tool lists its actions in full",
                "remove it, or move the action to `on_demand`",
            );
        }
        Some(actions)
    },
    ..ACTIONS
};

/// The text of an entry such as `write_orders: changing an order`.
const PURPOSE: Custom<String> = Custom {
    read: |cursor| {
        if cursor.value.is_null() {
            let message = format!("`{}` has no text after it", cursor.key);
            cursor.error("invalid-value", message, format!("add some; {QUOTE_COMMAS}"));
        }
        TEXT.read(cursor)
    },
    ..TEXT
};

/// On one line however many they are, since a map may have hundreds of such lists.
const KEYWORDS: Custom<Vec<String>> = Custom {
    read: |cursor| List(TEXT).read(cursor),
    write: |keywords| Node::Inline(json!(keywords)),
    schema: || List(TEXT).schema(),
};

const AN_ENDPOINT: &str = "a method and a path, as in `GET /orders`";

pub(super) const ENDPOINT: Custom<Endpoint> = Custom {
    read: |cursor| {
        let has_method = |endpoint: &Endpoint| !endpoint.method.contains('/');
        cursor.parsed(AN_ENDPOINT, |text| text.parse().ok().filter(has_method))
    },
    write: |endpoint| TEXT.write(&endpoint.to_string()),
    schema: || json!({"type": "string", "pattern": r"^[^\s/]+\s+\S"}),
};

const PLACEMENT: Custom<Placement> = Custom {
    read: |cursor| match cursor.value {
        Value::Object(_) => Placement::read(cursor),
        _ => Some(Placement { origin: cursor.origin(), ..Placement::of(ENDPOINT.read(cursor)?) }),
    },
    write: Placement::shortest,
    schema: || json!({"anyOf": [ENDPOINT.schema(), Placement::schema()]}),
};

/// An item for each operation, though a lone one is read too.
const PLACEMENT_LIST: Custom<Vec<Placement>> = Custom {
    read: |cursor| {
        if cursor.is_empty() {
            let message = format!("`{}` names no operation", cursor.key);
            cursor.error("invalid-action", message, format!("write {AN_ENDPOINT}"));
        }
        List(PLACEMENT).read(cursor)
    },
    write: |placements| Node::List(placements.iter().map(Placement::shortest).collect()),
    schema: || json!({"anyOf": [PLACEMENT.schema(), List(PLACEMENT).schema()]}),
};

/// One operation, or a list of them.
const PLACEMENTS: Custom<Vec<Placement>> = Custom {
    write: |placements| match placements.as_slice() {
        [only] => only.shortest(),
        _ => PLACEMENT_LIST.write(placements),
    },
    ..PLACEMENT_LIST
};

/// Placements under whichever key of [`Operations`] suits them.
struct AsOperations;

impl Field<Vec<Placement>> for AsOperations {
    fn take(&self, _: &'static str, members: &mut Members) -> Option<Vec<Placement>> {
        let Operations { operation, operations, cases, steps } = Operations::take(members)?;
        let action = members.owner;
        let keys = ["operation", "operations", "by", "cases", "steps"];
        let is_clear = match keys.map(|key| action.get(key)) {
            [Some(_), None, None, None, None] | [None, Some(_), None, None, None] => true,
            [None, None, Some(_), Some(listed), None] | [None, None, None, None, Some(listed)] => {
                !listed.is_empty()
            }
            _ => keys.iter().any(|key| members.explain_lack_of(key)),
        };
        if !is_clear {
            let message = format!("the action `{}` must say what it runs, in one way", action.key);
            let remedy =
                "give it `operation`, or `operations`, or `steps`, or both `by` and `cases`";
            action.error("invalid-action", message, remedy);
        } else if let (Some(inputs), None) = (action.get("inputs"), action.get("steps")) {
            let remedy = "add `steps`; the inputs of an operation are changed under `arguments`";
            inputs.error("invalid-action", "only a job has `inputs`", remedy);
        }
        let cases = cases.into_iter().flat_map(|(case, placements)| {
            placements.into_iter().map(move |it| Placement { case: Some(case.clone()), ..it })
        });
        Some(operation.into_iter().chain(operations).chain(cases).chain(steps).collect())
    }

    fn entries(&self, _: &str, placements: &Vec<Placement>) -> Vec<Entry> {
        let mut written = Operations::default();
        for placement in placements {
            let list = match &placement.case {
                Some(case) => written.cases.entry(case.clone()).or_default(),
                None if placement.step.is_some() => &mut written.steps,
                None if placements.len() == 1 && placement.entries().len() == 1 => {
                    &mut written.operation
                }
                None => &mut written.operations,
            };
            list.push(placement.clone());
        }
        written.entries()
    }

    fn describe(&self, _: &str, _: &str, object: &mut Value) {
        Operations::describe(object);
        let ways = [&["operation"][..], &["operations"], &["by", "cases"], &["steps"]];
        object["oneOf"] = ways.iter().map(|keys| json!({"required": keys})).collect();
    }
}

fn read_action(cursor: &Cursor) -> Option<Action> {
    if cursor.value.is_object() {
        return Action::read(cursor);
    }
    let (name, placements) = (action_name(cursor, cursor.key), PLACEMENTS.read(cursor)?);
    Some(Action { name, placements, origin: cursor.origin(), ..Action::default() })
}

fn write_action(action: &Action) -> Entry {
    // The settings of a lone operation mean the same on its action, which takes fewer lines.
    let mut action = action.clone();
    if let [only] = action.placements.as_mut_slice()
        && (only.case.is_none() && only.step.is_none() && only.aliases.is_empty())
        && action.settings == Settings::default()
    {
        action.settings = std::mem::take(&mut only.settings);
    }
    let is_brief = |entry: &Entry| ["named", "keywords"].contains(&&*entry.key);
    let value = match action.entries().as_slice() {
        all if action.is_job() => Node::Mapping(all.to_vec()),
        [only] => only.value.clone(),
        // A map may have hundreds of these.
        all if all.iter().skip(1).all(is_brief) => {
            Node::Mapping(all.to_vec()).on_one_line_after(&action.name)
        }
        all => Node::Mapping(all.to_vec()),
    };
    let review = |placement: &Placement| {
        let doubt = placement.review.as_ref()?;
        Some(match action.placements.len() {
            1 => format!("review: {doubt}"),
            _ => format!("review: {}: {doubt}", placement.endpoint),
        })
    };
    let comments = action.placements.iter().filter_map(review).collect();
    Entry { comments, ..Entry::new(&action.name, value) }
}
