//! Queries in plain words against a small API.

use serde_json::json;

use super::*;
use crate::model::schemas::Schemas;
use crate::model::surface::{Action, Definitions};

const API: &[(&str, &str, &str)] = &[
    ("GET /orders", "read", "List orders"),
    ("POST /orders", "create", "Create an order"),
    ("GET /orders/{id}", "read", "Get an order"),
    ("PATCH /orders/{id}", "update", "Update an order"),
    ("DELETE /orders/{id}", "delete", "Delete an order"),
    ("POST /orders/{id}/archive", "update", "Archive an order"),
    ("POST /admin/orders/{id}/archive", "update", "Archive an order"),
    ("GET /orders/{id}/tags", "read", "Get the tags of an order"),
    ("GET /tags/{id}/orders", "read", "Get the orders of a tag"),
    ("GET /jobs/{id}/dependents", "read", ""),
    ("GET /jobs/{id}/dependencies", "read", ""),
    ("GET /giftcards", "read", ""),
    ("POST /stock.recountSKUs", "update", ""),
    ("GET /warehouses", "read", "倉庫の一覧"),
    ("DELETE /warehouses/{id}", "delete", "倉庫を削除する"),
    ("GET /a", "read", "Список клиентов"),
    ("DELETE /a/{id}", "delete", "Удаление клиента"),
    ("GET /b", "read", "배송을 조회합니다"),
    ("GET /c", "read", "รายการสินค้าทั้งหมด"),
    ("GET /d", "read", "قائمة الفواتير"),
    ("GET /user", "read", "Get the authenticated user"),
    ("GET /users/{id}", "read", "Get a user"),
    ("POST /refunds", "delete", "Create a refund"),
    ("GET /refunds", "read", "List refunds"),
    ("DELETE /orders/{id}/pin", "delete", "Remove an order's pin"),
    ("GET /envs", "read", ""),
    ("GET /p", "read", "List price rules"),
    ("POST /p", "create", "Create a price rule"),
    ("GET /p/{id}", "read", "Get a price rule"),
    ("POST /grants", "create", "Create a grant, also known as a badge"),
    ("DELETE /grants/{id}", "delete", "Delete a grant"),
    ("POST /files/{id}/permissions", "create", ""),
    ("PATCH /files/{id}", "update", ""),
    ("GET /teams", "read", ""),
    ("GET /groups", "read", ""),
    ("GET /cron/runs", "read", "List runs of cron jobs"),
    ("GET /cronjobs", "read", "List all cron jobs that exist"),
    ("GET /change-log", "read", ""),
    ("GET /reports/{id}", "read", "Get a report by bug"),
    ("POST /reports", "create", "Create a report by bug"),
    ("POST /mail/cancel-scheduled", "delete", ""),
    ("GET /books", "read", ""),
    ("GET /{shelf}/books", "read", ""),
];

/// The operations that may come first, the best first.
fn ranked(query: &str) -> Vec<&'static str> {
    let stage = ("Stage".to_owned(), json!({"enum": ["draft", "shipped"]}));
    let schemas = Schemas::from(Definitions::from([stage]));
    let actions = API.iter().map(|(endpoint, effect, summary)| {
        let operation = json!({"endpoint": endpoint, "effect": effect, "summary": summary});
        let mut action =
            json!({"name": "", "summary": "", "effect": effect, "operations": [operation]});
        if *endpoint == "PATCH /orders/{id}" {
            let schema = json!({"items": {"$ref": "#/$defs/Stage"}});
            action["keywords"] = json!(["hand over"]);
            action["operations"][0]["arguments"] =
                json!([{"name": "due_date", "wire": {"place": "body"}, "schema": schema}]);
        }
        if *endpoint == "GET /{shelf}/books" {
            action["operations"][0]["arguments"] =
                json!([{"name": "q", "wire": {"place": "query"}, "schema": {}}]);
        }
        (None, serde_json::from_value::<Action>(action).unwrap())
    });
    let hits = Index::new(actions, &schemas).rank(query);
    hits.iter().filter(|hit| !hit.is_unasked).map(|hit| API[hit.action].0).collect()
}

#[track_caller]
fn check(query: &str, expected: &str) {
    assert_eq!(ranked(query).first(), Some(&expected), "{query}");
}

#[test]
fn the_verb_picks_the_effect() {
    check("Please remove order 12.", "DELETE /orders/{id}");
    check("modify an order", "PATCH /orders/{id}");
    check("restore deleted order", "PATCH /orders/{id}");
    check("new order", "POST /orders");
    check("close order", "PATCH /orders/{id}");
    check("order", "GET /orders/{id}");
}

#[test]
fn number_tells_one_from_many() {
    check("retrieve the order A17", "GET /orders/{id}");
    check("Show the details of order 5", "GET /orders/{id}");
    check("retrieve the orders", "GET /orders");
    check("get the first 20 order entries", "GET /orders");
}

#[test]
fn the_object_outweighs_its_circumstances() {
    check("get tags for order 7", "GET /orders/{id}/tags");
    check("get orders for tag 7", "GET /tags/{id}/orders");
    check("add a due date to order 7", "PATCH /orders/{id}");
}

#[test]
fn a_path_word_that_goes_unsaid_counts_against() {
    check("archive order 3", "POST /orders/{id}/archive");
    check("archive order 3 as an administrator", "POST /admin/orders/{id}/archive");
}

#[test]
fn values_are_only_hints() {
    check("create an order named 'archive the tags'", "POST /orders");
    check("\"archive order\"", "POST /orders/{id}/archive");
}

#[test]
fn words_are_found_in_any_form() {
    check("dependents of a job", "GET /jobs/{id}/dependents");
    check("a job's dependencies", "GET /jobs/{id}/dependencies");
    check("gift cards", "GET /giftcards");
    check("recounting a SKU", "POST /stock.recountSKUs");
    check("environments", "GET /envs");
    check("new PR", "POST /p");
    check("Who am I?", "GET /user");
    check("DELETE /orders/{id}", "DELETE /orders/{id}");
}

#[test]
fn words_may_be_run_together_on_either_side() {
    check("cron jobs", "GET /cronjobs");
    check("changelog", "GET /change-log");
}

#[test]
fn a_word_that_the_api_lacks_stands_for_another() {
    check("share a file", "POST /files/{id}/permissions");
    check("rename a file", "PATCH /files/{id}");
    check("list teams", "GET /teams");
    check("list groups", "GET /groups");
}

#[test]
fn what_one_operation_says_holds_for_its_resource() {
    check("delete a badge", "DELETE /grants/{id}");
}

#[test]
fn a_doubtful_verb_is_one_before_a_singular() {
    check("report bug", "POST /reports");
    check("bug report", "GET /reports/{id}");
}

#[test]
fn a_search_wants_an_argument_for_its_text() {
    check("list books", "GET /books");
    check("search books", "GET /{shelf}/books");
}

#[test]
fn arguments_their_values_and_keywords_are_known() {
    for query in ["order due date", "mark an order as shipped", "hand over", "reopen order"] {
        check(query, "PATCH /orders/{id}");
    }
}

#[test]
fn a_delete_may_come_first_only_if_the_words_ask_for_it() {
    check("unpin order", "DELETE /orders/{id}/pin");
    check("how do I get rid of an order", "DELETE /orders/{id}");
    check("order deletion", "DELETE /orders/{id}");
    check("create refund", "POST /refunds");
    for query in [
        "order pin",
        "undraft orders",
        "reopen order",
        "list deleted orders",
        "add 'delete me' to an order",
    ] {
        assert!(!ranked(query).iter().any(|it| it.starts_with("DELETE")), "{query}");
    }
    assert_eq!(ranked("refund"), ["GET /refunds"]);
    assert!(!ranked("upload refund").contains(&"POST /refunds"));
    assert!(!ranked("schedule mail").contains(&"POST /mail/cancel-scheduled"));
}

#[test]
fn other_scripts_are_searched_too() {
    assert_eq!(ranked("倉庫"), ["GET /warehouses"]);
    check("倉庫の削除", "DELETE /warehouses/{id}");
    assert_eq!(ranked("клиенты"), ["GET /a"]);
    check("удалить клиента", "DELETE /a/{id}");
    check("배송 조회", "GET /b");
    check("สินค้า", "GET /c");
    check("فواتير", "GET /d");
}

#[test]
fn what_matches_nothing_finds_nothing() {
    for query in ["", "the of", "zebra", "\"'<", &"é9 ".repeat(100_000)] {
        assert_eq!(ranked(query), [""; 0]);
    }
}
