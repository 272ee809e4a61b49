//! Names for ids, partial updates, and text for base64.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch, assert_error};

const LABELS: &str = "GET /projects/{project}/labels";

struct Desk {
    scratch: Scratch,
    api: Api,
}

impl Desk {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.write("openapi.yaml", include_str!("openapi.yaml"));
        scratch.write("toolfold.yaml", include_str!("toolfold.yaml"));
        let reads = AtomicUsize::new(0);
        let api = Api::start(move |seen| {
            let ok = |body| Answer::json(200, &body);
            let label = |id: u32, name: &str| json!({"id": id, "name": name});
            Some(match (seen.method.as_str(), seen.target.as_str()) {
                ("GET", "/projects/p/labels") => {
                    ok(json!([label(1, "bug"), label(2, "3"), label(3, "twin")]))
                        .with("link", "</projects/p/labels?page=2>; rel=\"next\"")
                }
                ("GET", "/projects/p/labels?page=2") => {
                    ok(json!([label(4, "twin"), label(5, "Urgent")]))
                }
                ("GET", "/projects/p/tickets/1") => ok(json!({
                    "id": 1, "title": "Old", "state": "closed", "labels": [label(1, "bug")],
                    "place": {"room": "A", "floor": 2, "checked": "today"}, "colour": "red",
                }))
                .with("etag", "\"v7\""),
                ("GET", "/files/dot") => ok(json!({"content": "/wA=", "encoding": "base64"})),
                ("GET", "/files/large") => {
                    ok(json!({"sha": "s", "content": "", "encoding": "none"}))
                }
                ("GET", "/files/a" | "/files/a?ref=dev") => {
                    let sha = format!("s{}", reads.fetch_add(1, Ordering::SeqCst));
                    ok(json!({"sha": sha, "content": "Z3LD\nvG4=", "encoding": "base64"}))
                }
                ("GET", _) => Answer::json(404, &json!({"message": "no such thing"})),
                _ => ok(json!({"id": 1})),
            })
        });
        Self { scratch, api }
    }

    fn with_defaults(arguments: &str) -> Self {
        let desk = Self::new();
        desk.edit("tools:", &format!("defaults: {{arguments: {arguments}}}\ntools:"));
        desk
    }

    fn edit(&self, old: &str, new: &str) {
        self.scratch.edit("toolfold.yaml", old, new);
    }

    fn spawn(&self, rules: &str) -> Client {
        self.scratch
            .write("policy.yaml", format!("{{version: 1, default: allow, rules: [{rules}]}}"));
        let mut server = self.scratch.server("toolfold.yaml", &self.api.url);
        Client::spawn(server.args(["--policy", "policy.yaml", "--audit", "audit.jsonl"]))
    }

    /// Makes one write, in a server of its own under a policy with these rules.
    fn write(&self, rules: &str, arguments: Value) -> Value {
        let mut host = self.spawn(rules);
        host.initialize(json!({}));
        host.call("write", arguments)
    }

    fn written(&self) -> Vec<Value> {
        self.api.seen().iter().filter(|it| it.method != "GET").map(|it| it.json()).collect()
    }
}

fn create(labels: Value) -> Value {
    json!({"action": "create", "project": "p", "title": "t", "state": "open", "labels": labels})
}

fn update(id: &str, mut changes: Value) -> Value {
    (changes["action"], changes["project"]) = (json!("update"), json!("p"));
    changes["ticket_id"] = json!(id);
    changes
}

fn save(content: Value) -> Value {
    json!({"action": "save", "name": "a", "branch": "dev", "content": content})
}

#[test]
fn names_become_ids_in_lists_and_within_arguments() {
    let desk = Desk::new();
    let mut call = create(json!(["urgent", 3, "3", "1", 99]));
    call["rules"] = json!([{"label": "bug", "script": "test"}, {"label": 7}]);
    desk.write("", call);
    assert_eq!(desk.written()[0]["labels"], json!([5, 3, 2, 1, 99]));
    assert_eq!(
        desk.written()[0]["rules"],
        json!([{"label": 1, "script": "dGVzdA=="}, {"label": 7}])
    );
}

#[test]
fn ids_cost_no_read_and_a_doubtful_name_writes_nothing() {
    let desk = Desk::new();
    desk.write("", create(json!([1])));
    assert_eq!(desk.api.seen().len(), 1);
    assert_error(&desk.write("", create(json!(["urgnet"]))), "not_found", &["Urgent"]);
    assert_error(&desk.write("", create(json!(["twin"]))), "invalid_arguments", &["3, 4"]);
    assert_eq!(desk.api.writes(), 1);
}

#[test]
fn a_signature_says_where_a_name_will_do() {
    let answer = Desk::new().write("", json!({"action": "create"}));
    assert_error(&answer, "invalid_arguments", &["labels?: [name or id]"]);
}

#[test]
fn a_name_is_held_to_the_enum_and_the_policy_of_its_id() {
    let desk = Desk::with_defaults("{labels: {enum: [1, 2]}}");
    assert_error(&desk.write("", create(json!(["Urgent"]))), "invalid_arguments", &["labels"]);
    let rule = "deny: {arguments: {labels: 2}}";
    assert_error(&desk.write(rule, create(json!(["3"]))), "forbidden", &[]);
    desk.write("", create(json!(["bug"])));
    assert_eq!(desk.api.writes(), 1);
}

#[test]
fn each_read_passes_pins_the_policy_and_the_audit_log() {
    let desk = Desk::with_defaults("{project: {pin: p}}");
    let call = json!({"action": "create", "title": "t", "state": "open", "labels": ["bug"]});
    assert_error(&desk.write("deny: {tool: read}", call.clone()), "forbidden", &["looked up"]);
    assert!(desk.api.seen().is_empty());
    desk.write("", call);
    let log = desk.scratch.read("audit.jsonl");
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let reads: Vec<_> = lines.filter(|it| it["operation"] == LABELS).collect();
    assert_eq!(Vec::from_iter(reads.iter().map(|it| &it["decision"])), ["deny", "allow", "allow"]);
}

#[test]
fn a_read_that_is_pinned_elsewhere_stops_the_write() {
    let desk = Desk::new();
    desk.edit("  read:\n", "  read:\n    arguments: {project: {pin: q}}\n");
    assert_error(&desk.write("", update("1", json!({"title": "New"}))), "forbidden", &["project"]);
    assert!(desk.api.seen().is_empty());
}

#[test]
fn a_person_is_asked_once_for_the_reads_and_the_write() {
    let desk = Desk::new();
    let mut host = desk.spawn("confirm: {effect: [read, update]}");
    host.initialize(json!({"elicitation": {}}));
    let arguments = update("1", json!({"labels": ["Urgent"]}));
    host.begin("tools/call", json!({"name": "write", "arguments": arguments}));
    let question = host.receive();
    assert!(desk.api.seen().is_empty());
    let yes = json!({"action": "accept", "content": {"confirm": true}});
    host.send(json!({"id": question["id"], "result": yes}));
    assert_eq!(host.receive()["result"]["isError"], false);
    assert_eq!(desk.written()[0]["labels"], json!([5]));
}

#[test]
fn a_merge_keeps_all_but_what_is_changed_or_read_only() {
    // Neither a default nor a hide may wipe what the object holds.
    for settings in ["{}", "{state: {default: open}}", "{rules: {hide: true}, title: {default: x}}"]
    {
        let desk = Desk::with_defaults(settings);
        desk.write("", update("1", json!({"title": "New", "place": {"room": "B"}})));
        let whole = json!({
            "title": "New", "state": "closed", "labels": [1], "place": {"room": "B", "floor": 2},
            "colour": "red",
        });
        assert_eq!(desk.written(), [whole], "{settings}");
        assert_eq!(desk.api.seen()[1].header("if-match"), Some("\"v7\""));
    }
    let desk = Desk::with_defaults("{place: {hide: true}, state: {pin: open}}");
    desk.write("", update("1", json!({})));
    assert_eq!(desk.written()[0]["place"], json!({"room": "A", "floor": 2}));
    assert_eq!(desk.written()[0]["state"], "open");
}

#[test]
fn what_a_merge_sends_back_is_held_to_enums_and_the_policy() {
    let change = || update("1", json!({"title": "New"}));
    let desk = Desk::new();
    assert_error(&desk.write("deny: {arguments: {state: closed}}", change()), "forbidden", &[]);
    desk.edit("tools:", "defaults: {arguments: {state: {enum: [open]}}}\ntools:");
    assert_error(&desk.write("", change()), "invalid_arguments", &["`state`"]);
    assert_eq!(desk.api.writes(), 0);
}

#[test]
fn a_merge_writes_nothing_unless_it_has_read_what_it_would_replace() {
    let desk = Desk::new();
    let change = update("2", json!({"title": "New", "state": "open"}));
    assert_error(&desk.write("", change), "not_found", &["Nothing was written"]);
    let unread = json!({"action": "save", "name": "large"});
    assert_error(&desk.write("", unread), "invalid_arguments", &["`content`"]);
    assert_eq!(desk.api.writes(), 0);
}

#[test]
fn a_retry_is_replayed_although_the_object_has_changed() {
    let desk = Desk::new();
    desk.write("", save(json!("test")));
    assert_eq!(desk.write("", save(json!({"base64": "dGVzdA=="})))["replayed"], true);
    assert_eq!(desk.api.seen()[0].target, "/files/a?ref=dev");
    assert_eq!(desk.written(), [json!({"sha": "s0", "content": "dGVzdA==", "branch": "dev"})]);
}

#[test]
fn text_is_text_and_other_bytes_say_that_they_are_base64() {
    let desk = Desk::new();
    let mut host = desk.scratch.serve("toolfold.yaml", &desk.api.url);
    let mut read = |name| host.call("read", json!({"action": "file", "name": name}))["data"].take();
    assert_eq!(read("a"), json!({"sha": "s0", "content": "grün", "encoding": "utf-8"}));
    let bytes = read("dot")["content"].take();
    assert_eq!(bytes, json!({"base64": "/wA="}));
    desk.write("", save(bytes));
    assert_eq!(desk.written()[0]["content"], "/wA=");
}

#[test]
fn base64_hides_nothing_from_the_policy() {
    let desk = Desk::new();
    for content in [json!("test"), json!({"base64": "dGVzdA=="}), json!({"base64": "dGVzdP8="})] {
        let answer = desk.write("deny: {arguments: {content: 'test*'}}", save(content));
        assert_error(&answer, "forbidden", &[]);
    }
}

#[test]
fn an_excluded_read_is_refused_until_sync_drops_the_lookup() {
    let desk = Desk::new();
    desk.edit("tools:", &format!("exclude: {{\"{LABELS}\": private}}\ntools:"));
    desk.scratch.run("inspect toolfold.yaml", 2).says(&["is read first, but is not served"]);
    desk.scratch.run("sync toolfold.yaml", 0).says(&["the lookup of labels"]);
    assert!(!desk.scratch.read("toolfold.yaml").contains("lookup"));
}

#[test]
fn a_field_that_a_lookup_names_and_the_list_lacks_is_a_finding() {
    let desk = Desk::new();
    desk.scratch.edit("openapi.yaml", "integer}, name: {type", "integer}, title: {type");
    desk.scratch
        .run("check toolfold.yaml", 0)
        .says(&["`lookup` names `name`", "toolfold.yaml:11:"]);
}

#[test]
fn a_step_has_the_merge_and_the_encoding_of_its_operation() {
    let desk = Desk::new();
    let step = "{operation: 'PUT /files/{name}', with: {name: a, content: $inputs.text}}";
    let job = format!("      job: {{inputs: {{text: {{}}}}, steps: {{put: {step}}}}}\n      save:");
    desk.edit("      save:", &job);
    desk.write("", json!({"action": "job", "text": "test"}));
    assert_eq!(desk.written(), [json!({"content": "dGVzdA==", "sha": "s0"})]);

    desk.edit("$inputs.text", "$inputs.text | @base64");
    desk.scratch.run("check toolfold.yaml", 2).says(&["would encode `content` twice"]);
}

#[test]
fn a_dry_run_names_the_reads_and_makes_none() {
    let desk = Desk::new();
    let words = "call toolfold.yaml write action=save name=a content=test --dry-run --state s.db";
    let shown = desk.scratch.run(&format!("{words} --base-url {}", desk.api.url), 0).json();
    assert_eq!(shown["data"]["completed_by"], json!(["GET /files/{name}"]));
    assert!(desk.api.seen().is_empty());
}

#[test]
fn a_new_map_has_what_sync_only_offers_to_an_old_one() {
    let desk = Desk::new();
    let old = "version: 1\nspec: openapi.yaml\n";
    let plain = [
        ("labels", LABELS),
        ("create", "POST /projects/{project}/tickets"),
        ("ticket", "GET /projects/{project}/tickets/{id}"),
        ("update", "PUT /projects/{project}/tickets/{id}"),
        ("file", "GET /files/{name}"),
        ("save", "PUT /files/{name}"),
    ];
    let actions = plain.map(|(name, operation)| format!("  {name}: {operation}\n")).concat();
    let old = format!("{old}on_demand:\n{actions}");
    desk.scratch.write("toolfold.yaml", &old);
    let offers = ["--adopt lookup", "--adopt merge", "--adopt base64", "up to date"];
    desk.scratch.run("sync toolfold.yaml", 0).says(&offers);
    assert_eq!(desk.scratch.read("toolfold.yaml"), old);

    desk.scratch.run("sync toolfold.yaml --adopt lookup,merge,base64", 0);
    assert!(!desk.scratch.run("sync toolfold.yaml", 0).stdout.contains("offered"));
    desk.scratch.run("init openapi.yaml --map new/toolfold.yaml", 0);
    for map in ["toolfold.yaml", "new/toolfold.yaml"].map(|it| desk.scratch.read(it)) {
        let counts = ["lookup:", "merge:", "encode:", "decode:", "$inputs.branch"];
        assert_eq!(counts.map(|key| map.matches(key).count()), [2, 2, 1, 1, 1], "{map}");
    }
}

#[test]
fn a_merge_is_proposed_though_the_read_has_another_name_for_the_id() {
    let spec = "
openapi: 3.1.0
x-rule: &rule {content: {application/json: {schema: {properties: {name: {}, rules: {items: {}}}}}}}
paths:
  /rules/{id}: {put: {requestBody: *rule}}
  /rules/{id_or_name}: {get: {responses: {200: *rule}}}
";
    let scratch = Scratch::new();
    scratch.write("spec.yaml", spec).run("init spec.yaml", 0);
    assert!(scratch.read("toolfold.yaml").contains("merge: GET /rules/{id_or_name}"));
}

#[test]
fn a_merge_is_proposed_for_a_post_only_if_it_updates_with_the_whole_record() {
    let spec = "
openapi: 3.1.0
x-rule: &rule {content: {application/json: {schema: {properties: {name: {}, limit: {}, note: {}}}}}}
x-part: &part {content: {application/json: {schema: {properties: {name: {}, limit: {}}}}}}
x-read: &read {responses: {200: *rule}}
paths:
  /rules/{id}: {get: *read, post: {requestBody: *rule}}
  /plans/{id}: {get: *read, post: {requestBody: *part}}
  /nodes/{id}: {get: *read, post: {summary: Create a child, requestBody: *rule}}
";
    let scratch = Scratch::new();
    scratch.write("spec.yaml", spec).run("init spec.yaml", 0);
    let map = scratch.read("toolfold.yaml");
    let merges: Vec<_> = map.lines().filter_map(|it| it.trim().strip_prefix("merge: ")).collect();
    assert_eq!(merges, ["GET /rules/{id}"]);
}

#[test]
fn a_batch_of_records_is_never_merged_even_if_the_map_says_so() {
    let spec = "
openapi: 3.1.0
x-list: &list {type: array, items: {properties: {id: {}, total: {}}}}
x-all: &all {content: {application/json: {schema: {properties: {Warnings: *list, Bills: *list}}}}}
paths:
  /Bills: {get: {responses: {200: *all}}, put: {summary: Create bills, requestBody: *all}}
  /Bills/{id}: {get: {responses: {200: *all}}, put: {requestBody: *all}}
";
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({"Bills": [{"id": 1}]})));
    scratch.write("spec.yaml", spec).run("init spec.yaml", 0);
    assert!(!scratch.read("toolfold.yaml").contains("merge:"));

    let map = "{version: 1, spec: spec.yaml, exclude: {'* /Bills/{id}': unused}, \
        on_demand: {list: GET /Bills, add: {operation: PUT /Bills, merge: GET /Bills}}}";
    scratch
        .write("old.yaml", map)
        .serve("old.yaml", &api.url)
        .call("call_write", json!({"action": "add"}));
    let sent: Vec<_> = api.seen().into_iter().map(|it| (it.method, it.body.len() > 2)).collect();
    assert_eq!(sent, [("PUT".to_owned(), false)]);
}

#[test]
fn an_operation_that_takes_text_for_base64_does_so_deep_inside_too() {
    let spec = "
openapi: 3.1.0
x-pair: &pair {properties: {key: {type: string, format: byte}}}
x-batch: &batch {properties: {check: *pair, then: {items: {properties: {put: *pair}}}}}
x-content: &content {content: {application/json: {schema: *batch}}}
paths: {/batch: {post: {requestBody: *content}}, /last: {get: {responses: {200: *content}}}}
";
    let scratch = Scratch::new();
    scratch.write("spec.yaml", spec).run("init spec.yaml", 0);
    let map = scratch.read("toolfold.yaml");
    assert!(map.contains("then.put.key: {encode: base64}"), "{map}");
    assert!(map.contains("decode: [check.key, then.put.key]"), "{map}");
}

#[test]
fn a_key_that_is_handed_around_as_base64_is_not_encoded_again() {
    let spec = "
openapi: 3.1.0
x-key: &key {type: string, description: The Base64 encoded secret key.}
x-note: &note {type: string, description: The Base64 encoded note.}
paths: {/keys: {post: {requestBody: {content: {application/json: {schema: {properties: {key: *key, note: *note}}}}}}}}
";
    let scratch = Scratch::new();
    scratch.write("spec.yaml", spec).run("init spec.yaml", 0);
    let map = scratch.read("toolfold.yaml");
    assert!(map.contains("note: {encode: base64}") && !map.contains("key: {encode"), "{map}");
}
