use toolfold_runtime::surface::{Place, Style};

use super::*;
use crate::api::SchemeKind;

#[test]
fn a_sloppy_spec_is_read_as_it_was_meant() {
    let (api, warnings) = read_text(
        "openapi: 3.0
info: {title: Stops, version: 1.10}
paths:
  stops/{code}/{stopKind}:
    GET:
      operationId: stop
      parameters:
        - {name: stop_kind, in: path, required: true}
        - {name: near, in: query, required: 'true', type: integer}
        - {name: gone, in: path, required: true}
        - $ref: '#/components/parameters/Missing'
        - {name: loose}
    put: {operationId: stop}
    post: nonsense
    pots: {}
",
    )
    .unwrap();
    assert_eq!(api.version, "1.10");
    assert_eq!(signature(&api), "path:code* path:stopKind* query:near* query:loose");
    assert_eq!(input(&api, "query:near").schema, json!({"type": "integer"}));
    assert_eq!(api.operations.len(), 2);
    assert_eq!(api.unreadable[0].operation.to_string(), "POST /stops/{code}/{stopKind}");
    let expected = [
        ("path", 4),
        ("path-parameter", 5),
        ("path-parameter", 8),
        ("wrong-type", 9),
        ("path-parameter", 10),
        ("dangling-reference", 11),
        ("parameter", 12),
        ("duplicate-operation-id", 13),
        ("path-parameter", 13),
        ("unreadable-operation", 14),
        ("unknown-method", 15),
    ];
    assert_eq!(places(&warnings), expected);
}

#[test]
fn what_is_no_spec_is_refused() {
    for (text, rule) in [
        ("", "not-a-spec"),
        ("<!doctype html>", "not-a-spec"),
        ("name: toolfold", "not-a-spec"),
        ("openapi: 4.0.0", "version"),
        ("{openapi: 3.1.0, webhooks: {a: {post: {}}}}", "no-operations"),
    ] {
        assert_eq!(read_text(text).unwrap_err().diagnostics()[0].rule, rule);
    }
}

#[test]
fn openapi_3_2_has_more_methods_and_places() {
    let api = from_text(
        "openapi: 3.2.0
paths:
  /a:
    query:
      parameters:
        - {name: q, in: querystring, content: {application/json: {schema: {type: object}}}}
        - {name: c, in: cookie, style: cookie}
    additionalOperations: {COPY: {}}",
    );
    let methods: Vec<_> = api.operations.iter().map(|it| &it.endpoint.method).collect();
    assert_eq!(methods, ["COPY", "QUERY"]);
    assert_eq!(input(&api, "querystring").wire.media_type.as_deref(), Some("application/json"));
    assert_eq!(input(&api, "cookie:c").wire.style, Some(Style::Cookie));
}

#[test]
fn an_operation_overrides_its_path_and_derived_headers_are_no_inputs() {
    let api = from_text(
        "openapi: 3.0.3
paths:
  /a:
    parameters: [{name: x-mode, in: header}, {name: page, in: query}]
    get:
      parameters:
        - {name: X-Mode, in: header, required: true}
        - {name: Content-Type, in: header}
        - {name: Accept, in: header, schema: {default: text/csv}}",
    );
    assert_eq!(signature(&api), "header:X-Mode* query:page");
    assert_eq!(api.operations[0].response.media_types, ["text/csv"]);
}

#[test]
fn slashes_are_free_only_where_the_api_means_them() {
    let spans = |path: &str, parameter: Value| {
        let spec = json!({"openapi": "3.0.3", "paths": {path: {"get": {"parameters": parameter}}}});
        let wire = from_text(&spec.to_string()).operations[0].inputs[0].wire.clone();
        wire.allow_reserved.then_some(wire.name)
    };
    for path in ["/{+p}", "/{p*}", "/{*p}", "/{p+}", "/{p=shelves/*}:get", "/{p:path}"] {
        assert_eq!(spans(path, json!([])).as_deref(), Some("p"), "{path}");
    }
    for path in ["/raw/{filepath}", "/{path}/", "/logs/{logPath}", "/{sourcefilepath}"] {
        assert!(spans(path, json!([])).is_some(), "{path}");
    }
    assert!(
        spans("/{p}/x", json!([{"name": "p", "in": "path", "x-multi-segment": true}])).is_some()
    );
    let matching = |pattern| json!([{"name": "p", "in": "path", "schema": {"pattern": pattern}}]);
    assert!(spans("/{p}", matching("^shelves/[^/]+$")).is_some());
    assert_eq!(spans("/{p}", matching("^[^/]+$")), None);
    for path in ["/{title}", "/{path}/history", "/{p=*}", "/{xpath}"] {
        assert_eq!(spans(path, json!([])), None, "{path}");
    }
    let siblings = "{openapi: 3.0.3, paths: {'/{path}': {get: {}}, '/{path}/raw': {get: {}}}}";
    assert!(!input(&from_text(siblings), "path:path").wire.allow_reserved);
    for hint in ["URL-encoded.", "Must be escaped.", "Such as lib%2Fmain.rb"] {
        let encoded = json!([{"name": "file_path", "in": "path", "description": hint}]);
        assert_eq!(spans("/{file_path}", encoded), None, "{hint}");
    }
}

#[test]
fn a_declared_variable_may_be_spelled_as_routers_do() {
    let read = |path: &str| {
        let get = json!({"parameters": [{"name": "id", "in": "path", "required": true}]});
        let spec = json!({"openapi": "3.0.3", "paths": {path: {"get": get}}});
        from_text(&spec.to_string()).operations[0].endpoint.path.clone()
    };
    for path in ["/pets/:id/toys", "/pets/<id>/toys", "/pets/<int:id>/toys"] {
        assert_eq!(read(path), "/pets/{id}/toys");
    }
    assert_eq!(read("/pets/{id}/:search"), "/pets/{id}/:search");
}

#[test]
fn swagger_is_brought_up_to_date() {
    let api = from_text(
        "swagger: 2.0
host: shop.example
basePath: v1/
schemes: [http, https]
produces: [application/json]
securityDefinitions:
  login: {type: basic}
  key: {type: apiKey, in: query, name: k}
  app: {type: oauth2, flow: application, tokenUrl: 'https://shop.example/token'}
security: [{app: [write], key: []}, {}]
paths:
  /a:
    get:
      parameters:
        - {name: csv, in: query, type: array, items: {type: string}, enum: [x]}
        - {name: tsv, in: query, type: array, collectionFormat: tsv}
    put: {security: []}",
    );
    assert_eq!(api.server.as_ref().unwrap().url, "https://shop.example/v1");
    let kinds: Vec<_> = api.security_schemes.iter().map(|it| it.kind.clone()).collect();
    let token_url = Some("https://shop.example/token".into());
    let key = SchemeKind::ApiKey { place: Place::Query, name: "k".into() };
    assert_eq!(
        kinds,
        [
            SchemeKind::OAuth2 { token_url, refresh_url: None, sign_in: Default::default() },
            key,
            SchemeKind::Basic
        ]
    );
    let wanted = json!([[{"credential": "app", "scopes": ["write"]}, {"credential": "key"}], []]);
    assert_eq!(json!(api.operations[0].security), wanted);
    assert!(api.operations[1].security.is_empty());
    let csv = input(&api, "query:csv");
    assert_eq!((csv.wire.explode, &csv.schema["items"]["enum"]), (Some(false), &json!(["x"])));
    assert_eq!(input(&api, "query:tsv").wire.style, Some(Style::TabDelimited));
}

#[test]
fn only_a_server_that_differs_is_kept_on_an_operation() {
    let api = from_text(
        "openapi: 3.1.0
servers: [{url: 'https://a.example:{port}/{v}', variables: {port: {default: 8443}, v: {default: 1.10}}}]
paths:
  /a:
    servers: [{url: /files}]
    get: {}
    put:
      servers: [{url: 'https://a.example:{port}/{v}', variables: {port: {default: '8443'}, v: {enum: ['1.10']}}}]",
    );
    assert_eq!(json!(api.server.unwrap().variables), json!({"port": "8443", "v": "1.10"}));
    assert_eq!(api.operations[0].server.as_ref().unwrap().url, "/files");
    assert_eq!(api.operations[1].server, None);
}

#[test]
fn a_reply_is_outlined() {
    let outline = |schema: Value| {
        let reply = json!({"content": {"application/json": {"schema": schema}}});
        let order = json!({"properties": {"id": {}, "lines": {"items": {}}}});
        let operation = json!({"responses": {"404": {}, "2XX": reply}});
        let api = from_text(&one_operation("3.1.0", operation, json!({"Order": order})));
        let response = api.operations[0].response.clone();
        assert_eq!(response.statuses, [200]);
        assert_eq!(response.entity.as_deref(), Some("Order"));
        assert_eq!(response.fields, ["id", "lines"]);
        response.is_list
    };
    assert!(!outline(named("Order")));
    assert!(!outline(json!({"properties": {"data": named("Order")}})));
    assert!(outline(json!({"items": named("Order")})));
    assert!(outline(json!({"properties": {"next": {}, "orders": {"items": named("Order")}}})));
}

#[test]
fn a_reply_keeps_its_structure_and_adds_nothing_to_requests() {
    let reply = json!({"content": {"application/json": {"schema": {"items": named("An order")}}}});
    let order = json!({"description": "Prose.", "properties": {
        "id": {"type": "integer", "readOnly": true, "minimum": 1},
        "state": {"type": "string", "enum": ["open"], "nullable": true},
        "parent": named("An order"),
        "buyer": named("Gone"),
    }});
    let operation = json!({"responses": {"200": reply}});
    let spec = one_operation("3.0.3", operation, json!({"An order": order}));
    let (api, warnings) = read_text(&spec).unwrap();

    let reference = json!({"$ref": "#/$defs/An_order"});
    assert_eq!(api.operations[0].response.schema, Some(json!({"items": reference})));
    assert_eq!(api.operations[0].response.entity.as_deref(), Some("An order"));
    let kept = json!({"title": "An order", "properties": {
        "id": {"type": "integer", "readOnly": true},
        "state": {"type": ["string", "null"], "enum": ["open", null]},
        "parent": reference,
        "buyer": {},
    }});
    assert_eq!(json!(api.reply_schemas), json!({"An_order": kept}));
    assert_eq!(places(&warnings), [("dangling-reference", 1)]);
    assert!(api.schemas.is_empty() && !api.has_gaps);
}

#[test]
fn a_refresh_token_goes_to_the_flow_that_issued_it() {
    for (flow, expected) in [
        ("refreshUrl: /r, tokenUrl: /t", Some("/r")),
        ("refreshUrl: '', tokenUrl: /t", Some("/t")),
        ("tokenUrl: /c", None),
    ] {
        let flows =
            format!("{{clientCredentials: {{tokenUrl: /c}}, authorizationCode: {{{flow}}}}}");
        let api = from_text(&format!(
            "openapi: 3.0.3\npaths: {{/a: {{get: {{}}}}}}\ncomponents: {{securitySchemes: {{o: {{type: oauth2, flows: {flows}}}}}}}"
        ));
        let (token_url, refresh_url) = (Some("/c".into()), expected.map(Into::into));
        let SchemeKind::OAuth2 { token_url: token, refresh_url: refresh, .. } =
            api.security_schemes[0].kind.clone()
        else {
            panic!()
        };
        assert_eq!((token, refresh), (token_url, refresh_url));
    }
}
