//! Verdicts of policies on one action, and the faults of a policy file.

use serde_json::{Value, json};

use super::*;
use crate::Caller;
use crate::model::catalog::sample::SERVER;
use crate::model::catalog::{Catalog, Target};

#[derive(Debug, PartialEq)]
enum Verdict {
    Runs,
    Asks,
    Denied,
}
use Verdict::*;

/// Hands `judge` the grants of a caller with these scopes, and the action `pay`.
fn under<T>(policy: &str, scopes: Option<&[&str]>, judge: impl FnOnce(&Grants, &Target) -> T) -> T {
    let catalog = Catalog::embedded(&SERVER).unwrap();
    let policy = file::parse(&format!("{{version: 1, {policy}}}"), &catalog).unwrap();
    let caller = Caller {
        issuer: "https://login.example".into(),
        subject: "ci-7".into(),
        scopes: scopes.map(|scopes| scopes.iter().map(|it| (*it).into()).collect()),
        ..Caller::default()
    };
    let grants = Grants::new(&catalog, &caller, Some(Ok(policy.into())), false);
    judge(&grants, &Target::new(&catalog, catalog.named("pay").unwrap(), 0).unwrap())
}

fn verdict(policy: &str, arguments: &Value) -> Verdict {
    under(policy, Some(&["write"]), |grants, pay| match grants.check(pay, arguments.as_object()) {
        Ok(Permission::Free) => Runs,
        Ok(Permission::Confirm(_)) => Asks,
        Err(_) => Denied,
    })
}

#[test]
fn deny_beats_confirm_beats_allow_and_confirm_grants_nothing() {
    for (policy, expected) in [
        ("default: allow", Runs),
        ("default: deny", Denied),
        ("default:\u{a0}allow, rules: [deny: {subject: ci-7\u{a0}}]", Denied),
        ("default: deny, rules: [confirm: {}]", Denied),
        ("default: deny, rules: [allow: {}, confirm: {effect: create}]", Asks),
        ("default: deny, rules: [allow: {}, confirm: {}, deny: {subject: ci-*}]", Denied),
        ("default: deny, rules: [allow: {subject: ci-*, issuer: other}]", Denied),
        ("default: deny, rules: [allow: {scope: [admin, write], tool: call_write}]", Runs),
        ("default: deny, rules: [allow: {operation: POST /pay*}]", Runs),
        ("default: allow, rules: [{deny: {}, unless: {scope: write}}]", Runs),
        ("default: allow, rules: [{deny: {}, unless: {scope: admin}}]", Denied),
    ] {
        assert_eq!(verdict(policy, &json!({})), expected, "{policy}");
    }
}

#[test]
fn a_doubtful_value_is_neither_granted_nor_let_past_a_denial() {
    // The verdicts when the condition allows, and when it denies.
    let (meets, misses, doubtful) = ((Runs, Denied), (Denied, Runs), (Denied, Denied));
    for (condition, value, expected) in [
        ("to: ann", json!("ann"), &meets),
        ("to: ann", json!("bob"), &misses),
        ("to: ann", json!(" ANN"), &doubtful),
        ("to: [ann, bob]", json!(["bob", "ann"]), &meets),
        ("to: ann", json!(["bob", "ann"]), &doubtful),
        ("to: ann", json!({"name": "ann"}), &doubtful),
        ("to: 5", json!("5"), &meets),
        ("to: 5", json!(5.0), &meets),
        ("to: 5", json!("05"), &doubtful),
        ("to: docs/*", json!("docs/a/b"), &meets),
        ("to: docs/*", json!("docs/../keys"), &doubtful),
        ("to: keys/*", json!("docs/../keys/a"), &doubtful),
        ("to: keys/*", json!("./keys/a"), &doubtful),
        ("to: keys/a", json!("/docs/..//keys/a"), &doubtful),
        ("to: keys/*", json!("docs/keys/a"), &misses),
        ("to: ann", json!("bob, ann"), &doubtful),
        ("to: true", json!(1), &doubtful),
        ("to: true", json!("no"), &misses),
        ("to.name: ann", json!({"Name": "ann"}), &doubtful),
        ("to.name: ann", json!({"name": "ann", "NAME": "bob"}), &doubtful),
        ("to: {above: 1, below: 9}", json!("5"), &meets),
        ("to: {above: 5}", json!(5), &misses),
        ("to: {above: 5}", json!("lots"), &doubtful),
        ("to.name: ann", json!([{"name": "ann"}]), &meets),
        ("to.name: ann", json!([{"name": "ann"}, {}]), &doubtful),
        ("to: {present: true}", json!([]), &meets),
        ("amount: {present: false}", json!(1), &meets),
        ("amount: {below: 9}", json!(1), &misses),
    ] {
        let judge = |default, kind| {
            let policy =
                format!("default: {default}, rules: [{kind}: {{arguments: {{{condition}}}}}]");
            verdict(&policy, &json!({"to": value}))
        };
        assert_eq!(
            &(judge("deny", "allow"), judge("allow", "deny")),
            expected,
            "{condition} on {value}"
        );
    }
}

#[test]
fn an_action_is_listed_if_some_arguments_would_let_it_run() {
    let shows = |policy| under(policy, None, |grants, pay| grants.shows(pay.entry));
    assert!(shows("default: deny, rules: [allow: {arguments: {to: ann}}]"));
    assert!(shows("default: allow, rules: [deny: {arguments: {to: ann}}]"));
    assert!(!shows("default: allow, rules: [deny: {action: pay}]"));
    assert!(!shows("default: deny, rules: [allow: {scope: write}]"));
}

#[cfg(feature = "http")]
#[test]
fn scopes_include_others_and_the_narrowest_missing_ones_are_named() {
    let policy = "default: deny, scopes: {admin: [write, money], write: read, read: read}, rules: [
        allow: {scope: read, effect: read}, allow: {scope: write},
        {deny: {action: pay}, unless: {scope: money}}]";
    let missing = |scopes| under(policy, scopes, |grants, pay| grants.missing_scopes(pay, None));
    assert_eq!(missing(Some(&["read"])), ["money", "write"]);
    assert_eq!(missing(Some(&["write"])), ["money"]);
    assert!(missing(Some(&["admin"])).is_empty() && missing(None).is_empty());
    assert!(under(policy, Some(&["admin"]), |grants, pay| grants.shows(pay.entry)));
}

#[test]
fn a_slip_in_the_file_is_refused_with_its_remedy() {
    let catalog = Catalog::embedded(&SERVER).unwrap();
    let rule = |rule: &str| format!("version: 1\ndefault: allow\nrules:\n  - {rule}\n");
    for (text, phrase) in [
        (String::new(), "version: 1"),
        ("version: 2\nnew: 1".into(), "only version 1"),
        ("version: 1".into(), "default"),
        (rule("deny: {efect: read}"), "line 4"),
        (rule("deny: {effect: remove}"), "delete"),
        (rule("deny:"), "exactly one"),
        (rule("allow: {subject: }"), "a value is missing"),
        (rule("allow: {subject: 12}"), "quotes"),
        (rule("deny: {action: pya}"), "line 4"),
        (rule("deny: {tool: read_bills, action: pay}"), "names no action"),
        (rule("deny: {arguments: {amont: 1}}"), "`amount`"),
        (rule("deny: {arguments: {amount: {over: 1}}}"), "above"),
    ] {
        let fault = file::parse(&text, &catalog).err().unwrap_or_default();
        assert!(fault.contains(phrase), "{text}\n{fault}");
    }
}
