//! Hooks as a user would write them for the notes server.

use toolfold_runtime::serde_json::{Value, json};
use toolfold_runtime::{Code, Context, CustomTool, Effect, Failure, Request};

use crate::tools::{Action, delete_notes, on_demand, read_notes, write_notes};

pub struct Hooks;

impl toolfold_runtime::Hooks for Hooks {
    type Action = Action;

    async fn request(
        &self,
        action: Action,
        request: &mut Request,
        context: &Context,
    ) -> Result<(), Failure> {
        match action {
            Action::WriteNotes(write_notes::Action::Create) => {
                request.set(write_notes::create::TEXT, "signed");
            }
            Action::OnDemand(on_demand::Action::CopyNote) => {
                request.set(on_demand::copy_note::TITLE, "Copy");
            }
            Action::WriteNotes(write_notes::Action::Update) if context.step().is_some() => {
                request.set(write_notes::update::TEXT, "archived by a job");
            }
            Action::DeleteNotes(delete_notes::Action::Delete) => {
                return Err(Failure::new(Code::Forbidden, "Notes are kept."));
            }
            _ => {}
        }
        Ok(())
    }

    async fn result(
        &self,
        action: Action,
        data: &mut Value,
        _context: &Context,
    ) -> Result<(), Failure> {
        if action == Action::ReadNotes(read_notes::Action::Get) {
            *data = data["text"].take();
        }
        Ok(())
    }

    fn tools(&self) -> Vec<CustomTool> {
        let answer = |_, _| async { Ok(json!("pong")) };
        vec![CustomTool::new("ping", Effect::Read, "Answer.", answer)]
    }
}
