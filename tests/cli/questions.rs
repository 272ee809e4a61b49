//! `all_pages`, `jq` and `result`: what a call makes of a whole reply.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Ran, Scratch, Seen, assert_error};

const SPEC: &str = r##"
openapi: 3.1.0
info: {title: Yard, version: "1"}
components:
  parameters:
    page: {name: page, in: query, schema: {type: integer}}
  responses:
    crate:
      content:
        application/json:
          schema: {properties: {id: {type: integer}, label: {type: string}, owner: {properties: {name: {}}}}}
paths:
  /crates:
    get: {parameters: [$ref: "#/components/parameters/page", {name: site, in: query}]}
    post: {responses: {201: {$ref: "#/components/responses/crate"}}}
  /crates/{id}:
    get: {responses: {200: {$ref: "#/components/responses/crate"}}}
  /trucks:
    get: {parameters: [$ref: "#/components/parameters/page"]}
  /logs:
    get: {parameters: [{name: jq, in: query}, {name: all_pages, in: query, schema: {type: integer}}]}
  /exports: {post: {}}
  /exports/{id}:
    get: {parameters: [{name: id, in: path, schema: {type: integer}}, {name: view, in: query}]}
"##;

const MAP: &str = "
version: 1
spec: yard.yaml
tools:
  read_yard:
    description: Read the yard.
    actions:
      list: {operation: GET /crates, arguments: {site: {pin: north}}}
      get:
        operation: GET /crates/{id}
        description: Get a crate with its `owner`.
        fields: [id, label]
        arguments: {id: {name: id}}
      export: {operation: 'GET /exports/{id}', arguments: {id: {name: id}}}
on_demand:
  trucks: GET /trucks
  logs: GET /logs
  export: {operation: POST /exports, effect: create}
  add:
    operation: POST /crates
    result: '{id, by: .owner.name}'
";

fn yard() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("yard.yaml", SPEC).write("toolfold.yaml", MAP);
    scratch
}

fn serve(scratch: &Scratch, api: &Api, flags: &str) -> Client {
    Client::start(scratch.server("toolfold.yaml", &api.url).args(flags.split_whitespace()))
}

fn number(request: &Seen) -> u64 {
    let (_, rest) = request.target.split_once("page=").unwrap_or(("", "1"));
    rest.split('&').next().unwrap().parse().unwrap()
}

/// Two crates to a page.
fn page(request: &Seen, last: u64) -> Answer {
    let number = number(request);
    let crates = [2 * number - 1, 2 * number].into_iter().filter(|_| number <= last);
    let answer = Answer::json(200, &crates.map(|id| json!({"id": id})).collect());
    match number < last {
        true => answer.with("link", &format!("</?page={}>; rel=\"next\"", number + 1)),
        false => answer,
    }
}

fn pages(last: u64) -> Api {
    Api::start(move |request| Some(page(request, last)))
}

fn count() -> Value {
    json!({"action": "list", "all_pages": true, "jq": "length"})
}

#[test]
fn every_page_is_pinned_audited_and_reported() {
    let (scratch, api) = (yard(), pages(3));
    let mut host = serve(&scratch, &api, "--audit audit.jsonl");
    let meta = json!({"progressToken": "p"});
    host.begin("tools/call", json!({"name": "read_yard", "arguments": count(), "_meta": meta}));
    for step in [1.0, 2.0] {
        assert_eq!(host.receive()["params"]["progress"].as_f64(), Some(step));
    }
    assert_eq!(host.receive()["result"]["structuredContent"], json!({"data": 6}));
    assert!(api.seen().iter().all(|request| request.target.contains("site=north")));
    assert_eq!(scratch.read("audit.jsonl").lines().count(), 3);
}

#[test]
fn a_program_for_a_list_runs_on_the_list_in_a_page() {
    let (page, groups) = (json!({"crates": [7, 8, 9], "took": 1}), json!({"a": [1], "b": [2, 3]}));
    for (reply, jq, expected) in [
        (&page, "length", json!(3)),
        (&page, "[.[] | select(. > 7)]", json!([8, 9])),
        (&page, ".[0]", json!(7)),
        (&page, ".crates | length", json!(3)),
        (&page, r#".["took"]"#, json!(1)),
        (&groups, "map(length)", json!([1, 2])),
        (&json!({"shapes": [], "links": [1], "took": 1}), "length", json!(0)),
        (&json!({"data": null, "total": 0}), "length", Value::Null),
        (&json!({"links": {"self": "/"}, "meta": {"total": 0}}), "length", Value::Null),
        (&json!({"header": {}}), "length", Value::Null),
        (&json!({"columns": ["one", "two", "three"], "result": [{}]}), "length", json!(1)),
        (&json!({"old": [1], "new": [], "took": 1}), "length", Value::Null),
        (&json!({"old": [1], "new": [], "took": 1}), ". | length", json!(3)),
        (&json!({"a": {"values": [1, 2, 3]}, "b": {"values": [4]}}), "length", json!(2)),
    ] {
        let (scratch, api) = (yard(), Api::always(200, reply.clone()));
        let answer =
            serve(&scratch, &api, "").call("read_yard", json!({"action": "list", "jq": jq}));
        assert_eq!(answer["data"], expected, "{jq}");
        if expected.is_null() {
            assert_error(&answer, "invalid_arguments", &["Name the list"]);
        }
    }
}

#[test]
fn the_characters_of_a_text_do_not_pass_for_its_items() {
    let (scratch, api) = (yard(), Api::always(200, json!("one\ntwo")));
    let mut host = serve(&scratch, &api, "");
    let mut ask = |jq| host.call("read_yard", json!({"action": "list", "jq": jq}));
    assert_error(&ask("length"), "invalid_arguments", &["is text"]);
    assert_eq!(ask(r#"split("\n") | length"#)["data"], 2);
}

#[test]
fn a_dispatcher_takes_them_inside_its_arguments_or_beside() {
    let (scratch, api) = (yard(), pages(2));
    let mut host = serve(&scratch, &api, "");
    let inside = json!({"action": "trucks", "arguments": {"all_pages": "true", "jq": ".[].id"}});
    assert_eq!(host.call("call_read", inside), json!({"data": [1, 2, 3, 4]}));
    let beside = json!({"action": "trucks", "all_pages": true, "jq": "", "fields": ["id"]});
    assert_eq!(host.call("call_read", beside)["data"][3], json!({"id": 4}));
    let write = host.call("call_write", json!({"action": "add", "jq": "."}));
    assert_error(&write, "invalid_arguments", &["`jq` is not an argument"]);
}

#[test]
fn an_answer_about_part_of_a_list_says_so_and_leads_on() {
    let (scratch, api) = (yard(), pages(101));
    let mut host = serve(&scratch, &api, "");
    let one = host.call("read_yard", json!({"action": "list", "jq": "[.[0].id]"}));
    assert_eq!((&one["data"], &one["more"]["shown"]), (&json!([1]), &json!(2)));
    assert_eq!(host.follow(&one["more"]["next"])["data"], json!([3]));

    let most = host.call("read_yard", count());
    assert_eq!((&most["data"], &most["more"]["shown"]), (&json!(200), &json!(200)));
    assert_eq!(most["more"]["note"], "Stopped after page 100: the limit is 100 pages.");
    assert_eq!(host.follow(&most["more"]["next"]), json!({"data": 2}));
}

#[test]
fn paging_stops_where_the_policy_or_the_api_does() {
    let scratch = yard();
    scratch.write(
        "policy.yaml",
        "{version: 1, default: allow, rules: [deny: {arguments: {page: 3}}]}",
    );
    let api = pages(9);
    let denied = serve(&scratch, &api, "--policy policy.yaml").call("read_yard", count());
    assert_eq!((&denied["data"], api.seen().len()), (&json!(4), 2));
    assert!(denied["more"]["note"].as_str().unwrap().contains("the next failed"), "{denied}");

    let ignoring = Api::always(200, (0..30).collect());
    let repeated = serve(&scratch, &ignoring, "").call("read_yard", count());
    assert_eq!(repeated["data"], 30);
    assert!(repeated["more"]["note"].as_str().unwrap().contains("same page"), "{repeated}");
}

#[test]
fn a_guess_that_a_short_list_goes_on_ends_at_a_repeat_or_a_missing_page() {
    let short = json!([{"id": 1}, {"id": 2}, {"id": 3}]);
    let ignoring = Api::always(200, short.clone());
    let strict = Api::start(move |request| {
        Some(Answer::json(if number(request) == 1 { 200 } else { 404 }, &short))
    });
    for api in [ignoring, strict] {
        assert_eq!(serve(&yard(), &api, "").call("read_yard", count()), json!({"data": 3}));
    }
}

#[test]
fn each_item_is_read_once_however_the_api_counts_and_whatever_it_gives_with_no_page() {
    for (first, unnumbered) in [(0, 2), (1, 2), (0, 5), (1, 5), (0, 3), (1, 3)] {
        let api = Api::start(move |request| {
            let (before, size) = match request.target.contains("page=") {
                true => (2 * (number(request) - first) as usize, 2),
                false => (0, unnumbered),
            };
            let ids = (1..=9).skip(before).take(size);
            let crates = ids.map(|id| json!({"kind": "crate", "uuid": id, "by": request.target}));
            Some(Answer::json(200, &crates.collect()))
        });
        let call = json!({"action": "list", "all_pages": true, "jq": "map(.uuid)"});
        let answer = serve(&yard(), &api, "").call("read_yard", call);
        assert_eq!(answer, json!({"data": Vec::from_iter(1..=9)}), "{first}, {unnumbered}");
    }
}

#[test]
fn no_page_is_lost_or_repeated_where_records_have_no_id_and_keep_changing() {
    for first in [0, 1] {
        let clock = AtomicUsize::new(0);
        let api = Api::start(move |request| {
            let page = if request.target.contains("page=") { number(request) } else { first };
            let names = (1..=5).skip(2 * page.saturating_sub(first) as usize).take(2);
            let age = clock.fetch_add(1, Ordering::Relaxed);
            Some(Answer::json(200, &names.map(|name| json!({"name": name, "age": age})).collect()))
        });
        let call = json!({"action": "list", "all_pages": true, "jq": "map(.name)"});
        let answer = serve(&yard(), &api, "").call("read_yard", call);
        assert_eq!(answer, json!({"data": [1, 2, 3, 4, 5]}), "from {first}");
    }
}

#[test]
fn page_zero_is_kept_though_all_its_values_come_again_on_page_one() {
    let api = Api::start(|request| {
        let page = if request.target.contains("page=") { number(request) } else { 0 };
        let grants = [("ann", 1), ("bo", 2), ("ann", 2), ("bo", 1), ("cy", 1)].into_iter();
        let rows = grants.skip(2 * page as usize).take(2);
        Some(Answer::json(
            200,
            &rows.map(|(user, role)| json!({"id": 7, "user": user, "role": role})).collect(),
        ))
    });
    assert_eq!(serve(&yard(), &api, "").call("read_yard", count()), json!({"data": 5}));
}

#[test]
fn no_page_is_lost_where_an_item_is_added_after_the_first_request() {
    let api = Api::start(|request| {
        let (newest, page) =
            if request.target.contains("page=") { (5, number(request)) } else { (4, 0) };
        let ids = (1..=newest).rev().skip(2 * page as usize).take(2);
        Some(Answer::json(200, &ids.map(|id| json!({"id": id})).collect()))
    });
    let call = json!({"action": "list", "all_pages": true, "jq": "map(.id)"});
    assert_eq!(serve(&yard(), &api, "").call("read_yard", call), json!({"data": [5, 4, 3, 2, 1]}));
}

#[test]
fn page_zero_is_not_asked_for_where_page_one_has_the_same_keyed_records() {
    let api = Api::start(|request| {
        let ids = (1..=3).skip(2 * number(request).saturating_sub(1) as usize).take(2);
        let crates: Value = ids.map(|id| (id.to_string(), json!({"id": id}))).collect();
        Some(Answer::json(200, &json!({"count": 3, "crates": crates})))
    });
    let call = json!({"action": "list", "all_pages": true, "jq": ".crates | keys"});
    assert_eq!(serve(&yard(), &api, "").call("read_yard", call), json!({"data": ["1", "2", "3"]}));
    assert!(api.seen().iter().all(|request| !request.target.contains("page=0")));
}

#[test]
fn a_page_that_may_be_the_second_is_not_passed_over_if_it_fails() {
    let api = Api::start(|request| {
        let status = if request.target.contains("page=1") { 503 } else { 200 };
        Some(Answer::json(status, &json!([1, 2])))
    });
    let answer = serve(&yard(), &api, "").call("read_yard", count());
    assert!(answer["more"]["note"].as_str().unwrap().contains("the next failed"), "{answer}");
}

#[test]
fn a_null_for_a_member_that_is_not_there_says_what_is() {
    let api = Api::always(200, json!({"data": {"label": "tea"}, "owner": null}));
    let scratch = yard();
    let mut host = serve(&scratch, &api, "");
    let mut ask = |jq: &str| host.call("read_yard", json!({"action": "export", "id": 1, "jq": jq}));
    let note = "`jq` found nothing in its input, which is an object with data, owner.";
    assert_eq!(ask(".label"), json!({"data": null, "note": note}));
    assert_eq!(ask(".owner"), json!({"data": null}));
}

#[test]
fn a_rate_limit_is_waited_out_if_there_is_time() {
    for (wait, data) in [("3", 4), ("3600", 2)] {
        let has_refused = AtomicBool::new(false);
        let api = Api::start(move |request| {
            let refuses = number(request) == 2 && !has_refused.swap(true, Ordering::Relaxed);
            Some(match refuses {
                true => Answer::json(429, &json!({})).with("retry-after", wait),
                false => page(request, 2),
            })
        });
        let answer = serve(&yard(), &api, "").call("read_yard", count());
        assert_eq!((&answer["data"], answer.get("more").is_some()), (&json!(data), data == 2));
    }
}

#[test]
fn a_program_sees_the_whole_reply_and_its_output_is_cut_like_any() {
    let (scratch, big) = (yard(), u64::MAX);
    let api = Api::always(200, json!({"id": big, "label": "x", "owner": {"name": "Ann"}}));
    let mut host = serve(&scratch, &api, "");
    let mut ask = |jq| host.call("read_yard", json!({"action": "get", "id": "1", "jq": jq}));
    assert_eq!(ask("{id, owner}"), json!({"data": {"id": big, "owner": {"name": "Ann"}}}));
    assert_eq!(ask("empty"), json!({"data": []}));
    assert_eq!(ask("[range(9000)]")["more"]["total"], 9000);
    assert_error(&ask(".[].id"), "invalid_arguments", &["an object with id, label, owner"]);
}

#[test]
fn a_program_past_a_bound_is_refused_and_the_server_goes_on() {
    let (scratch, api) = (yard(), pages(1));
    let mut host = serve(&scratch, &api, "");
    let mut ask = |jq: &str| host.call("read_yard", json!({"action": "list", "jq": jq}));
    for (program, phrase) in [
        ("last(repeat(1))", "ran for over 5 s"),
        ("\"x\" * 2000000000 | length", "`jq` failed"),
        ("def f: [f]; f", "`jq` failed"),
        ("repeat(\"x\" * 1000000)", "output is over 16 MiB"),
        ("reduce range(500) as $n (0; [.])", "levels deep"),
        ("env", "no function `env/0`"),
    ] {
        assert_error(&ask(program), "invalid_arguments", &[phrase]);
    }
    assert_eq!(ask("length")["data"], 2);
}

#[test]
fn no_page_is_read_for_a_program_that_cannot_run() {
    let (scratch, api) = (yard(), pages(9));
    let call = json!({"action": "list", "all_pages": true, "jq": ".["});
    assert_error(&serve(&scratch, &api, "").call("read_yard", call), "invalid_arguments", &["end"]);
    assert!(api.seen().is_empty());
}

#[test]
fn the_apis_own_arguments_keep_their_names() {
    let (scratch, api) = (yard(), pages(1));
    let arguments = json!({"jq": "theirs", "all_pages": 7, "_jq": "length"});
    let call = json!({"action": "logs", "arguments": arguments});
    assert_eq!(serve(&scratch, &api, "").call("call_read", call)["data"], 2);
    assert_eq!(api.seen()[0].target, "/logs?jq=theirs&all_pages=7");
}

#[test]
fn the_listing_declares_them_where_the_budget_has_room() {
    let (scratch, api) = (yard(), pages(1));
    for (flags, is_declared) in [("", true), ("--max-tokens 500", false)] {
        let tools = serve(&scratch, &api, flags).tools();
        assert_eq!(tools[0]["inputSchema"]["properties"].get("jq").is_some(), is_declared);
        assert!(tools.to_string().contains("all_pages:true and jq"));
    }
}

#[test]
fn result_reshapes_a_write_and_its_replay() {
    let (scratch, api) = (yard(), Api::always(201, json!({"id": 1, "owner": {"name": "Ann"}})));
    let mut host = serve(&scratch, &api, "");
    for _ in 0..2 {
        let added = host.call("call_write", json!({"action": "add"}));
        assert_eq!(added["data"], json!({"id": 1, "by": "Ann"}));
    }
    assert_eq!(api.writes(), 1);

    let (scratch, odd) = (yard(), Api::always(201, json!([])));
    let failed = serve(&scratch, &odd, "").call("call_write", json!({"action": "add"}));
    assert_error(&failed, "rejected", &["The write took effect"]);
    scratch.edit("toolfold.yaml", ".owner.name}", ".owner.name");
    scratch.run("inspect toolfold.yaml", 2).says(&["toolfold.yaml:21", "not valid jq"]);
}

#[test]
fn an_accepted_request_hands_over_the_call_that_polls_it() {
    let accepted = |body| Answer::json(202, &body);
    let poll = |arguments: Value| json!({"tool": "read_yard", "arguments": arguments});
    for (answer, next) in [
        (
            accepted(json!({})).with("location", "/v1/exports/7?view=a%20b"),
            poll(json!({"action": "export", "id": 7, "view": "a b"})),
        ),
        (
            accepted(json!({"url": "/crates/1", "links": {"status": "/exports/8"}})),
            poll(json!({"action": "export", "id": 8})),
        ),
        (accepted(json!({})).with("location", "http://other.invalid/v1/exports/7"), Value::Null),
        (accepted(json!({})).with("location", "/v1/exports/7?signature=s"), Value::Null),
    ] {
        let (scratch, api) = (yard(), Api::start(move |_| Some(answer.clone())));
        let mut host = scratch.serve("toolfold.yaml", &format!("{}/v1", api.url));
        assert_eq!(host.call("call_write", json!({"action": "export"}))["next"], next);
    }
}

#[test]
fn a_field_that_is_gone_is_found_wherever_the_map_names_it() {
    let (old, new) = (yard(), yard());
    assert!(!old.run("check toolfold.yaml", 0).stdout.contains("unknown-field"));
    new.edit("yard.yaml", "label: {type: string}, owner:", "title: {type: string}, holder:");
    new.run("check toolfold.yaml", 0).says(&[
        "the description names `owner`",
        "toolfold.yaml:11",
        "`fields` names `label`",
        "toolfold.yaml:12",
        "`result` reads `owner`",
        "toolfold.yaml:21",
    ]);
    let before = old.path("toolfold.yaml");
    let mut diff = new.command("diff");
    let diff = Ran::from(diff.arg(before).arg("toolfold.yaml"), 1);
    diff.says(&[
        "still names what its reply has lost: `label`, `owner`",
        "gained: `holder`, `title`",
    ]);
}
