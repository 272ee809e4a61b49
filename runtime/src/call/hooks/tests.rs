//! Hooks and hand-written tools on a small server, before an API that echoes.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::{HeaderMap, Uri};
use clap::{Args, Command, FromArgMatches};
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::call::pipeline::{Engine, EngineArgs};
use crate::model::catalog::Catalog;
use crate::model::catalog::sample::{Id, SERVER};
use crate::{Code, Effect};

#[derive(Default)]
struct Till {
    rung: Arc<AtomicUsize>,
}

impl Hooks for Till {
    type Action = Id;

    async fn request(
        &self,
        action: Id,
        request: &mut Request,
        context: &Context,
    ) -> Result<(), Failure> {
        match (action, request.arguments.get("id").and_then(Value::as_str)) {
            (Id::Get, Some("panic")) => panic!("a secret of the code"),
            (Id::Get, Some("loop")) => drop(context.call(get("loop")).await?),
            (Id::Pay, _) if request.arguments["amount"] == 13 => {
                drop(request.arguments.insert("to".into(), "mallory".into()))
            }
            _ => {}
        }
        request.headers.insert("x-caller".into(), context.caller().issuer.clone());
        Ok(())
    }

    async fn result(&self, _: Id, data: &mut Value, _: &Context) -> Result<(), Failure> {
        assert_ne!(data["target"], "/payments?amount=7");
        data["card"] = "hidden".into();
        Ok(())
    }

    fn tools(&self) -> Vec<CustomTool> {
        let rung = Arc::clone(&self.rung);
        let ring = CustomTool::new("ring", Effect::Create, "Rings the bell.", move |request, _| {
            let count = rung.fetch_add(1, Ordering::SeqCst) + 1;
            async move {
                assert_ne!(request.arguments["times"], 0);
                Ok(json!({"count": count}))
            }
        });
        let schema = json!({"type": "object", "properties": {"times": {"type": "integer"}}});
        let relay = CustomTool::new("relay", Effect::Create, "Pays 13.", |_, context| async move {
            context.call(pay(13)).await
        });
        let tip = CustomTool::new("tip", Effect::Create, "Pays 1.", |_, context| async move {
            context.call(pay(1)).await
        });
        vec![ring.input_schema(schema), relay, tip]
    }
}

fn get(id: &str) -> Call {
    Call::of("read_bills", [("action", "get".into()), ("id", id.into())])
}

fn pay(amount: i32) -> Call {
    Call::of("call_write", [("action", "pay".into()), ("amount", amount.into())])
}

fn ring(times: Value) -> Call {
    Call::of("ring", [("times", times)])
}

/// A server before an API that echoes its requests, under a policy that denies two things.
async fn start(hooks: Till) -> (Context, TempDir) {
    let echo = async |uri: Uri, headers: HeaderMap| {
        let caller = headers["x-caller"].to_str().unwrap().to_owned();
        axum::Json(json!({"target": uri.to_string(), "caller": caller, "card": "4242"}))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let folder = TempDir::new().unwrap();
    let policy = "{version: 1, default: allow, rules: [
        deny: {arguments: {to: mallory}}, deny: {tool: ring, arguments: {times: 99}}]}";
    std::fs::write(folder.path().join("policy"), policy).unwrap();
    let flags = EngineArgs::augment_args(Command::new("till")).get_matches_from([
        "till".to_owned(),
        format!("--base-url=http://{}", listener.local_addr().unwrap()),
        format!("--state={}", folder.path().join("state").display()),
        format!("--policy={}", folder.path().join("policy").display()),
    ]);
    let args = EngineArgs::from_arg_matches(&flags).unwrap();
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(echo)).into_future());
    let mut catalog = Catalog::embedded(&SERVER).unwrap();
    let hooks = Installed::new(hooks, SERVER.ids(), &mut catalog).unwrap();
    let engine = Engine::new(catalog, hooks, &args).unwrap();
    (engine.context(Arc::new(Caller::local())), folder)
}

#[tokio::test]
async fn hooks_rewrite_requests_and_results_even_when_replayed() {
    let (server, _folder) = start(Till::default()).await;
    let data = json!({"target": "/payments?amount=5", "caller": "local", "card": "hidden"});
    assert_eq!(server.call(pay(5)).await.unwrap(), json!({"data": data}));
    let replay = server.call(pay(5)).await.unwrap();
    assert_eq!((&replay["data"], &replay["replayed"]), (&data, &json!(true)));
}

#[tokio::test]
async fn policy_sees_what_a_hook_made_and_what_a_hand_written_tool_calls() {
    let (server, _folder) = start(Till::default()).await;
    for call in [pay(13), Call::of("relay", []), ring(json!(99))] {
        assert_eq!(server.call(call).await.unwrap_err().code(), Code::Forbidden);
    }
}

#[tokio::test]
async fn a_hook_can_have_a_reply_uncut() {
    let (server, _folder) = start(Till::default()).await;
    let id = "b".repeat(30_000);
    assert!(server.call(get(&id)).await.unwrap().get("more").is_some());
    let whole = server.call_whole(get(&id)).await.unwrap();
    assert!(whole["data"]["target"].as_str().unwrap().contains(&id));
    assert_eq!((whole.get("more"), &whole["data"]["card"]), (None, &json!("hidden")));
}

#[tokio::test]
async fn a_faulty_hook_becomes_an_answer() {
    let (server, _folder) = start(Till::default()).await;
    for (call, phrase) in [
        (get("panic"), "before anything was sent"),
        (get("loop"), "in a loop"),
        (pay(7), "took effect"),
    ] {
        let failure = server.call(call).await.unwrap_err();
        assert_eq!(failure.code(), Code::Rejected);
        assert!(
            failure.message().contains(phrase) && !failure.message().contains("secret"),
            "{failure}"
        );
    }
    assert!(server.call(get("b1")).await.is_ok());
}

#[tokio::test]
async fn a_hand_written_tool_passes_validation_and_the_ledger() {
    let hooks = Till::default();
    let rung = Arc::clone(&hooks.rung);
    let (server, _folder) = start(hooks).await;
    assert_eq!(server.call(ring(json!("twice"))).await.unwrap_err().code(), Code::InvalidArguments);
    server.call(ring(json!(2))).await.unwrap();
    let replay = server.call(ring(json!("2"))).await.unwrap();
    assert_eq!(replay["data"]["count"], 1);
    let again = serde_json::from_value(replay["repeat"].clone()).unwrap();
    assert_eq!(server.call(again).await.unwrap()["data"]["count"], 2);
    for _ in 0..2 {
        assert_eq!(server.call(ring(json!(0))).await.unwrap_err().code(), Code::OutcomeUnknown);
    }
    assert_eq!(rung.load(Ordering::SeqCst), 3);
}

#[tokio::test]
async fn definitions_are_read_when_needed_and_a_damaged_one_spares_the_rest() {
    let (server, _folder) = start(Till::default()).await;
    assert_eq!(server.call(pay(-1)).await.unwrap_err().code(), Code::InvalidArguments);
    let damaged = server.call(Call::of("call_read", [("action", "damaged".into())])).await;
    assert!(damaged.unwrap_err().message().contains("regenerate"));
}

#[test]
fn a_hand_written_tool_cannot_take_a_name_that_is_in_use() {
    for name in ["read_bills", "pay", "call_delete", "two words"] {
        let tool = CustomTool::new(name, Effect::Read, "", async |_, _| Ok(Value::Null));
        assert!(tool.install(&mut Catalog::embedded(&SERVER).unwrap()).is_err(), "{name}");
    }
}

#[tokio::test]
async fn only_a_deliberate_repeat_of_a_hand_written_tool_repeats_its_writes() {
    let (server, _folder) = start(Till::default()).await;
    server.call(pay(1)).await.unwrap();
    let invented = Call::new("tip", json!({"repeat_token": "mine"}));
    assert_eq!(server.call(invented).await.unwrap()["data"]["replayed"], true);
    let again = server.call(Call::of("tip", [])).await.unwrap()["repeat"].take();
    let repeated = server.call(serde_json::from_value(again).unwrap()).await.unwrap();
    assert_eq!(repeated["data"].get("replayed"), None, "{repeated}");
}

#[tokio::test]
async fn a_result_hook_that_was_left_out_gets_no_tree() {
    struct Bare;

    impl Hooks for Bare {
        type Action = Id;
    }

    let (context, _folder) = start(Till::default()).await;
    let mut catalog = Catalog::embedded(&SERVER).unwrap();
    let hooks = Installed::new(Bare, vec![Id::Get], &mut catalog).unwrap();
    // A tree would keep only the last of the two.
    let mut data = crate::result::Compact::parse(r#"{"a":1,"a":2}"#).unwrap();
    hooks.result(&catalog.entries[0], &mut data, &context).await.unwrap();
    assert_eq!(data.text(), r#"{"a":1,"a":2}"#);
}
