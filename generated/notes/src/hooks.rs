//! Your own code. toolfold wrote this file once and never touches it again.

use toolfold_runtime::{Context, CustomTool, Failure, Request};

use crate::tools::Action;

pub struct Hooks;

impl toolfold_runtime::Hooks for Hooks {
    type Action = Action;

    /// Runs after validation, and before policy and the ledger see the request.
    ///
    /// ```ignore
    /// if let Action::ReadNotes(crate::tools::read_notes::Action::List) = action {
    ///     let given = request.get(crate::tools::read_notes::list::CONTAINS)?;
    ///     request.headers.insert("x-origin".into(), "agent".into());
    /// }
    /// ```
    async fn request(
        &self,
        _action: Action,
        _request: &mut Request,
        _context: &Context,
    ) -> Result<(), Failure> {
        Ok(())
    }

    // To rewrite a successful result before it is cut to size, add this method, with
    // `toolfold_runtime::serde_json::Value`. Without it, a large reply takes much less memory.
    //
    // async fn result(&self, _: Action, data: &mut Value, _: &Context) -> Result<(), Failure>

    /// Hand-written tools. Each declares its effect, and passes policy and ledger like any other.
    fn tools(&self) -> Vec<CustomTool> {
        Vec::new()
    }
}
