//! Writes that are meant to happen again.

use super::*;

#[tokio::test]
async fn a_token_buys_exactly_one_more_write() {
    let (fixture, write) = (Fixture::new([]).await, charge(1));
    fixture.ask(&write).await;
    let replay = fixture.ask(&write).await;
    assert_eq!(token(&fixture.ask(&write).await), token(&replay));

    let second = write.repeating(token(&replay));
    assert_eq!(fixture.ask(&second).await, Verdict::Done(reply(2)));
    let second_replay = fixture.ask(&second).await;
    assert_eq!(token(&fixture.ask(&write).await), token(&second_replay));

    let third = write.repeating(token(&second_replay));
    assert_eq!(fixture.ask(&third).await, Verdict::Done(reply(3)));
    assert_eq!(token(&fixture.ask(&second).await), token(&second_replay));
    assert_eq!(fixture.sent(), 3);
}

#[tokio::test]
async fn a_token_that_is_not_this_writes_counts_as_absent() {
    let fixture = Fixture::new([]).await;
    fixture.ask(&charge(2)).await;
    let foreign = fixture.ask(&charge(2)).await;
    fixture.check(&[(&charge(1).repeating("first-try"), "done")]).await;
    for token in ["second-try", "", "-", "\0", token(&foreign)] {
        fixture.check(&[(&charge(1).repeating(token), "replayed")]).await;
    }
}

#[tokio::test]
async fn a_token_is_not_used_up_by_a_refusal() {
    let fixture = Fixture::new([unclear(), refused(429)]).await;
    let again = &charge(1).repeating(token(&fixture.ask(&charge(1)).await));
    fixture.check(&[(again, "rejected"), (again, "done"), (again, "replayed")]).await;
}

#[tokio::test]
async fn closing_and_reopening_is_never_swallowed() {
    let fixture = Fixture::new([]).await;
    let writes = [set_status("o1", "closed"), set_status("o1", "open")];
    fixture.check(&[(&writes[0], "done"), (&writes[1], "done"), (&writes[1], "replayed")]).await;
    for write in writes.iter().cycle().take(4) {
        let doubt = fixture.ask(write).await;
        assert_eq!(kind(&doubt), "possible_duplicate");
        fixture.check(&[(&write.repeating(token(&doubt)), "done"), (write, "replayed")]).await;
    }
    assert_eq!(fixture.sent(), 6);
}

#[tokio::test]
async fn only_this_callers_later_related_changes_raise_doubt() {
    let fixture = Fixture::new([]).await;
    let order = &case("POST /orders", "create", json!({"sku": "a"}));
    let close = &set_status("o2", "closed");
    let by_bob = &delete("o1").with(|case| case.owner = owner("bob"));
    fixture
        .check(&[(close, "done"), (order, "done"), (&charge(1), "done"), (by_bob, "done")])
        .await;

    fixture.script.lock().unwrap().extend([refused(403), unclear()]);
    fixture.check(&[(&delete("o1"), "rejected"), (order, "replayed")]).await;
    fixture.check(&[(&delete("o1"), "unavailable"), (order, "possible_duplicate")]).await;
    fixture.check(&[(close, "replayed"), (&charge(1), "replayed")]).await;
}

#[tokio::test]
async fn adding_again_raises_doubt_about_a_removal() {
    let unfollow = &case("POST /users/{id}/unfollow", "delete", json!({"id": "bob"}));
    let follow = &case("POST /users/{id}/follow", "create", json!({"id": "bob"}));
    let steps = [(unfollow, "done"), (follow, "done"), (unfollow, "possible_duplicate")];
    Fixture::new([]).await.check(&steps).await;
}

#[tokio::test]
async fn adding_raises_doubt_about_a_command_on_whatever_is_there() {
    let add = &case("POST /indexes/{id}/rows", "create", json!({"id": "a", "text": "x"}));
    for command in [
        &case("POST /reset", "update", json!({"scope": "all"})),
        &case("POST /indexes/{id}/rebuild", "update", json!({"id": "a", "force": true})),
        &case("POST /indexes/{id}/sync", "update", json!({"id": "a", "branch": "1.2"})),
        &case("POST /indexes/{id}/exports", "create", json!({"id": "a", "format": "csv"})),
        &case("PATCH /indexes/{id}/rows", "update", json!({"id": "a", "text": "y"})),
        &case("PATCH /indexes/{id}", "update", json!({"id": "a", "where": "old", "text": "y"})),
        &case("POST /indexes/{id}/snapshots", "create", json!({"id": "a"})),
    ] {
        let steps = [
            (command, "done"),
            (command, "replayed"),
            (add, "done"),
            (command, "possible_duplicate"),
        ];
        Fixture::new([]).await.check(&steps).await;
    }
}

#[tokio::test]
async fn adding_raises_no_doubt_about_an_amount_or_a_value_given_to_one_item() {
    let note = &case("POST /accounts/{id}/notes", "create", json!({"id": "a", "text": "x"}));
    for write in [
        &case("POST /accounts/{id}/credit", "update", json!({"id": "a", "amount": 5})),
        &case("POST /accounts/{id}/debit", "update", json!({"id": "a", "lines": [{"qty": "5"}]})),
        &case("PUT /accounts/{id}.json", "update", json!({"id": "a", "remark": "hi"})),
    ] {
        Fixture::new([]).await.check(&[(write, "done"), (note, "done"), (write, "replayed")]).await;
    }
}

#[tokio::test]
async fn an_update_is_in_doubt_after_a_minute() {
    let (fixture, close) = (Fixture::new([]).await, &set_status("o1", "closed"));
    fixture.check(&[(close, "done"), (close, "replayed")]).await;
    fixture.scratch.let_pass(MINUTE * 2).await;
    let verdict = fixture.ask(close).await;
    assert!(matches!(verdict, Verdict::PossibleDuplicate { first, .. } if first == reply(1)));
}

#[tokio::test]
async fn a_later_write_to_the_same_path_raises_doubt() {
    let command = |to| case("POST /lamps/{id}/commands", "create", json!({"id": "1", "to": to}));
    let by_bob = |write: Case| write.with(|case| case.owner = owner("bob"));
    let steps = [
        (&command("on"), "done"),
        (&charge(1), "done"),
        (&by_bob(command("off")), "done"),
        (&by_bob(charge(2)), "done"),
        (&command("on"), "possible_duplicate"),
        (&charge(1), "replayed"),
        (&charge(3), "done"),
        (&charge(1), "possible_duplicate"),
    ];
    Fixture::new([]).await.check(&steps).await;
}

#[tokio::test]
async fn a_tool_that_failed_halfway_gets_its_own_writes_replayed() {
    let step = |amount, job| charge(amount).with(|case| case.job = job);
    let fixture = Fixture::new([]).await;
    fixture.check(&[(&step(1, "a"), "done"), (&step(2, "a"), "done")]).await;
    fixture.scratch.let_pass(MINUTE * 10).await;
    fixture.check(&[(&step(1, "a"), "replayed"), (&step(1, "b"), "possible_duplicate")]).await;
}

#[tokio::test]
async fn what_may_be_a_question_is_replayed_only_if_it_made_something() {
    let ask = |amount| charge(amount).with(|case| case.operation.repeats.may_be_question = true);
    let fixture = Fixture::new([Delivery::Done(Reply { status: 200, ..reply(1) })]).await;
    fixture.check(&[(&ask(1), "done"), (&ask(1), "possible_duplicate")]).await;
    fixture.check(&[(&ask(2), "done"), (&ask(2), "replayed")]).await;
}

#[test]
fn an_inferred_update_converges_only_with_plain_values() {
    let converges = |values: Value| {
        let mut update = case("PATCH /orders/{id}", "update", values);
        update.operation.repeats.convergent = true;
        update.operation.repeats.unless = Some(vec!["remark".into()]);
        update.intent().converges()
    };
    for plain in [
        json!({"state": "closed", "address": {"city": "Bern"}, "tags": ["a"]}),
        json!({"allow_insert": true, "push_url": "a", "phone": "+41790000000", "offset": -5}),
        json!({"body": [{"op": "replace", "path": "/state", "value": "closed"}]}),
    ] {
        assert!(converges(plain.clone()), "{plain}");
    }
    for cumulative in [
        json!({"state": "closed", "remark": "Done."}),
        json!({"addLabels": ["a"]}),
        json!({"id": "latest", "state": "closed"}),
        json!({"stock_delta": 1}),
        json!({"stock": "+5"}),
        json!({"quantity_change": 5}),
        json!({"tags+": "a"}),
        json!({"script": {"source": "n += 1"}}),
        json!({"variants": {"create": [{}]}}),
        json!({"body": {"$inc": {"views": 1}}}),
        json!({"views": {"__op": "Increment", "amount": 1}}),
        json!({"ticket": {"comment": {"body": "Done."}}}),
        json!({"body": [{"op": "add", "path": "/tags/-", "value": "a"}]}),
    ] {
        assert!(!converges(cumulative.clone()), "{cumulative}");
    }
}
