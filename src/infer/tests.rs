use serde_json::json;
use toolfold_runtime::surface::Effect::{self, Create, Delete, Read, Update};

use super::Segment::{Literal, Parameter};
use super::{effect, segments, snake};
use crate::propose::tests::api;

#[track_caller]
fn check(cases: &[(Effect, &str)]) {
    for (expected, line) in cases {
        assert_eq!(effect(&api([line]).operations[0]), *expected, "{line}");
    }
}

#[test]
fn a_get_reads_though_its_nouns_could_be_verbs() {
    check(&[
        (Read, "GET /orders"),
        (Read, "GET /pulls/{n}/merge | Check if a pull request has been merged"),
        (Read, "GET /charges/{id}/refund | Refund details"),
        (Read, "GET /archive/{name} | Archive of a repository"),
        (Read, "GET /jobs/{id}/cancel | Get the status of a cancellation"),
        (Read, "GET /reports/export | Export a report"),
        (Read, "GET /rules | | listDeleteRules"),
        (Read, "GET /updates | Updates"),
        (Read, "GET /keys | List keys, which can be used to find tokens or revoke them"),
        (Read, "GET /issues/open | Open issues"),
        (Read, "GET /prune | | previewPruneGuild"),
        (Read, "GET /mail/{id} | Get a message without marking it as read"),
        (Read, "GET /mail | This will return those marked as read"),
        (Read, "GET /mail/{id} | Get it, which won't be marking it as read"),
        (Read, "GET /fields | List them, where a flag marks one as read-only"),
        (Read, "GET /runs/{id} | Run details"),
        (Read, "GET /orders/{id}/refund | Get a refund"),
        (Read, "GET /orders/{id}/items/{item} | Order item"),
        (Read, "GET /users/{id}/email | Email address"),
        (Read, "GET /users/{id}/email"),
        (Read, "GET /releases/{id}/note | | releaseNote"),
        (Read, "GET /jobs/{id}/run | | getJobRun"),
        (Read, "GET /sync/status | Sync status"),
        (Read, "GET /login/history | Login history"),
        (Read, "GET /change/log | Change log"),
        (Read, "GET /blobs | [Update] The List Blobs operation returns the blobs"),
        (Read, "GET /reports/{id}/pdf | Generate a token usage report"),
    ]);
}

#[test]
fn a_get_that_says_it_writes_is_no_read() {
    check(&[
        (Delete, "GET /logout"),
        (Delete, "GET /session/end | Logs out the current user"),
        (Delete, "GET /auth.revoke | Revokes a token."),
        (Delete, "GET /apps.uninstall"),
        (Delete, "GET /notes/delete/{id}"),
        (Delete, "GET /orders/{id}/refund | Refund"),
        (Delete, "GET /accounts/{id}/withdraw | Withdraw funds"),
        (Delete, "GET /accounts/{id}/transfer | Transfer money"),
        (Delete, "GET /queues/{id}/pop | Pop message"),
        (Delete, "GET /orders/{id}/refund | Refund order"),
        (Delete, "GET /orders/{id}/refund | | refundOrder"),
        (Delete, "GET /orders/{id}/refund"),
        (Delete, "GET /items/{id}/delete | Returns true if the item was deleted"),
        (Delete, "GET /items/{id}/delete | Get Item Delete"),
        (Delete, "GET /queue/next | Get the next job and remove it"),
        (Update, "GET /pods/{name}/exec | connect GET requests to exec of Pod"),
        (Update, "GET /lamp/start | Start the lamp"),
        (Update, "GET /views.open | Open a view"),
        (Update, "GET /jobs/{id}/run | Run job"),
        (Update, "GET /orders/{id}/capture | Capture payment"),
        (Update, "GET /tests/run | Run tests"),
        (Update, "GET /projects/{id}/archive | Archive project"),
        (Update, "GET /vms/{id}/poweroff | Power off"),
        (Update, "GET /jobs/{id}/now | Runs job"),
        (Update, "GET /alerts/{id}/seen | Mark as seen"),
        (Update, "GET /mail/{id} | Returns a message, marking it as read"),
        (Update, "GET /senders/verify/{token} | Verify a sender"),
        (Delete, "GET /cancel/order/{a}/{b} | | user_cancel_order_a_b_get"),
        (Create, "GET /sms/send"),
        (Create, "GET /copyNote | | copyNoteUsingGET"),
        (Create, "GET /rooms/{name} | Get or create a room"),
        (Create, "GET /keys/new | Generate a new API key"),
        (Create, "GET /auth/code | Generate a temporary token"),
    ]);
}

#[test]
fn a_post_reads_only_when_nothing_says_otherwise() {
    let buys = r#"POST /licenses | License images | {"description": "Gets licenses for images."}"#;
    let moves = r#"POST /rows/retrieve | Retrieve them | {"description": "Start a job for it."}"#;
    let signs_in = r#"POST /portal | Get access | {"responses": {"200": {"content": {"application/json": {"schema": {"properties": {"token": {}}}}}}}}"#;
    check(&[
        (Read, "POST /search"),
        (Read, "POST /leases | Leases lists all leases | Leases2"),
        (Read, "POST /orders:batchGet"),
        (Read, "POST /multi_search | Send multiple search requests"),
        (Read, "POST /rows:read"),
        (Read, "POST /tags/list.json | Return all of the tags"),
        (Read, "POST /kv/range | Range gets the keys in the range | KV_Range"),
        (Read, "POST /#Action=DescribeQueues"),
        (Read, "POST /markdown | Render a document"),
        (Read, "POST /flows/paginate | Paginate Flows"),
        (Create, "POST /searches | Create a saved search"),
        (Create, "POST /search | | createSearch"),
        (Create, "POST /oauth/token | Get an access token"),
        (Create, "POST /rooms | Find or create a room"),
        (Create, "POST /orders | Returns the new order"),
        (Create, "POST /list"),
        (Create, "POST /tax/calculations | Calculates tax"),
        (Create, "POST /downloads/images | Download an image"),
        (Create, "POST /auth/obtain"),
        (Update, "POST /disks/{id}/announce | | compute.disks.announce"),
        (Update, "POST /domains/{id}/validate | Validate a domain"),
        (Create, "POST /#Action=ReceiveMessage | Retrieves messages"),
        (Update, r#"POST /films/{id}/download | Downloads it | {"responses": {"204": {}}}"#),
        (Update, "POST /archive-orders | Search and archive orders"),
        (Create, buys),
        (Update, moves),
        (Create, signs_in),
    ]);
}

#[test]
fn put_patch_and_delete_never_read() {
    check(&[
        (Update, "PUT /search | Search orders"),
        (Update, "PATCH /query | Query"),
        (Delete, "DELETE /lookup | Get a value"),
    ]);
}

#[test]
fn wording_overrules_the_method_of_a_write() {
    check(&[
        (Update, "POST /customers/{id} | <p>Updates the customer.</p> | PostCustomersId"),
        (Update, "POST /customers/{id}"),
        (Update, "POST /invoices | Updates or creates invoices"),
        (Update, "POST /issues/{id}/close"),
        (Update, "POST /alerts/{id}/read"),
        (Update, "POST /alerts/{id} | | markAsRead1"),
        (Update, "POST /hosts/{id}/actions | Initiate an action"),
        (Update, "POST /payments/{id}/return"),
        (Update, "PUT /smoke/test"),
        (Update, "PATCH /issues/{id}/rank | | reprioritize-sub-issue"),
        (Update, "PUT /files/{path} | Create or update a file"),
        (Update, r#"PUT /goods/{sku} | Create one | {"requestBody": {"content": {"*/*": {}}}}"#),
        (Create, "PUT /invoices | Creates invoices"),
        (Create, "POST /LeaveRequests | Creates a leave request"),
        (Create, "POST /charges | Charge a card"),
        (Create, "POST /chat.postMessage | Sends a message"),
        (Delete, "POST /orders/{id}/cancel"),
        (Delete, "POST /refunds | Create a refund"),
        (Delete, "POST /repos/{id}/transfer | Transfer a repository"),
        (Delete, "POST /cache:purge"),
        (Delete, "PATCH /zones/{id} | Creates/modifies/deletes records"),
        (Delete, "POST /files.delete"),
    ]);
}

#[test]
fn the_prose_of_a_path_yields_to_what_its_operations_say() {
    let paths = "{/a: {summary: Write or read a secret, get: {}, post: {}}, \
        /b: {summary: Configures it, get: {operationId: kv-list}}, /c: {summary: Purge it, get: {}}}";
    let api = crate::spec::from_text(&format!("{{openapi: 3.1.0, paths: {paths}}}"));
    let effects: Vec<_> = api.operations.iter().map(effect).collect();
    assert_eq!(effects, [Read, Update, Read, Delete]);
}

#[test]
fn a_post_whose_commands_include_a_delete_is_one() {
    let input = json!({"name": "action", "in": "query", "schema": {"enum": ["tag", "delete_all"]}});
    let more = json!({"parameters": [input]});
    for (path, expected) in [("/tasks/bulk", Delete), ("/rules", Read), ("/search", Read)] {
        check(&[(expected, &format!("POST {path} | List them | {more}"))]);
    }
}

#[test]
fn reads_rest_and_rpc_paths() {
    let order = [Literal("orders"), Parameter("order.id"), Literal("cancel")];
    assert_eq!(segments("/orders/{order.id}:cancel"), order);
    assert_eq!(segments("/chat.post"), [Literal("chat"), Literal("post")]);
    assert_eq!(segments("/#Action=ListQueues"), [Literal("ListQueues")]);
    assert_eq!(segments("/{unclosed"), [Literal("{unclosed")]);
}

#[test]
fn other_scripts_are_transliterated() {
    assert_eq!(snake("größe 名前 Limit"), "grosse_ming_qian_limit");
    assert_eq!(snake("списокЗаказов"), "spisok_zakazov");
}
