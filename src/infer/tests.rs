use serde_json::json;
use toolfold_runtime::surface::Effect::{self, Create, Delete, Read, Update};

use super::{Inferred, effect};
use crate::propose::tests::api;

/// Infers from `METHOD /path | summary | operationId`.
fn infer(line: &str) -> Inferred {
    let [endpoint, summary, id] = [0, 1, 2].map(|at| line.split('|').nth(at).map(str::trim));
    let (endpoint, summary) = (endpoint.unwrap(), summary.unwrap_or_default());
    effect(&api([format!("{endpoint}|{summary}|{}", json!({"operationId": id}))]).operations[0])
}

#[track_caller]
fn check(expected: Effect, lines: &[&str]) {
    for line in lines {
        assert_eq!(infer(line).effect, expected, "{line}");
    }
}

#[test]
fn a_get_reads_though_its_nouns_could_be_verbs() {
    check(
        Read,
        &[
            "GET /orders",
            "GET /pulls/{n}/merge | Check if a pull request has been merged",
            "GET /charges/{id}/refund | Refund details",
            "GET /archive/{name} | Archive of a repository",
            "GET /jobs/{id}/cancel | Get the status of a cancellation",
            "GET /reports/export | Export a report",
            "GET /rules | | listDeleteRules",
            "GET /updates | Updates",
            "GET /keys | List keys, which can be used to find tokens or revoke them",
            "GET /issues/open | Open issues",
            "GET /prune | | previewPruneGuild",
            "GET /mail/{id} | Get a message without marking it as read",
            "GET /mail | This will return those marked as read",
            "GET /mail/{id} | Get it, which won't be marking it as read",
            "GET /fields | List them, where a flag marks one as read-only",
            "GET /runs/{id} | Run details",
            "GET /orders/{id}/refund | Get a refund",
            "GET /orders/{id}/items/{item} | Order item",
            "GET /users/{id}/email | Email address",
            "GET /users/{id}/email",
            "GET /releases/{id}/note | | releaseNote",
            "GET /jobs/{id}/run | | getJobRun",
            "GET /sync/status | Sync status",
            "GET /login/history | Login history",
            "GET /change/log | Change log",
            "GET /blobs | [Update] The List Blobs operation returns the blobs",
            "GET /reports/{id}/pdf | Generate a token usage report",
        ],
    );
}

#[test]
fn a_get_that_says_it_writes_is_no_read() {
    check(
        Delete,
        &[
            "GET /logout",
            "GET /session/end | Logs out the current user",
            "GET /auth.revoke | Revokes a token.",
            "GET /apps.uninstall",
            "GET /notes/delete/{id}",
            "GET /orders/{id}/refund | Refund",
            "GET /accounts/{id}/withdraw | Withdraw funds",
            "GET /accounts/{id}/transfer | Transfer money",
            "GET /queues/{id}/pop | Pop message",
            "GET /orders/{id}/refund | Refund order",
            "GET /orders/{id}/refund | | refundOrder",
            "GET /orders/{id}/refund",
            "GET /items/{id}/delete | Returns true if the item was deleted",
            "GET /items/{id}/delete | Get Item Delete",
            "GET /queue/next | Get the next job and remove it",
        ],
    );
    check(
        Update,
        &[
            "GET /pods/{name}/exec | connect GET requests to exec of Pod",
            "GET /lamp/start | Start the lamp",
            "GET /views.open | Open a view",
            "GET /jobs/{id}/run | Run job",
            "GET /orders/{id}/capture | Capture payment",
            "GET /tests/run | Run tests",
            "GET /projects/{id}/archive | Archive project",
            "GET /vms/{id}/poweroff | Power off",
            "GET /jobs/{id}/now | Runs job",
            "GET /alerts/{id}/seen | Mark as seen",
            "GET /mail/{id} | Returns a message, marking it as read",
        ],
    );
    check(
        Create,
        &[
            "GET /sms/send",
            "GET /rooms/{name} | Get or create a room",
            "GET /keys/new | Generate a new API key",
            "GET /auth/code | Generate a temporary token",
        ],
    );
    assert!(infer("GET /logout").doubt.is_some());
}

#[test]
fn a_post_reads_only_when_nothing_says_otherwise() {
    check(
        Read,
        &[
            "POST /search",
            "POST /leases | Leases lists all leases | Leases2",
            "POST /orders:batchGet",
            "POST /multi_search | Send multiple search requests",
            "POST /rows:read",
            "POST /tags/list.json | Return all of the tags",
            "POST /kv/range | Range gets the keys in the range | KV_Range",
            "POST /#Action=DescribeQueues",
            "POST /markdown | Render a document",
            "POST /flows/paginate | Paginate Flows",
        ],
    );
    check(
        Create,
        &[
            "POST /searches | Create a saved search",
            "POST /search | | createSearch",
            "POST /oauth/token | Get an access token",
            "POST /rooms | Find or create a room",
            "POST /orders | Returns the new order",
            "POST /list",
            "POST /tax/calculations | Calculates tax",
            "POST /downloads/images | Download an image",
        ],
    );
    let buys = r#"POST /licenses | License images | {"description": "Gets licenses for images."}"#;
    assert_eq!(effect(&api([buys]).operations[0]).effect, Create);
    let signs_in = r#"POST /portal | Get access | {"responses": {"200": {"content": {"application/json": {"schema": {"properties": {"token": {}}}}}}}}"#;
    assert_eq!(effect(&api([signs_in]).operations[0]).effect, Create);
}

#[test]
fn put_patch_and_delete_never_read() {
    check(Update, &["PUT /search | Search orders", "PATCH /query | Query"]);
    check(Delete, &["DELETE /lookup | Get a value"]);
}

#[test]
fn wording_overrules_the_method_of_a_write() {
    check(
        Update,
        &[
            "POST /customers/{id} | <p>Updates the customer.</p> | PostCustomersId",
            "POST /customers/{id}",
            "POST /invoices | Updates or creates invoices",
            "POST /issues/{id}/close",
            "POST /alerts/{id}/read",
            "POST /alerts/{id} | | markAsRead1",
            "POST /hosts/{id}/actions | Initiate an action",
            "POST /payments/{id}/return",
            "PUT /smoke/test",
            "PATCH /issues/{id}/rank | | reprioritize-sub-issue",
            "PUT /files/{path} | Create or update a file",
        ],
    );
    check(
        Create,
        &[
            "PUT /invoices | Creates invoices",
            "POST /charges | Charge a card",
            "POST /chat.postMessage | Sends a message",
        ],
    );
    check(
        Delete,
        &[
            "POST /orders/{id}/cancel",
            "POST /refunds | Create a refund",
            "POST /repos/{id}/transfer | Transfer a repository",
            "POST /cache:purge",
            "PATCH /zones/{id} | Creates/modifies/deletes records",
            "POST /files.delete",
        ],
    );
}

#[test]
fn the_prose_of_a_path_yields_to_what_its_operations_say() {
    let paths = "{/a: {summary: Write or read a secret, get: {}, post: {}}, \
        /b: {summary: Configures it, get: {operationId: kv-list}}, /c: {summary: Purge it, get: {}}}";
    let api = crate::spec::from_text(&format!("{{openapi: 3.1.0, paths: {paths}}}"));
    let effects: Vec<_> = api.operations.iter().map(|it| effect(it).effect).collect();
    assert_eq!(effects, [Read, Update, Read, Delete]);
}

#[test]
fn a_post_whose_commands_include_a_delete_is_one() {
    let input = json!({"name": "action", "in": "query", "schema": {"enum": ["tag", "delete_all"]}});
    for (path, expected) in [("/tasks/bulk", Delete), ("/rules", Read), ("/search", Read)] {
        let api = api([format!("POST {path} | List them | {}", json!({"parameters": [input]}))]);
        assert_eq!(effect(&api.operations[0]).effect, expected, "{path}");
    }
}
