//! Damages a sound spec at random, many times over.

use fastrand::Rng;

use super::*;
use crate::{fold, propose};

const SOUND: &str = include_str!("sound.yaml");

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    for (key, child) in value.as_object().into_iter().flatten() {
        pointers(child, crate::document::child(&at, key), found);
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        pointers(child, format!("{at}/{index}"), found);
    }
    found.push(at);
}

/// Replaces one value with nonsense, with another part of the spec or with a reference to one.
fn damage(spec: &mut Value, rng: &mut Rng) {
    let mut places = Vec::new();
    pointers(spec, String::new(), &mut places);
    let (place, other) = (rng.choice(&places).unwrap(), rng.choice(&places).unwrap());
    let nonsense =
        json!([null, true, -1, 0.5, 1e300, "", "é{\n", "true", [], [[]], {}, {"$ref": "#"}]);
    let replacement = match rng.u8(..3) {
        0 => rng.choice(nonsense.as_array().unwrap()).unwrap().clone(),
        1 => spec.pointer(other).unwrap().clone(),
        _ => json!({"$ref": format!("#{other}")}),
    };
    *spec.pointer_mut(place).unwrap() = replacement;
}

fn sound() -> Value {
    Document::parse("sound", SOUND.as_bytes()).unwrap().root
}

#[test]
fn any_spec_gives_a_surface_or_a_diagnostic() {
    let (sound, mut surfaces) = (sound(), 0);
    for seed in 0..300 {
        let (mut spec, mut rng) = (sound.clone(), Rng::with_seed(seed));
        (0..rng.u8(1..8)).for_each(|_| damage(&mut spec, &mut rng));
        let (api, found) = match read_text(&spec.to_string()) {
            Ok((api, warnings)) => (Some(api), warnings),
            Err(error) => (None, error.diagnostics().to_vec()),
        };
        assert!(found.iter().all(|it| it.location.is_some() && it.remedy.is_some()), "seed {seed}");
        let Some(api) = api else { continue };
        let map = propose::propose(&api, Default::default()).unwrap();
        let folded = fold::fold(&api, &map, &Default::default());
        let surface = folded.unwrap_or_else(|error| panic!("seed {seed}: {error}")).surface;
        let routed: usize = surface.actions().map(|(_, it)| it.operations.len()).sum();
        assert_eq!(
            routed + surface.excluded.len(),
            api.operations.len() + api.unreadable.len(),
            "seed {seed}"
        );

        let inputs = api.operations.iter().flat_map(|it| &it.inputs).map(|it| &it.schema);
        let rules = api.operations.iter().filter_map(|it| it.body.as_ref()?.constraint.as_ref());
        let all: Vec<_> = inputs.chain(rules).chain([&Value::Bool(true)]).collect();
        assert!(validator(&api, &json!({"anyOf": all})).is_valid(&json!({})));
        surfaces += 1;
    }
    assert!(surfaces > 250, "only {surfaces} damaged specs were read");
}

#[test]
fn any_text_gives_a_tree_or_a_located_error() {
    const PIECES: [&str; 16] = [
        "\n", "\r", "\t", " ", ": ", "- ", "[", "{", "\"", "'", "&a ", "*a", "<<: ", "|", "é", "\0",
    ];
    for seed in 0..300 {
        let (mut text, mut rng) = (SOUND.as_bytes().to_vec(), Rng::with_seed(seed));
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..text.len());
            text.splice(at..=at, rng.choice(PIECES).unwrap().bytes());
        }
        let place = match Document::parse("spec", &text) {
            Ok(document) => document.locate("/paths/~1files~1{+path}/put"),
            Err(error) => error.diagnostics()[0].location.clone().unwrap(),
        };
        assert!(place.line.is_some(), "seed {seed}");
    }
}

#[test]
fn the_order_of_paths_and_components_changes_nothing() {
    let summary = |spec: &Value| {
        let (api, warnings) = read_text(&spec.to_string()).unwrap();
        assert_eq!(warnings, []);
        (api.operations, api.schemas, api.security_schemes)
    };
    let mut spec = sound();
    let expected = summary(&spec);
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        for pointer in
            ["/paths", "/paths/~1orders", "/components/schemas", "/components/securitySchemes"]
        {
            let object = spec.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
            let mut members = Vec::from_iter(std::mem::take(object));
            rng.shuffle(&mut members);
            object.extend(members);
        }
        assert_eq!(summary(&spec), expected);
    }
}
