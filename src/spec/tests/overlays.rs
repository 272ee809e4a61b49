use super::*;

fn patched(actions: &str) -> Result<(Value, Vec<Diagnostic>)> {
    let overlay = format!("overlay: 1.1.0\nactions:\n{actions}");
    let spec = json!({"a": {"text": "old", "list": [1, 2, 3, 2]}, "b/c": {"x-internal": true}});
    let spec = Document::parse("spec", spec.to_string().as_bytes())?;
    let mut files = Files::new(Origin::Stdin, spec, &Permissions::default())?;
    overlay::apply(&Document::parse("overlay", overlay.as_bytes())?, &mut files)?;
    Ok((files.main.document.root.clone(), files.finish()))
}

#[test]
fn updates_merge_append_and_replace() {
    let (spec, warnings) = patched(
        "- {target: $.a, update: {list: [4], more: {deep: 1}}}
- {target: $.a.list, update: 5}
- {target: $.a.text, update: new}
- {target: \"$['b/c']\", copy: $.a.more}",
    )
    .unwrap();
    assert_eq!(spec["a"], json!({"text": "new", "list": [1, 2, 3, 2, 4, 5], "more": {"deep": 1}}));
    assert_eq!(spec["b/c"], json!({"x-internal": true, "deep": 1}));
    assert_eq!(warnings, []);
}

#[test]
fn every_match_is_removed() {
    let (spec, _) = patched(
        "- {target: '$.a.list[?@ == 2]', remove: true}
- {target: \"$[?@['x-internal'] == true]\", remove: true}",
    )
    .unwrap();
    assert_eq!(spec, json!({"a": {"text": "old", "list": [1, 3]}}));
}

#[test]
fn faults_point_at_their_action() {
    let (_, warnings) = patched("- {target: $.gone, remove: true}").unwrap();
    assert_eq!(places(&warnings), [("overlay", 3)]);
    let nested = format!("{{target: '$[?{}@', remove: true}}", "(".repeat(99));
    for action in [
        "{target: $.paths./a, remove: true}",
        "{target: $.a}",
        "{target: $.a, update: 1}",
        "{target: $, update: {a: null}}",
        "{target: $.a, update: {list: 1}}",
        "{target: $.a.text, update: [1]}",
        "{target: $.a.*, update: 1}",
        &nested,
    ] {
        let error = patched(&format!("- {action}")).unwrap_err();
        assert_eq!(places(error.diagnostics()), [("overlay", 3)]);
    }
}

#[test]
fn an_overlay_reaches_referenced_files() {
    let folder = references::folder(&[
        (
            "spec.yaml",
            "{openapi: 3.1.0, paths: {/a: {$ref: in/a.yaml}, /b: {$ref: in/a.yaml}}, x-size: {type: integer}}",
        ),
        (
            "in/a.yaml",
            "{post: {$ref: '#/x-post'}, put: {}, x-post: {tags: [old], requestBody: {content: {application/json: {schema: {$ref: tree.yaml}}}}}}",
        ),
        (
            "in/tree.yaml",
            "properties: {left: {$ref: tree.yaml}, right: {$ref: tree.yaml}, secret: {x-internal: true}}",
        ),
        (
            "overlay.yaml",
            "actions:
- {target: '$.paths.*.post', update: {tags: [new]}}
- {target: $, update: {paths: {/b: {post: {summary: Patched}}}}}
- {target: \"$.paths['/b'].put\", remove: true}
- {target: \"$..[?@['x-internal']]\", remove: true}
- {target: $..properties, update: {size: {$ref: '#/x-size'}}}",
        ),
    ]);
    let (source, overlay) =
        (Source::File(folder.path().join("spec.yaml")), folder.path().join("overlay.yaml"));
    let (api, warnings) = read(source, &[overlay], &Permissions::default()).unwrap();
    assert_eq!((api.operations.len(), &warnings[..]), (2, &[][..]));
    assert_eq!(api.operations[1].tags, ["old", "new"]);
    assert_eq!(&*api.operations[1].summary, "Patched");
    assert_eq!(signature(&api), "body:left body:right body:size");
    assert_eq!(input(&api, "body:size").schema, json!({"type": "integer"}));
}
