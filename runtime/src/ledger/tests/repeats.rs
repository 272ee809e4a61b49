//! Writes that are meant to happen again.

use super::*;

#[tokio::test]
async fn a_token_buys_exactly_one_more_write() {
    let (world, write) = (World::new([]).await, charge(1));
    world.ask(&write).await;
    let replay = world.ask(&write).await;
    assert_eq!(world.ask(&write).await, replay);

    let second = write.repeating(token(&replay));
    assert_eq!(world.ask(&second).await, Verdict::Done(reply(2)));
    let second_replay = world.ask(&second).await;
    assert_eq!(world.ask(&write).await, second_replay);

    let third = write.repeating(token(&second_replay));
    assert_eq!(world.ask(&third).await, Verdict::Done(reply(3)));
    assert_eq!(world.ask(&second).await, second_replay);
    assert_eq!(world.sent(), 3);
}

#[tokio::test]
async fn a_token_that_is_not_this_writes_counts_as_absent() {
    let world = World::new([]).await;
    world.ask(&charge(2)).await;
    let foreign = world.ask(&charge(2)).await;
    world.check(&[(&charge(1).repeating("first-try"), "done")]).await;
    for token in ["second-try", "", "-", "\0", token(&foreign)] {
        world.check(&[(&charge(1).repeating(token), "replayed")]).await;
    }
}

#[tokio::test]
async fn a_token_is_not_used_up_by_a_refusal() {
    let world = World::new([unclear(), refused(429)]).await;
    let again = &charge(1).repeating(token(&world.ask(&charge(1)).await));
    world.check(&[(again, "rejected"), (again, "done"), (again, "replayed")]).await;
}

#[tokio::test]
async fn closing_and_reopening_is_never_swallowed() {
    let world = World::new([]).await;
    let writes = [set_status("o1", "closed"), set_status("o1", "open")];
    world.check(&[(&writes[0], "done"), (&writes[1], "done"), (&writes[1], "replayed")]).await;
    for write in writes.iter().cycle().take(4) {
        let doubt = world.ask(write).await;
        assert_eq!(kind(&doubt), "possible_duplicate");
        world.check(&[(&write.repeating(token(&doubt)), "done"), (write, "replayed")]).await;
    }
    assert_eq!(world.sent(), 6);
}

#[tokio::test]
async fn only_this_callers_later_related_changes_raise_doubt() {
    let world = World::new([]).await;
    let order = &wish("POST /orders", "create", json!({"sku": "a"}));
    let close = &set_status("o2", "closed");
    let by_bob = &delete("o1").with(|wish| wish.owner = owner("bob"));
    world.check(&[(close, "done"), (order, "done"), (&charge(1), "done"), (by_bob, "done")]).await;

    world.script.lock().unwrap().extend([refused(403), unclear()]);
    world.check(&[(&delete("o1"), "rejected"), (order, "replayed")]).await;
    world.check(&[(&delete("o1"), "unavailable"), (order, "possible_duplicate")]).await;
    world.check(&[(close, "replayed"), (&charge(1), "replayed")]).await;
}

#[tokio::test]
async fn adding_again_raises_doubt_about_a_removal() {
    let unfollow = &wish("POST /users/{id}/unfollow", "delete", json!({"id": "bob"}));
    let follow = &wish("POST /users/{id}/follow", "create", json!({"id": "bob"}));
    let steps = [(unfollow, "done"), (follow, "done"), (unfollow, "possible_duplicate")];
    World::new([]).await.check(&steps).await;
}

#[tokio::test]
async fn an_update_is_in_doubt_after_a_minute() {
    let (world, close) = (World::new([]).await, &set_status("o1", "closed"));
    world.check(&[(close, "done"), (close, "replayed")]).await;
    world.scratch.let_pass(MINUTE * 2).await;
    let verdict = world.ask(close).await;
    assert!(matches!(verdict, Verdict::PossibleDuplicate { first, .. } if first == reply(1)));
}

#[tokio::test]
async fn a_change_is_remembered_for_as_long_as_what_it_undid() {
    let world = World::new([]).await;
    let order = &wish("POST /orders", "create", json!({}))
        .with(|wish| wish.operation.repeats.done_window = Some(1_000_000));
    world.check(&[(order, "done"), (&delete("o1"), "done")]).await;
    world.scratch.let_pass(MINUTE * 600).await;
    world.scratch.sweep().await;
    world.check(&[(order, "possible_duplicate")]).await;
}
