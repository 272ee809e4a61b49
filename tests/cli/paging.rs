//! The call for the API's next page is the first call, with only its position changed.

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch};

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

fn bank() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("bank.yaml", SPEC).write("toolfold.yaml", MAP);
    scratch
}

/// The arguments of `more.next`, which the server must accept.
fn next(arguments: Value, reply: Value) -> Value {
    let (scratch, api) = (bank(), Api::always(200, reply));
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
    let (scratch, api) = (bank(), Api::always(200, json!(vec![1; 50])));
    let mut client = scratch.serve("toolfold.yaml", &api.url);
    let more = client.call("read_bank", json!({"action": "replies"}))["more"].take();
    assert_eq!((&more["shown"], more.get("total"), more.get("next")), (&json!(50), None, None));
    assert!(more["note"].as_str().unwrap().contains("may have more"), "{more}");
}

/// The ids on all the pages to which `more.next` leads.
fn walk(client: &mut Client) -> Vec<Value> {
    let (mut answer, mut ids) = (client.call("read_bank", json!({"action": "cards"})), Vec::new());
    loop {
        ids.extend(answer["data"]["rows"].as_array().unwrap().iter().map(|row| row["id"].clone()));
        let Some(next) = answer["more"].get("next") else { return ids };
        answer = client.follow(&next.clone());
    }
}

#[test]
fn following_next_reads_each_item_once_however_pages_count() {
    // Numbered pages have two items, and the reply to a call that names none has `unnumbered`.
    for (first, items, unnumbered) in [(0, 5, 2), (0, 4, 2), (1, 5, 2), (0, 7, 3), (1, 5, 1)] {
        let api = Api::start(move |request| {
            let asked = request.target.split_once("page=").map(|it| it.1.parse().unwrap());
            let before = 2 * usize::saturating_sub(asked.unwrap_or(first), first);
            let ids = (1..=items).skip(before).take(asked.map_or(unnumbered, |_| 2));
            let rows: Vec<_> = ids.map(|id| json!({"id": id})).collect();
            Some(Answer::json(200, &json!({"rows": rows, "total": items})))
        });
        let scratch = bank();
        let mut client = scratch.serve("toolfold.yaml", &api.url);
        for _ in 0..2 {
            assert_eq!(walk(&mut client), Vec::from_iter(1..=items), "from {first}");
        }
    }
}

/// Three pages that count from 0, each with its number as its one id.
fn zero_based(status_of: impl Fn(&str) -> u16 + Send + Sync + 'static) -> Api {
    Api::start(move |request| {
        let page = request.target.split_once("page=").map_or("0", |it| it.1);
        Some(Answer::json(status_of(&request.target), &json!({"rows": [{"id": page}], "total": 3})))
    })
}

#[test]
fn the_numbering_is_found_out_once_and_holds_for_any_process() {
    let (scratch, api) = (bank(), zero_based(|_| 200));
    let [mut one, mut other] = [0, 1].map(|_| scratch.serve("toolfold.yaml", &api.url));
    let mut next = || one.call("read_bank", json!({"action": "cards"}))["more"]["next"].take();
    let offers = [next(), next()];
    let targets: Vec<_> = api.seen().into_iter().map(|it| it.target).collect();
    assert_eq!(targets, ["/cards", "/cards?page=1", "/cards?page=0", "/cards"]);
    for offer in offers {
        assert_eq!(other.follow(&offer)["data"]["rows"][0]["id"], "1");
    }
}

#[test]
fn where_the_numbering_cannot_be_found_out_next_may_repeat_a_page_but_skips_none() {
    for (failing, status) in [("page=1", 500), ("page=1", 429), ("page=0", 403)] {
        let api = zero_based(move |target| if target.ends_with(failing) { status } else { 200 });
        let scratch = bank();
        let mut client = scratch.serve("toolfold.yaml", &api.url);
        let more = client.call("read_bank", json!({"action": "cards"}))["more"].take();
        assert_eq!(more["next"]["arguments"]["page"], 1, "{failing}");
        assert!(more["note"].as_str().unwrap().contains("this page again"), "{more}");
    }
}

#[test]
fn a_reply_never_gives_way_to_a_numbered_page_that_is_unlike_it() {
    for numbered in [json!([{"id": 3}]), json!(null)] {
        let api = Api::start(move |request| {
            let rows = match request.target.split_once("page=") {
                Some((_, "0")) => return Some(Answer::json(400, &json!({}))),
                Some(_) => numbered.clone(),
                None => json!([{"id": 1}, {"id": 2}]),
            };
            Some(Answer::json(200, &json!({"rows": rows, "total": 3})))
        });
        let scratch = bank();
        let mut client = scratch.serve("toolfold.yaml", &api.url);
        let answer = client.call("read_bank", json!({"action": "cards"}));
        assert_eq!(answer["data"]["rows"], json!([{"id": 1}, {"id": 2}]));
        assert_eq!(answer["more"]["next"]["arguments"]["page"], 1);
    }
}

#[test]
fn the_total_is_that_of_the_filtered_list() {
    let meta = json!({"total_count": 90, "filter_count": 3});
    let (scratch, api) = (bank(), Api::always(200, json!({"rows": [1, 2], "meta": meta})));
    let answer =
        scratch.serve("toolfold.yaml", &api.url).call("read_bank", json!({"action": "cards"}));
    assert_eq!(answer["more"]["total"], 3);
}
