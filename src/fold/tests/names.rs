//! Argument names, and the lock that keeps them.

use toolfold_runtime::Effect;

use super::*;
use crate::fold::{service_name, unfolded};

/// A spec of one operation with these query parameters and body fields.
fn spec_of(endpoint: &str, query: &[&str], body: &[&str]) -> String {
    let (method, path) = endpoint.split_once(' ').unwrap();
    let query: Vec<_> =
        query.iter().map(|name| serde_json::json!({"name": name, "in": "query"})).collect();
    let fields: serde_json::Map<_, _> =
        body.iter().map(|name| (name.to_string(), serde_json::json!({}))).collect();
    let mut operation = serde_json::json!({"parameters": query});
    if !body.is_empty() {
        operation["requestBody"] = serde_json::json!({"content": {"application/json": {"schema": {"properties": fields}}}});
    }
    format!("paths: {{{path:?}: {{{}: {operation}}}}}", method.to_lowercase())
}

#[track_caller]
fn check(endpoint: &str, query: &[&str], body: &[&str], expected: &str) {
    assert_eq!(names(&unfolded(&api(&spec_of(endpoint, query, body))), endpoint), expected);
}

#[test]
fn an_identifier_is_named_for_its_resource() {
    check("GET /v1/orders/{id}", &[], &[], "path:id=order_id");
    check("POST /orders/CreateInvoice/{id}", &[], &[], "path:id=order_id");
    check(
        "GET /categories/{id}/line-items/{uuid}.json",
        &[],
        &[],
        "path:id=category_id path:uuid=line_item_uuid",
    );
    check(
        "GET /boards/{idBoard}",
        &["idMembers", "idExpiry"],
        &[],
        "path:idBoard=board_id query:idExpiry=id_expiry query:idMembers=member_ids",
    );
    check(
        "PUT /boards/{idBoard}",
        &[],
        &["idBoard"],
        "body:idBoard=new_board_id path:idBoard=board_id",
    );
    check("GET /v2/{id}", &[], &[], "path:id=id");
}

#[test]
fn names_that_hosts_reject_are_put_into_words() {
    check(
        "GET /calls",
        &["StartTime<", "page[size]", "q"],
        &[],
        "query:StartTime<=start_time_before query:page[size]=page_size query:q=query",
    );
    check(
        "POST /votes",
        &[],
        &["+1", "-1", "名前"],
        "body:+1=plus_1 body:-1=minus_1 body:名前=ming_qian",
    );
}

#[test]
fn collisions_and_reserved_names_are_renamed() {
    check("PATCH /labels/{name}", &[], &["name"], "body:name=new_name path:name=name");
    check(
        "POST /marks",
        &[],
        &["ownerId", "owner_id"],
        "body:ownerId=body_owner_id body:owner_id=owner_id",
    );
    check(
        "POST /rules",
        &["action", "fields"],
        &["action"],
        "body:action=rule_action query:action=query_action query:fields=include_fields",
    );
}

#[test]
fn one_name_with_two_meanings_is_split() {
    let list = |values| {
        format!(
            "{{get: {{parameters: [{{name: status, in: query, schema: {{enum: {values}}}}}]}}}}"
        )
    };
    let (orders, refunds) = (list("[open, paid]"), list("[sent, failed]"));
    let surface = unfolded(&api(&format!(
        "paths: {{/orders: {orders}, /orders/search: {orders}, /refunds: {refunds}}}"
    )));
    assert_eq!(names(&surface, "GET /orders"), "query:status=status");
    assert_eq!(names(&surface, "GET /refunds"), "query:status=refund_status");
}

#[test]
fn the_lock_holds_against_new_parameters_and_a_moved_action() {
    let endpoint = "POST /orders/{id}/notes";
    let before = folded(
        &spec_of(endpoint, &["pageSize"], &[]),
        "on_demand: {add: 'POST /orders/{id}/notes'}",
    )
    .unwrap();
    let mut lock = before.lock;
    lock.operations.values_mut().for_each(|locked| locked.effect = Effect::Update);

    let grown = api(&spec_of(endpoint, &["page_size", "pageSize"], &["order_id"]));
    let moved = read_map(&format!(
        "{MAP_HEAD}tools: {{notes: {{actions: {{note: 'POST /orders/{{id}}/notes'}}}}}}"
    ));
    let after = fold(&grown, &moved, &lock).unwrap();
    assert_eq!(
        names(&after.surface, endpoint),
        "body:order_id=body_order_id path:id=order_id query:pageSize=page_size query:page_size=query_page_size"
    );
    assert_eq!(operation(&after.surface, endpoint).effect, Effect::Update);
    assert_eq!(fold(&grown, &moved, &after.lock).unwrap().lock, after.lock);
}

#[test]
fn the_second_enum_keeps_its_name() {
    let surface = folded(
        &spec_of("GET /a", &["format"], &[]),
        "on_demand: {get: {by: format, cases: {csv: GET /a}}}",
    )
    .unwrap()
    .surface;
    assert_eq!(names(&surface, "GET /a"), "query:format=query_format");
}

#[test]
fn a_service_is_named_for_its_title() {
    for (title, name) in [
        ("GitHub v3 REST API", "github"),
        ("Docker Engine API (beta)", "docker-engine"),
        ("Acme's official spec + extras", "acme"),
        ("3scale", "api-3scale"),
        ("店", "api"),
    ] {
        assert_eq!(service_name(&Api { title: title.into(), ..Api::default() }), name);
    }
}

#[test]
fn a_service_with_an_empty_title_is_named_for_its_domain() {
    let api = api("servers: [{url: 'https://api.example.org/3'}]\npaths: {/a: {get: {}}}");
    assert_eq!(service_name(&Api { title: "API".into(), ..api }), "example");
}
