use toolfold_runtime::surface::{Body, BodyFormat, Style};

use super::*;

fn json_body(schema: Value) -> Api {
    let schemas = json!({
        "Vehicle": {"required": ["id", "maker"], "properties": {"id": {"readOnly": true}, "maker": {"type": "string"}}},
        "Pet": {"properties": {"kind": {}}, "discriminator": {"mapping": {"cat": "Cat"}}},
        "Cat": {"allOf": [named("Pet"), {"properties": {"lives": {}}}]},
    });
    from_text(&with_body("application/json", schema, schemas))
}

fn body(api: &Api) -> &Body {
    api.operations[0].body.as_ref().unwrap()
}

#[test]
fn all_parts_of_a_composition_give_inputs() {
    let api = json_body(json!({
        "allOf": [named("Vehicle"), {"required": ["gears"], "properties": {"maker": {"maxLength": 9}}}],
        "properties": {"basket": {}},
    }));
    assert_eq!(signature(&api), "body:maker* body:basket body:gears*");
    assert_eq!(input(&api, "body:maker").schema, json!({"type": "string", "maxLength": 9}));
    assert_eq!(signature(&json_body(named("Pet"))), "body:kind body:lives");
}

#[test]
fn a_union_offers_every_property_and_checks_the_branch() {
    let branch = |via: &str, needs: &str| json!({"required": ["via", needs], "properties": {"via": {"enum": [via]}, needs: {}}});
    let api =
        json_body(json!({"oneOf": [branch("courier", "street"), branch("locker", "number")]}));
    assert_eq!(signature(&api), "body:via* body:street body:number");
    assert_eq!(input(&api, "body:via").schema["enum"], json!(["courier", "locker"]));
    let rule = validator(&api, body(&api).constraint.as_ref().unwrap());
    assert!(rule.is_valid(&json!({"via": "locker", "number": 1})));
    assert!(!rule.is_valid(&json!({"via": "locker", "street": "a"})));
}

#[test]
fn what_has_no_fixed_properties_is_one_input() {
    let list = json!({"type": "array"});
    for (schema, expected) in [
        (list.clone(), "body*"),
        (json!({"type": "object"}), "body"),
        (json!({"additionalProperties": {"type": "string"}}), "body*"),
        (json!({"oneOf": [named("Vehicle"), list]}), "body*"),
        (json!({"oneOf": [{"properties": {"labels": list}}, list]}), "body:labels"),
        (json!({"properties": {"a": {}}, "additionalProperties": true}), "body:a body:*"),
        (json!({"properties": {"a": {}, "*": {}}, "additionalProperties": {}}), "body:a body:*"),
        (json!({"type": "object", "additionalProperties": false}), ""),
        (json!({"$ref": "#/nowhere"}), "body*"),
    ] {
        assert_eq!(signature(&json_body(schema.clone())), expected, "{schema}");
    }
}

#[test]
fn an_optional_body_needs_its_properties_only_once_it_is_begun() {
    let schema = json!({"required": ["a"], "properties": {"a": {}, "b": {}}});
    let optional = json!({"required": false, "content": {"application/json": {"schema": schema}}});
    let api = from_text(&one_operation("3.1.0", json!({"requestBody": optional}), json!({})));
    assert_eq!(signature(&api), "body:a body:b");
    let rule = validator(&api, body(&api).constraint.as_ref().unwrap());
    assert!(rule.is_valid(&json!({})) && rule.is_valid(&json!({"a": 1})));
    assert!(!rule.is_valid(&json!({"b": 1})));
}

#[test]
fn the_media_type_that_a_model_writes_best_is_sent() {
    let object = json!({"schema": {"properties": {"a": {}}}});
    let bytes = json!({"schema": {"type": "string", "format": "binary"}});
    for (content, media_type, format) in [
        (
            json!({"application/xml": object, "application/json": object}),
            "application/json",
            BodyFormat::Json,
        ),
        (
            json!({"application/json-patch+json": object, "a/b+json": object}),
            "a/b+json",
            BodyFormat::Json,
        ),
        (json!({"*/*": object}), "application/json", BodyFormat::Json),
        (json!({"*/*": bytes}), "application/octet-stream", BodyFormat::Binary),
        (json!({"application/xml": object}), "application/xml", BodyFormat::Xml),
        (json!({"application/xml": {}}), "application/xml", BodyFormat::Text),
        (json!({"image/png": {}}), "image/png", BodyFormat::Binary),
    ] {
        let api = from_text(&one_operation(
            "3.1.0",
            json!({"requestBody": {"content": content}}),
            json!({}),
        ));
        assert_eq!((body(&api).media_type.as_str(), body(&api).format), (media_type, format));
    }
}

#[test]
fn files_are_known_in_every_dialect_and_only_where_they_can_travel() {
    let file = json!({"type": "string", "format": "binary"});
    let properties = json!({"properties": {
        "old": named("File"),
        "new": {"contentMediaType": "image/png"},
        "many": {"anyOf": [named("File"), {"items": named("File")}]},
        "text": {"contentMediaType": "image/png", "contentEncoding": "base64"},
    }});
    let read =
        |media_type| from_text(&with_body(media_type, properties.clone(), json!({"File": file})));
    let api = read("multipart/form-data");
    assert_eq!(input(&api, "body:old").schema, file);
    assert_eq!(input(&api, "body:new").schema, file);
    assert_eq!(input(&api, "body:many").schema["items"], file);
    assert_eq!(input(&api, "body:text").schema.get("format"), None);
    assert_eq!(body(&read("multipart/formdata")).media_type, "multipart/form-data");
    assert_eq!(input(&read("application/json"), "body:old").schema.get("format"), None);

    let api = from_text(
        "{swagger: '2.0', paths: {/a: {post: {parameters: [{name: f, in: formData, type: file}]}}}}",
    );
    assert_eq!((body(&api).format, &input(&api, "body:f").schema), (BodyFormat::Multipart, &file));
}

#[test]
fn a_body_that_is_written_out_names_its_media_type() {
    let described = |media_type| {
        let schema = json!({"description": "A pet.", "properties": {"name": {}}});
        input(&from_text(&with_body(media_type, schema, json!({}))), "body").description.clone()
    };
    assert_eq!(&*described("text/csv"), "Text in text/csv. A pet.");
    assert_eq!(&*described("text/plain"), "A pet.");
}

#[test]
fn a_form_keeps_its_encoding_and_an_empty_one_is_no_body() {
    let api = from_text(
        "openapi: 3.0.0
paths:
  /a:
    get:
      requestBody:
        content: {application/x-www-form-urlencoded: {schema: {properties: {}, additionalProperties: false}}}
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {properties: {card: {type: object}}}
            encoding: {card: {style: deepObject, explode: true}}",
    );
    assert_eq!(api.operations[0].body, None);
    assert_eq!(input(&api, "body:card").wire.style, Some(Style::DeepObject));
}
