//! The code on the manual's page about hooks, compiled against the shop's generated crate.

use toolfold_runtime::serde_json::{Value, json};
use toolfold_runtime::{Call, Code, Context, CustomTool, Effect, Failure, Request};

use self::tools::{Action, write_orders};

#[path = "../../generated/shop/src/tools/mod.rs"]
#[rustfmt::skip]
mod tools;

struct Hooks;

impl toolfold_runtime::Hooks for Hooks {
    type Action = Action;

    async fn request(
        &self,
        action: Action,
        request: &mut Request,
        context: &Context,
    ) -> Result<(), Failure> {
        if action == Action::WriteOrders(write_orders::Action::Create) {
            if request.get(write_orders::create::ITEMS)?.is_some_and(|items| items.len() > 20) {
                return Err(Failure::new(Code::Forbidden, "Large orders go through Sales."));
            }
            request.headers.insert("X-Placed-By".into(), context.caller().subject.clone());
        }
        Ok(())
    }

    async fn result(&self, _: Action, data: &mut Value, _: &Context) -> Result<(), Failure> {
        if let Some(record) = data.as_object_mut() {
            record.remove("internal_note");
        }
        Ok(())
    }

    fn tools(&self) -> Vec<CustomTool> {
        let reorder = CustomTool::new(
            "reorder",
            Effect::Create,
            "Place an earlier order again. Do NOT use for a new order; use write_orders.",
            |request, context| async move {
                let get = json!({"action": "get", "order_id": request.arguments["order_id"]});
                let old = context.call_whole(Call::new("read_orders", get)).await?["data"].take();
                let (customer, items) = (&old["customer_id"], &old["items"]);
                let create = json!({"action": "create", "customer_id": customer, "items": items});
                Ok(context.call(Call::new("write_orders", create)).await?["data"].take())
            },
        );
        vec![reorder.title("Reorder").input_schema(json!({
            "type": "object",
            "properties": {"order_id": {"type": "string"}},
            "required": ["order_id"],
        }))]
    }
}

/// The `main` of the generated crate.
const _: fn() -> std::process::ExitCode = || toolfold_runtime::run(&tools::SERVER, Hooks);

#[test]
fn the_page_shows_only_code_that_is_compiled_here() {
    let words = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    let compiled = words(include_str!("hooks.rs"));
    let blocks: Vec<_> = include_str!("../../docs/hooks.md").split("```rust").skip(1).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let (code, _) = block.split_once("```").unwrap();
        assert!(compiled.contains(&words(code)), "{} lacks:{code}", file!());
    }
}
