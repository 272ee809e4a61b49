//! A spec changes under a tuned map.

use serde_json::{Value, json};

use super::*;
use crate::api::Api;
use crate::diff::{self, Severity};
use crate::map::Proposed;
use crate::{fold, spec};

/// An API from lines such as `GET /orders/{id} #operationId ?query=a,b`.
fn api(lines: &[&str]) -> Api {
    let mut paths = json!({});
    for line in lines {
        let words: Vec<&str> = line.split(' ').collect();
        let in_path = (words[1].split(['{', '}']).skip(1).step_by(2))
            .map(|name| json!({"in": "path", "name": name, "required": true, "schema": {"type": "string"}}));
        let in_query = words.iter().filter_map(|word| word.strip_prefix('?')).map(|query| {
            let (name, schema) = match query.split_once('=') {
                Some((name, values)) => {
                    (name, json!({"type": "string", "enum": Vec::from_iter(values.split(','))}))
                }
                None => (query, json!({"type": "string"})),
            };
            json!({"in": "query", "name": name, "schema": schema})
        });
        let mut operation = json!({"parameters": in_path.chain(in_query).collect::<Value>()});
        if let Some(id) = words.iter().find_map(|word| word.strip_prefix('#')) {
            operation["operationId"] = id.into();
        }
        paths[words[1]][words[0].to_lowercase()] = operation;
    }
    spec::from_text(
        &json!({"openapi": "3.1.0", "info": {"title": "Shop"}, "paths": paths}).to_string(),
    )
}

struct Outcome {
    /// The map without its preamble.
    text: String,
    steps: Vec<Step>,
    /// The rules of the changes that break a call or give power.
    alarms: Vec<&'static str>,
}

fn try_sync(map: &str, old: &[&str], new: &[&str]) -> Result<Outcome> {
    const PREAMBLE: &str = "version: 1\nspec: a\n";
    let mut editor = Editor::parse("map".into(), format!("{PREAMBLE}{map}").as_bytes())?;
    let (before, budget) =
        (fold::fold(&api(old), editor.map(), &Lock::default())?, editor.map().budget);
    let Synced { steps, folded } = sync(&api(new), &before.lock, budget, &[], &mut editor)?;

    let text = editor.text().to_owned();
    let again = sync(&api(new), &folded.lock, budget, &[], &mut editor)?;
    assert_eq!(
        (editor.text(), &again.steps, &again.folded.lock),
        (&*text, &Vec::new(), &folded.lock)
    );

    let changes = diff::compare(&before.surface, &folded.surface, None);
    let alarms = changes.iter().filter(|it| it.severity == Severity::Breaking || it.gains_power);
    Ok(Outcome {
        text: text.replace(PREAMBLE, ""),
        steps,
        alarms: alarms.map(|it| it.rule.name()).collect(),
    })
}

fn synced(map: &str, old: &[&str], new: &[&str]) -> Outcome {
    try_sync(map, old, new).unwrap_or_else(|why| panic!("{why}"))
}

const ORDERS: &str = "tools:\n  look_up:  # ours\n    actions:\n      fetch: GET /orders/{id}\n";

#[test]
fn a_change_of_method_sheds_no_pin_and_no_exclusion() {
    let (old, new) = (
        ["GET /orders/{id}", "PUT /users/{id} ?role"],
        ["GET /orders/{id}", "PATCH /users/{id} ?role"],
    );
    for ruling in [
        "on_demand:\n  edit:\n    operation: PUT /users/{id}\n    arguments: {role: {pin: member}}\n",
        "exclude:\n  PUT /users/{id}: people only\n",
    ] {
        let outcome = synced(&format!("{ORDERS}{ruling}"), &old, &new);
        let is_excluded = |step: &Step| matches!(step, Step::Excluded { endpoint, .. } if endpoint.method == "PATCH");
        assert!(outcome.steps.iter().any(is_excluded), "{}", outcome.text);
    }
}

#[test]
fn a_new_operation_joins_its_kin_and_is_marked() {
    let outcome = synced(ORDERS, &["GET /orders/{id}"], &["GET /orders/{id}", "GET /orders"]);
    assert_eq!(
        outcome.text,
        format!("{ORDERS}      # review: new in the spec\n      list: GET /orders\n")
    );
    assert!(outcome.alarms.is_empty());
}

#[test]
fn a_new_delete_never_joins_a_read_tool() {
    let outcome =
        synced(ORDERS, &["GET /orders/{id}"], &["GET /orders/{id}", "DELETE /orders/{id}"]);
    assert!(
        matches!(&outcome.steps[..], [Step::Added { place, .. }] if place.starts_with("on_demand."))
    );
    assert!(outcome.text.starts_with(ORDERS));
    assert_eq!(outcome.alarms, ["action-added"]);
}

#[test]
fn what_overflows_the_budget_goes_on_demand_and_nothing_else_does() {
    let map = format!("budget: {{tokens: 10}}\n{ORDERS}");
    let outcome = synced(&map, &["GET /orders/{id}"], &["GET /orders/{id}", "GET /orders"]);
    assert!(
        outcome.text.starts_with(&map) && outcome.text.contains("\n  list_orders:"),
        "{}",
        outcome.text
    );
}

#[test]
fn a_newcomer_that_a_shared_pin_does_not_suit_is_held_back() {
    let map = format!("defaults: {{arguments: {{view: {{pin: short}}}}}}\n{ORDERS}");
    let outcome = synced(
        &map,
        &["GET /orders/{id} ?view"],
        &["GET /orders/{id} ?view", "GET /orders ?view=a,b"],
    );
    assert!(
        matches!(&outcome.steps[..], [Step::Excluded { reason, .. }] if reason.contains("pin"))
    );
}

#[test]
fn a_vanished_operation_takes_its_tool_and_the_mentions_of_it_along() {
    let kept = "tools:\n  read:\n    actions: {list: GET /orders}\n";
    let map = format!(
        "{kept}    not_for: {{drop: deleting}}\n  drop:\n    actions:\n      it: DELETE /orders\n"
    );
    let outcome = synced(&map, &["GET /orders", "DELETE /orders"], &["GET /orders"]);
    assert_eq!(outcome.text, kept);
    assert!(matches!(
        &outcome.steps[..],
        [Step::Removed { .. }, Step::Dropped { .. }, Step::Dropped { .. }]
    ));
}

#[test]
fn settings_that_no_longer_apply_are_dropped_and_reported() {
    let map = |arguments: &str| {
        format!("on_demand:\n  list:\n    operation: GET /orders\n    arguments:\n{arguments}")
    };
    let tuned = map("      force: {name: x}\n      state: {enum: [a, b], default: b}\n");
    let outcome = synced(&tuned, &["GET /orders ?force ?state=a,b,c"], &["GET /orders ?state=a,c"]);
    assert_eq!(outcome.text, map("      state: {enum: [a]}\n"));
    assert_eq!(outcome.steps.len(), 3);
}

#[test]
fn a_listed_name_without_an_input_is_a_warning_until_it_is_pruned() {
    let listing = |names: &str| {
        format!(
            "tools:\n  read:\n    actions:\n      list:\n        operation: GET /a\n        listed:\n{names}"
        )
    };
    let (old, new) = (api(&["GET /a ?state ?tag"]), api(&["GET /a ?state ?tags"]));
    let (mut editor, mut lock) = opened(&listing("          - state\n          - tag\n"), &old);
    lock.proposed = Proposed::of(editor.map());

    let warnings = fold::fold(&new, editor.map(), &lock).unwrap().warnings;
    let [warning] = warnings.as_slice() else { panic!("{warnings:?}") };
    assert_eq!(
        (warning.rule, warning.location.as_ref().unwrap().line),
        ("unknown-listed", Some(10))
    );
    assert!(warning.to_string().contains("did you mean `tags`?"), "{warning}");

    let Synced { steps, folded } = sync(&new, &lock, Budget::default(), &[], &mut editor).unwrap();
    assert!(editor.text().ends_with(&listing("          - state\n")), "{}", editor.text());
    assert!(
        matches!(&steps[..], [Step::Dropped { what, .. }] if what == "read.list: tag in listed")
    );
    assert_eq!(folded.warnings, []);
    assert_eq!(folded.lock.proposed, Proposed::of(editor.map()));
}

fn served(folded: &Folded) -> Vec<String> {
    let operations = folded.surface.actions().flat_map(|(_, action)| &action.operations);
    operations.map(|it| it.endpoint.to_string()).collect()
}

fn opened(map: &str, api: &Api) -> (Editor, Lock) {
    let editor =
        Editor::parse("map".into(), format!("version: 1\nspec: a\n{map}").as_bytes()).unwrap();
    let lock = fold::fold(api, editor.map(), &Lock::default()).unwrap().lock;
    (editor, lock)
}

#[test]
fn an_operation_that_lost_a_confined_input_waits_for_the_owner() {
    let (old, new) = (api(&["GET /a ?tag", "GET /b ?tag"]), api(&["GET /a ?tags", "GET /b ?tag"]));
    for setting in ["{pin: x}", "{pin_env: X}", "{hide: true}", "{enum: [x]}"] {
        let arguments = format!("arguments: {{tag: {setting}}}");
        for map in [
            format!("on_demand: {{a: {{operation: GET /a, {arguments}}}, b: GET /b}}\n"),
            format!("defaults: {{{arguments}}}\non_demand: {{a: GET /a, b: GET /b}}\n"),
        ] {
            let (mut editor, mut lock) = opened(&map, &old);
            assert_eq!(served(&fold::fold(&new, editor.map(), &lock).unwrap()), ["GET /b"]);
            for _ in 0..2 {
                let folded = sync(&new, &lock, Budget::default(), &[], &mut editor).unwrap().folded;
                assert_eq!(served(&folded), ["GET /b"]);
                assert_eq!(folded.warnings[0].rule, fold::HELD);
                assert!(editor.text().ends_with(&map));
                lock = folded.lock;
            }
            assert_eq!(served(&fold::fold(&old, editor.map(), &lock).unwrap()).len(), 2);
            let lifted = sync(&new, &lock, Budget::default(), &["query:tag".into()], &mut editor);
            assert_eq!(served(&lifted.unwrap().folded).len(), 2);
            assert_eq!(editor.text().contains(setting), map.starts_with("defaults"));
        }
    }
}

#[test]
fn so_does_one_that_lost_a_confined_property_inside_an_input() {
    let with_users = |fields: [&str; 2]| {
        let [a, b] = fields.map(|field| {
            let user = json!({"type": "object", "properties": {field: {"type": "string"}}});
            let schema = json!({"type": "object", "properties": {"user": user}});
            json!({"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}})
        });
        let paths = json!({"/a": a, "/b": b});
        spec::from_text(&json!({"openapi": "3.1.0", "info": {}, "paths": paths}).to_string())
    };
    let (old, new) = (with_users(["role", "role"]), with_users(["rank", "role"]));
    for setting in ["{hide: true}", "{enum: [x]}"] {
        let arguments = format!("arguments: {{role: {setting}}}");
        for map in [
            format!("on_demand: {{a: {{operation: POST /a, {arguments}}}, b: POST /b}}\n"),
            format!("defaults: {{{arguments}}}\non_demand: {{a: POST /a, b: POST /b}}\n"),
        ] {
            let (mut editor, mut lock) = opened(&map, &old);
            for _ in 0..2 {
                let folded = sync(&new, &lock, Budget::default(), &[], &mut editor).unwrap().folded;
                assert_eq!(served(&folded), ["POST /b"]);
                assert!(editor.text().ends_with(&map));
                lock = folded.lock;
            }
            for (api, map) in [(&old, &map), (&new, &map.replace("role", "rank"))] {
                let (editor, _) = opened(map, api);
                assert_eq!(served(&fold::fold(api, editor.map(), &lock).unwrap()).len(), 2);
            }
            let lifted = sync(&new, &lock, Budget::default(), &["role".into()], &mut editor);
            assert_eq!(served(&lifted.unwrap().folded).len(), 2);
            assert_eq!(editor.text().contains(setting), map.starts_with("defaults"));
        }
    }
}

#[test]
fn so_does_one_whose_input_had_the_confined_name_as_a_part() {
    let map = "defaults: {arguments: {role: {hide: true}}}\non_demand: {a: GET /a, b: GET /b}\n";
    let old = api(&["GET /a ?user[role]", "GET /b ?role"]);
    let new = api(&["GET /a ?user[rank]", "GET /b ?role"]);
    let (mut editor, lock) = opened(map, &old);
    assert_eq!(served(&fold::fold(&old, editor.map(), &lock).unwrap()).len(), 2);
    assert_eq!(served(&fold::fold(&new, editor.map(), &lock).unwrap()), ["GET /b"]);
    let lifted = sync(&new, &lock, Budget::default(), &["role".into()], &mut editor);
    assert_eq!(served(&lifted.unwrap().folded).len(), 2);
}

#[test]
fn a_pin_holds_through_a_new_spelling() {
    let map = "on_demand: {a: {operation: GET /a, arguments: {tag_id: {pin: x}}}}\n";
    let (mut editor, lock) = opened(map, &api(&["GET /a ?tag_id"]));
    let synced =
        sync(&api(&["GET /a ?tagId"]), &lock, Budget::default(), &[], &mut editor).unwrap();
    assert!(!synced.folded.surface.on_demand[0].operations[0].arguments[0].is_open());
}

#[test]
fn what_cannot_be_read_is_not_taken_for_removed() {
    let map =
        "tools: {mine: {actions: {a: {operation: GET /a, arguments: {tag: {name: label}}}}}}\n";
    for item in [
        "{$ref: gone.yaml}",
        "{get: {$ref: gone.yaml}}",
        "{get: {parameters: [$ref: '#/gone']}}",
        "null",
    ] {
        let (mut editor, lock) = opened(map, &api(&["GET /a ?tag"]));
        let broken =
            spec::from_text(&format!("openapi: 3.1.0\npaths: {{/a: {item}, /b: {{get: {{}}}}}}"));
        assert!(sync(&broken, &lock, Budget::default(), &[], &mut editor).is_err(), "{item}");
        assert!(editor.text().ends_with(map));
    }
}

#[test]
fn a_likely_heir_does_not_arrive_without_the_pin() {
    let map = "on_demand: {a: {operation: GET /a, arguments: {tag: {pin: x}}}, c: GET /c}\n";
    let outcome = synced(map, &["GET /a #a ?tag", "GET /c"], &["GET /b/all #b ?tag", "GET /c"]);
    assert!(matches!(&outcome.steps[..], [Step::Removed { .. }, Step::Excluded { .. }]));
}

#[test]
fn a_newcomer_keeps_the_pins_of_the_tool_that_has_no_room_for_it() {
    let map = format!("budget: {{tokens: 10}}\n{ORDERS}    arguments: {{shop: {{pin: x}}}}\n");
    let outcome =
        synced(&map, &["GET /orders/{id} ?shop"], &["GET /orders/{id} ?shop", "GET /orders ?shop"]);
    assert_eq!(outcome.text.matches("{pin: x}").count(), 2, "{}", outcome.text);
}

#[test]
fn an_exclusion_beats_a_placement_unless_it_makes_an_exception() {
    let api = api(&["GET /a ?tag", "GET /admin/b", "GET /admin/c ?sudo"]);
    let kept =
        "defaults: {arguments: {sudo: {hide: true}}}\non_demand:\n  a: GET /a\n  b: GET /admin/b\n";
    let exclude = "exclude:\n  /admin/*: {reason: ours, except: [GET /admin/b]}\n";
    let (mut editor, lock) = opened(&format!("{kept}  c: GET /admin/c\n{exclude}"), &api);
    let folded = fold::fold(&api, editor.map(), &lock).unwrap();
    assert_eq!(served(&folded), ["GET /a", "GET /admin/b"]);
    assert_eq!(folded.warnings[0].rule, "excluded-placement");

    let synced = sync(&api, &lock, Budget::default(), &[], &mut editor).unwrap();
    assert!(editor.text().ends_with(&format!("{kept}{exclude}")), "{}", editor.text());
    assert!(
        matches!(&synced.steps[..], [Step::Excluded { .. }]) && synced.folded.warnings.is_empty()
    );
}

#[test]
fn an_operation_that_loses_its_tag_stays_excluded() {
    let tagged = |tag| {
        spec::from_text(&format!(
            "openapi: 3.1.0\npaths: {{/a: {{get: {{}}, put: {{tags: [{tag}]}}}}}}"
        ))
    };
    let (mut editor, lock) =
        opened("on_demand: {a: GET /a}\nexclude: {\"tag:admin\": ours}\n", &tagged("admin"));
    let lock = fold::fold(&tagged("ops"), editor.map(), &lock).unwrap().lock;
    let synced = sync(&tagged("ops"), &lock, Budget::default(), &[], &mut editor).unwrap();
    assert_eq!(served(&synced.folded), ["GET /a"]);
}

#[test]
fn a_pin_is_never_lifted_to_make_a_map_fit() {
    let map = "on_demand: {list: {operation: GET /orders, arguments: {state: {pin: b}}}}\n";
    let error =
        try_sync(map, &["GET /orders ?state=a,b"], &["GET /orders ?state=a,c"]).err().unwrap();
    assert_eq!(error.diagnostics()[0].rule, "invalid-value");

    let api = api(&["GET /orders ?state"]);
    let mut editor = Editor::parse("map".into(), format!("spec: a\n{map}").as_bytes()).unwrap();
    let lock = fold::fold(&api, editor.map(), &Lock::default()).unwrap().lock;
    editor =
        Editor::parse("map".into(), editor.text().replace("state", "staet").as_bytes()).unwrap();
    let error = sync(&api, &lock, Budget::default(), &[], &mut editor).err().unwrap();
    assert_eq!(error.diagnostics()[0].rule, "unknown-input");
}

#[test]
fn a_moved_operation_keeps_all_its_names() {
    for (old, new) in [
        ("GET /orders/{id}", "GET /orders/{number}"),
        ("GET /orders/{id} #get", "GET /sales/records/{key} #get"),
        ("GET /orders/{id} #get", "GET /api/v2/orders/{id}/ #show"),
        ("GET /orders/{id} ?expand", "GET /purchases/{id} ?expand"),
    ] {
        let outcome = synced(ORDERS, &[old], &[new]);
        let path = new.split(' ').nth(1).unwrap();
        let moved = format!("# review: moved from GET /orders/{{id}}\n      fetch: GET {path}");
        assert_eq!(outcome.text, ORDERS.replace("fetch: GET /orders/{id}", &moved));
        assert_eq!(outcome.alarms, [""; 0], "{new}");
    }
}

#[test]
fn a_move_explains_those_beside_it_but_a_likeness_is_not_enough() {
    let map = "on_demand: {a: GET /orders, b: \"GET /orders/{id}\"}\n";
    let moves = |old: &[&str], new: &[&str]| {
        synced(map, old, new).steps.iter().filter(|it| matches!(it, Step::Moved { .. })).count()
    };
    assert_eq!(
        moves(&["GET /orders ?q", "GET /orders/{id}"], &["GET /sales ?q", "GET /sales/{id}"]),
        2
    );
    assert_eq!(moves(&["GET /orders", "GET /orders/{id}"], &["GET /users", "GET /users/{id}"]), 0);
    assert_eq!(
        moves(&["GET /orders #a ?q", "GET /orders/{id}"], &["GET /users #b ?q", "GET /users/{id}"]),
        0
    );
}

#[test]
fn a_pin_follows_its_renamed_parameter() {
    let map = "defaults:\n  arguments:\n    owner: {pin_env: OWNER} # ours\non_demand:\n  a: GET /a/{owner}\n  b: GET /b/{owner}\n";
    let old = ["GET /a/{owner}", "GET /b/{owner}"];
    let all = synced(map, &old, &["GET /a/{org}", "GET /b/{org}"]);
    assert!(all.text.contains("    org: {pin_env: OWNER} # ours\n"), "{}", all.text);
    let one = synced(map, &old, &["GET /a/{org}", "GET /b/{owner}"]);
    assert!(one.text.contains("      \"path:org\": {pin_env: OWNER}\n"), "{}", one.text);
    assert!(all.alarms.is_empty() && one.alarms.is_empty());
}

#[test]
fn parameters_that_trade_names_keep_their_meaning() {
    let map = "on_demand:\n  get:\n    operation: GET /users/{id}/posts/{post}\n    arguments: {id: {pin: me}}\n";
    let outcome = synced(map, &["GET /users/{id}/posts/{post}"], &["GET /users/{user}/posts/{id}"]);
    assert!(
        outcome.text.contains("{user: {pin: me}}") && outcome.alarms.is_empty(),
        "{}",
        outcome.text
    );
}

#[test]
fn an_excluded_operation_stays_excluded_when_it_moves() {
    for (pattern, old, new, moved) in [
        (
            "DELETE /users/{id}",
            "DELETE /users/{id}",
            "DELETE /users/{user}",
            "DELETE /users/{user}",
        ),
        (
            "POST /v1/admin/*",
            "POST /v1/admin/a/b #wipe",
            "POST /v2/ops/a/b #wipe",
            "POST /v2/ops/*",
        ),
    ] {
        let map = |pattern| format!("{ORDERS}exclude:\n  {pattern}: never # ours\n");
        let outcome = synced(&map(pattern), &["GET /orders/{id}", old], &["GET /orders/{id}", new]);
        assert_eq!(outcome.text, map(moved));
    }
}

#[test]
fn a_moved_action_keeps_how_it_is_found() {
    let map = "on_demand:\n  rates: {operation: GET /rates, named: true, keywords: [tax, vat]}\n";
    let outcome = synced(map, &["GET /rates #rates"], &["GET /v2/rates #rates"]);
    let kept = "  rates: {operation: GET /v2/rates, named: true, keywords: [tax, vat]}\n";
    assert!(outcome.text.contains(kept), "{}", outcome.text);
}
