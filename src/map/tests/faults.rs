//! What is said about a faulty map.

use super::document;
use crate::diagnostic::Diagnostic;
use crate::map::read;

pub fn problems(text: &str) -> Vec<Diagnostic> {
    read(document(text)).map(drop).expect_err(text).diagnostics().to_vec()
}

/// The last line of `body` must be the only fault, with this rule and these words.
#[track_caller]
fn check(body: &str, rule: &str, words: &str) {
    let text = format!("version: 1\nspec: shop.yaml\n{body}");
    let found = problems(&text);
    let [problem] = found.as_slice() else { panic!("{found:#?}") };
    assert_eq!(problem.rule, rule, "{problem}");
    assert!(problem.remedy.is_some() && problem.to_string().contains(words), "{problem}");
    assert_eq!(problem.location.as_ref().unwrap().line, Some(text.lines().count()), "{problem}");
}

#[test]
fn an_unknown_key_gets_the_nearest_valid_one() {
    check("on-demand: {}", "unknown-key", "did you mean `on_demand`?");
    check("budget: {max_tools: 3}", "unknown-key", "did you mean `tools`?");
    check("tools:\n  a:\n    action: {get: GET /a}", "unknown-key", "did you mean `actions`?");
    check("on_demand:\n  a:\n    opertion: GET /a", "unknown-key", "did you mean `operation`?");
    check("defaults: {arguments: {a: {desc: x}}}", "unknown-key", "did you mean `description`?");
    check("budget: {colour: red}", "unknown-key", "the keys here are tools, tokens");
    check("defaults: {arguments: {a: {description: big, green}}}", "unknown-key", "quote");
}

#[test]
fn a_wrong_value_gets_the_right_form() {
    check("defaults: {effect: write}", "invalid-value", "read, create, update, delete");
    check("defaults: {window: soon}", "invalid-value", "`10m`");
    check("defaults: {window: 99999999999999999d}", "invalid-value", "`10m`");
    check("defaults: {max_bytes: -1}", "invalid-value", "above zero");
    check("defaults: {idempotency_key: true}", "invalid-value", "header:Idempotency-Key");
    check("defaults: {arguments: {a: {pin_env: $OWNER}}}", "invalid-value", "without `$`");
    check("defaults:\n  arguments:\n    a:\n      pin:", "invalid-value", "`null`");
    check("defaults: {arguments: {nullable: {pin: }}}", "invalid-value", "`null`");
    check("defaults: {arguments: {force: false}}", "invalid-value", "{pin: …}");
    check("on_demand: {a: /orders}", "invalid-value", "`GET /orders`");
    check("headers: {X-A: \"a\\nb\"}", "invalid-value", "one line");
    check("exclude: {tag: admin}", "invalid-pattern", "tag:admin");
    check("tools: {a: {actions: {b: GET /b}, not_for: {c: this, that}}}", "invalid-value", "comma");
}

#[test]
fn an_action_says_what_it_runs_in_one_way() {
    check("on_demand: {a: []}", "invalid-action", "names no operation");
    check("on_demand: {a: {effect: read}}", "invalid-action", "`operation`");
    check("on_demand: {a: {cases: {b: GET /b}}}", "invalid-action", "both `by` and `cases`");
    check("tools: {a: {actions: {b: {operation: GET /b, named: true}}}}", "invalid-action", "move");
    check("tools: {a: {description: Empty.}}", "missing-key", "no actions");
}

#[test]
fn nothing_is_lost_in_silence() {
    check("on_demand:\n  get: GET /a\n  get: GET /b", "duplicate-key", "rename one");
    check("on_demand:\n  a: GET /a\n  b: get /a", "duplicate-operation", "`on_demand.a` on line 4");
    check("defaults: {arguments: {a: {pin: 1, pin_env: A}}}", "conflicting-settings", "keep one");
    check("defaults: {arguments: {a: {pin: 1, default: 2}}}", "conflicting-settings", "default");
}

#[test]
fn names_are_those_that_hosts_accept() {
    check("tools: {call_read: {actions: {a: GET /a}}}", "reserved-name", "built-in");
    check("tools: {Read Orders: {actions: {a: GET /a}}}", "invalid-name", "`read_orders`");
    check("on_demand: {a.b: GET /a}", "invalid-name", "`a_b`");
    check("defaults: {arguments: {a: {name: action}}}", "reserved-name", "picks");
}

#[test]
fn every_problem_is_reported_in_the_order_of_the_file() {
    let found = problems("version: 1\nnmae: x\non_demand: {a: /a}\nbudget: {tools: 0}");
    let lines: Vec<_> = (found.iter())
        .map(|problem| (problem.rule, problem.location.as_ref().unwrap().line.unwrap_or(1)))
        .collect();
    assert_eq!(
        lines,
        [("missing-key", 1), ("unknown-key", 2), ("invalid-value", 3), ("invalid-value", 4)]
    );
}

#[test]
fn a_newer_map_gets_one_message_and_an_unversioned_one_a_warning() {
    let found = problems("version: 2\nspec: a\nnovelty: 1");
    assert_eq!(
        found.iter().map(|problem| problem.rule).collect::<Vec<_>>(),
        ["unsupported-version"]
    );
    let (_, warnings) = read(document("spec: a")).unwrap();
    assert_eq!(warnings[0].rule, "missing-version");
}
