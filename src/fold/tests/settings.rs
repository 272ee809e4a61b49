//! What a map can set, and how its mistakes are reported.

use serde_json::json;
use toolfold_runtime::surface::{Alias, Binding};

use super::*;

const SPEC: &str = "
paths:
  /orders:
    get:
      operationId: listOrders
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, paid, closed]}}
        - {name: owner, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, maximum: 100}}
  /orders/all: {get: {}}
  /orders/{id}: {get: {}, delete: {}}
  /admin/jobs: {get: {tags: [Admin]}, post: {}}
";

#[track_caller]
fn check_error(actions: &str, rule: &str, says: &str) {
    let map = format!(
        "tools:\n  read_orders:\n    actions:\n      get: GET /orders/{{id}}\n      {actions}"
    );
    let error = folded(SPEC, &map).unwrap_err();
    let [problem] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(
        (problem.rule, problem.location.as_ref().and_then(|place| place.line)),
        (rule, Some(7)),
        "{error}"
    );
    assert!(problem.to_string().contains(says), "{error}");
}

#[test]
fn mistakes_point_at_their_line() {
    let list =
        |arguments: &str| format!("list: {{operation: GET /orders, arguments: {{{arguments}}}}}");
    check_error("list: GET /order", "unknown-operation", "did you mean `GET /orders`");
    check_error("drop: DELETE /orders/{id}", "mixed-effects", "`drop` is `delete`");
    check_error("list: [GET /orders, GET /orders/all]", "ambiguous-action", "`by`");
    check_error(&list("ownr: {hide: true}"), "unknown-input", "did you mean `owner`");
    check_error(&list("limit: {pin: 500}"), "invalid-value", "100");
    check_error(&list("owner: {default: 7}"), "invalid-value", "quotes");
    check_error(&list("state: {enum: [lost]}"), "invalid-value", "lost");
    check_error(&list("state: {enum: [open], default: paid}"), "invalid-value", "paid");
    check_error(&list("state: {name: x}, owner: {name: x}"), "duplicate-argument", "`x`");
    check_error("list: {operation: GET /orders, aliases: [get]}", "alias-clash", "read_orders.get");
}

#[test]
fn a_required_input_cannot_be_hidden() {
    let error = folded(
        SPEC,
        "on_demand: {get: {operation: 'GET /orders/{id}', arguments: {id: {hide: true}}}}",
    )
    .unwrap_err();
    assert_eq!(error.diagnostics()[0].rule, "hidden-required");
}

#[test]
fn an_alias_cannot_hide_a_write_in_a_read_tool() {
    let map = "tools: {look: {actions: {list: GET /orders}}}\non_demand: {drop: {operation: 'DELETE /orders/{id}', aliases: [look.drop]}}";
    assert_eq!(folded(SPEC, map).unwrap_err().diagnostics()[0].rule, "alias-clash");
}

#[test]
fn the_nearest_setting_wins() {
    let map = "
defaults: {max_bytes: 9000, window: 10m, arguments: {owner: {pin_env: OWNER}, limit: {pin: 5}}}
tools:
  read_orders:
    fields: [id]
    actions:
      list:
        operation: GET /orders
        max_bytes: 4000
        arguments: {limit: {default: 20}, 'query:state': {name: stage, enum: [open], description: Where it stands.}}
      get: {operation: 'GET /orders/{id}', arguments: {id: {slashes: true}}}
on_demand: {drop: 'DELETE /orders/{id}'}
";
    let surface = folded(SPEC, map).unwrap().surface;
    let list = operation(&surface, "GET /orders");
    let bindings: Vec<_> = list.arguments.iter().map(|argument| argument.binding.clone()).collect();
    assert_eq!(
        bindings,
        [Binding::Open, Binding::PinEnv("OWNER".into()), Binding::Default(json!(20))]
    );
    assert_eq!(
        (list.result.max_bytes, &list.result.fields[..]),
        (Some(4000), &["id".to_owned()][..])
    );
    assert!(operation(&surface, "GET /orders/{id}").arguments[0].wire.allow_reserved);
    assert_eq!(operation(&surface, "DELETE /orders/{id}").repeats.done_window, Some(600));

    let listed = &surface.tools[0].listing.input_schema["properties"];
    assert_eq!(
        listed["stage"],
        json!({"type": "string", "enum": ["open"], "description": "Where it stands."})
    );
    assert_eq!((&listed["limit"]["default"], listed.get("owner")), (&json!(20), None));
}

#[test]
fn a_pattern_beats_a_placement_unless_it_stands_for_all_the_rest() {
    let is_served = |pattern: &str| {
        let map = format!("on_demand: {{get: 'GET /orders/{{id}}'}}\nexclude: ['{pattern}']");
        !folded(SPEC, &map).unwrap().surface.on_demand.is_empty()
    };
    let beating =
        ["GET /orders/{id}", "GET *", "/orders/*", "GET /Orders/{order_id}/", "GET /orders/:id"];
    assert_eq!(beating.map(is_served), [false; 5]);
    assert_eq!(["*", "* /*", "GET /orders/all", "GET /orders"].map(is_served), [true; 4]);
}

#[test]
fn an_enum_is_not_got_round_by_the_default_of_the_api() {
    let spec =
        "paths: {/a: {get: {parameters: [{name: scope, in: query, schema: {default: all}}]}}}";
    let is_demanded = |setting: &str| {
        let map =
            format!("on_demand: {{a: {{operation: GET /a, arguments: {{scope: {setting}}}}}}}");
        operation(&folded(spec, &map).unwrap().surface, "GET /a").arguments[0].is_demanded()
    };
    let settings = ["{enum: [mine]}", "{enum: [mine, all]}", "{enum: [mine], default: mine}"];
    assert_eq!(settings.map(is_demanded), [true, false, false]);
}

#[test]
fn patterns_exclude_all_but_their_exceptions() {
    let map = "on_demand: {get: 'GET /orders/{id}'}\nexclude: {'* /orders/*': {reason: closed, except: 'GET /orders/{id}'}, 'tag:admin': operators, 'PUT /*': idle}";
    let folded = folded(SPEC, map).unwrap();
    let excluded: Vec<_> = folded
        .surface
        .excluded
        .iter()
        .map(|gone| format!("{}: {}", gone.operation, gone.reason))
        .collect();
    assert_eq!(
        excluded,
        ["GET /admin/jobs: operators", "GET /orders/all: closed", "DELETE /orders/{id}: closed"]
    );
    let unplaced = folded.warnings.iter().find(|it| it.rule == "unplaced-operation").unwrap();
    assert!(["POST /admin/jobs", "GET /orders"].iter().all(|it| unplaced.message.contains(it)));
    assert_eq!(
        folded.warnings.iter().map(|warning| warning.rule).collect::<Vec<_>>(),
        ["unused-exclude", "unplaced-operation"]
    );
}

#[test]
fn aliases_keep_old_names_even_when_the_operation_id_changes() {
    let map = "operation_aliases: true\ntools: {read: {aliases: [look], actions: {list: {operation: GET /orders, aliases: [all]}}}}";
    let lock = folded(SPEC, map).unwrap().lock;
    let renamed = api(&SPEC.replace("listOrders", "ordersIndex"));
    let surface = fold(&renamed, &read_map(&format!("{MAP_HEAD}{map}")), &lock).unwrap().surface;
    let spell = |alias: &Alias| {
        format!("{}.{}", alias.tool.as_deref().unwrap(), alias.action.as_deref().unwrap_or(""))
    };
    let aliases: Vec<String> = surface.tools[0].actions[0].aliases.iter().map(spell).collect();
    assert_eq!(aliases, ["read.all", "look.all", "look.list", "list_orders."]);
}

#[test]
fn a_locked_read_that_now_sounds_like_a_write_is_kept_and_reported() {
    let spec = |summary: &str| api(&format!("paths: {{/jobs: {{post: {{summary: {summary}}}}}}}"));
    let map = |effect: &str| {
        read_map(&format!("{MAP_HEAD}on_demand: {{jobs: {{operation: POST /jobs{effect}}}}}"))
    };
    let lock = fold(&spec("Search jobs"), &map(""), &Lock::default()).unwrap().lock;
    let outcome = |summary, effect| {
        let folded = fold(&spec(summary), &map(effect), &lock).unwrap();
        assert_eq!(operation(&folded.surface, "POST /jobs").effect.as_str(), "read");
        let is_suspected = operation(&folded.surface, "POST /jobs").suspected.is_some();
        assert_eq!(is_suspected, !folded.warnings.is_empty());
        folded.warnings.iter().map(|warning| warning.rule).collect::<Vec<_>>()
    };
    assert_eq!(outcome("Purge jobs", ""), ["stale-read"]);
    assert!(outcome("Purge jobs", ", effect: read").is_empty());
    assert!(outcome("Search all jobs", "").is_empty());
}
