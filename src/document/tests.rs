use serde_json::json;

use super::*;

fn parse(text: &str) -> Document {
    Document::parse("file", text.as_bytes()).unwrap()
}

fn refusal(text: &str) -> Diagnostic {
    let error = Document::parse("file", text.as_bytes()).unwrap_err();
    error.diagnostics()[0].clone()
}

fn place(diagnostic: &Diagnostic) -> String {
    diagnostic.location.as_ref().unwrap().to_string()
}

#[test]
fn every_encoding_gives_the_same_tree() {
    for clean in ["a: |\n  é\n  b\n", "{\n\"a\": \"é\\nb\\n\"}"] {
        let text = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let files: [Vec<u8>; 3] =
            [text.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
        for bytes in files {
            let document = Document::parse("file", &bytes).unwrap();
            assert_eq!(document.root, json!({"a": "é\nb\n"}));
            assert_eq!(document.warnings, []);
        }
    }
}

#[test]
fn stray_bytes_are_located() {
    let document = Document::parse("file", b"a: \xC3\xA9\nb: caf\xE9").unwrap();
    assert_eq!(document.root["a"], "é");
    assert_eq!(place(&document.warnings[0]), "file:2:7");
}

#[test]
fn plain_scalars_follow_yaml_1_2() {
    let texts = ["on", "NO", "y", "=", "2024-10-01", "012", "1_000", "123e45678", ".inf", "1:30"];
    for text in texts {
        assert_eq!(parse(&format!("a: {text}")).root["a"], text);
    }
    let typed = parse("[True, ~, -3, 0x1F, .5, 1e3, '7', !!str 8, 18446744073709551615]");
    let expected = json!([true, null, -3, 31, 0.5, 1000.0, "7", "8", u64::MAX]);
    assert_eq!(typed.root, expected);
    let huge = "-92233720368547760001";
    assert_eq!(parse(&format!("- {huge}")).root, parse(&format!("[{huge}]")).root);
}

#[test]
fn keys_and_versions_keep_their_spelling() {
    let document = parse("é: é\n200: x\n1.10: y\nversion: &v 1.10\ncopy: *v");
    assert_eq!(document.root["200"], "x");
    assert_eq!(document.root["1.10"], "y");
    assert_eq!(document.spelling("/version").unwrap(), "1.10");
    assert_eq!(document.spelling("/copy").unwrap(), "1.1");
    assert_eq!(parse(r#"{"v": [2.50]}"#).spelling("/v/0").unwrap(), "2.50");
}

#[test]
fn merge_keys_yield_to_own_keys() {
    let document = parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}");
    assert_eq!(document.root["c"], json!({"x": 3, "y": 1, "z": 2}));
    assert_eq!(document.warnings, []);
}

#[test]
fn pointers_lead_to_keys_and_items() {
    let yaml = parse("# é\npaths:\n  /a:\n    - x\n    - y: 1\n");
    let json = parse("{\n\"paths\": {\n  \"\\/a\": [\n      \"x\",\n      {\"y\": 1}]}}");
    for document in [yaml, json] {
        let place = |pointer| document.locate(pointer).to_string();
        assert_eq!(place("/paths/~1a"), "file:3:3");
        assert_eq!(place("/paths/~1a/1"), "file:5:7");
        assert_eq!(place("/paths/~1a/0/missing"), "file:4:7");
    }
    let long = parse(&format!(r#"{{"a":"{}","b":1}}"#, "é".repeat(5000)));
    assert_eq!(long.locate("/b").column, Some(5009));
}

#[test]
fn the_last_duplicate_wins_with_a_warning() {
    for text in ["a:\n- b: 1\n  b: 2", "{\"a\":\n[{\"b\": 1,\n  \"b\": 2}]}"] {
        let document = parse(text);
        assert_eq!(document.root, json!({"a": [{"b": 2}]}));
        assert_eq!(document.warnings[0].rule, "duplicate-key");
        assert_eq!(place(&document.warnings[0]), "file:3:3");
    }
}

#[test]
fn near_json_and_empty_files_are_read() {
    assert_eq!(parse("{\"a\": [1,],}").root, json!({"a": [1]}));
    assert_eq!(parse("# nothing\n").root, Value::Null);
    assert_eq!(parse("---\na: 1\n---\n").warnings, []);
    assert_eq!(parse("a: 1\n---\nb: 2").warnings.len(), 1);
}

#[test]
fn syntax_errors_name_their_line() {
    let json = refusal("{\"a\": 1\n \"b\": 2}");
    assert!(json.message.contains("JSON"));
    assert_eq!(place(&json), "file:2:2");
    assert!(place(&refusal("a: 1\nb: c: d")).starts_with("file:2:"));
    assert!(refusal("a:\u{A0}1\nb: 2").to_string().contains("no-break"));
    assert!(refusal("```yaml\na: 1\n```").to_string().contains("fence"));
    assert!(refusal("a: &a [*a]").message.contains("alias"));
}

#[test]
fn limits_are_refused_by_name() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    parse(&nested(limits::MAX_DEPTH));
    for text in [nested(100_000), format!("a: {}", nested(100_000))] {
        assert!(refusal(&text).message.contains("nesting limit"));
    }
    let stacked = format!("a: &a {}\nb: {}*a{}", nested(100), "[".repeat(50), "]".repeat(50));
    assert!(refusal(&stacked).message.contains("nesting limit"));

    let mut laughs = format!("a0: &a0 {}\n", "ha".repeat(100_000));
    for level in 1..10 {
        let aliases = format!("*a{}, ", level - 1).repeat(10);
        laughs += &format!("a{level}: &a{level} [{aliases}]\n");
    }
    assert!(refusal(&laughs).message.contains("aliases"));
}

#[test]
fn a_pointer_finds_what_the_standard_says() {
    let document = parse(r#"{"a/b": [0, {"~": 1}]}"#);
    for pointer in ["", "/a~1b/1/~0", "/a~1b/0", "/a~1b/01", "/a~1b/+1", "/a~1b/2", "a~1b"] {
        assert_eq!(document.at(pointer), document.root.pointer(pointer), "{pointer}");
    }
}
