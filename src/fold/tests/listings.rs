//! What a model sees.

use serde_json::json;
use toolfold_runtime::surface::{Access, Listing, Tool};

use super::*;
use crate::fold::{Draft, MAX_SCHEMA_BYTES, listing_tokens};

const SPEC: &str = "
paths:
  /orders:
    get:
      summary: List orders
      parameters: [{name: sort, in: query, description: The sort., schema: {enum: [date, total]}}]
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [amount]
              properties:
                amount: {type: integer, description: The amount. In **cents**.}
                rush: {type: [integer, 'null'], enum: [1, 2, null]}
  /customers/{id}/orders: {get: {}}
  /orders/top: {get: {summary: Best sellers, parameters: [{name: sort, in: query, schema: {enum: [total, units]}}]}}
  /orders.csv: {get: {}}
  /orders.pdf: {get: {}}
  /orders/{id}: {put: {summary: Replace an order}, delete: {}}
";

const MAP: &str = "
tools:
  read_orders:
    description: Find orders.
    not_for: {write_orders: placing an order}
    returns: orders
    actions:
      list: [GET /orders, 'GET /customers/{id}/orders']
      top: GET /orders/top
      export: {by: format, cases: {csv: GET /orders.csv, pdf: GET /orders.pdf}}
  write_orders:
    actions: {create: POST /orders}
";

fn listing_of_body(schema: &str) -> (Listing, Vec<String>) {
    let spec = format!(
        "paths: {{/a: {{post: {{requestBody: {{required: true, content: {{multipart/form-data: {{schema: {{$ref: '#/components/schemas/A'}}}}}}}}}}}}}}
components: {{schemas: {{A: {schema}}}}}"
    );
    let surface = folded(&spec, "tools: {write: {actions: {add: POST /a}}}").unwrap().surface;
    (surface.tools[0].listing.clone(), tool_names(&surface))
}

fn tool_names(surface: &Surface) -> Vec<String> {
    surface.tools.iter().map(|tool| tool.name().to_owned()).collect()
}

#[test]
fn a_description_gives_purpose_neighbour_result_and_signatures() {
    let surface = folded(SPEC, MAP).unwrap().surface;
    assert_eq!(
        surface.tools[0].listing.description,
        "Find orders. Do NOT use for placing an order; use write_orders. Returns orders.\n\
         list(customer_id?, sort?: date|total)\n\
         top(sort?: total|units): Best sellers\n\
         export(format)"
    );
    assert!(
        surface.tools[1]
            .listing
            .description
            .starts_with("Create orders. Do NOT use for reading orders; use read_orders.")
    );
    assert_eq!(tool_names(&surface), ["read_orders", "write_orders", "continue_result"]);
}

#[test]
fn a_label_before_a_summary_is_no_description() {
    let surface =
        folded(&SPEC.replace("Best sellers", "Premium. Best sellers"), MAP).unwrap().surface;
    assert!(surface.tools[0].listing.description.contains("): Best sellers\n"));
}

#[test]
fn a_schema_is_flat_portable_and_says_only_what_names_do_not() {
    let surface = folded(SPEC, MAP).unwrap().surface;
    let properties = |tool: &Tool| tool.listing.input_schema["properties"].clone();
    assert_eq!(
        properties(&surface.tools[0])["sort"],
        json!({"type": "string", "enum": ["date", "total", "units"]})
    );
    assert_eq!(
        properties(&surface.tools[1])["amount"],
        json!({"type": "integer", "description": "In cents."})
    );
    assert_eq!(
        properties(&surface.tools[1])["rush"],
        json!({"type": "integer", "description": "One of 1, 2"})
    );
    assert_eq!(surface.tools[1].listing.input_schema["required"], json!(["action", "amount"]));
}

#[test]
fn numbers_keep_their_whole_legend() {
    let state = r#"{enum: [0, 1], description: "The state:\n- Sent = 0\n- Lost = 1"}"#;
    let (listing, _) = listing_of_body(&format!("{{properties: {{state: {state}}}}}"));
    let said = &listing.input_schema["properties"]["state"]["description"];
    assert_eq!(said, "The state: Sent = 0. Lost = 1. One of 0, 1");
}

#[test]
fn a_dispatcher_is_listed_when_needed_and_its_hints_cover_resident_actions() {
    let surface = folded(SPEC, &format!("{MAP}on_demand: {{replace: 'PUT /orders/{{id}}'}}"))
        .unwrap()
        .surface;
    assert_eq!(tool_names(&surface)[2..], ["list_capabilities", "call_write", "continue_result"]);
    assert!(surface.tools[2].listing.description.contains("Areas: orders."));
    let hints = |at: usize| surface.tools[at].listing.annotations;
    assert_eq!((hints(1).destructive_hint, hints(1).idempotent_hint), (false, false));
    assert_eq!((hints(3).destructive_hint, hints(3).idempotent_hint), (true, false));
}

#[test]
fn a_large_body_shows_its_main_fields_and_says_where_the_rest_is() {
    let fields: Vec<String> =
        (0..300).map(|number| format!("option_{number}_set: {{type: string}}")).collect();
    let (listing, tools) = listing_of_body(&format!(
        "{{required: [zone], properties: {{{}, title: {{}}, zone: {{}}}}}}",
        fields.join(", ")
    ));
    assert!(listing.input_schema.to_string().len() < MAX_SCHEMA_BYTES);
    assert!(
        listing.description.contains("add(zone, ") && listing.description.contains(" title?"),
        "{}",
        listing.description
    );
    assert!(listing.description.contains("…)") && tools.contains(&"list_capabilities".to_owned()));
}

#[test]
fn files_show_their_forms_and_cycles_end() {
    let (listing, _) = listing_of_body(
        "{properties: {file: {type: string, format: binary}, parent: {$ref: '#/components/schemas/A'}}}",
    );
    let properties = &listing.input_schema["properties"];
    assert_eq!(properties["file"]["properties"]["base64"], json!({"type": "string"}));
    assert!(!properties.to_string().contains("$ref"));
}

#[test]
fn prices_add_up_to_no_less_than_the_listing() {
    let (api, map) = (
        api(SPEC),
        read_map(&format!(
            "{MAP_HEAD}{MAP}    not_for: {{read_orders: reading}}\non_demand: {{drop: 'DELETE /orders/{{id}}'}}"
        )),
    );
    let draft = Draft::new(&api);
    let priced = map.tools.iter().map(|tool| draft.price(tool).tokens).sum::<usize>()
        + draft.price_builtins(&map, &[(&map.on_demand[0], false)], &[Access::Delete]).1;
    let listed = listing_tokens(&fold(&api, &map, &Lock::default()).unwrap().surface.tools);
    assert!((listed..listed + listed / 10).contains(&priced), "{priced} for {listed}");
}

#[test]
fn an_envelope_shows_each_actions_own_fields() {
    let post = |fields: &str| {
        let schema = format!("{{properties: {{data: {{properties: {{{fields}}}}}}}}}");
        format!(
            "{{post: {{requestBody: {{required: true, content: {{application/json: {{schema: {schema}}}}}}}}}}}"
        )
    };
    let spec =
        format!("paths: {{/tasks: {}, /tags: {}}}", post("name: {}, due: {}"), post("colour: {}"));
    let surface = folded(&spec, "tools: {write: {actions: {task: POST /tasks, tag: POST /tags}}}")
        .unwrap()
        .surface;
    let signatures: Vec<_> = surface.tools[0].listing.description.lines().skip(1).collect();
    assert_eq!(signatures, ["task(data: {name, due})", "tag(data: {colour})"]);
}

#[test]
fn a_shared_name_has_a_type_and_a_text_that_hold_for_every_action() {
    let post = |name: &str, labels: serde_json::Value| {
        let fields = json!({"name": {"type": "string", "description": name}, "labels": labels});
        let content = json!({"application/json": {"schema": {"properties": fields}}});
        json!({"post": {"requestBody": {"content": content}}})
    };
    let paths = json!({
        "/a": post("Shown as the display title.", json!({"type": "array", "items": {"type": "integer"}})),
        "/b": post("", json!({"type": "array", "items": {}})),
    });
    let map = "tools: {write: {actions: {a: POST /a, b: {operation: POST /b, listed: [name]}}}}";
    let surface = folded(&format!("paths: {paths}"), map).unwrap().surface;
    let Listing { description, input_schema, .. } = &surface.tools[0].listing;
    let properties = &input_schema["properties"];
    assert_eq!(properties["name"]["description"], "For a: Shown as the display title.");
    assert_eq!(properties["labels"], json!({"type": "array", "items": {}}));
    assert!(description.contains("labels?: integer[]") && description.ends_with("b(name?, …)"));
}

#[test]
fn arguments_that_many_actions_require_are_said_once() {
    let kinds = ["a", "b", "c", "d", "e", "f", "g"];
    let paths = kinds.map(|kind| format!("'/{{workspace}}/{{project}}/{kind}': {{get: {{}}}}"));
    let actions = kinds.map(|kind| format!("{kind}: 'GET /{{workspace}}/{{project}}/{kind}'"));
    let surface = folded(
        &format!("paths: {{/me: {{get: {{}}}}, {}}}", paths.join(", ")),
        &format!("tools: {{read: {{actions: {{{}, me: GET /me}}}}}}", actions.join(", ")),
    );
    let description = surface.unwrap().surface.tools.remove(0).listing.description;
    let lines: Vec<_> = description.lines().skip(1).take(3).collect();
    assert_eq!(lines, ["me()", "All below also require workspace, project:", "a()"]);
}

#[test]
fn a_name_that_takes_a_file_or_json_says_which_for_each_action() {
    let put = |media_type: &str, schema: serde_json::Value| {
        let content = json!({media_type: {"schema": schema}});
        json!({"put": {"requestBody": {"required": true, "content": content}}})
    };
    let paths = json!({
        "/logo": put("image/png", json!({})),
        "/labels": put("application/json", json!({"type": "object"})),
    });
    let map = "tools: {write: {actions: {logo: PUT /logo, labels: PUT /labels}}}";
    let surface = folded(&format!("paths: {paths}"), map).unwrap().surface;
    let signatures: Vec<_> = surface.tools[0].listing.description.lines().skip(1).collect();
    assert_eq!(signatures, ["logo(body: {text|base64|path})", "labels(body: plain JSON)"]);
}

#[test]
fn an_object_that_is_spread_over_the_query_shows_what_a_search_needs() {
    let mut fields = json!({"q": {"type": "string"}, "query_by": {"type": "string"}});
    for number in 0..40 {
        let name = if number < 6 { format!("model{number}_id") } else { format!("knob{number}") };
        fields[name] = json!({"type": "string"});
    }
    let parameter = json!({"name": "options", "in": "query", "schema": {"properties": fields}});
    let spec = format!("paths: {{/search: {{get: {{parameters: [{parameter}]}}}}}}");
    let surface = folded(&spec, "tools: {read: {actions: {find: GET /search}}}").unwrap().surface;
    let shown = &surface.tools[0].listing.input_schema["properties"]["options"]["properties"];
    assert!(shown.get("q").is_some() && shown.get("query_by").is_some(), "{shown}");
}

#[test]
fn what_every_action_takes_and_none_needs_marks_no_signature() {
    let version = json!({"name": "x-api-version", "in": "header"});
    let get = |own: &[&str]| {
        let own = own.iter().map(|name| json!({"name": name, "in": "query"}));
        json!({"get": {"parameters": Vec::from_iter(own.chain([version.clone()]))}})
    };
    let mut paths: serde_json::Value = (0..30).map(|n| (format!("/p{n}"), get(&[]))).collect();
    paths["/p0"] = get(&["state"]);
    let actions = (0..4).map(|n| format!("a{n}: {{operation: GET /p{n}, listed: []}}"));
    let map = format!("tools: {{read: {{actions: {{{}}}}}}}", Vec::from_iter(actions).join(", "));
    let surface = folded(&format!("paths: {paths}"), &map).unwrap().surface;
    let signatures: Vec<_> = surface.tools[0].listing.description.lines().skip(1).collect();
    assert_eq!(signatures, ["a0(…)", "a1()", "a2()", "a3()"]);
}

#[test]
fn a_delete_that_requires_nothing_always_shows_its_filters() {
    let filtered = "{parameters: [{name: before, in: query}]}";
    let spec = format!(
        "paths: {{'/{{org}}/runs': {{delete: {filtered}}}, /runs/purge: {{post: {filtered}}}}}"
    );
    let map = "
defaults: {listed: [], arguments: {org: {pin: acme}}}
tools: {delete: {actions: {clear: 'DELETE /{org}/runs', purge: POST /runs/purge}}}";
    let surface = folded(&spec, map).unwrap().surface;
    assert!(surface.tools[0].listing.description.ends_with("clear(before?)\npurge(before?)"));
}

#[test]
fn a_dry_run_that_is_on_by_default_is_always_shown_as_such() {
    let spec = "paths: {/runs/retry: {post: {parameters: [{name: dryRun, in: query, schema: {default: true}}]}}}";
    let map = "tools: {write: {actions: {retry: {operation: POST /runs/retry, listed: []}}}}";
    let surface = folded(spec, map).unwrap().surface;
    let switch = &surface.tools[0].listing.input_schema["properties"]["dry_run"];
    assert_eq!(switch["description"], "Give false, or nothing is changed.");
}

#[test]
fn a_delete_of_everything_says_so() {
    let spec = "paths: {/files: {delete: {summary: Delete All Files}}}";
    let map = "tools: {delete_files: {actions: {delete_files: DELETE /files}}}";
    let tools = folded(spec, map).unwrap().surface.tools;
    assert!(tools[0].listing.description.contains("Delete All Files"));
}

#[test]
fn the_filter_of_a_delete_is_listed_whatever_else_is() {
    let spec =
        "paths: {'/{space}/pods': {delete: {parameters: [{name: labelSelector, in: query}]}}}";
    let map =
        "tools: {delete_pods: {actions: {all: {operation: 'DELETE /{space}/pods', listed: []}}}}";
    let tools = folded(spec, map).unwrap().surface.tools;
    assert!(tools[0].listing.description.contains("label_selector?"));
}
