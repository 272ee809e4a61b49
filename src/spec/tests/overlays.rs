use super::*;

fn patched(actions: &str) -> Result<(Value, Vec<Diagnostic>)> {
    let overlay = format!("overlay: 1.1.0\nactions:\n{actions}");
    let mut spec = json!({"a": {"text": "old", "list": [1, 2, 3, 2]}, "b/c": {"x-internal": true}});
    let warnings = overlay::apply(&Document::parse("overlay", overlay.as_bytes())?, &mut spec)?;
    Ok((spec, warnings))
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
    for action in
        ["{target: $.paths./a, remove: true}", "{target: $.a}", "{target: $.a, update: 1}", &nested]
    {
        let error = patched(&format!("- {action}")).unwrap_err();
        assert_eq!(places(error.diagnostics()), [("overlay", 3)]);
    }
}

#[test]
fn an_overlay_changes_what_is_read() {
    let overlay = tempfile::NamedTempFile::new().unwrap();
    let actions = "actions: [{target: '$.paths.*.post', update: {summary: Patched}}]";
    std::fs::write(&overlay, actions).unwrap();
    let source = Source::Stdin(one_operation("3.1.0", json!({}), json!({})).into());
    let (api, _) = read(source, &[overlay.path().into()], &Permissions::default()).unwrap();
    assert_eq!(api.operations[0].summary, "Patched");
}
