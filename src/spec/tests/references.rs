use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use tempfile::TempDir;

use url::Url;

use super::*;

pub(super) fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn read_in(folder: &TempDir, permissions: &Permissions) -> (Api, Vec<Diagnostic>) {
    read(Source::File(folder.path().join("api/spec.yaml")), &[], permissions).unwrap()
}

/// A spec whose one description is whatever the reference leads to.
fn borrowing(reference: &str) -> String {
    let operation = json!({"description": {"$ref": reference}});
    one_operation("3.1.0", operation, json!({}))
}

#[track_caller]
fn assert_forbidden((api, warnings): (Api, Vec<Diagnostic>)) {
    assert_eq!(&*api.operations[0].description, "");
    assert_eq!(places(&warnings), [("forbidden-reference", 1)]);
}

#[test]
fn references_cross_files_in_any_position() {
    let folder = folder(&[
        (
            "api/spec.yaml",
            "{openapi: 3.1.0, info: {title: {$ref: about.md}}, paths: {$ref: 'paths/all of.json'}}",
        ),
        ("api/about.md", "# Shop: a: b"),
        (
            "api/paths/all of.json",
            r#"{"/a": {"post": {"$ref": "./create.yml", "summary": "Ours"}}}"#,
        ),
        (
            "api/paths/create.yml",
            "summary: Theirs
parameters: [{$ref: '../parts.yml#/a~1b%20c', required: true}]
requestBody: {content: {application/json: {schema: {$ref: ../Tree.yml}}}}",
        ),
        ("api/parts.yml", "a/b c: {name: page, in: query}\nforest: {items: {$ref: Tree.yml}}"),
        ("api/Tree.yml", "properties: {children: {$ref: 'parts.yml#/forest'}}"),
    ]);
    let (api, warnings) = read_in(&folder, &Permissions::default());
    assert_eq!(warnings, []);
    assert_eq!(api.title, "# Shop: a: b");
    assert_eq!(&*api.operations[0].summary, "Ours");
    assert_eq!(signature(&api), "query:page* body:children");
    assert_eq!(Vec::from_iter(api.schemas.keys()), ["Tree", "forest"]);
    assert!(api.files.iter().any(|file| file.ends_with("create.yml")), "{:?}", api.files);
}

#[test]
fn identifiers_anchors_and_pasted_definitions_are_found() {
    let schemas = json!({
        "A": {"$id": "https://shop.example/a", "type": "integer"},
        "B": {"$anchor": "b", "type": "boolean"},
    });
    let body = json!({
        "$defs": {"C": {"type": "string"}},
        "properties": {"a": {"$ref": "https://shop.example/a"}, "b": {"$ref": "#b"}, "c": {"$ref": "#/$defs/C"}},
    });
    let api = from_text(&with_body("application/json", body, schemas));
    let types = api.operations[0].inputs.iter().map(|it| &it.schema["type"]);
    assert_eq!(Vec::from_iter(types), ["integer", "boolean", "string"]);
}

#[test]
fn a_broken_file_or_a_circle_costs_only_its_own_operation() {
    let folder = folder(&[
        (
            "api/spec.yaml",
            "openapi: 3.1.0\npaths:\n  /a:\n    get: {}\n    put: {$ref: bad.yml}\n    post: {$ref: '#/paths/~1a/post'}",
        ),
        ("api/bad.yml", "a: b\nc: d: e"),
    ]);
    let (api, warnings) = read_in(&folder, &Permissions::default());
    assert_eq!((api.operations.len(), api.unreadable.len()), (1, 2));
    let expected = [
        ("syntax", 2),
        ("unreadable-operation", 5),
        ("dangling-reference", 6),
        ("unreadable-operation", 6),
    ];
    assert_eq!(places(&warnings), expected);
}

#[test]
fn files_beyond_the_folder_need_permission() {
    let folder = folder(&[("api/.env", "secret"), ("api-private/key", "secret")]);
    let key = folder.path().canonicalize().unwrap().join("api-private/key");
    let mut references = vec![
        ".env".to_owned(),
        "../api-private/key".into(),
        "%2e%2e/api-private/key".into(),
        "..\\api-private\\key".into(),
        key.display().to_string(),
        Url::from_file_path(&key).unwrap().into(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(key.parent().unwrap(), folder.path().join("api/link")).unwrap();
        references.push("link/key".into());
    }
    let allowed = Permissions { roots: vec![folder.path().into()], network: false };
    for reference in references {
        std::fs::write(folder.path().join("api/spec.yaml"), borrowing(&reference)).unwrap();
        assert_forbidden(read_in(&folder, &Permissions::default()));
        assert_eq!(&*read_in(&folder, &allowed).0.operations[0].description, "secret");
    }
}

#[test]
fn standard_input_has_no_folder() {
    assert_forbidden(read_text(&borrowing("Cargo.toml")).unwrap());
}

/// Serves pages on loopback, and tells which were asked for. A page that starts with `/` redirects.
fn site(pages: Vec<(&'static str, String)>) -> (Url, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, asked) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head[0].split([' ', '?']).nth(1).unwrap();
            drop(sender.send(path.to_owned()));
            let (status, body) = match pages.iter().find(|(name, _)| *name == path) {
                Some((_, target)) if target.starts_with('/') => {
                    (format!("302 Found\r\nlocation: {target}"), "")
                }
                Some((_, page)) => ("200 OK".into(), page.as_str()),
                None => ("404 Not Found".into(), ""),
            };
            write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}").unwrap();
        }
    });
    (url.parse().unwrap(), asked)
}

#[test]
fn a_spec_on_the_web_reaches_only_its_own_folder() {
    let local = folder(&[("key", "secret")]);
    let file_url = Url::from_file_path(local.path().join("key")).unwrap();
    let (base, asked) = site(vec![
        ("/latest", "/v1/near".into()),
        ("/v1/near", borrowing("part")),
        ("/v1/part", "ours".into()),
        ("/v1/far", borrowing("../private")),
        ("/v1/bounced", borrowing("bounce")),
        ("/v1/bounce", "/private".into()),
        ("/v1/local", borrowing(file_url.as_str())),
        ("/private", "theirs".into()),
    ]);
    let fetch = |path, network| {
        let permissions = Permissions { roots: vec![local.path().into()], network };
        read(Source::Url(base.join(path).unwrap()), &[], &permissions)
    };
    let description =
        |path, network| fetch(path, network).unwrap().0.operations.remove(0).description;
    assert_eq!(&*description("/latest", false), "ours");
    assert_eq!(fetch("/latest", false).unwrap().0.server.unwrap().url, base.as_str());
    assert_forbidden(fetch("/v1/far", false).unwrap());
    assert_eq!(&*description("/v1/bounced", false), "");
    assert_eq!(&*description("/v1/local", true), "");
    assert_forbidden(read_text(&borrowing(base.join("/private").unwrap().as_str())).unwrap());
    assert!(asked.try_iter().all(|path| path != "/private"));
    assert_eq!(&*description("/v1/far", true), "theirs");

    let missing = fetch("/missing?token=hush", false).unwrap_err().to_string();
    assert!(missing.contains("404") && !missing.contains("hush"), "{missing}");
}
