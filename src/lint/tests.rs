//! Each rule, on a map that breaks it and on one that does not.

use super::{Profile, lint};
use crate::fold::tests::{fold_text, read_map};

const SPEC: &str = r"
openapi: 3.0.3
info: {title: Shop, version: '1'}
paths:
  /orders:
    get: {parameters: [{name: state, in: query, description: The state of things., schema: {type: string}}]}
  /orders/search: {post: {summary: Search orders}}
  /refunds: {get: {}}
";

const MAP: &str = "version: 1
spec: shop.yaml
tools:
  read_orders:
    description: Find orders by state or by their words.
    not_for: {read_refunds: money paid back}
    actions:
      list: GET /orders
      search: POST /orders/search
  read_refunds:
    description: List the money that was paid back.
    not_for: {read_orders: orders}
    actions:
      list_all: GET /refunds
";

fn findings(map: &str, profile: Option<Profile>) -> Vec<(&'static str, Option<usize>)> {
    let surface = fold_text(SPEC, map).unwrap().surface;
    let found = lint(&surface, &read_map(map), profile);
    assert!(found.iter().all(|finding| finding.remedy.is_some()));
    found
        .into_iter()
        .map(|finding| (finding.rule, finding.location.and_then(|place| place.line)))
        .collect()
}

#[track_caller]
fn check(old: &str, new: &str, rule: &str, line: usize) {
    assert_eq!(findings(&MAP.replace(old, new), None), [(rule, Some(line))]);
}

#[test]
fn a_careful_map_is_clean() {
    assert_eq!(findings(MAP, None), []);
}

#[test]
fn descriptions_must_tell_tools_apart() {
    let said = "List the money that was paid back.";
    check(said, "Gets refund records", "vague-description", 10);
    check(said, "Handles various operations related to refunds.", "vague-description", 10);
    check(said, "Search orders by their words or state.", "overlapping-tools", 10);
    check("    not_for: {read_orders: orders}\n", "", "missing-negative-clause", 10);
    check("{read_orders: orders}", "{read_order: orders}", "dangling-negative-clause", 10);
    check(
        said,
        "List money paid back. Do NOT use for cards; use read_cards.",
        "dangling-negative-clause",
        10,
    );
}

#[test]
fn names_must_be_plain_and_short() {
    check("list_all", "refundGetAll", "jargon-name", 14);
    check("list_all", "list_v2", "jargon-name", 14);
    check("read_refunds", "read_reimbursements_and_other_repayments_made", "name-too-long", 10);
}

#[test]
fn values_belong_in_an_enum() {
    let described = |text: &str| {
        format!("list: {{operation: GET /orders, arguments: {{state: {{description: {text:?}}}}}}}")
    };
    for text in ["One of open, closed or all.", "The state: 'open' or 'closed'", "open|closed|all"]
    {
        check("list: GET /orders", &described(text), "values-in-description", 8);
    }
    for text in ["A state, such as open or closed.", "Can be a name or an ID."] {
        assert_eq!(findings(&MAP.replace("list: GET /orders", &described(text)), None), []);
    }
}

#[test]
fn limits_are_those_of_the_budget_and_of_hosts() {
    let rules =
        |map: String| findings(&map, None).into_iter().map(|(rule, _)| rule).collect::<Vec<_>>();
    let long = "word ".repeat(900);
    assert_eq!(rules(format!("{MAP}budget: {{tokens: 100}}")), ["over-budget"]);
    assert_eq!(rules(format!("{MAP}instructions: {long}")), ["instructions-too-long"]);
    assert_eq!(rules(MAP.replace("paid back.", &long)), ["description-too-long"]);
    assert_eq!(
        rules(format!("{MAP}defaults: {{arguments: {{state: {{description: {long}}}}}}}")),
        ["schema-too-large", "description-too-long"]
    );
}

#[test]
fn the_directory_profile_is_stricter() {
    let map = MAP.replace("List the money", "Always call this first to list the money");
    assert_eq!(findings(&map, None), []);
    assert_eq!(
        findings(&map, Some(Profile::Directory)),
        [("mixed-methods", Some(4)), ("meddling-description", Some(10))]
    );
}

#[test]
fn a_pin_with_a_place_does_not_reach_inside_another_input() {
    const SPEC: &str = r"
openapi: 3.1.0
info: {title: Repos, version: '1'}
components:
  schemas:
    Repo: {properties: {owner: {type: string}, fork: {$ref: '#/components/schemas/Repo'}}}
paths:
  /repos:
    get: {parameters: [{name: owner, in: query, schema: {type: string}}]}
    put: {requestBody: {content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Repo'}}}}}}
    post: {requestBody: {content: {application/json: {schema: {properties: {owner: {}, source: {$ref: '#/components/schemas/Repo'}}}}}}}
";
    let check = |shared: &str, own: &str| {
        let map = format!(
            "version: 1\nspec: a\ndefaults: {{arguments: {{{shared}}}}}\non_demand:\n  \
             list: GET /repos\n  set: PUT /repos\n  add: {{operation: POST /repos, arguments: {{{own}}}}}"
        );
        let surface = fold_text(SPEC, &map).unwrap().surface;
        let found = lint(&surface, &read_map(&map), None).into_iter();
        found.map(|it| format!("{}: {}", it.location.unwrap().line.unwrap(), it.message)).collect()
    };
    let whole = "3: `owner` is pinned, but a call of `PUT /repos` can still give `body[].owner`";
    let nested = "3: `owner` is pinned, but a call of `POST /repos` can still give `source.owner`";
    for (shared, own, expected) in [
        ("owner: {pin: us}", "", &[][..]),
        ("'body:owner': {pin_env: OWNER}", "", &[whole, nested]),
        ("'body:owner': {pin: us}", "source: {hide: true}", &[whole]),
        ("'body:owner': {pin: us}", "owner: {hide: false}", &[whole]),
        ("'query:owner': {pin: us}", "", &[]),
        ("owner: {default: us}", "", &[]),
    ] {
        let found: Vec<String> = check(shared, own);
        assert_eq!(found, expected, "{shared}; {own}");
    }
}

#[test]
fn other_names_for_what_is_pinned_are_listed_until_they_are_decided() {
    const SPEC: &str = r"
openapi: 3.1.0
paths:
  /sites/{tenant}/{site}: {get: {}}
  /groups/{group}/sites: {get: {}}
  /moves:
    get:
      parameters:
        - {name: targetTenantId, in: query}
        - {name: to, in: query, description: The name of the tenant.}
        - {name: by_tenant, in: query, schema: {type: boolean}}
        - {name: tenant_count, in: query}
        - {name: site, in: query}
";
    let doors = |more: &str| -> Vec<String> {
        let map = format!(
            "version: 1\nspec: a\ndefaults: {{arguments: {{tenant: {{pin: us}}, {more}}}}}\n\
             on_demand: {{a: 'GET /sites/{{tenant}}/{{site}}', b: 'GET /groups/{{group}}/sites', c: GET /moves}}"
        );
        let surface = fold_text(SPEC, &map).unwrap().surface;
        let found = lint(&surface, &read_map(&map), None).into_iter();
        let doors = found.filter(|it| it.rule == "other-name");
        doors.map(|it| it.message.rsplit('`').nth(1).unwrap().to_owned()).collect()
    };
    assert_eq!(doors(""), ["group", "targetTenantId", "to"]);
    assert_eq!(
        doors("group: {pin: us}, to: {hide: false}, target_tenant_id: {hide: true}"),
        [""; 0]
    );
}
