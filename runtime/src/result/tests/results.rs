//! Results are decoded without loss, narrowed openly, and paged so that they join up again.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::{operation, reply};
use crate::common::json::size;
use crate::model::schemas::Schemas;
use crate::result::{Compact, Content, MediaKind, Pages, View, envelope::envelopes};
use crate::state::store::tests::Scratch;
use crate::state::store::{Owner, Store};
use crate::{Call, Caller, Code, Request};

fn read(content_type: &str, body: impl AsRef<[u8]>) -> Content {
    Content::read(
        &operation(json!({})),
        &Schemas::lazy("{}"),
        &Request::default(),
        &reply(200, &[("content-type", content_type)], body),
    )
}

fn shown(data: &Value, fields: &[&str]) -> Value {
    let fields: Vec<_> = fields.iter().map(|&field| field.to_owned()).collect();
    let view = View { fields: &fields, ..View::default() };
    envelopes(read("application/json", data.to_string()), view, 20_000).0
}

fn owner(account: &str) -> Owner {
    Owner::new(&Caller::default(), account)
}

/// Every page of a result, each checked against the cap.
async fn pages(store: Store, content: Content, view: View<'_>, cap: usize) -> Vec<Value> {
    let pages = Pages::new(store, cap);
    let mut all = vec![pages.first(content, view, || (owner("ann"), Value::Null)).await.envelope];
    while let Some(cursor) = all.last().unwrap()["more"]["next"]["arguments"]["cursor"].as_str() {
        all.push(pages.resume(cursor, &owner("ann")).await.unwrap().0.envelope);
    }
    all.iter().for_each(|page| assert!(size(page) <= cap, "{} bytes", size(page)));
    all
}

/// Joins pages by the rule that the manual gives.
fn joined(pages: &[Value]) -> Value {
    fn join(whole: &mut Value, part: &Value, path: &[String]) {
        match (whole, part) {
            (Value::String(text), Value::String(more)) => text.push_str(more),
            (Value::Array(items), Value::Array(more)) => match path.split_first() {
                Some((_, path)) => join(items.last_mut().unwrap(), &more[0], path),
                None => items.extend(more.clone()),
            },
            (Value::Object(members), Value::Object(more)) => match path.split_first() {
                Some((key, path)) => join(&mut members[key], &more[key], path),
                None => members.extend(more.clone()),
            },
            other => panic!("cannot join {other:?}"),
        }
    }
    let mut whole = pages[0]["data"].clone();
    for pair in pages.windows(2) {
        let pointer = pair[0]["more"]["continues"].as_str().unwrap_or_default();
        let path: Vec<_> =
            pointer.split('/').skip(1).map(|it| it.replace("~1", "/").replace("~0", "~")).collect();
        join(&mut whole, &pair[1]["data"], &path);
    }
    match pages[0].get("encoding") {
        Some(_) => serde_json::from_str(whole.as_str().unwrap()).unwrap(),
        None => whole,
    }
}

fn any_text(random: &mut fastrand::Rng, max: usize) -> String {
    let chars = ['a', 'b', ' ', '"', '\n', '\u{1}', 'é', '😀', '/', '~'];
    (0..random.usize(..=max)).map(|_| random.choice(chars).unwrap()).collect()
}

fn any_value(random: &mut fastrand::Rng, room: usize) -> Value {
    let count = random.choice([0, 1, 2, 3, 40]).unwrap();
    let child = |random: &mut fastrand::Rng| {
        let share = if random.u8(..4) == 0 { room * 2 / count.max(3) } else { room / 40 };
        any_value(random, share)
    };
    match random.u8(..5) {
        _ if room < 8 => json!(random.i64(..)),
        0 => any_text(random, room).into(),
        1 | 2 => (0..count).map(|_| child(random)).collect(),
        _ => {
            let longest_key = if random.u8(..30) == 0 { 1500 } else { 6 };
            (0..count).map(|_| (any_text(random, longest_key), child(random))).collect()
        }
    }
}

#[test]
fn a_reply_without_a_body_says_where_to_look() {
    let accepted = reply(202, &[("operation-location", "/jobs/7"), ("server", "x")], "");
    let content =
        Content::read(&operation(json!({})), &Schemas::lazy("{}"), &Request::default(), &accepted);
    assert_eq!(content.data.value(), json!({"status": 202, "operation-location": "/jobs/7"}));
}

#[test]
fn the_headers_that_a_later_call_needs_go_beside_the_data() {
    let operation =
        operation(json!({"result": {"headers": ["link", "set-cookie", "x-id", "x-long"]}}));
    let long = "x".repeat(6000);
    let headers = [
        ("etag", "v1"),
        ("x-id", "7"),
        ("x-id", "8"),
        ("x-long", &long),
        ("x-other", "o"),
        ("set-cookie", "s=1"),
        ("link", "</t?page=1>; rel=first"),
    ];
    let reply = reply(200, &headers, "[1]");
    let content = Content::read(&operation, &Schemas::lazy("{}"), &Request::default(), &reply);
    let headers =
        json!({"etag": "v1", "x-id": "7, 8", "note": "1 did not fit --max-result-bytes."});
    assert_eq!(
        envelopes(content, View::default(), 20_000).0,
        json!({"data": [1], "headers": headers})
    );
}

#[test]
fn json_is_spelled_as_its_tree_would_be() {
    let json =
        r#" { "a\/b" : [ 1e3, -0, 2.50, "\u00e9\ud83d\ude00\u0001\\u" , { } ] , "c" : null } "#;
    let tree: Value = serde_json::from_str(json).unwrap();
    assert_eq!(Compact::parse(json).unwrap().text(), tree.to_string());
    assert!(Compact::parse(r#"["cut \ud83d"]"#).unwrap().text().starts_with("[\"cut \u{fffd}"));
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Compact::parse(&nested(127)).unwrap().value().is_array());
    for not_json in [&nested(128), "[1,]", ""] {
        assert_eq!(Compact::parse(not_json), None);
    }
}

#[tokio::test]
async fn pages_of_any_shape_join_up_to_the_whole() {
    let (mut random, scratch) = (fastrand::Rng::with_seed(7), Scratch::file());
    let (store, mut cut) = (scratch.store(), 0);
    for _ in 0..120 {
        let (data, cap) = (any_value(&mut random, 12_000), random.usize(2000..3000));
        let pages = pages(store.clone(), content(Compact::of(&data)), View::default(), cap).await;
        cut += usize::from(pages.len() > 1);
        assert_eq!(joined(&pages), data);
    }
    assert!(cut > 40, "only {cut} results were cut");
}

#[tokio::test]
async fn a_cut_list_keeps_its_wrapper_and_leads_on_to_the_next_of_the_api() {
    let page = json!([{"name": "page", "wire": {"place": "query", "name": "page"}, "schema": {"type": "integer"}}]);
    let data =
        json!({"total": 9000, "orders": (0..3000).map(|id| json!({"id": id})).collect::<Vec<_>>()});
    let content = Content::read(
        &operation(json!({"arguments": page})),
        &Schemas::lazy("{}"),
        &Request::default(),
        &reply(200, &[], data.to_string()),
    );
    let call: Call =
        serde_json::from_value(json!({"tool": "call_read", "arguments": {"action": "list"}}))
            .unwrap();
    let view = View { call: Some(&call), nested: true, ..View::default() };
    let scratch = Scratch::file();
    let pages = pages(scratch.store(), content, view, 2000).await;

    assert_eq!(joined(&pages), data);
    for page in &pages {
        assert_eq!([&page["data"]["total"], &page["more"]["total"]], [9000, 9000]);
        assert_eq!(page["more"]["shown"], page["data"]["orders"].as_array().unwrap().len());
    }
    assert_eq!(
        pages.last().unwrap()["more"]["next"]["arguments"],
        json!({"action": "list", "arguments": {"page": 2}})
    );
}

#[tokio::test]
async fn bytes_page_as_base64_even_without_a_usable_store() {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..100_001).map(|_| random.u8(..)).collect();
    let folder = tempfile::tempdir().unwrap();
    let unusable = Store::new(folder.path().to_str());
    let pages = pages(unusable, read("application/zip", &bytes), View::default(), 20_000).await;
    let decode =
        |page: &Value| BASE64_STANDARD.decode(page["data"]["base64"].as_str().unwrap()).unwrap();
    assert_eq!(pages.iter().flat_map(decode).collect::<Vec<_>>(), bytes);
}

#[tokio::test]
async fn a_page_belongs_to_its_caller() {
    let scratch = Scratch::file();
    let pages = Pages::new(scratch.store(), 2000);
    let provenance = || (owner("ann"), json!("list"));
    let first =
        pages.first(content(Compact::of(&"a".repeat(3000))), View::default(), provenance).await;
    let cursor = first.envelope["more"]["next"]["arguments"]["cursor"].as_str().unwrap();
    assert_eq!(pages.resume(cursor, &owner("ann")).await.unwrap().1, "list");
    let (id, _) = cursor.rsplit_once('.').unwrap();
    for (cursor, account) in [
        (cursor, "bob"),
        ("", "ann"),
        ("x.0", "ann"),
        (&format!("{id}.1"), "ann"),
        (&format!("{id}.{}", usize::MAX), "ann"),
    ] {
        assert_eq!(pages.resume(cursor, &owner(account)).await.unwrap_err().code, Code::NotFound);
    }
}

#[test]
fn a_repeat_that_cannot_fit_is_reduced_to_its_token() {
    let repeat =
        json!({"tool": "t", "arguments": {"file": "a".repeat(30_000), "repeat_token": "r"}});
    let view = View { extra: Map::from_iter([("repeat".into(), repeat)]), ..View::default() };
    assert_eq!(
        envelopes(content(Compact::of(&1)), view, 20_000).0,
        json!({"data": 1, "repeat_token": "r"})
    );
}

#[test]
fn numbers_keep_every_digit() {
    let body = r#"[18446744073709551615, 18446744073709551616, -9223372036854775809, 0.1, 1.50,
        0.30000000000000004, 3.14159265358979323846, 1e400, 1e-400, 25e2, "1\" 99999999999999999999"]"#;
    let expected = json!([
        u64::MAX,
        "18446744073709551616",
        "-9223372036854775809",
        0.1,
        1.5,
        0.300_000_000_000_000_04,
        "3.14159265358979323846",
        "1e400",
        "1e-400",
        2500.0,
        "1\" 99999999999999999999"
    ]);
    assert_eq!(read("application/json", body).data.value(), expected);
}

#[test]
fn json_that_the_spec_promises_is_read_under_a_default_label_unless_it_is_a_download() {
    let promising = operation(json!({"accept": "application/json"}));
    let (text, file) = (("content-type", "text/plain"), ("content-disposition", "inline"));
    for (headers, body, expected) in [
        (&[text][..], "[1]", json!([1])),
        (&[text], "1.10", json!("1.10")),
        (&[text, file], "[1]", json!("[1]")),
    ] {
        let (schemas, reply) = (Schemas::lazy("{}"), reply(200, headers, body));
        let content = Content::read(&promising, &schemas, &Request::default(), &reply);
        assert_eq!(content.data.value(), expected);
    }
}

#[test]
fn bodies_are_decoded_by_what_they_are() {
    let binary = |media_type: &str| json!({"media_type": media_type, "bytes": 2, "base64": "/wA="});
    let cases: [(&str, &[u8], Value); 14] = [
        ("application/json", b"", json!({"status": 200})),
        ("application/vnd.api+json", b"\xef\xbb\xbf[1]", json!([1])),
        ("application/json", b"not json", json!("not json")),
        ("application/x-amz-json-1.1", b"[1]", json!([1])),
        ("*", b"[1]", json!([1])),
        ("application/x-ndjson", b"[1]", json!("[1]")),
        ("application/json; charset=iso-8859-1", "\"é\"".as_bytes(), json!("é")),
        ("text/plain", b"{\"a\": 1}", json!("{\"a\": 1}")),
        ("text/csv; charset=Shift_JIS", b"\x93\xfa", json!("日")),
        ("text/plain", b"\xff\xfeh\0i\0", json!("hi")),
        ("text/plain", b"gr\xfcn", json!("grün")),
        ("application/octet-stream", b"a\r\nb", json!("a\r\nb")),
        ("text/plain; charset=utf-8", b"\xff\0", binary("text/plain")),
        ("image/tiff", b"\xff\0", binary("image/tiff")),
    ];
    for (content_type, body, expected) in cases {
        assert_eq!(read(content_type, body).data.value(), expected, "{content_type}");
    }
    let image = read("application/octet-stream", b"\x89PNG\r\n\x1a\n").media.unwrap();
    assert_eq!(
        (image.kind, &*image.media_type, &*image.base64),
        (MediaKind::Image, "image/png", "iVBORw0KGgo=")
    );
    assert_eq!(read("audio/mpeg", b"ID3").media.unwrap().kind, MediaKind::Audio);
}

#[test]
fn fields_apply_to_the_items_or_to_the_one_object() {
    let item = json!({"id": 1, "user": {"login": "a", "bio": "b"}, "labels": [{"name": "x", "id": 2}], "a.b": 3});
    let narrow = json!({"user": {"login": "a"}, "labels": [{"name": "x"}], "a.b": 3});
    let fields = ["user.login", "labels[].name", "a.b"];
    assert_eq!(shown(&item, &fields), json!({"data": narrow}));
    assert_eq!(shown(&json!([item]), &fields), json!({"data": [narrow]}));
    assert_eq!(shown(&json!({"data": item}), &fields), json!({"data": {"data": narrow}}));
    let table = json!({"a": item, "b": item, "took": {"ms": 1}});
    let ids = json!({"a": {"id": 1}, "b": {"id": 1}, "took": {"ms": 1}});
    assert_eq!(shown(&table, &["id", "idd"])["data"], ids);
    let wrapped = json!({"n": 1, "items": [item]});
    for fields in [["id", "n"], ["items.id", "n"]] {
        assert_eq!(shown(&wrapped, &fields), json!({"data": {"n": 1, "items": [{"id": 1}]}}));
    }
    let omitted =
        json!({"unknown_fields": ["idd"], "other_fields": ["a.b", "id", "labels", "user"]});
    assert_eq!(shown(&wrapped, &["idd"]), json!({"data": wrapped, "omitted": omitted}));
    assert_eq!(shown(&json!("text"), &["a"]), json!({"data": "text"}));
}

#[test]
fn fields_tell_a_record_that_holds_a_list_from_a_page() {
    let data = |data: &Value, fields: &[&str]| shown(data, fields)["data"].take();
    for list in [json!([]), json!(["ci"]), json!([{"name": "ci", "app": 1}])] {
        let branch = json!({"name": "main", "protected": false, "checks": list});
        assert_eq!(data(&branch, &["name"]), json!({"name": "main"}));
        assert_eq!(data(&branch, &["name", "typo"]), json!({"name": "main"}));
        assert_eq!(data(&branch, &["protected"]), json!({"protected": false}));
    }
    let empty = json!({"kind": "list", "total": 0, "things": []});
    assert_eq!(shown(&empty, &["id", "kind"]), json!({"data": empty}));
    let page = json!({"url": "/t", "things": [{"url": "/t/1", "id": 1}]});
    assert_eq!(data(&page, &["url"]), json!({"url": "/t", "things": [{"url": "/t/1"}]}));
}

#[test]
fn fat_rows_are_abridged_and_say_so() {
    let mut user: Map<_, _> =
        (0..12).map(|n| (format!("detail_{n}"), json!("some words"))).collect();
    user.insert("login".into(), "ann".into());
    let item = json!({
        "id": 1, "url": "http://h/api/1", "html_url": "http://h/1", "milestone": null,
        "body": "word ".repeat(200), "user": user, "labels": [user],
    });
    let list = json!([item, item, item, item]);
    let envelope = shown(&list, &[]);
    let row = json!({
        "id": 1, "html_url": "http://h/1", "body": "word ".repeat(60) + "…",
        "user": {"login": "ann"}, "labels": [{"login": "ann"}],
    });
    assert_eq!(envelope["data"][0], row);
    assert_eq!(envelope["omitted"]["fields"], json!(["url"]));
    assert_eq!(envelope["omitted"]["shortened"], json!(["body", "labels", "user"]));
    assert_eq!(shown(&list, &["*"]), json!({"data": list}));
    assert_eq!(shown(&item, &[]), json!({"data": item}));
}

fn content(data: Compact) -> Content {
    Content { data, is_read: false, ..read("application/json", "0") }
}
