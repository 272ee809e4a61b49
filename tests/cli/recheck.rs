//! A create that is asked for again, after its item has met some fate.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch};

/// A server with a create, and a read and a delete of one item, before an API that answers the
/// create with `made`, and anything else with what `now` holds.
struct Shelf {
    api: Api,
    now: Arc<Mutex<(u16, Value)>>,
    client: Client,
    _scratch: Scratch,
}

impl Shelf {
    fn new(collection: &str, item: &str, made: &Value) -> Self {
        let operation = |path: &str, summary: &str| {
            let names = path.split('{').skip(1).filter_map(|rest| rest.split('}').next());
            let declare = |name| {
                let kind = if name == "index" { "integer" } else { "string" };
                json!({"name": name, "in": "path", "required": true, "schema": {"type": kind}})
            };
            let parameters: Vec<_> = names.map(declare).collect();
            json!({"summary": summary, "parameters": parameters, "responses": {}})
        };
        let mut paths =
            json!({item: {"get": operation(item, "Get"), "delete": operation(item, "Delete")}});
        paths[collection]["post"] = operation(collection, "Create one");
        let text = json!({"type": "object", "properties": {"text": {"type": "string"}}});
        paths[collection]["post"]["requestBody"] =
            json!({"content": {"application/json": {"schema": text}}});
        let spec =
            json!({"openapi": "3.0.3", "info": {"title": "Shelf", "version": "1"}, "paths": paths});
        let map = format!(
            "version: 1\nspec: api.json\ndefaults: {{arguments: {{p: {{default: p1}}}}}}\non_demand:
  make: 'POST {collection}'\n  get: 'GET {item}'\n  drop: 'DELETE {item}'\n"
        );
        let scratch = Scratch::new();
        scratch.write("api.json", spec.to_string()).write("toolfold.yaml", map);

        let now = Arc::new(Mutex::new((200, made.clone())));
        let (made, state) = (made.clone(), Arc::clone(&now));
        let api = Api::start(move |request| {
            let (status, body) = state.lock().unwrap().clone();
            let is_create = request.method == "POST";
            Some(if is_create { Answer::json(201, &made) } else { Answer::json(status, &body) })
        });
        Self { client: scratch.serve("toolfold.yaml", &api.url), api, now, _scratch: scratch }
    }

    /// What a create comes to: `sent`, `replayed` or an error's code.
    fn make(&mut self, text: &str) -> String {
        let call = json!({"action": "make", "arguments": {"text": text}});
        let envelope = self.client.call("call_write", call);
        let success = if envelope["replayed"] == true { "replayed" } else { "sent" };
        envelope["error"].as_str().unwrap_or(success).to_owned()
    }
}

#[test]
fn the_item_is_read_where_the_api_keeps_it() {
    let (issue, repo) =
        (json!({"id": 90, "number": 2}), json!({"id": 7, "name": "a", "owner": {"login": "ann"}}));
    for (collection, item, made, read) in [
        ("/p/{p}/notes", "/p/{p}/notes/{note_id}", json!({"data": {"id": "n1"}}), "/p/p1/notes/n1"),
        ("/{p}/n", "/{p}/n/{id}", json!({"rights": {}, "data": {"id": "n1"}}), "/p1/n/n1"),
        ("/p/{p}/issues", "/p/{p}/issues/{index}", issue, "/p/p1/issues/2"),
        ("/issues/{p}/comments", "/issues/comments/{id}", json!({"id": 5}), "/issues/comments/5"),
        ("/p/{p}/repos", "/repos/{owner}/{repo}", repo, "/repos/ann/a"),
    ] {
        let mut shelf = Shelf::new(collection, item, &made);
        assert_eq!(["x", "y", "x"].map(|text| shelf.make(text)), ["sent", "sent", "replayed"]);
        assert_eq!(shelf.api.seen().last().unwrap().target, read);
    }
}

#[test]
fn an_item_that_is_not_seen_to_be_there_is_not_replayed() {
    let mut shelf = Shelf::new("/p/{p}/notes", "/p/{p}/notes/{id}", &json!({"id": "n1"}));
    shelf.make("x");
    for (status, now, expected) in [
        (404, json!({}), "possible_duplicate"),
        (503, json!({}), "possible_duplicate"),
        (200, json!({"id": "n2"}), "possible_duplicate"),
        (200, json!({"id": "n1", "deleted": true}), "possible_duplicate"),
        (200, json!({"id": "n1", "lifecycleState": "DELETED"}), "possible_duplicate"),
        (200, json!({"id": "n1", "metadata": {"deletionTimestamp": "2026"}}), "possible_duplicate"),
        (200, json!({"id": "n1", "status": "CANCELLED"}), "possible_duplicate"),
        (200, json!({"id": "n1", "archived": false, "deleted_at": null}), "replayed"),
    ] {
        *shelf.now.lock().unwrap() = (status, now.clone());
        assert_eq!(shelf.make("x"), expected, "{status} {now}");
    }
    assert_eq!(shelf.api.writes(), 1);
}

#[test]
fn a_create_is_not_replayed_once_its_item_has_another_name() {
    let made = json!({"id": "n1", "title": "x", "state": "open"});
    let mut shelf = Shelf::new("/p/{p}/notes", "/p/{p}/notes/{id}", &made);
    shelf.make("x");
    for (title, expected) in
        [(json!("X"), "replayed"), (Value::Null, "replayed"), (json!("y"), "possible_duplicate")]
    {
        *shelf.now.lock().unwrap() = (200, json!({"id": "n1", "title": title, "state": "closed"}));
        assert_eq!(shelf.make("x"), expected);
    }
}

#[test]
fn a_tag_that_exists_elsewhere_does_not_vouch_for_its_use_on_an_item() {
    let mut shelf = Shelf::new("/notes/{p}/tags", "/tags/{text}", &json!({"text": "x"}));
    assert_eq!(
        ["x", "y", "x"].map(|text| shelf.make(text)),
        ["sent", "sent", "possible_duplicate"]
    );
}

#[test]
fn what_is_made_inside_an_item_is_not_missed_in_its_place() {
    let mut shelf = Shelf::new("/nodes/{p}", "/nodes/{p}", &json!({"id": "child"}));
    *shelf.now.lock().unwrap() = (200, json!({"id": "p1"}));
    assert_eq!([shelf.make("x"), shelf.make("x")], ["sent", "replayed"]);
}

#[test]
fn only_deleting_that_very_item_lets_the_create_through_and_only_once() {
    let mut shelf = Shelf::new("/p/{p}/notes", "/p/{p}/notes/{note_id}", &json!({"id": "n1"}));
    shelf.make("x");
    for (id, expected) in [("n2", "replayed"), ("n1", "sent")] {
        shelf.client.call("call_delete", json!({"action": "drop", "arguments": {"note_id": id}}));
        assert_eq!([shelf.make("x"), shelf.make("x")], [expected, "replayed"]);
    }
}

#[test]
fn a_status_that_is_still_there_may_have_been_overruled() {
    let mut shelf = Shelf::new("/p/{p}/statuses", "/p/{p}/statuses/{id}", &json!({"id": "s1"}));
    let outcomes = ["failure", "failure", "success", "failure"].map(|state| shelf.make(state));
    assert_eq!(outcomes, ["sent", "replayed", "sent", "possible_duplicate"]);
}
