//! What is inferred about sending a write twice.

use super::*;

/// Folds `METHOD /path | summary`, with a body of these properties and these replies.
fn write(line: &str, properties: &str, statuses: &[u16]) -> Operation {
    let (endpoint, summary) = line.split_once(" | ").unwrap_or((line, ""));
    let (method, path) = endpoint.split_once(' ').unwrap();
    let schema = format!("{{type: object, properties: {{{properties}}}}}");
    let body = format!("requestBody: {{content: {{application/json: {{schema: {schema}}}}}}}");
    let replies: Vec<_> = statuses.iter().map(|it| format!("'{it}': {{description: x}}")).collect();
    let (method, replies) = (method.to_lowercase(), replies.join(", "));
    let operation_text = format!("{{summary: '{summary}', {body}, responses: {{{replies}}}}}");
    let spec = format!("paths: {{'{path}': {{{method}: {operation_text}}}}}");
    let folded = folded(&spec, &format!("on_demand: {{it: '{endpoint}'}}")).unwrap();
    operation(&folded.surface, endpoint).clone()
}

fn plain(line: &str) -> Operation {
    write(line, "state: {type: string}", &[200])
}

#[test]
fn only_setting_or_deleting_one_item_converges() {
    for (line, expected) in [
        ("PUT /products/{id}/stock | Set the stock", true),
        ("DELETE /orders/{id} | Delete an order", true),
        ("PATCH /orders/{id}", true),
        ("PATCH /orders/{id} | Close or reopen an order", true),
        ("PATCH /user/settings | Update the settings", true),
        ("POST /customers/{id} | Update a customer", true),
        ("POST /issues/{id}/close | Close an issue", true),
        ("PUT /files/{name} | Save or upload a file", true),
        ("PUT /rules/{name} | Create or replace a rule", true),
        ("GET /mail/{id} | Get a message, marking it as read", true),
        ("PUT /queues/{name} | Post a message and save it", false),
        ("PUT /invoices | Creates invoices", false),
        ("PUT /logs/{id} | Append to a log", false),
        ("PUT /hosts/{id}/restart", false),
        ("PUT /accounts/{id}/deposit | Deposit money", false),
        ("PUT /accounts/{id}/topup", false),
        ("DELETE /carts/{id}/items/{index}", false),
        ("DELETE /queues/{id}/head", false),
        ("DELETE /queues/{id}/messages", false),
        ("PATCH /counters/{id} | Increment a counter", false),
        ("PATCH /logs/{id} | Update a log by appending a line", false),
        ("PATCH /accounts/{id} | Withdraw money", false),
        ("PATCH /posts/{id}/like", false),
        ("POST /orders/{id}/cancel", false),
    ] {
        assert_eq!(plain(line).repeats.convergent, expected, "{line}");
    }
}

#[test]
fn inputs_that_add_are_named() {
    let properties = "state: {type: string}, comment: {type: string}, \
                      points: {type: integer, description: Added to the score.}";
    let mut unless = write("PATCH /bugs/{id}", properties, &[200]).repeats.unless.unwrap();
    unless.sort();
    assert_eq!(unless, ["comment", "points"]);
    let close = write("POST /positions/{id}/close", "quantity: {type: integer}", &[200]);
    assert_eq!(close.repeats.unless.unwrap(), ["quantity"]);
}

#[test]
fn a_post_that_names_no_change_may_be_a_question() {
    for (line, expected) in [
        ("POST /jobs/status | Job status", true),
        ("POST /graphql", true),
        ("POST /charges | Charge a card", false),
        ("POST /notes", false),
        ("POST /statuses/{sha} | Create a commit status", false),
    ] {
        let folded = plain(line);
        let is_fresh = folded.repeats.may_be_question || folded.effect.as_str() == "read";
        assert_eq!(is_fresh, expected, "{line}");
    }
}

#[test]
fn a_command_that_takes_a_query_may_be_a_question() {
    let asks = |line| write(line, "sql: {type: string}", &[200]).repeats.may_be_question;
    assert!(asks("POST /lab/execute | Execute a statement"));
    assert!(!asks("POST /views | Create a view"));
}

#[test]
fn a_redirect_succeeds_unless_it_says_that_the_api_has_moved() {
    let redirects = |statuses| write("POST /filters", "", statuses).result.redirects;
    assert_eq!(redirects(&[302]), [302]);
    assert_eq!(redirects(&[301]), [301]);
    assert_eq!(redirects(&[204, 304]), [304]);
    assert!(redirects(&[200, 301, 307]).is_empty());
}
