//! An old and a new surface for every rule.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::schemas::Schemas;
use super::*;
use crate::document::Document;
use crate::map::{self, Lock};
use crate::spec;

/// A spec and its map, parted by `---`. Each pair edits this text.
pub const BASE: &str = r#"
openapi: 3.1.0
info: {title: Shop}
servers: [{url: "https://shop.example"}]
security: [{key: []}]
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
    spare: {type: http, scheme: basic}
  schemas:
    Line: {type: object, properties: {sku: {type: string}, parts: {type: array, items: {$ref: '#/components/schemas/Line'}}}}
paths:
  /orders:
    get:
      summary: List orders
      responses: {200: {content: {application/json: {schema: {properties: {orders: {items: {properties: {id: {type: integer}, due: {}}}}, pages: {}}}}}}}
      parameters:
        - {in: query, name: state, schema: {type: string, enum: [open, closed]}}
        - {in: query, name: size, schema: {type: integer, maximum: 50}}
        - {in: query, name: tags, schema: {type: array, items: {type: string, pattern: a}}}
    post:
      summary: Place an order
      parameters: [{in: query, name: force, schema: {type: boolean}}, {in: query, name: debug, schema: {type: string}}]
      requestBody:
        required: true
        content: {application/json: {schema: {required: [note], properties: {note: {type: string}, line: {$ref: '#/components/schemas/Line'}}}}}
  /orders/{id}: {get: {}, delete: {}}
  /users/{user}/orders: {get: {}}
  /orders.csv: {get: {}}
  /taxes: {get: {security: [{key: []}, {spare: []}]}}
---
spec: a
tools:
  look:
    description: Find orders.
    actions:
      list: [GET /orders]
      get: {operation: "GET /orders/{id}", aliases: [fetch]}
      open: {steps: {find: {operation: GET /orders.csv, if: 1 < 2}}}
      export: {by: format, cases: {csv: GET /orders.csv}}
  write:
    actions:
      place: {operation: POST /orders, arguments: {force: {pin: false}, debug: {hide: true}}}
on_demand:
  taxes: GET /taxes
"#;

type Edits = &'static [(&'static str, &'static str)];

/// A rule, the edits that cause it, and the rule that undoing them causes.
const PAIRS: &[(Rule, Edits, Rule)] = {
    use Rule::*;
    &[
        (
            ToolAdded,
            &[("on_demand:", "  drop: {actions: {it: \"DELETE /orders/{id}\"}}\non_demand:")],
            ToolRemoved,
        ),
        (ReplyFieldRemoved, &[(", due: {}", "")], ReplyFieldAdded),
        (NamedFieldRemoved, &[("{orders: {items", "{rows: {items")], ReplyFieldRemoved),
        (ReplyTypeChanged, &[("id: {type: integer}", "id: {type: string}")], ReplyTypeChanged),
        (ReadChanged, &[("POST /orders,", "POST /orders, merge: GET /taxes,")], MergeRemoved),
        (
            ReadChanged,
            &[("{force:", "{note: {lookup: {operation: GET /taxes}}, force:")],
            LookupRemoved,
        ),
        (
            EncodingChanged,
            &[("aliases: [fetch]", "aliases: [fetch], decode: [note]")],
            EncodingChanged,
        ),
        (ToolRenamed, &[("  look:", "  find:")], ToolRenamed),
        (ToolAliased, &[("  look:", "  find:\n    aliases: [look]")], ToolRenamed),
        (BuiltinRemoved, &[("  taxes: GET /taxes", "")], ToolAdded),
        (
            AnnotationRelaxed,
            &[("POST /orders,", "POST /orders, convergent: true,")],
            AnnotationTightened,
        ),
        (ActionAdded, &[("on_demand:", "on_demand:\n  drop: DELETE /orders/{id}")], ActionRemoved),
        (ActionRenamed, &[("list: [", "all: [")], ActionRenamed),
        (
            ActionAliased,
            &[("list: [GET /orders]", "all: {operation: GET /orders, aliases: [list]}")],
            ActionRenamed,
        ),
        (
            ActionMoved,
            &[("list: [GET /orders]", ""), ("on_demand:", "on_demand:\n  list: GET /orders")],
            ActionMoved,
        ),
        (AliasAdded, &[("[fetch]", "[fetch, show]")], AliasRemoved),
        (DiscoveryChanged, &[("[fetch]", "[fetch], keywords: [view]")], DiscoveryChanged),
        (
            DiscoveryChanged,
            &[("taxes: GET /taxes", "taxes: {operation: GET /taxes, named: true}")],
            DiscoveryChanged,
        ),
        (CaseChanged, &[("csv: GET", "sheet: GET")], CaseChanged),
        (
            OperationAdded,
            &[("[GET /orders]", "[GET /orders, \"GET /users/{user}/orders\"]")],
            OperationRemoved,
        ),
        (OperationMoved, &[("/taxes", "/v2/taxes")], OperationMoved),
        (
            DeprecationChanged,
            &[("summary: List", "deprecated: true\n      summary: List")],
            DeprecationChanged,
        ),
        (EffectRaised, &[("POST /orders,", "POST /orders, effect: update,")], EffectLowered),
        (RequestChanged, &[("name: tags,", "name: tags, explode: false,")], RequestChanged),
        (StepsChanged, &[("if: 1 < 2", "if: 1 < 3")], StepsChanged),
        (RepeatsChanged, &[("POST /orders,", "POST /orders, window: 1m,")], RepeatsChanged),
        (ResultChanged, &[("aliases: [fetch]", "aliases: [fetch], fields: [id]")], ResultChanged),
        (
            ArgumentAdded,
            &[(
                "        - {in: query, name: size",
                "        - {in: query, name: q}\n        - {in: query, name: size",
            )],
            ArgumentRemoved,
        ),
        (
            ArgumentAdded,
            &[("{sku: {type: string},", "{sku: {type: string}, gift: {type: boolean},")],
            ArgumentRemoved,
        ),
        (
            ArgumentRenamed,
            &[("debug: {hide: true}", "debug: {hide: true}, note: {name: remark}")],
            ArgumentRenamed,
        ),
        (ArgumentRequired, &[("name: size,", "name: size, required: true,")], ArgumentOptional),
        (
            ArgumentRequired,
            &[("Line: {type: object,", "Line: {type: object, required: [sku],")],
            ArgumentOptional,
        ),
        (ArgumentMoved, &[("in: query, name: size", "in: header, name: size")], ArgumentMoved),
        (ArgumentRevealed, &[(", debug: {hide: true}", "")], ArgumentHidden),
        (PinLifted, &[("force: {pin: false}, ", "")], PinAdded),
        (PinChanged, &[("pin: false", "pin_env: FORCE")], PinChanged),
        (DefaultChanged, &[("maximum: 50", "maximum: 50, default: 5")], DefaultChanged),
        (EnumNarrowed, &[("[open, closed]", "[open]")], EnumWidened),
        (EnumLifted, &[(", enum: [open, closed]", "")], EnumNarrowed),
        (TypeWidened, &[("type: integer", "type: number")], TypeNarrowed),
        (ConstraintTightened, &[("maximum: 50", "maximum: 20")], ConstraintLoosened),
        (ConstraintChanged, &[("pattern: a", "pattern: b")], ConstraintChanged),
        (CredentialRequired, &[("[{key: []}, {spare: []}]", "[{spare: []}]")], SecurityChanged),
        (CredentialChanged, &[("name: X-Key", "name: X-Token")], CredentialChanged),
        (
            CredentialRemoved,
            &[(", {spare: []}", ""), ("    spare: {type: http, scheme: basic}\n", "")],
            CredentialAdded,
        ),
        (ServerChanged, &[("shop.example", "other.example")], ServerChanged),
        (DescriptionChanged, &[("Find orders.", "Find all orders.")], TokensChanged),
        (
            ListingChanged,
            &[("debug: {hide: true}", "debug: {hide: true}, line: {listed: false}")],
            ListingChanged,
        ),
    ]
};

pub fn surface(edits: &[(&str, &str)]) -> Surface {
    version(edits).0
}

fn version(edits: &[(&str, &str)]) -> (Surface, Api) {
    let text = edits.iter().fold(BASE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    let (spec, map) = text.split_once("---").unwrap();
    let (map, _) = map::read(Document::parse("map", map.as_bytes()).unwrap()).unwrap();
    let api = spec::from_text(spec);
    (fold::fold(&api, &map, &Lock::default()).unwrap().surface, api)
}

fn compare(old: &Surface, new: &Surface) -> Vec<Change> {
    super::compare(old, new, None)
}

/// The changes must include `rule`, and be breaking only if it is.
fn check(old: &(Surface, Api), new: &(Surface, Api), rule: Rule) {
    let changes = super::compare(&old.0, &new.0, Some([&old.1, &new.1]));
    assert!(changes.iter().any(|change| change.rule == rule), "no {rule:?} in {changes:#?}");
    let is_breaking = changes.iter().any(|change| change.severity == Severity::Breaking);
    // These two only ever come with the loss of something else.
    let is_symptom = matches!(rule, Rule::BuiltinRemoved | Rule::CredentialRemoved);
    assert_eq!(
        is_breaking,
        rule.severity() == Severity::Breaking || is_symptom,
        "{rule:?}: {changes:#?}"
    );
}

#[test]
fn each_pair_shows_its_rule_and_each_surface_equals_itself() {
    let base = version(&[]);
    for (forward, edits, backward) in PAIRS {
        let edited = version(edits);
        check(&base, &edited, *forward);
        check(&edited, &base, *backward);
        assert_eq!(super::compare(&edited.0, &edited.0, Some([&edited.1; 2])), []);
    }
}

#[test]
fn each_rule_has_a_pair_and_a_row_in_the_manual() {
    let covered: BTreeSet<Rule> =
        PAIRS.iter().flat_map(|(forward, _, backward)| [*forward, *backward]).collect();
    assert_eq!(Vec::from_iter(covered), Rule::ALL);

    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/changes.md")).unwrap();
    for rule in Rule::ALL {
        let row = format!("| `{}` | {} |", rule.name(), json!(rule.severity()).as_str().unwrap());
        assert!(manual.contains(&row), "docs/changes.md lacks {row}");
    }
}

#[test]
fn power_is_gained_by_new_writes_and_lifted_pins_but_not_by_new_reads() {
    let gains = |edits: Edits| {
        compare(&surface(&[]), &surface(edits)).iter().any(|change| change.gains_power)
    };
    assert!(gains(&[("on_demand:", "on_demand:\n  drop: DELETE /orders/{id}")]));
    assert!(gains(&[("force: {pin: false}, ", "")]));
    assert!(!gains(&[("on_demand:", "on_demand:\n  theirs: GET /users/{user}/orders")]));
}

#[test]
fn order_is_no_change() {
    let reordered = surface(&[
        ("[open, closed]", "[closed, open]"),
        ("{get: {}, delete: {}}", "{delete: {}, get: {}}"),
        ("[{key: []}, {spare: []}]", "[{spare: []}, {key: []}]"),
        ("        - {in: query, name: size, schema: {type: integer, maximum: 50}}\n", ""),
        (
            "      parameters:\n",
            "      parameters:\n        - {in: query, name: size, schema: {maximum: 50, type: integer}}\n",
        ),
    ]);
    assert_eq!(compare(&surface(&[]), &reordered), []);

    let [one, other] = ["a: {}, b: {}", "b: {}, a: {}"].map(|properties| {
        let body = format!("required: [a, b], properties: {{{properties},");
        surface(&[("required: [note], properties: {", &body)])
    });
    assert_eq!(compare(&one, &other), []);
}

#[test]
fn a_change_in_a_recursive_schema_is_told_once_by_its_shortest_path() {
    let changes =
        compare(&surface(&[]), &surface(&[("sku: {type: string}", "sku: {type: integer}")]));
    let narrowed = changes.iter().filter(|change| change.rule == Rule::TypeNarrowed);
    assert_eq!(
        narrowed.map(|it| it.subject.argument.as_deref()).collect::<Vec<_>>(),
        [Some("line.sku")]
    );
}

#[test]
fn alternatives_are_matched_by_what_they_take() {
    let breaks = |old: Value, new: Value| {
        let (none, mut found) = (Default::default(), Findings::default());
        Schemas::new(&none, &none).compare("a", &old, &new, &mut found);
        found.changes.iter().any(|change| change.severity == Severity::Breaking)
    };
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let either = json!({"oneOf": [text, number]});
    assert!(!breaks(text.clone(), either.clone()));
    assert!(breaks(either.clone(), text.clone()));
    assert!(!breaks(either.clone(), json!({"anyOf": [number, text]})));
    assert!(!breaks(either.clone(), json!({"type": ["string", "integer"]})));
    assert!(!breaks(json!({"type": ["string", "integer"]}), either.clone()));
    assert!(breaks(either, json!({"oneOf": [{"type": "string", "maxLength": 3}, number]})));
    assert!(breaks(
        json!({"type": "object"}),
        json!({"type": "object", "additionalProperties": false})
    ));
}
