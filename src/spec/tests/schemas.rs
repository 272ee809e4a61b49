use super::*;

#[track_caller]
fn check(written: Value, expected: Value) {
    let schemas = json!({
        "Size": {"type": "integer", "minimum": 1},
        "Colour": {"type": "string", "enum": ["red", "blue"]},
    });
    let parameters = json!([{"name": "x", "in": "query", "schema": written}]);
    let api = from_text(&one_operation("3.0.3", json!({"parameters": parameters}), schemas));
    assert_eq!(input(&api, "query:x").schema, expected);
    assert!(api.schemas.is_empty());
}

#[test]
fn keywords_of_every_version_become_2020_12() {
    check(
        json!({"type": "number", "minimum": 0, "exclusiveMinimum": true, "exclusiveMaximum": 9, "nullable": true}),
        json!({"type": ["number", "null"], "exclusiveMinimum": 0, "exclusiveMaximum": 9}),
    );
    check(
        json!({"const": "a", "example": 1, "x-y": 1, "xml": {}}),
        json!({"type": "string", "enum": ["a"]}),
    );
    check(
        json!({"properties": {"a": {"required": true}}}),
        json!({"type": "object", "properties": {"a": {}}, "required": ["a"]}),
    );
}

#[test]
fn wrong_values_are_mended_or_dropped() {
    check(
        json!({"type": "Int", "enum": ["1", 2, 2], "maximum": "5", "multipleOf": 0, "default": "many"}),
        json!({"type": "integer", "enum": [1, 2], "maximum": 5}),
    );
    check(json!({"type": "thing", "enum": [], "pattern": "(", "minLength": -1}), json!({}));
    check(json!({"not": {"$ref": "#/nowhere"}}), json!({}));
}

#[test]
fn the_top_level_is_resolved() {
    let nullable_colour = json!({"type": ["string", "null"], "enum": ["red", "blue", null]});
    check(json!({"allOf": [named("Colour")], "nullable": true}), nullable_colour.clone());
    check(json!({"anyOf": [named("Colour"), {"type": "null"}]}), nullable_colour);
    check(
        json!({"$ref": "#/components/schemas/Size", "maximum": 3}),
        json!({"type": "integer", "minimum": 1, "maximum": 3}),
    );
    check(
        json!({"oneOf": [named("Colour"), {"const": "none"}]}),
        json!({"type": "string", "enum": ["red", "blue", "none"]}),
    );
}

#[test]
fn numbered_constants_keep_their_meaning() {
    for kinds in [
        json!({"oneOf": [{"const": 0, "title": "TEXT"}, {"const": 2, "title": "VOICE"}]}),
        json!({"enum": [0, 2], "x-enum-varnames": ["TEXT", "VOICE"]}),
        json!({"enum": [0, 2], "x-enumNames": ["TEXT", "VOICE"], "description": "0: TEXT; 2: VOICE"}),
    ] {
        let body = json!({"properties": {"kind": kinds}});
        let api = from_text(&with_body("application/json", body, json!({})));
        assert_eq!(&*input(&api, "body:kind").description, "0: TEXT; 2: VOICE");
    }
}

#[test]
fn unquoted_text_keeps_its_spelling() {
    let api = from_text(
        "{openapi: 3.0.3, paths: {/a: {get: {parameters: [
          {name: v, in: query, schema: {type: string, enum: [1.10, true, NO, 010], default: 1.10}}]}}}}",
    );
    let expected =
        json!({"type": "string", "enum": ["1.10", "true", "NO", "010"], "default": "1.10"});
    assert_eq!(input(&api, "query:v").schema, expected);
}

#[test]
fn only_what_inputs_reach_is_kept_under_safe_names() {
    let schemas = json!({
        "Body": {"properties": {"tree": named("Tree«a»"), "$ref": {"items": named("Tree_a")}, "id": named("Id")}},
        "Tree«a»": {"properties": {"next": named("Tree«a»"), "leaf": {"type": "integer"}}},
        "Tree_a": {"type": "string"},
        "Id": {"readOnly": true},
        "Unused": {},
    });
    let api = from_text(&with_body("application/json", named("Body"), schemas));
    assert_eq!(signature(&api), "body:tree body:$ref");
    assert_eq!(Vec::from_iter(api.schemas.keys()), ["Tree_a", "Tree_a_2"]);
    let tree = validator(&api, &input(&api, "body:tree").schema);
    assert!(tree.is_valid(&json!({"next": {"next": {"leaf": 1}}})));
    assert!(!tree.is_valid(&json!({"next": {"next": {"leaf": "x"}}})));
}

#[test]
fn a_nested_read_only_property_is_not_required_wherever_that_is_said() {
    let line = json!({"allOf": [named("Base"), {"required": ["id", "name"]}]});
    let base = json!({"Base": {"properties": {"id": {"readOnly": true}, "name": {}}}});
    let body = json!({"properties": {"lines": {"items": line}}});
    let api = from_text(&with_body("application/json", body, base));
    let lines = validator(&api, &input(&api, "body:lines").schema);
    assert!(lines.is_valid(&json!([{"name": "a"}])));
    assert!(!lines.is_valid(&json!([{}])));
}

#[test]
fn schemas_that_include_each_other_can_be_validated() {
    let schemas = json!({
        "Pet": {"oneOf": [named("Cat")], "required": ["kind"]},
        "Cat": {"allOf": [named("Pet"), {"required": ["lives"]}]},
    });
    let body = json!({"properties": {"pets": {"items": named("Pet")}}});
    let api = from_text(&with_body("application/json", body, schemas));
    let pets = validator(&api, &input(&api, "body:pets").schema);
    assert!(pets.is_valid(&json!([{"kind": "cat", "lives": 9}])));
    assert!(!pets.is_valid(&json!([{"kind": "cat"}])));
}
