//! Queries in plain words against a small API.

use serde_json::json;

use super::*;

const API: [(&str, &str, &str); 14] = [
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
];

fn ranked(query: &str) -> Vec<&'static str> {
    let mut index = Index::builder();
    for (endpoint, effect, summary) in API {
        let operation = json!({"endpoint": endpoint, "effect": effect, "summary": summary});
        let action =
            json!({"name": "", "summary": "", "effect": effect, "operations": [operation]});
        index.add(None, &serde_json::from_value(action).unwrap());
    }
    let hits = index.finish().rank(query);
    hits.iter().map(|hit| API[hit.action].0).collect()
}

#[track_caller]
fn check(query: &str, expected: &str) {
    assert_eq!(ranked(query).first(), Some(&expected), "{query}");
}

#[test]
fn the_verb_picks_the_effect() {
    check("Please remove order 12.", "DELETE /orders/{id}");
    check("modify an order", "PATCH /orders/{id}");
    check("new order", "POST /orders");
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
    check("倉庫", "GET /warehouses");
    check("DELETE /orders/{id}", "DELETE /orders/{id}");
}

#[test]
fn what_matches_nothing_finds_nothing() {
    for query in ["", "the of", "zebra", "\"'<", &"é9 ".repeat(100_000)] {
        assert_eq!(ranked(query), [""; 0]);
    }
}
