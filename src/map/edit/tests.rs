//! Edits in every style of map.

use super::*;
use crate::map::tests::{arbitrary, parse};
use crate::map::{Action, yaml};

const PREAMBLE: &str = "version: 1\nspec: a\n";

/// Makes `before` say what `after` says, which must give exactly that text.
#[track_caller]
fn check(before: &str, after: &str) {
    for ending in ["\n", "\r\n"] {
        let [before, after] =
            [before, after].map(|it| format!("{PREAMBLE}{it}").replace('\n', ending));
        let mut editor = Editor::parse("map".into(), before.as_bytes()).unwrap();
        editor.apply(&parse(&after)).unwrap();
        assert_eq!(editor.text(), after);
    }
}

#[test]
fn an_addition_follows_the_style_around_it() {
    check(
        "on_demand:\n    a:   get /a  # mine\n\n# the end\n",
        "on_demand:\n    a:   get /a  # mine\n    b: GET /b/{id}\n\n# the end\n",
    );
    check("on_demand: {a: GET /a} # x\n", "on_demand: {a: GET /a, b: \"GET /b/{id}\"} # x\n");
    check("on_demand: {\n  a: GET /a,\n  }\n", "on_demand: {\n  a: GET /a,\n  b: GET /b,\n  }\n");
    check("name: x", "name: x\nbase_url: z\n");
    check(
        "instructions: |\n  # text\n\nheaders: {}\n",
        "instructions: |\n  # text\nbudget: {tools: 3, tokens: 5000}\n\nheaders: {}\n",
    );
}

#[test]
fn an_empty_section_is_filled_in_its_place() {
    check("on_demand:\nname: x\n", "on_demand:\n  a: GET /a\nname: x\n");
    check("on_demand: {} # later\n", "# later\non_demand:\n  a: GET /a\n");
}

#[test]
fn a_changed_value_keeps_its_form_and_comment() {
    check("on_demand:\n  a: \"GET /a\" # x\n", "on_demand:\n  a: \"GET /b\" # x\n");
    check("on_demand: {a: {operation: GET /a}}\n", "on_demand: {a: {operation: \"GET /{a}\"}}\n");
    check(
        "on_demand:\n  a:\n  - GET /a\n  - GET /b\n",
        "on_demand:\n  a:\n  - GET /a\n  - GET /c\n",
    );
    check("exclude:\n  GET /a: why # x\n", "exclude:\n  GET /b: why # x\n");
}

#[test]
fn a_removal_takes_its_commas_and_review_notes_along() {
    let all = "on_demand: {a: GET /a, b: GET /b, c: GET /c}\n";
    check(all, "on_demand: {b: GET /b}\n");
    check(all, "on_demand: {a: GET /a}\n");
    check("on_demand:\n  a: [GET /a, GET /b]\n", "on_demand:\n  a: [GET /b]\n");
    check("on_demand:\n  # review: new\n  a: GET /a\n  b: GET /b\n", "on_demand:\n  b: GET /b\n");
    check(
        "on_demand:\n  a:\n    operations:\n      - GET /a\n      - GET /b # x\n    window: 60\n",
        "on_demand:\n  a:\n    operations:\n      - GET /b # x\n    window: 60\n",
    );
}

#[test]
fn the_comments_of_what_is_removed_stay_and_are_marked() {
    check(
        "on_demand:\n  # above\n  a: GET /a#b # beside\n  b: GET /b\n",
        "on_demand:\n  # above\n  # beside\n  # review: a was here, and the comment above may be about it\n  b: GET /b\n",
    );
}

#[test]
fn an_alias_keeps_its_value_when_its_anchor_goes() {
    let kept = "x-other: &other {hide: true}\ndefaults: {arguments: {z: *other}}\n\non_demand:\n";
    check(
        &format!(
            "{kept}  a:\n    operation: GET /a\n    arguments: &pins\n      x: {{pin: 1}}\n  b: {{operation: GET /b, arguments: *pins}}\n"
        ),
        &format!("{kept}  b: {{operation: GET /b, arguments: {{x: {{pin: 1}}}}}}\n"),
    );
}

#[test]
fn the_encoding_is_kept() {
    let utf16: Vec<u8> = "\u{feff}spec: é\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16, "\u{feff}spec: é\n".as_bytes(), b"spec: a\n"] {
        assert_eq!(Editor::parse("map".into(), bytes).unwrap().bytes(), bytes);
    }
    let mut latin1 = Editor::parse("map".into(), b"spec: a # caf\xe9\n").unwrap();
    assert_eq!(latin1.apply(&parse("spec: b")).unwrap_err().diagnostics()[0].rule, "encoding");
}

/// The same map as the writer lays it out with a comment on most lines, in brackets, and as JSON.
fn styles(map: &Map) -> [String; 3] {
    let value = tree(map).to_value();
    let mut commented = write(map);
    let syntax = Syntax::parse(&commented).unwrap();
    let sections = syntax.root.members.iter().flat_map(|section| &section.value.members);
    let words =
        sections.filter(|member| member.value.kind == syntax::Kind::Word || member.value.is_flow);
    let ends: Vec<usize> = words.map(|member| member.span().end).collect();
    for end in ends.into_iter().rev() {
        if commented[end..].starts_with('\n') {
            commented.insert_str(end, " # KEPT");
        }
    }
    [commented, yaml::flow(&value), format!("{value:#}")]
}

fn mutate(map: &mut Map, rng: &mut fastrand::Rng) {
    let mut donor = arbitrary(rng.u64(..));
    for action in donor.actions_mut() {
        action.name += "_new";
        action.named = false;
        for placement in &mut action.placements {
            placement.endpoint.method = "PUT".into();
            placement.review = Some("new".into());
        }
    }
    let mut thin = |actions: &mut Vec<Action>| {
        for action in actions.iter_mut() {
            action.placements.retain(|_| rng.u8(..4) > 0);
            action.settings.arguments.retain(|_, _| rng.bool());
            for placement in action.placements.iter_mut().filter(|_| rng.u8(..4) == 0) {
                placement.endpoint.path += "/{moved}";
            }
        }
        actions.retain(|action| !action.placements.is_empty());
        actions.extend(donor.on_demand.pop());
    };
    map.tools.iter_mut().for_each(|tool| thin(&mut tool.actions));
    thin(&mut map.on_demand);
    map.tools.retain(|tool| !tool.actions.is_empty());
}

#[test]
fn any_change_reaches_a_map_of_any_style() {
    for seed in 0..30 {
        let (map, mut wanted) = (arbitrary(seed), arbitrary(seed));
        mutate(&mut wanted, &mut fastrand::Rng::with_seed(seed));
        for text in styles(&map) {
            let mut editor = Editor::parse("map".into(), text.as_bytes()).unwrap();
            let attempt = editor.edited(&tree(&map), &tree(&wanted)).unwrap_or_default();
            assert!(editor.apply(&wanted).is_ok(), "seed {seed}:\n{text}\nbecame\n{attempt}");
            assert_eq!(editor.text().matches("# KEPT").count(), text.matches("# KEPT").count());
            let is_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok();
            assert_eq!(is_json(editor.text()), is_json(&text));
        }
    }
}

#[test]
fn actions_move_and_whole_tools_go_without_a_new_layout() {
    for seed in 0..60 {
        let (map, mut rng) = (arbitrary(seed), fastrand::Rng::with_seed(seed));
        let mut wanted = map.clone();
        for tool in map.tools.iter().filter(|_| rng.bool()) {
            for action in &tool.actions {
                let name = format!("moved_{}", wanted.on_demand.len());
                wanted.move_action((Some(&tool.name), &action.name), (None, &name));
            }
        }
        for text in styles(&map) {
            let editor = Editor::parse("map".into(), text.as_bytes()).unwrap();
            let edited = editor.edited(&tree(&map), &tree(&wanted));
            let edited = edited.unwrap_or_else(|| panic!("seed {seed}:\n{text}"));
            assert_eq!(tree(&parse(&edited)).to_value(), tree(&wanted).to_value(), "{edited}");
        }
    }
}

#[test]
fn the_last_tool_gives_way_to_a_new_section() {
    let tools = "tools:\n  a:\n    actions: {a: GET /a}\n\n";
    let rest = "exclude:\n  GET /c: why\n";
    let mut editor = Editor::parse(
        "map".into(),
        format!("{PREAMBLE}{tools}  b:\n    actions: {{b: GET /b}}\n\n{rest}").as_bytes(),
    )
    .unwrap();
    editor.apply(&parse(&format!("{PREAMBLE}{tools}on_demand: {{b: GET /b}}\n{rest}"))).unwrap();
    assert!(editor.text().starts_with(&format!("{PREAMBLE}{tools}")), "{}", editor.text());
    assert!(
        editor.text().ends_with(&format!("on_demand:\n  b: GET /b\n\n{rest}")),
        "{}",
        editor.text()
    );
}

#[test]
fn no_valid_map_is_refused() {
    let wanted = parse(&format!("{PREAMBLE}on_demand: {{b: GET /b, c: GET /c}}\n"));
    for text in [
        "version: 1\rspec: a # mine\ron_demand:\r  a: GET /a\r  b: GET /b\r",
        "x-all: &all {on_demand: {a: GET /a}, exclude: [GET /d]} # mine\n<<: *all\nspec: a\n",
        "spec: a\n? on_demand # mine\n: ? a\n  : GET /a\n",
        "---\nspec: a\non_demand: !!map # mine\n  a: >-\n    GET /a\n...\n",
    ] {
        let mut editor = Editor::parse("map".into(), text.as_bytes()).unwrap();
        editor.apply(&wanted).unwrap();
        assert_eq!(editor.map(), &wanted);
        assert!(editor.text().contains("# mine"), "{}", editor.text());
        assert_eq!(editor.text().contains("x-all"), text.contains("x-all"));
    }
}
