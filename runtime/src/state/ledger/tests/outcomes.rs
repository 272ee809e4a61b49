//! What a retry gets, for each way in which the first call can end.

use futures_util::future::join_all;

use super::*;

#[tokio::test]
async fn a_finished_write_is_remembered_for_an_hour() {
    let world = World::new([]).await;
    assert_eq!(world.ask(&charge(1)).await, Verdict::Done(reply(1)));
    let again = world.ask(&charge(1)).await;
    let Verdict::Replayed { reply: first, note, .. } = again else { panic!("{again:?}") };
    assert!(first == reply(1) && note.starts_with("Nothing was sent") && note.ends_with(" s ago."));
    world.scratch.let_pass(MINUTE * 55).await;
    world.check(&[(&charge(1), "possible_duplicate")]).await;
    world.scratch.let_pass(MINUTE * 5).await;
    world.check(&[(&charge(1), "done"), (&charge(1), "replayed")]).await;
}

#[tokio::test]
async fn an_unclear_write_is_unknown_for_a_day() {
    let world = World::new([unclear()]).await;
    let first = world.ask(&charge(1)).await;
    assert_eq!(kind(&first), "outcome_unknown");
    world.scratch.let_pass(MINUTE * 60 * 23).await;
    assert_eq!(world.ask(&charge(1)).await, first);
    world.scratch.let_pass(MINUTE * 60).await;
    world.check(&[(&charge(1), "done")]).await;
}

#[tokio::test]
async fn the_map_may_set_both_windows() {
    let brief = charge(1).with(|wish| {
        wish.operation.repeats.unknown_window = Some(120);
        wish.operation.repeats.done_window = Some(u64::MAX);
    });
    let world = World::new([unclear()]).await;
    for expected in ["outcome_unknown", "done", "possible_duplicate"] {
        world.check(&[(&brief, expected)]).await;
        world.scratch.let_pass(MINUTE * 90).await;
    }
}

#[tokio::test]
async fn a_refused_or_unsent_write_frees_its_key() {
    let write = &charge(1);
    let steps = [(write, "rejected"), (write, "unavailable"), (write, "done"), (write, "replayed")];
    World::new([refused(422), not_sent()]).await.check(&steps).await;
}

#[tokio::test]
async fn overlapping_calls_share_one_request() {
    let world = World::new([]).await;
    let (servers, write) = ([world.server(TIMEOUT), world.server(TIMEOUT)], charge(1));
    let send = async |key| {
        tokio::time::sleep(Duration::from_millis(100)).await;
        world.answer(key)
    };
    let calls = servers.iter().cycle().take(20);
    for verdict in join_all(calls.map(|server| server.write(write.intent(), send, &no_item))).await
    {
        match verdict {
            Verdict::Done(got) | Verdict::Replayed { reply: got, .. } => assert_eq!(got, reply(1)),
            other => panic!("{other:?}"),
        }
    }
    assert_eq!(world.sent(), 1);
}

#[tokio::test]
async fn a_write_whose_sender_died_is_in_progress_until_its_lease_ends() {
    let (world, write) = (World::new([]).await, charge(1));
    world.die_sending(&write).await;
    let hasty = world.server(Duration::from_millis(20));
    let verdict = hasty.write(write.intent(), async |key| world.answer(key), &no_item).await;
    assert_eq!(kind(&verdict), "in_progress");

    world.scratch.let_pass(TIMEOUT + Duration::from_secs(1)).await;
    world.check(&[(&write, "outcome_unknown")]).await;
    assert_eq!(world.sent(), 1);
}

#[tokio::test]
async fn an_api_key_settles_an_unclear_answer_at_once() {
    let world = World::new([unclear()]).await;
    world.check(&[(&payout(1), "done"), (&payout(1), "replayed"), (&payout(2), "done")]).await;
    let keys = world.seen.lock().unwrap().clone();
    assert!(keys[0].as_ref().is_some_and(|key| key.len() == 36));
    assert!(keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
}

#[tokio::test]
async fn an_api_key_outlives_its_sender_and_every_answer_that_settles_nothing() {
    let world = World::new([unclear(), refused(409), refused(429), not_sent()]).await;
    world.die_sending(&payout(1)).await;
    world.scratch.let_pass(MINUTE).await;
    world.check(&[(&payout(1), "outcome_unknown"); 4]).await;
    world.check(&[(&payout(1), "done")]).await;
    let keys = world.seen.lock().unwrap().clone();
    assert_eq!(keys, vec![keys[0].clone(); 6]);
}

#[tokio::test]
async fn an_api_key_is_used_again_only_while_the_api_knows_it() {
    let lasting = payout(2).with(|wish| wish.operation.repeats.key_window = Some(86_400));
    let world = World::new([]).await;
    world.die_sending(&payout(1)).await;
    world.die_sending(&lasting).await;
    world.scratch.let_pass(MINUTE * 5).await;
    world.check(&[(&payout(1), "outcome_unknown"), (&lasting, "done")]).await;
    assert_eq!(world.sent(), 3);
}

#[tokio::test]
async fn a_conflict_may_be_due_to_the_writes_own_earlier_sending() {
    let conflict =
        || Delivery::Refused { status: 412, failure: Failure::new(Code::Conflict, "It changed.") };
    let put = &set_status("o1", "closed").with(|wish| wish.operation.repeats.convergent = true);
    let script = [conflict(), unclear(), conflict(), Delivery::Done(reply(1)), conflict()];
    let world = World::new(script).await;
    let kinds = ["conflict", "unavailable", "outcome_unknown", "done"];
    world.check(&kinds.map(|kind| (put, kind))).await;
    assert!(failure(&world.ask(put).await).message.starts_with("This same write succeeded"));
}

#[tokio::test]
async fn a_refusal_under_the_same_api_key_frees_the_write() {
    let world = World::new([unclear(), refused(402)]).await;
    world.check(&[(&payout(1), "rejected"), (&payout(1), "done")]).await;
    let keys = world.seen.lock().unwrap().clone();
    assert_ne!(keys[1], keys[2]);
}

#[tokio::test]
async fn a_convergent_write_always_goes_through() {
    let write = &delete("o1");
    let steps = [(write, "unavailable"), (write, "done"), (write, "done")];
    World::new([unclear()]).await.check(&steps).await;
}

#[tokio::test]
async fn a_repeated_delete_says_who_deleted_it() {
    let gone = || Delivery::Refused { status: 404, failure: Failure::new(Code::NotFound, "No.") };
    let world = World::new([Delivery::Done(reply(1)), gone(), gone(), gone()]).await;
    world.ask(&delete("o1")).await;
    let by_bob = delete("o1").with(|wish| wish.owner = owner("bob"));
    for (write, is_own) in [(delete("o1"), true), (delete("o2"), false), (by_bob, false)] {
        let verdict = world.ask(&write).await;
        assert_eq!(failure(&verdict).message.contains("deleted this earlier"), is_own);
    }
}

#[tokio::test]
async fn nothing_is_sent_without_the_store() {
    let (world, folder) = (World::new([]).await, tempfile::tempdir().unwrap());
    let server = Ledger::new(Store::new(folder.path().to_str()), "shop", TIMEOUT);
    for write in [charge(1), delete("o1")] {
        let verdict = server.write(write.intent(), async |key| world.answer(key), &no_item).await;
        assert_eq!(kind(&verdict), "unavailable");
    }
    assert_eq!(world.sent(), 0);
}

#[tokio::test]
async fn an_outcome_is_recorded_once_the_store_is_back() {
    let mut world = World::new([]).await;
    world.scratch = Scratch::file();
    let set_format = |format| {
        let file = rusqlite::Connection::open(&world.scratch.state).unwrap();
        file.pragma_update(None, "user_version", format).unwrap();
    };
    let (server, write) = (world.server(TIMEOUT), charge(1));
    let send = async |key| {
        set_format(99);
        world.answer(key)
    };
    assert_eq!(kind(&server.write(write.intent(), send, &no_item).await), "done");
    set_format(1);
    server.flush().await;
    world.check(&[(&write, "replayed")]).await;
}
