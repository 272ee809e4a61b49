//! `toolfold trace`.

use serde_json::{Value, json};

use crate::support::{Api, Ran, Scratch};

fn plays(scene: &Value) -> Vec<String> {
    let line = |it: &Value| {
        let outcomes = it["outcomes"].as_array().unwrap().iter();
        let outcomes: Vec<_> = outcomes.map(|it| it.as_str().unwrap()).collect();
        let asked = if it["confirmed"] == true { "asked " } else { "" };
        format!("{asked}{} {}/{}", outcomes.join(","), it["side_effects"], it["requests"])
    };
    scene["plays"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn no_host_makes_a_write_happen_twice() {
    let trace = Scratch::with_example("notes").run("trace toolfold.yaml --format json", 0).json();
    let [read, create, delete] = [0, 1, 2].map(|at| plays(&trace["scenes"][at]));
    assert_eq!(read, ["lost,ok 0/2", "lost,ok 0/2", "lost 0/1", "ok 0/2", "ok 0/2", "ok 0/2"]);
    assert_eq!(
        create,
        [
            "asked lost 1/1",
            "lost,replayed 1/1",
            "lost 1/1",
            "asked outcome_unknown 1/1",
            "outcome_unknown,outcome_unknown,outcome_unknown 1/1",
            "outcome_unknown 1/1",
        ]
    );
    assert!(delete[0].starts_with("asked lost,"), "{delete:?}");
    assert!(delete.iter().all(|play| play.contains(" 1/")), "{delete:?}");
}

#[test]
fn a_given_call_is_followed_through_every_hop() {
    let scratch = Scratch::with_example("shop");
    let ran = scratch.run("trace toolfold.yaml write_orders action=charge order_id=7 amount=5", 0);
    ran.says(&[
        "tools/list",
        "host → provider",
        "POST /charges",
        "idempotency-key: ",
        "Side effects",
    ]);
    scratch.run("trace toolfold.yaml write_orders action=charge", 2).says(&["amount"]);
}

#[test]
fn nothing_of_the_users_is_touched() {
    let (scratch, real) = (Scratch::new(), Api::always(200, json!({})));
    let flow =
        json!({"clientCredentials": {"tokenUrl": format!("{}/token", real.url), "scopes": {}}});
    let spec = json!({
        "openapi": "3.0.3",
        "info": {"title": "Vault", "version": "1"},
        "servers": [{"url": real.url}],
        "security": [{"oauth": []}],
        "components": {"securitySchemes": {"oauth": {"type": "oauth2", "flows": flow}}},
        "paths": {"/keys": {"post": {"servers": [{"url": real.url}], "responses": {}}}},
    });
    scratch.write("spec.json", spec.to_string());
    let mut command = scratch.command("trace spec.json --format json");
    for name in ["VAULT_TOKEN", "VAULT_CLIENT_ID", "VAULT_CLIENT_SECRET"] {
        command.env(name, "the-real-secret");
    }
    command.env("TOOLFOLD_STATE", scratch.path("mine.db"));
    command.env("TOOLFOLD_AUDIT", scratch.path("mine.jsonl"));
    let ran = Ran::from(command.env("TOOLFOLD_PROXY", &real.url), 0);
    assert_eq!(ran.json()["hops"]["http"][0]["target"], "/keys");
    assert_eq!(ran.json()["skipped"], json!(["read", "delete"]));
    assert!(real.seen().is_empty() && !ran.stdout.contains("the-real-secret"));
    assert!(!scratch.path("mine.db").exists() && !scratch.path("mine.jsonl").exists());
}
