//! Finding actions with `list_capabilities`.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::support::{Api, Client, Depot, Scratch, assert_error};

const TOOL: &str = "list_capabilities";

/// The rows of an answer and of all that follow it.
fn all_rows(host: &mut Client, inquiry: Value) -> Vec<Value> {
    let (mut answer, mut rows) = (host.call(TOOL, inquiry), Vec::new());
    loop {
        assert!(answer.to_string().len() < 6500, "{answer}");
        rows.extend(answer["data"].as_array().unwrap().clone());
        match answer["more"].get("next") {
            Some(next) => answer = host.follow(&next.clone()),
            None => return rows,
        }
    }
}

/// A server of thirty reports, each with a body of eighty described and deeply nested properties.
fn large_server() -> (Scratch, Api, Client) {
    let prose = "Says at some length what this part of the report is for. ".repeat(3);
    let properties = |schema: Value| -> Map<_, _> {
        (0..80).map(|number| (format!("part_{number}"), schema.clone())).collect()
    };
    let node = json!({"$ref": "#/components/schemas/Node", "description": prose});
    let body =
        json!({"type": "object", "required": ["part_79"], "properties": properties(node.clone())});
    let post = json!({"post": {"summary": "File a report", "requestBody": {"content": {"application/json": {"schema": body}}}}});
    let paths: Map<_, _> =
        (0..30).map(|number| (format!("/reports{number}"), post.clone())).collect();
    let schemas = json!({"Node": {"type": "object", "properties": {"leaf": {"type": "integer"}, "kids": {"type": "object", "properties": properties(node)}}}});
    let spec = json!({"openapi": "3.1.0", "info": {"title": "Reports", "version": "1"}, "paths": paths, "components": {"schemas": schemas}});
    let actions: Map<_, _> = (0..30)
        .map(|number| (format!("file_{number}"), json!(format!("POST /reports{number}"))))
        .collect();
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({})));
    scratch.write("spec.json", spec.to_string());
    scratch.write(
        "toolfold.yaml",
        json!({"version": 1, "spec": "spec.json", "on_demand": actions}).to_string(),
    );
    let host = scratch.serve("toolfold.yaml", &api.url);
    (scratch, api, host)
}

#[test]
fn the_best_hit_comes_first_with_its_schema_and_a_call_that_runs() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let mut hit =
        host.call(TOOL, json!({"query": "which bins does a site have? list them"}))["data"][0]
            .take();
    assert_eq!(hit["operation"], "GET /sites/{site}/bins");
    assert_eq!(hit["schema"]["required"], json!(["site"]));
    hit["call"]["arguments"]["arguments"]["site"] = json!("a");
    host.follow(&hit["call"]);
    assert_eq!(depot.requests(), ["GET /sites/a/bins"]);
}

#[test]
fn a_name_finds_its_action_first_and_a_delete_waits_to_be_asked_for() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let mut search = |query: &str| host.call(TOOL, json!({"query": query}));
    for (query, first) in [
        ("show_bin", "GET /sites/{site}/bins/{id}"),
        ("what does `remove_bin` take?", "DELETE /sites/{site}/bins/{id}"),
        ("download_stock:pdf", "GET /stock.pdf"),
        ("read_orders.get", "GET /orders/{id}"),
        ("reopen a bin", "GET /sites/{site}/bins/{id}"),
    ] {
        assert_eq!(search(query)["data"][0]["operation"], first, "{query}");
    }
    let only_deletes = search("amount");
    assert_eq!(only_deletes["data"], json!([]));
    assert_eq!(only_deletes["index"], json!(["delete_orders refund(id, amount): Refund an order"]));
}

#[test]
fn several_actions_are_looked_up_in_one_call() {
    let depot = Depot::new();
    let mut host = depot.host("");
    for names in [json!("remove_bin,read_orders.get"), json!(["remove_bin", "read_orders.get"])] {
        let hits = host.call(TOOL, json!({"action": names}))["data"].take();
        assert_eq!(hits[0]["operation"], "DELETE /sites/{site}/bins/{id}");
        assert_eq!((&hits[1]["schema"]["required"], hits.get(2)), (&json!(["id"]), None));
    }
    let answer = host.call(TOOL, json!({"action": "remove_bin fly"}));
    assert_eq!(answer["data"][0]["operation"], "DELETE /sites/{site}/bins/{id}");
    assert_eq!(answer["note"], "No action is named fly.");
}

#[test]
fn an_index_follows_the_best_five() {
    let (_scratch, _api, mut host) = large_server();
    let answer = host.call(TOOL, json!({"query": "file a report"}));
    assert_eq!(answer["data"].as_array().unwrap().len(), 5);
    assert_eq!(answer["index"].as_array().unwrap().len(), 15);
    assert_eq!(answer["index"][0], "call_write file_5(part_79, …): File a report");
}

#[test]
fn a_call_by_name_alone_is_answered_with_the_signature() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let mut check = |tool: &str, action: &str, phrases: &[&str]| {
        assert_error(&host.call(tool, json!({"action": action})), "invalid_arguments", phrases);
    };
    check("call_read", "get_bin", &["takes (site: string, id: string)", "Get a bin"]);
    check("call_read", "download_stock", &["csv, pdf", "takes ("]);
    let address = "address?: {city, floor?, forward_to?}";
    check("call_write", "write_orders.create", &["(sku: string, ", "count?: integer", address]);
    assert_eq!(depot.requests(), [""; 0]);
}

#[test]
fn browsing_the_areas_reaches_every_operation() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let found: BTreeSet<_> = (all_rows(&mut host, json!({})).iter())
        .flat_map(|row| all_rows(&mut host, json!({"area": row["area"]})))
        .map(|hit| hit["operation"].to_string())
        .collect();
    let surface = depot.scratch.run("inspect toolfold.yaml --format json", 0).json();
    let routes = surface["routes"].as_array().unwrap().iter();
    assert_eq!(found, routes.map(|route| route["operation"].to_string()).collect());
}

#[test]
fn a_schema_shows_defaults_and_hides_pins() {
    let answer = Depot::new().host("").call(TOOL, json!({"action": "write_orders.create"}));
    let properties = &answer["data"][0]["schema"]["properties"];
    assert_eq!(properties["priority"]["default"], "normal");
    assert_eq!(properties.get("channel"), None);
    assert!(!answer.to_string().contains("$ref"), "{answer}");
}

#[test]
fn mistakes_lead_on() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let answer = host.call(TOOL, json!({"area": "binz"}));
    assert_eq!(answer["next"]["arguments"], json!({"area": "bins"}));
    assert_error(&host.call(TOOL, json!({"action": "bin"})), "invalid_arguments", &["get_bin"]);
    assert_error(
        &host.call(TOOL, json!({"offset": -1, "q": "x"})),
        "invalid_arguments",
        &["`offset`", "`q`"],
    );
    let nothing = host.call(TOOL, json!({"query": "zzyzx"}));
    assert_eq!((&nothing["data"], &nothing["more"]["next"]["tool"]), (&json!([]), &json!(TOOL)));
}

#[test]
fn large_schemas_leave_room_for_five_hits_and_stay_discoverable() {
    let (_scratch, _api, mut host) = large_server();
    let answer = host.call(TOOL, json!({"query": "file a report"}));
    assert!(answer["data"].as_array().unwrap().len() >= 5);
    assert_eq!(answer["data"][4]["schema"]["required"], json!(["part_79"]));
    assert_eq!(all_rows(&mut host, json!({"query": "file a report"})).len(), 30);

    let details = answer["data"][0]["details"]["arguments"].clone();
    let pages = all_rows(&mut host, details);
    let names =
        pages.iter().flat_map(|page| page["schema"]["properties"].as_object().unwrap().keys());
    assert_eq!(names.collect::<BTreeSet<_>>().len(), 80);

    let part = host.call(TOOL, json!({"action": "file_0", "query": "part_3.kids.part_9.leaf"}));
    assert_eq!(part["data"][0]["schema"], json!({"type": "integer"}));
}
