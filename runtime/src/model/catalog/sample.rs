//! A small server as a generated crate would hold it, for tests.

use crate::Effect;
use crate::model::embedded;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Id {
    Get,
    Pay,
    Damaged,
}

pub(crate) static SERVER: embedded::Server<Id> = embedded::Server {
    format: embedded::FORMAT,
    service: r#"{"name": "till", "title": "Till", "version": "1", "env_prefix": "TILL_SAMPLE"}"#,
    definitions: r#"{"Amount": {"type": "number", "minimum": 0}}"#,
    tools: &[embedded::Tool {
        listing: r#"{"name": "read_bills", "title": "Bills", "description": "Reads bills.",
            "inputSchema": {"type": "object", "properties": {"action": {"enum": ["get"]}}},
            "annotations": {"readOnlyHint": true, "destructiveHint": false,
                            "idempotentHint": true, "openWorldHint": true}}"#,
        actions: &[embedded::Action {
            id: Id::Get,
            name: "get",
            effect: Effect::Read,
            operations: &["GET /bills/{id}"],
            aliased: false,
            definition: r#"{"name": "get", "summary": "", "effect": "read", "operations": [
                {"endpoint": "GET /bills/{id}", "effect": "read", "arguments": [
                    {"name": "id", "wire": {"place": "path", "name": "id"}, "required": true,
                     "schema": {"type": "string"}}]}]}"#,
        }],
    }],
    on_demand: &[
        embedded::Action {
            id: Id::Pay,
            name: "pay",
            effect: Effect::Create,
            operations: &["POST /payments"],
            aliased: false,
            definition: r##"{"name": "pay", "summary": "", "effect": "create", "operations": [
                {"endpoint": "POST /payments", "effect": "create", "arguments": [
                    {"name": "amount", "wire": {"place": "query", "name": "amount"},
                     "schema": {"$ref": "#/$defs/Amount"}},
                    {"name": "to", "wire": {"place": "query", "name": "to"}, "schema": {}}]}]}"##,
        },
        embedded::Action {
            id: Id::Damaged,
            name: "damaged",
            effect: Effect::Read,
            operations: &["GET /damaged"],
            aliased: false,
            definition: "{",
        },
    ],
};
