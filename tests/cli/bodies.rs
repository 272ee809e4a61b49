//! A request that the API would accept can be made, however a generator has described it.

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch};

const SPEC: &str = include_str!("support/generated.yaml");
const PNG: &str = "iVBORw0KGgo=";
const XML: &str = r#"application/xml <?xml version="1.0" encoding="UTF-8"?>"#;

struct Rig {
    api: Api,
    client: Client,
    _scratch: Scratch,
}

impl Rig {
    /// A server whose one action is `action`, as a map would write it.
    fn new(action: &str) -> Self {
        Self::with(action, "{}", Api::always(200, json!({})))
    }

    fn with(action: &str, policy: &str, api: Api) -> Self {
        let scratch = Scratch::new();
        let tools = format!("{{send: {{description: Send., actions: {{go: {action}}}}}}}");
        let map = format!(
            "version: 1\nspec: api.yaml\nexclude: {{'* /*': Not under test.}}\ntools: {tools}"
        );
        scratch.write("api.yaml", SPEC).write("toolfold.yaml", map).write("policy.yaml", policy);
        let flags = ["--policy", "policy.yaml"].into_iter().filter(|_| policy != "{}");
        let client = Client::start(scratch.server("toolfold.yaml", &api.url).args(flags));
        Self { api, client, _scratch: scratch }
    }

    /// The media type and the body that were sent, or else the error.
    fn send(&mut self, arguments: Value) -> String {
        let answer = self.client.call("send", arguments);
        let Some(seen) = self.api.seen().pop().filter(|_| answer["error"].is_null()) else {
            return answer.to_string();
        };
        let media_type = seen.header("content-type").unwrap().split(';').next().unwrap();
        format!("{media_type} {}", String::from_utf8_lossy(&seen.body))
    }

    #[track_caller]
    fn sends_as_it_is(&mut self, arguments: Value) {
        let sent = self.send(arguments.clone());
        let body = sent.split_once("json ").map(|(_, body)| serde_json::from_str(body).unwrap());
        assert_eq!(body, Some(arguments), "{sent}");
    }

    #[track_caller]
    fn gives(&mut self, arguments: Value, phrases: &[&str]) {
        let sent = self.send(arguments);
        assert!(phrases.iter().all(|it| sent.contains(it)), "{sent}");
    }
}

#[test]
fn subtypes_and_closed_parts_work_at_any_depth() {
    let (puppy, sail) =
        (json!({"kind": "pup", "bark": 1, "toy": "x"}), json!({"rig": "s", "masts": 2}));
    Rig::new("POST /pets").sends_as_it_is(puppy.clone());
    Rig::new("POST /boats").sends_as_it_is(sail.clone());
    let mut rig = Rig::new("POST /nested");
    rig.sends_as_it_is(json!({"pet": puppy, "pets": [puppy, {"kind": "Pet"}], "boats": [sail]}));
    rig.sends_as_it_is(json!({"boat": sail, "lamps": [{"kind": "a", "watts": 9, "spare": {"kind": "b", "watts": 1}}]}));
    rig.gives(json!({"lamps": [{"kind": "a", "wats": 9}]}), &["invalid_arguments", "wats"]);
    rig.gives(json!({"boats": [{"rig": "s"}]}), &["invalid_arguments", "masts"]);
}

#[test]
fn a_type_gives_way_to_what_is_meant() {
    let mut rig = Rig::new("POST /loose");
    rig.sends_as_it_is(json!({"season": "Spring", "seasons": ["Autumn"], "either": "a"}));
    rig.sends_as_it_is(
        json!({"any": 4, "map": {"a": "", "b": null, "c": [1]}, "pair": {"value": ""}}),
    );
    rig.gives(json!({"any": r#"{"a": 1}"#, "pair": ""}), &[r#" {"any":{"a":1}}"#]);
    rig.gives(json!({"season": "Winter"}), &["must be one of Spring, Autumn"]);
}

#[test]
fn a_patch_is_what_its_media_type_says() {
    let changes = json!({"body": [{"op": "add", "path": "/a", "value": null}]});
    let sent = r#"application/json-patch+json [{"op":"add","path":"/a","value":null}]"#;
    for path in ["holder", "change", "any", "bed"] {
        assert_eq!(Rig::new(&format!("PATCH /{path}")).send(changes.clone()), sent, "{path}");
    }
    Rig::new("PATCH /any").gives(json!({"body": {"a": null}}), &[r#"merge-patch+json {"a":null}"#]);
    Rig::new("POST /bed").gives(json!({"label": "a"}), &[r#"{"label":"a"}"#]);
    let mut rig = Rig::new("PATCH /bed");
    rig.gives(json!({"label": "a"}), &["application/json "]);
    rig.gives(json!({"note": null}), &[r#"merge-patch+json {"note":null}"#]);
    rig.sends_as_it_is(json!({"soil": {"depth": null}}));
    rig.gives(json!({"label": null}), &["`label` must be a string"]);
    rig.gives(json!({"layers": [{"depth": 1}]}), &["`layers.0.kind` is required"]);
}

#[test]
fn the_arguments_pick_the_media_type() {
    let mut rig = Rig::new("POST /scores");
    rig.sends_as_it_is(json!({"title": "a", "link": "b", "cover": {"url": "c"}}));
    rig.gives(
        json!({"title": "a", "sheet": "C D", "link": ""}),
        &["multipart/", r#"filename="sheet""#],
    );
    let cover = json!({"base64": PNG});
    rig.gives(json!({"title": "a", "sheet": "", "cover": cover}), &["Content-Type: image/png"]);
    rig.gives(json!({"body": cover}), &["image/png "]);
    rig.gives(json!({"body": {"text": "a", "filename": "a.csv"}}), &["text/csv a"]);
    rig.gives(json!({"title": "a"}), &["`link` is required"]);
    rig.gives(json!({"title": "a", "link": "b", "sheet": "c"}), &["do not go into one body"]);
}

#[test]
fn an_untyped_part_takes_a_file_or_any_value() {
    let (mut rig, file) = (Rig::new("POST /scans"), json!({"text": "a", "filename": "a.txt"}));
    rig.gives(json!({"scan": file}), &[r#"name="scan"; filename="a.txt""#]);
    rig.gives(json!({"pages": [file]}), &[r#"name="pages"; filename="a.txt""#]);
    rig.gives(json!({"scan": "plain"}), &["name=\"scan\"\r\n\r\nplain"]);
    rig.gives(json!({"scan": {"dpi": 3}}), &["application/json\r\n\r\n{\"dpi\":3}"]);
}

#[test]
fn xml_is_built_from_the_hints_or_given_as_text() {
    let mut rig = Rig::new("POST /teas");
    let tea = json!({"notes": ["a", "b"], "tags": ["<c>"], "price": {"unit": "\"", "sum": 2}, "id": 7, "name": "A&B"});
    let document = concat!(
        r#"<t:tea id="7" xmlns:t="urn:tea"><Name>A&amp;B</Name><tags><tag>&lt;c&gt;</tag></tags>"#,
        r#"<notes>a</notes><notes>b</notes><price unit="&quot;">2</price></t:tea>"#
    );
    assert_eq!(rig.send(tea), format!("{XML}{document}"));
    assert_eq!(rig.send(json!({"body": "<tea/>"})), "application/xml <tea/>");
    rig.gives(json!({"id": 1}), &["`name` is required"]);
    rig.gives(json!({"name": "\u{1}"}), &["control characters"]);
    rig.gives(json!({"name": "a", "price": {"a><b": 1}}), &["no name in XML"]);
    rig.gives(json!({"name": "a", "price": {"@unit": 1}}), &["given as `unit`"]);

    let mut rig = Rig::new("PUT /teas");
    assert_eq!(
        rig.send(json!({"body": [{"kind": "a"}]})),
        format!("{XML}<all><Soil><kind>a</kind></Soil></all>")
    );
    assert_eq!(rig.send(json!({"body": "<all/>"})), "application/xml <all/>");
}

#[test]
fn a_whole_body_gets_round_no_pin_and_no_rule() {
    let text = json!({"body": "<tea id='9'/>"});
    for setting in ["pin: 1", "hide: true"] {
        let action = format!("{{operation: POST /teas, arguments: {{id: {{{setting}}}}}}}");
        Rig::new(&action).gives(text.clone(), &["the server decides a part"]);
    }
    let policy = "version: 1\ndefault: allow\nrules: [{deny: {arguments: {id: 9}}}]";
    let mut rig = Rig::with("POST /teas", policy, Api::always(200, json!({})));
    rig.gives(text, &["forbidden"]);
    rig.gives(json!({"name": "a"}), &[XML]);
}

#[test]
fn parameters_are_spelled_as_http_needs_and_xml_comes_back_as_json() {
    let reply = b"<?xml version='1.0' encoding='GBK'?><tea><name>\xc1\xfa</name></tea>";
    let mut rig =
        Rig::with("GET /teas", "{}", Api::start(|_| Some(Answer::new(200, "text/xml", *reply))));
    let answer = rig.client.call("send", json!({"since": "", "text": "", "arg": r#"{"a":"š😀"}"#}));
    assert_eq!(answer, json!({"data": {"tea": {"name": "龙"}}}));
    let seen = &rig.api.seen()[0];
    assert_eq!(seen.target, "/teas?text=");
    assert_eq!(seen.header("arg"), Some(r#"{"a":"\u0161\ud83d\ude00"}"#));
}
