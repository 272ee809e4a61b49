//! What the owner ruled out stays out, whatever values a call gives.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Api, Client, Scratch};

const SPEC: &str = r#"
openapi: 3.1.0
info: {title: Notes, version: "1"}
paths:
  /notes: {delete: {}}
  /notes/all: {delete: {}, get: {}}
  /notes/old: {delete: {}}
  /notes/Stale_drafts: {delete: {}}
  /notes/spam-box.json: {delete: {}}
  /notes/mine: {get: {parameters: [{name: project_id, in: query}]}}
  /notes/recent: {get: {}}
  /notes/purge: {get: {}}
  /notes/{id}: {delete: {}, get: {parameters: [{name: view, in: query, schema: {default: full}}]}}
  /notes/{id}?view=secret: {get: {}}
  /notes/{id}/lock: {delete: {}}
  /notes/{id}:wipe: {delete: {}}
  /logs/{id}.json: {get: {}}
  /logs/secret: {get: {}}
  /shelves/{id}: {get: {}}
  /shelves/{id}{format}: {get: {}}
  /people('{name}'): {get: {}}
  /files/{path}: {get: {}}
  /files/{path}/keys: {get: {}}
  /files: {get: {}}
  /tree/{path}: {get: {}, delete: {}}
  /jobs: {get: {}}
  /stop: {post: {summary: Stop the server}}
  /projects/{id}: {get: {}}
  /p/{projectId}: {get: {parameters: [{name: X-Sudo, in: header}, {name: "filter[project_id]", in: query}]}}
  /moves:
    post:
      requestBody:
        content: {application/json: {schema: {properties: {into: {type: object}}}}}
    patch:
      requestBody: {content: {application/json: {schema: {}}}}
"#;

const MAP: &str = r#"
version: 1
spec: notes.yaml
defaults:
  arguments: {project_id: {pin: mine}, sudo: {hide: true}}
tools:
  admin: {actions: {jobs: GET /jobs}}
on_demand:
  delete: DELETE /notes/{id}
  delete_old: DELETE /notes/old
  get: {operation: "GET /notes/{id}", arguments: {id: {name: id}}}
  get_all: {operation: GET /notes/all, aliases: [admin.all]}
  get_mine: GET /notes/mine
  get_recent: GET /notes/recent
  purge: {operation: GET /notes/purge, effect: delete}
  log: GET /logs/{id}.json
  file: {operation: "GET /files/{path}", arguments: {path: {slashes: true}}}
  tree: GET /tree/{path}
  shelf: GET /shelves/{id}
  person: GET /people('{name}')
  delete_tree: DELETE /tree/{path}
  project: GET /projects/{id}
  stop: POST /stop
  p: GET /p/{projectId}
  move: {operation: POST /moves, effect: create}
  patch: {operation: PATCH /moves, effect: update}
exclude:
  DELETE /notes/all: never
"#;

struct Rig {
    api: Api,
    client: Client,
    _scratch: Scratch,
}

impl Rig {
    fn new(rules: &str) -> Self {
        let (api, scratch) = (Api::always(200, json!({})), Scratch::new());
        scratch.write("notes.yaml", SPEC).write("toolfold.yaml", MAP);
        scratch.write("policy.yaml", format!("version: 1\ndefault: allow\nrules: [{rules}]\n"));
        scratch.write(
            "toolfold.lock",
            r#"{"version": 1, "operations": {"POST /stop": {"effect": "read"}}}"#,
        );
        let mut server = scratch.server("toolfold.yaml", &api.url);
        let client = Client::start(server.args(["--policy", "policy.yaml"]).stderr(Stdio::null()));
        Self { api, client, _scratch: scratch }
    }

    /// The error's code, or `sent` if the API saw a request.
    fn outcome(&mut self, action: &str, arguments: Value) -> String {
        let tool = match action {
            "delete" | "delete_tree" => "call_delete",
            "move" | "patch" => "call_write",
            _ => "call_read",
        };
        let before = self.api.seen().len();
        let answer = self.client.call(tool, json!({"action": action, "arguments": arguments}));
        let is_sent = self.api.seen().len() > before;
        if is_sent { "sent" } else { answer["error"].as_str().unwrap() }.to_owned()
    }
}

#[test]
fn no_value_leads_to_an_operation_that_is_not_served() {
    let mut rig = Rig::new("");
    for id in [
        "all", "ALL", "%61ll", "all/", "/all", "all ", "all;v=1", "all.json", "all?x", "/",
        "1/lock", "1:wipe",
    ] {
        assert_eq!(rig.outcome("delete", json!({"note_id": id})), "forbidden", "{id}");
    }
    for id in ["stale_drafts", "ſtale_drafts", "spam-box.json", "spam-box"] {
        assert_eq!(rig.outcome("delete", json!({"note_id": id})), "forbidden", "{id}");
    }
    assert_eq!(rig.outcome("shelf", json!({"shelf_id": "12.csv"})), "forbidden");
    assert_eq!(rig.outcome("shelf", json!({"shelf_id": "12"})), "sent");
    assert_eq!(rig.outcome("log", json!({"log_id": "secret"})), "forbidden");
    assert_eq!(rig.outcome("file", json!({"path": "a/b/keys"})), "forbidden");
    assert_eq!(rig.outcome("get", json!({"id": "1", "view": "secret"})), "forbidden");

    for id in ["n1", "allow", "small", "a.json", "lock"] {
        assert_eq!(rig.outcome("delete", json!({"note_id": id})), "sent", "{id}");
    }
    assert_eq!(rig.outcome("file", json!({"path": "keys/a.txt"})), "sent");
    assert_eq!(rig.outcome("get", json!({"id": "1", "view": "full"})), "sent");
}

#[test]
fn the_top_folder_can_be_read_unless_it_is_an_operation_that_is_not_served() {
    let mut rig = Rig::new("");
    for top in ["", "/"] {
        assert_eq!(rig.outcome("tree", json!({"path": top})), "sent");
        assert_eq!(rig.api.seen().last().unwrap().target, "/tree/");
        assert_eq!(rig.outcome("file", json!({"path": top})), "forbidden");
        assert_eq!(rig.outcome("delete_tree", json!({"path": top})), "invalid_arguments");
    }
    assert_eq!(rig.outcome("get", json!({"id": ""})), "invalid_arguments");
}

#[test]
fn a_rule_holds_however_a_value_is_escaped() {
    let mut rig = Rig::new("deny: {arguments: {name: O'Neil}}");
    for name in ["O'Neil", "O''Neil"] {
        assert_eq!(rig.outcome("person", json!({"name": name})), "forbidden", "{name}");
    }
    assert_eq!(rig.outcome("person", json!({"name": "O'Hara"})), "sent");
}

#[test]
fn a_request_passes_for_a_served_operation_only_where_that_changes_nothing() {
    let mut rig = Rig::new("");
    assert_eq!(rig.outcome("get", json!({"id": "recent"})), "sent");
    assert_eq!(rig.outcome("get", json!({"id": "purge"})), "invalid_arguments");
    assert_eq!(rig.outcome("get", json!({"id": "mine"})), "invalid_arguments");
    assert_eq!(rig.outcome("delete", json!({"note_id": "old"})), "invalid_arguments");

    let mut rig = Rig::new("deny: {action: get_all}, confirm: {action: get_recent}");
    assert_eq!(rig.outcome("get", json!({"id": "all"})), "forbidden");
    assert_eq!(rig.outcome("get", json!({"id": "Recent"})), "invalid_arguments");
}

#[test]
fn a_pin_or_a_hide_reaches_other_spellings() {
    let mut rig = Rig::new("");
    for (action, arguments) in [
        ("project", json!({"project_id": "theirs"})),
        ("p", json!({"project_id": "theirs"})),
        ("p", json!({"sudo": "root"})),
        ("p", json!({"filter_project_id": "theirs"})),
    ] {
        assert_eq!(rig.outcome(action, arguments), "invalid_arguments");
    }
    assert_eq!([rig.outcome("project", json!({})), rig.outcome("p", json!({}))], ["sent"; 2]);
    let targets: Vec<_> = rig.api.seen().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["/projects/mine", "/p/mine"]);
}

#[test]
fn a_pin_or_a_hide_reaches_inside_values() {
    let mut rig = Rig::new("");
    for value in [
        json!({"project_id": "theirs"}),
        json!({"list": [{"ProjectID": "theirs"}]}),
        json!({"project_id": ["mine", "theirs"]}),
        json!({"to[project_id]": "theirs"}),
        json!({"sudo": "root"}),
    ] {
        assert_eq!(rig.outcome("move", json!({"into": value})), "invalid_arguments", "{value}");
        assert_eq!(rig.outcome("patch", json!({"body": value})), "invalid_arguments", "{value}");
    }
    let steps = json!([{"op": "replace", "path": "/project_id", "value": "theirs"}]);
    assert_eq!(rig.outcome("patch", json!({"body": steps})), "invalid_arguments");
    assert_eq!(rig.outcome("move", json!({"into": {"projectId": "mine", "note": "sudo"}})), "sent");
}

#[test]
fn a_denial_holds_for_a_moved_action_an_assumed_value_and_a_suspected_write() {
    for (rule, action, arguments) in [
        ("{tool: admin}", "get_all", json!({})),
        ("{action: get, arguments: {view: full}}", "get", json!({"id": "1"})),
        ("{effect: [create, update, delete]}", "stop", json!({})),
    ] {
        assert_eq!(Rig::new("").outcome(action, arguments.clone()), "sent");
        assert_eq!(Rig::new(&format!("deny: {rule}")).outcome(action, arguments), "forbidden");
    }
}
