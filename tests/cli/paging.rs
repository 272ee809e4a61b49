//! The call for the API's next page is the first call, with only its position changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::{Answer, Api, Scratch};

const SPEC: &str = r##"
openapi: 3.1.0
info: {title: Bank, version: "1"}
components:
  schemas:
    Options:
      properties:
        account: {type: string}
        count: {type: integer}
        offset: {type: integer}
        options: {$ref: "#/components/schemas/Options"}
paths:
  /search:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                options: {$ref: "#/components/schemas/Options"}
                filter: {properties: {cursor: {type: string}}}
                page: {properties: {cursor: {type: string}, size: {type: integer}}}
  /graph:
    post:
      requestBody:
        content:
          application/json:
            schema: {properties: {input: {type: object}}}
  /cards:
    get: {parameters: [{name: page, in: query, schema: {type: integer}}]}
  /replies:
    get:
      parameters:
        - {name: ts, in: query, schema: {type: number}}
        - {name: cursor, in: query, schema: {type: string}}
"##;

const MAP: &str = "
version: 1
spec: bank.yaml
tools:
  read_bank:
    description: Read the bank.
    actions:
      search: {operation: POST /search, effect: read}
      cards: GET /cards
      replies: GET /replies
      graph:
        operation: POST /graph
        effect: read
        paging: {style: cursor, parameter: input.since.mark, next: mark}
        arguments: {input: {default: {kind: all}}}
";

/// The arguments of `more.next`, which the server must accept.
fn next(arguments: Value, reply: Value) -> Value {
    let (scratch, api) = (Scratch::new(), Api::always(200, reply));
    scratch.write("bank.yaml", SPEC).write("toolfold.yaml", MAP);
    let mut client = scratch.serve("toolfold.yaml", &api.url);
    let next = client.call("read_bank", arguments)["more"]["next"].take();
    assert!(client.follow(&next).get("data").is_some(), "{next}");
    next["arguments"].clone()
}

#[test]
fn a_position_inside_an_object_moves_and_its_neighbours_stay() {
    assert_eq!(
        next(
            json!({"action": "search", "options": {"account": "a", "offset": 2}}),
            json!({"rows": [1, 2], "total": 9}),
        ),
        json!({"action": "search", "options": {"account": "a", "offset": 4}})
    );
    assert_eq!(
        next(
            json!({"action": "search", "page": {"size": 2}}),
            json!({"rows": [1, 2], "next_cursor": "c"}),
        ),
        json!({"action": "search", "page": {"size": 2, "cursor": "c"}})
    );
}

#[test]
fn the_map_can_name_any_member_and_a_default_around_it_is_kept() {
    assert_eq!(
        next(json!({"action": "graph"}), json!({"rows": [1], "mark": "m"})),
        json!({"action": "graph", "input": {"kind": "all", "since": {"mark": "m"}}})
    );
}

#[test]
fn a_decimal_keeps_its_digits_on_the_next_page() {
    assert_eq!(
        next(json!({"action": "replies", "ts": "1.120"}), json!({"rows": [1], "next_cursor": "c"})),
        json!({"action": "replies", "ts": "1.120", "cursor": "c"})
    );
}

#[test]
fn a_full_page_with_no_way_on_says_that_there_may_be_more() {
    let (scratch, api) = (Scratch::new(), Api::always(200, json!(vec![1; 50])));
    scratch.write("bank.yaml", SPEC).write("toolfold.yaml", MAP);
    let mut client = scratch.serve("toolfold.yaml", &api.url);
    let more = client.call("read_bank", json!({"action": "replies"}))["more"].take();
    assert_eq!((&more["shown"], more.get("total"), more.get("next")), (&json!(50), None, None));
    assert!(more["note"].as_str().unwrap().contains("may have more"), "{more}");
}

#[test]
fn following_next_reads_each_item_once_whether_pages_count_from_zero_or_one() {
    for (first, items) in [(0, 5), (0, 4), (1, 5)] {
        let api = Api::start(move |request| {
            let asked = request.target.split_once("page=").map(|it| it.1.parse().unwrap());
            let before = 2 * usize::saturating_sub(asked.unwrap_or(first), first);
            let rows: Vec<_> =
                (1..=items).skip(before).take(2).map(|id| json!({"id": id})).collect();
            let status = if rows.is_empty() { 404 } else { 200 };
            Some(Answer::json(status, &json!({"rows": rows, "total": items})))
        });
        let scratch = Scratch::new();
        scratch.write("bank.yaml", SPEC).write("toolfold.yaml", MAP);
        let mut client = scratch.serve("toolfold.yaml", &api.url);
        let mut requests = Vec::new();
        for _ in 0..2 {
            let mut answer = client.call("read_bank", json!({"action": "cards"}));
            assert_eq!(api.seen().len(), requests.last().unwrap_or(&0) + 1);
            let mut ids = Vec::new();
            loop {
                let rows = answer["data"]["rows"].as_array().into_iter().flatten();
                ids.extend(rows.map(|row| row["id"].clone()));
                let Some(next) = answer["more"].get("next").or(answer.get("next")) else { break };
                answer = client.follow(&next.clone());
            }
            assert_eq!(ids, Vec::from_iter(1..=items), "from {first}");
            requests.push(api.seen().len());
        }
        // The second time, it takes no more than the pages and perhaps one past the end.
        assert!(requests[1] - requests[0] <= items / 2 + 2, "{requests:?}");
    }
}

/// Three pages that count from 0, each with its number as its one id.
fn zero_based() -> (Scratch, Api) {
    let api = Api::start(|request| {
        let page = request.target.split_once("page=").map_or("0", |it| it.1);
        Some(Answer::json(200, &json!({"rows": [{"id": page}], "total": 3})))
    });
    let scratch = Scratch::new();
    scratch.write("bank.yaml", SPEC).write("toolfold.yaml", MAP);
    (scratch, api)
}

#[test]
fn a_guess_is_checked_by_whichever_process_gets_the_next_call() {
    let (scratch, api) = zero_based();
    let call = |more: &str, status| {
        let at = format!("--base-url {} --state state.db", api.url);
        scratch
            .run(&format!("call toolfold.yaml read_bank action=cards {more} {at}"), status)
            .json()
    };
    assert_eq!(call("", 0)["more"]["next"]["arguments"]["page"], 2);
    assert_eq!(call("page=2", 1)["next"]["arguments"]["page"], 1);
    assert_eq!(call("page=1", 0)["more"]["next"]["arguments"]["page"], 2);
    assert_eq!(call("page=2", 0)["data"]["rows"][0]["id"], "2");
}

#[test]
fn sessions_that_share_a_store_each_have_their_own_guess() {
    let (scratch, api) = zero_based();
    let mut clients = [0, 1].map(|_| scratch.serve("toolfold.yaml", &api.url));
    let firsts = clients.each_mut().map(|it| it.call("read_bank", json!({"action": "cards"})));
    for (client, first) in clients.iter_mut().zip(firsts) {
        assert_eq!(client.follow(&first["more"]["next"])["next"]["arguments"]["page"], 1);
    }
}

#[test]
fn a_guess_stays_unsettled_for_as_long_as_its_pages_cannot_be_read() {
    for (failing, status) in [("page=2", 503), ("page=1", 500), ("page=0", 403)] {
        let is_mended = Arc::new(AtomicBool::new(false));
        let works = Arc::clone(&is_mended);
        let api = Api::start(move |request| {
            let fails = request.target.ends_with(failing) && !works.load(Ordering::Relaxed);
            let page = request.target.split_once("page=").map_or("0", |it| it.1);
            let reply = json!({"rows": [{"id": page}], "total": 3});
            Some(Answer::json(if fails { status } else { 200 }, &reply))
        });
        let scratch = Scratch::new();
        scratch.write("bank.yaml", SPEC).write("toolfold.yaml", MAP);
        let mut client = scratch.serve("toolfold.yaml", &api.url);
        let next = client.call("read_bank", json!({"action": "cards"}))["more"]["next"].take();
        let answer = client.follow(&next);
        let warns =
            answer["note"].as_str().is_some_and(|it| it.contains("page 1 has been skipped"));
        assert!(if status == 503 { answer["retryable"] == true } else { warns }, "{answer}");

        is_mended.store(true, Ordering::Relaxed);
        assert_eq!(client.follow(&next)["next"]["arguments"]["page"], 1, "{failing}");
    }
}

#[test]
fn the_total_is_that_of_the_filtered_list() {
    let meta = json!({"total_count": 90, "filter_count": 3});
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({"rows": [1, 2], "meta": meta})));
    scratch.write("bank.yaml", SPEC).write("toolfold.yaml", MAP);
    let answer =
        scratch.serve("toolfold.yaml", &api.url).call("read_bank", json!({"action": "cards"}));
    assert_eq!(answer["more"]["total"], 3);
}
