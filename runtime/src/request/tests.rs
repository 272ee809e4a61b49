//! Tests of encoding: the examples of OpenAPI, what must be refused, and seeded round trips.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::*;

/// An operation whose arguments are each `{place, name, …}` and perhaps `schema`.
fn operation(endpoint: &str, wires: &[Value], body: Option<(&str, &str)>) -> Operation {
    let argument = |wire: &Value| {
        let name = wire.get("name").unwrap_or(&wire["place"]);
        json!({"name": name, "wire": wire, "schema": wire.get("schema").unwrap_or(&json!({}))})
    };
    serde_json::from_value(json!({
        "endpoint": endpoint,
        "effect": "create",
        "arguments": wires.iter().map(argument).collect::<Vec<_>>(),
        "body": body.map(|(format, media_type)| json!({"format": format, "media_type": media_type})),
    }))
    .unwrap()
}

fn request(arguments: Value) -> Request {
    Request { arguments: serde_json::from_value(arguments).unwrap(), ..Request::default() }
}

fn one(endpoint: &str, mut wire: Value, value: Value) -> Result<Encoded, Failure> {
    wire["name"] = "v".into();
    encode(&operation(endpoint, &[wire], None), &request(json!({"v": value})), &Uploads::default())
}

async fn sent(
    operation: &Operation,
    arguments: Value,
    folders: &UploadFolders,
) -> Result<(String, Bytes), Failure> {
    let request = request(arguments);
    let uploads = Uploads::read(operation, &request, folders).await?;
    Ok(encode(operation, &request, &uploads)?.payload().unwrap())
}

async fn body(kind: (&str, &str), wires: &[Value], arguments: Value) -> String {
    let operation = operation("POST /", wires, Some(kind));
    let (content_type, bytes) =
        sent(&operation, arguments, &UploadFolders::default()).await.unwrap();
    let text = String::from_utf8_lossy(&bytes);
    match content_type.split_once("boundary=") {
        Some((_, boundary)) => text.replace(boundary, "B").replace("\r\n", "\n"),
        None => text.into(),
    }
}

fn assert_refused<T: std::fmt::Debug>(result: Result<T, Failure>, words: &str) {
    let failure = result.unwrap_err();
    assert_eq!(failure.code, Code::InvalidArguments);
    assert!(failure.message.contains(words), "{failure}");
}

const JSON: (&str, &str) = ("json", "application/json");
const FORM: (&str, &str) = ("form", "application/x-www-form-urlencoded");
const MULTIPART: (&str, &str) = ("multipart", "multipart/form-data");

fn field(name: &str) -> Value {
    json!({"place": "body", "name": name})
}

fn file() -> Value {
    json!({"place": "body", "name": "file", "schema": {"type": "string", "format": "binary"}})
}

#[test]
fn styles_match_the_table_of_the_specification() {
    let values = [json!("a"), json!(["a", "b"]), json!({"R": 1, "G": 2})];
    let table = [
        ("path", "simple", false, ["a", "a,b", "R,1,G,2"]),
        ("path", "simple", true, ["a", "a,b", "R=1,G=2"]),
        ("path", "label", false, [".a", ".a,b", ".R,1,G,2"]),
        ("path", "label", true, [".a", ".a.b", ".R=1.G=2"]),
        ("path", "matrix", false, [";v=a", ";v=a,b", ";v=R,1,G,2"]),
        ("path", "matrix", true, [";v=a", ";v=a;v=b", ";R=1;G=2"]),
        ("query", "form", false, ["?v=a", "?v=a,b", "?v=R,1,G,2"]),
        ("query", "form", true, ["?v=a", "?v=a&v=b", "?R=1&G=2"]),
        ("query", "space_delimited", false, ["?v=a", "?v=a%20b", "?v=R%201%20G%202"]),
        ("query", "pipe_delimited", false, ["?v=a", "?v=a%7Cb", "?v=R%7C1%7CG%7C2"]),
        ("query", "pipe_delimited", true, ["?v=a", "?v=a&v=b", "?R=1&G=2"]),
        ("query", "tab_delimited", false, ["?v=a", "?v=a%09b", "?v=R%091%09G%092"]),
        ("query", "deep_object", true, ["?v=a", "?v%5B%5D=a&v%5B%5D=b", "?v%5BR%5D=1&v%5BG%5D=2"]),
        ("header", "simple", false, ["a", "a,b", "R,1,G,2"]),
        ("header", "simple", true, ["a", "a,b", "R=1,G=2"]),
        ("cookie", "form", false, ["v=a", "v=a,b", "v=R,1,G,2"]),
        ("cookie", "cookie", true, ["v=a", "v=a; v=b", "R=1; G=2"]),
    ];
    for (place, style, explode, expected) in table {
        for (value, expected) in values.iter().zip(expected) {
            let endpoint = if place == "path" { "GET /{v}" } else { "GET /" };
            let wire = json!({"place": place, "style": style, "explode": explode});
            let encoded = one(endpoint, wire, value.clone()).unwrap();
            let header = encoded.headers.values().next().map(|it| it.to_str().unwrap().to_owned());
            let got = header.unwrap_or_else(|| encoded.target()[1..].to_owned());
            assert_eq!(got, expected, "{place} {style} {explode}");
        }
    }
}

#[test]
fn targets_are_spelled_exactly() {
    let (path, query) = (json!({"place": "path"}), json!({"place": "query"}));
    let slashed = json!({"place": "path", "allow_reserved": true});
    let cases = [
        ("/{v}/", &path, json!("é 5% a/b#?"), "/%C3%A9%205%25%20a%2Fb%23%3F/"),
        ("/k/{v}:preheat", &path, json!(u64::MAX), "/k/18446744073709551615:preheat"),
        ("/{v}.json#other", &path, json!(2.0), "/2.json"),
        ("/{v}.json", &path, json!("."), "/..json"),
        ("/raw/{v}", &slashed, json!("a b/.c/d?"), "/raw/a%20b/.c/d%3F"),
        ("/v1/{v=files/*}:get", &slashed, json!("files/1"), "/v1/files/1:get"),
        ("/{+v}", &slashed, json!("a/b"), "/a/b"),
        ("/s?kind=all&q={v}", &path, json!("a&b"), "/s?kind=all&q=a%26b"),
        ("/s?uploads&v={v}", &query, json!("a+b"), "/s?uploads&v=a%2Bb"),
        ("/assets{?v}", &query, json!(1e21), "/assets?v=1000000000000000000000"),
        ("/", &query, json!(null), "/"),
        ("/", &query, json!([]), "/"),
        ("/", &query, json!(""), "/?v="),
        (
            "/",
            &json!({"place": "query", "allow_reserved": true}),
            json!("a/b:c&d#"),
            "/?v=a/b:c%26d%23",
        ),
        (
            "/",
            &json!({"place": "query", "media_type": "application/json"}),
            json!({"a": [1]}),
            "/?v=%7B%22a%22%3A%5B1%5D%7D",
        ),
        (
            "/",
            &json!({"place": "query_string"}),
            json!({"a": [1, 2], "b": "c d"}),
            "/?a=1&a=2&b=c%20d",
        ),
        ("/", &json!({"place": "query_string"}), json!("a=1&b=c d#"), "/?a=1&b=c%20d%23"),
    ];
    for (template, wire, value, expected) in cases {
        let encoded = one(&format!("PURGE {template}"), wire.clone(), value).unwrap();
        assert_eq!((encoded.method.as_str(), &*encoded.target()), ("PURGE", expected));
    }
}

#[test]
fn a_path_value_cannot_leave_its_place() {
    for allow_reserved in [false, true] {
        let wire = json!({"place": "path", "allow_reserved": allow_reserved});
        for value in ["", ".", "..", "../a", "a/../b", "a\\..\\b", "..;x"] {
            assert_refused(one("GET /a/{v}/b", wire.clone(), value.into()), "`v`");
        }
    }
    let slashed = json!({"place": "path", "allow_reserved": true});
    for value in ["/a", "a/", "a//b", "a/./b", "a/."] {
        assert_refused(one("GET /a/{v}", slashed.clone(), value.into()), "`v`");
    }
    assert_refused(one("GET /a/.{v}", json!({"place": "path"}), ".".into()), "`v`");
    assert_refused(one("GET /a/%2E{v}", json!({"place": "path"}), ".".into()), "`v`");
    assert_refused(one("GET /a/{v}", json!({"place": "path", "style": "label"}), "".into()), "`v`");
    assert_refused(one("GET /a/{v}", json!({"place": "path"}), json!([])), "empty");
    assert_refused(one("GET /a/{v}", json!({"place": "path"}), json!(null)), "needs a value");
}

#[test]
fn headers_and_cookies_cannot_start_others() {
    assert_refused(one("GET /", json!({"place": "header"}), "a\r\nAdmin: 1".into()), "line breaks");
    let verbatim = json!({"place": "cookie", "style": "cookie"});
    assert_refused(one("GET /", verbatim.clone(), "a; admin=1".into()), "cookie");
    assert_refused(one("GET /", verbatim, json!({"admin=1; a": 1})), "cookie");
    let escaped = one("GET /", json!({"place": "cookie"}), "a; admin=1".into()).unwrap();
    assert_eq!(escaped.headers[COOKIE], "v=a%3B%20admin%3D1");

    let framing = operation("GET /", &[json!({"place": "header", "name": "Host"})], None);
    let encoded = encode(&framing, &request(json!({"Host": "other"})), &Uploads::default());
    assert!(encoded.unwrap().headers.is_empty());
}

#[tokio::test]
async fn json_keeps_nulls_and_digits_and_takes_extra_fields() {
    let wires = [field("a"), field("b"), field("unused"), json!({"place": "extra_fields"})];
    let arguments = json!({"a": null, "b": [2.0, 2.5, i64::MIN], "extra_fields": {"c": 1}});
    assert_eq!(
        body(JSON, &wires, arguments).await,
        r#"{"a":null,"b":[2,2.5,-9223372036854775808],"c":1}"#
    );
    assert_eq!(
        body(JSON, &[json!({"place": "whole_body"})], json!({"whole_body": "x"})).await,
        r#""x""#
    );

    let operation = operation("POST /", &wires, Some(JSON));
    let overruling = json!({"a": 1, "extra_fields": {"a": 2}});
    assert_refused(sent(&operation, overruling, &UploadFolders::default()).await, "already set");
    assert!(
        encode(&operation, &Request::default(), &Uploads::default()).unwrap().payload().is_none()
    );
}

#[tokio::test]
async fn forms_nest_in_brackets() {
    let deep = |name: &str| json!({"place": "body", "name": name, "style": "deep_object"});
    let wires = [deep("items"), deep("meta"), field("tags"), deep("expand")];
    let arguments = json!({
        "items": [{"price": "p", "rates": ["a"]}, {"data": {"n": 2}}],
        "meta": {"k": "a&b"}, "tags": ["x", "y"], "expand": ["customer"],
    });
    let form = body(FORM, &wires, arguments).await.replace("%5B", "[").replace("%5D", "]");
    assert_eq!(
        form,
        "items[0][price]=p&items[0][rates][]=a&items[1][data][n]=2&meta[k]=a%26b&tags=x&tags=y&expand[]=customer"
    );
}

#[tokio::test]
async fn a_structure_without_a_style_is_json_in_a_form() {
    let form = body(FORM, &[field("users")], json!({"users": [{"id": 1}]})).await;
    assert_eq!(form, format!("users={}", escape(r#"[{"id":1}]"#)));
}

#[test]
fn a_decimal_given_as_a_string_keeps_its_digits_unless_it_was_changed() {
    let query =
        |name: &str, kind: &str| json!({"place": "query", "name": name, "schema": {"type": kind}});
    let wires = [query("ts", "number"), query("hooked", "number"), query("n", "integer")];
    let request = Request {
        spellings: spellings(
            &request(json!({"ts": "1.120", "hooked": "9.0", "n": "2.0"})).arguments,
        ),
        ..request(json!({"ts": 1.12, "hooked": 5, "n": 2.0}))
    };
    let encoded = encode(&operation("GET /", &wires, None), &request, &Uploads::default());
    assert_eq!(encoded.unwrap().target(), "/?ts=1.120&hooked=5&n=2");
}

#[tokio::test]
async fn multipart_has_fields_objects_and_files() {
    let arguments =
        json!({"n": [1, 2], "about": {"a": 1}, "file": {"base64": "aGk", "filename": "é.txt"}});
    let expected = "\
--B\nContent-Disposition: form-data; name=\"n\"\n\n1
--B\nContent-Disposition: form-data; name=\"n\"\n\n2
--B\nContent-Disposition: form-data; name=\"about\"\nContent-Type: application/json\n\n{\"a\":1}
--B\nContent-Disposition: form-data; name=\"file\"; filename=\"é.txt\"\nContent-Type: text/plain\n\nhi
--B--\n";
    assert_eq!(body(MULTIPART, &[field("n"), field("about"), file()], arguments).await, expected);
}

#[tokio::test]
async fn a_faulty_upload_is_refused() {
    let operation =
        operation("POST /", &[file(), json!({"place": "extra_fields"})], Some(MULTIPART));
    let cases = [
        (json!({"file": {"text": "a", "filename": "a\"; name=\"b"}}), "quote"),
        (json!({"file": {"text": "a", "filename": "a\r\nX: 1"}}), "control"),
        (json!({"file": {"text": "a", "media_type": "a/b\r\nX: 1"}}), "media_type"),
        (json!({"extra_fields": {"a\r\nb": 1}}), "part name"),
        (json!({"file": {"text": "a", "base64": "YQ=="}}), "exactly one"),
        (json!({"file": {"content": "a"}}), "exactly one"),
        (json!({"file": {"base64": "no base64!"}}), "not valid base64"),
        (json!({"file": {"path": "a.txt"}}), "--upload-dir"),
    ];
    for (arguments, words) in cases {
        assert_refused(sent(&operation, arguments, &UploadFolders::default()).await, words);
    }
}

#[tokio::test]
async fn local_files_come_only_from_allowed_folders() {
    let root = tempfile::tempdir().unwrap();
    let (allowed, outside) = (root.path().join("allowed"), root.path().join("allowed-not.txt"));
    std::fs::create_dir(&allowed).unwrap();
    std::fs::write(allowed.join("a.png"), b"\x89PNG\r\n\xff").unwrap();
    std::fs::write(&outside, "private").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, allowed.join("link")).unwrap();
    let folders = UploadFolders::new(std::slice::from_ref(&allowed)).unwrap();
    let operation =
        operation("PUT /", &[json!({"place": "whole_body"})], Some(("binary", "image/*")));
    let upload = |path: Value| sent(&operation, json!({"whole_body": {"path": path}}), &folders);

    for path in [json!("a.png"), json!(allowed.join("a.png"))] {
        assert_eq!(
            upload(path).await.unwrap(),
            ("image/png".into(), Bytes::from_static(b"\x89PNG\r\n\xff"))
        );
    }
    for path in [json!(outside), json!("../allowed-not.txt"), json!("link"), json!("missing")] {
        assert_refused(upload(path).await, "no file inside");
    }
    assert_refused(upload(json!(".")).await, "regular file");
}

#[tokio::test]
async fn a_digest_follows_the_content_and_not_its_form() {
    let operation =
        operation("POST /", &[file(), json!({"place": "extra_fields"})], Some(MULTIPART));
    let digests = async |arguments: Value| {
        Uploads::read(&operation, &request(arguments), &UploadFolders::default())
            .await
            .unwrap()
            .digests()
    };
    let plain = digests(json!({"file": "hi"})).await;
    assert_eq!(
        plain,
        digests(json!({"file": {"base64": "data:text/plain;base64,aGk=", "text": ""}})).await
    );
    assert_ne!(plain, digests(json!({"file": "ho"})).await);
    assert_ne!(plain, digests(json!({"file": {"text": "hi", "filename": "b"}})).await);
    let free = |n: u8| json!({"extra_fields": {"f": {"base64": "aGk="}, "n": n}});
    assert_ne!(digests(free(1)).await, digests(free(2)).await);
}

#[test]
fn supplied_values_join_every_place() {
    let operation =
        operation("POST /", &[field("a"), json!({"place": "query", "name": "key"})], Some(JSON));
    let mut encoded =
        encode(&operation, &request(json!({"a": 1, "key": "mine"})), &Uploads::default()).unwrap();
    for place in [Place::Query, Place::Header, Place::Cookie, Place::Body] {
        encoded.supply(place, "key", "k=").unwrap();
    }
    assert_eq!(encoded.target(), "/?key=k%3D");
    assert_eq!([&encoded.headers["key"], &encoded.headers[COOKIE]], ["k=", "key=k="]);
    assert_eq!(encoded.payload().unwrap().1, r#"{"a":1,"key":"k="}"#);
}

fn awkward(random: &mut fastrand::Rng) -> String {
    let pieces = [
        "a", "0", ".", "..", "/", "\\", "%", "%2e", "?", "#", "&", "=", "+", " ", ",", ";", "\n",
        "é", "😀", "{v}", "'", "\0",
    ];
    (0..random.usize(1..5)).map(|_| random.choice(pieces).unwrap()).collect()
}

#[test]
fn any_value_comes_back_from_a_parsed_url_or_is_refused() {
    let mut random = fastrand::Rng::with_seed(3);
    let decoded = |text: &str| percent_decode_str(text).decode_utf8().unwrap().into_owned();
    let mut accepted = 0;
    for _ in 0..3000 {
        let (allow_reserved, explode) = (random.bool(), random.bool());
        let (segment, items) = (awkward(&mut random), [awkward(&mut random), awkward(&mut random)]);
        let wires = [
            json!({"place": "path", "name": "p", "allow_reserved": allow_reserved}),
            json!({"place": "query", "name": "q[]", "explode": explode, "allow_reserved": allow_reserved && explode}),
        ];
        let request = request(json!({"p": segment, "q[]": items}));
        let Ok(encoded) =
            encode(&operation("GET /a/{p}/z", &wires, None), &request, &Uploads::default())
        else {
            assert!(segment.contains(['.', '/']), "{segment:?}");
            continue;
        };
        accepted += 1;
        let url = Url::parse(&format!("http://127.0.0.1{}", encoded.target())).unwrap();
        let middle = url.path().strip_prefix("/a/").unwrap().strip_suffix("/z").unwrap();
        assert_eq!(decoded(middle), segment);
        assert!(allow_reserved || !middle.contains('/'));
        let got: Vec<String> = match explode {
            true => url.query_pairs().map(|(_, value)| value.into()).collect(),
            false => url
                .query()
                .unwrap()
                .strip_prefix("q%5B%5D=")
                .unwrap()
                .split(',')
                .map(decoded)
                .collect(),
        };
        assert_eq!(got, items);
    }
    assert!(accepted > 2000);
}

#[tokio::test]
async fn any_text_comes_back_from_a_form_and_any_bytes_from_a_part() {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let mut random = fastrand::Rng::with_seed(5);
    let upload = operation("POST /", &[file()], Some(MULTIPART));
    for _ in 0..300 {
        let (key, text) = (awkward(&mut random), awkward(&mut random));
        let form = body(
            FORM,
            &[json!({"place": "whole_body"})],
            json!({"whole_body": {"m": {&key: text}}}),
        )
        .await;
        let pairs: Vec<_> = form_urlencoded::parse(form.as_bytes()).into_owned().collect();
        assert_eq!(pairs, [(format!("m[{key}]"), text)]);

        let content: Vec<u8> = (0..random.usize(..200)).map(|_| random.u8(..)).collect();
        let arguments = json!({"file": {"base64": BASE64_STANDARD.encode(&content)}});
        let (label, bytes) = sent(&upload, arguments, &UploadFolders::default()).await.unwrap();
        let end = format!("\r\n--{}--\r\n", label.split_once("boundary=").unwrap().1);
        let start = bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4;
        assert_eq!(bytes[start..].strip_suffix(end.as_bytes()).unwrap(), content);
    }
}
