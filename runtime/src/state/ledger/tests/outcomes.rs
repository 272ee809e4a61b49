//! What a retry gets, for each way in which the first call can end.

use futures_util::future::join_all;

use super::*;

#[tokio::test]
async fn a_finished_write_is_remembered_for_an_hour() {
    let fixture = Fixture::new([]).await;
    assert_eq!(fixture.ask(&charge(1)).await, Verdict::Done(reply(1)));
    let again = fixture.ask(&charge(1)).await;
    let Verdict::Replayed { reply: first, note, .. } = again else { panic!("{again:?}") };
    assert!(first == reply(1) && note.starts_with("Nothing was sent") && note.ends_with(" s ago."));
    fixture.scratch.let_pass(MINUTE * 55).await;
    fixture.check(&[(&charge(1), "possible_duplicate")]).await;
    fixture.scratch.let_pass(MINUTE * 5).await;
    fixture.check(&[(&charge(1), "done"), (&charge(1), "replayed")]).await;
}

#[tokio::test]
async fn an_unclear_write_is_unknown_for_a_day() {
    let fixture = Fixture::new([unclear()]).await;
    let first = fixture.ask(&charge(1)).await;
    assert_eq!(kind(&first), "outcome_unknown");
    fixture.scratch.let_pass(MINUTE * 60 * 23).await;
    assert_eq!(fixture.ask(&charge(1)).await, first);
    fixture.scratch.let_pass(MINUTE * 60).await;
    fixture.check(&[(&charge(1), "done")]).await;
}

#[tokio::test]
async fn the_map_may_set_both_windows() {
    let brief = charge(1).with(|case| {
        case.operation.repeats.unknown_window = Some(120);
        case.operation.repeats.done_window = Some(u64::MAX);
    });
    let fixture = Fixture::new([unclear()]).await;
    for expected in ["outcome_unknown", "done", "possible_duplicate"] {
        fixture.check(&[(&brief, expected)]).await;
        fixture.scratch.let_pass(MINUTE * 90).await;
    }
}

#[tokio::test]
async fn a_refused_or_unsent_write_frees_its_key() {
    let write = &charge(1);
    let steps = [(write, "rejected"), (write, "unavailable"), (write, "done"), (write, "replayed")];
    Fixture::new([refused(422), not_sent()]).await.check(&steps).await;
}

#[tokio::test]
async fn overlapping_calls_share_one_request() {
    let fixture = Fixture::new([]).await;
    let (servers, write) = ([fixture.server(TIMEOUT), fixture.server(TIMEOUT)], charge(1));
    let send = async |key| {
        tokio::time::sleep(Duration::from_millis(100)).await;
        fixture.answer(key)
    };
    let calls = servers.iter().cycle().take(20);
    for verdict in join_all(calls.map(|server| server.write(write.intent(), send, &no_item))).await
    {
        match verdict {
            Verdict::Done(got) | Verdict::Replayed { reply: got, .. } => assert_eq!(got, reply(1)),
            other => panic!("{other:?}"),
        }
    }
    assert_eq!(fixture.sent(), 1);
}

#[tokio::test]
async fn a_write_whose_sender_died_is_in_progress_until_its_lease_ends() {
    let (fixture, write) = (Fixture::new([]).await, charge(1));
    fixture.die_sending(&write).await;
    let hasty = fixture.server(Duration::from_millis(20));
    let verdict = hasty.write(write.intent(), async |key| fixture.answer(key), &no_item).await;
    assert_eq!(kind(&verdict), "in_progress");

    fixture.scratch.let_pass(TIMEOUT + Duration::from_secs(1)).await;
    fixture.check(&[(&write, "outcome_unknown")]).await;
    assert_eq!(fixture.sent(), 1);
}

#[tokio::test]
async fn an_api_key_settles_an_unclear_answer_at_once() {
    let fixture = Fixture::new([unclear()]).await;
    fixture.check(&[(&payout(1), "done"), (&payout(1), "replayed"), (&payout(2), "done")]).await;
    let keys = fixture.seen.lock().unwrap().clone();
    assert!(keys[0].as_ref().is_some_and(|key| key.len() == 36));
    assert!(keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
}

#[tokio::test]
async fn an_api_key_outlives_its_sender_and_every_answer_that_settles_nothing() {
    let fixture = Fixture::new([unclear(), refused(409), refused(429), not_sent()]).await;
    fixture.die_sending(&payout(1)).await;
    fixture.scratch.let_pass(MINUTE).await;
    fixture.check(&[(&payout(1), "outcome_unknown"); 4]).await;
    fixture.check(&[(&payout(1), "done")]).await;
    let keys = fixture.seen.lock().unwrap().clone();
    assert_eq!(keys, vec![keys[0].clone(); 6]);
}

#[tokio::test]
async fn an_api_key_is_used_again_only_while_the_api_knows_it() {
    let lasting = payout(2).with(|case| case.operation.repeats.key_window = Some(86_400));
    let fixture = Fixture::new([]).await;
    fixture.die_sending(&payout(1)).await;
    fixture.die_sending(&lasting).await;
    fixture.scratch.let_pass(MINUTE * 5).await;
    fixture.check(&[(&payout(1), "outcome_unknown"), (&lasting, "done")]).await;
    assert_eq!(fixture.sent(), 3);
}

#[tokio::test]
async fn a_conflict_may_be_due_to_the_writes_own_earlier_sending() {
    let conflict =
        || Delivery::Refused { status: 412, failure: Failure::new(Code::Conflict, "It changed.") };
    let put = &set_status("o1", "closed").with(|case| case.operation.repeats.convergent = true);
    let script = [conflict(), unclear(), conflict(), Delivery::Done(reply(1)), conflict()];
    let fixture = Fixture::new(script).await;
    let kinds = ["conflict", "unavailable", "outcome_unknown", "done"];
    fixture.check(&kinds.map(|kind| (put, kind))).await;
    assert!(failure(&fixture.ask(put).await).message.starts_with("This same write succeeded"));
}

#[tokio::test]
async fn a_refusal_under_the_same_api_key_frees_the_write() {
    let fixture = Fixture::new([unclear(), refused(402)]).await;
    fixture.check(&[(&payout(1), "rejected"), (&payout(1), "done")]).await;
    let keys = fixture.seen.lock().unwrap().clone();
    assert_ne!(keys[1], keys[2]);
}

#[tokio::test]
async fn a_convergent_write_always_goes_through() {
    let write = &delete("o1");
    let steps = [(write, "unavailable"), (write, "done"), (write, "done")];
    Fixture::new([unclear()]).await.check(&steps).await;
}

#[tokio::test]
async fn a_repeated_delete_says_who_deleted_it() {
    let gone = || Delivery::Refused { status: 404, failure: Failure::new(Code::NotFound, "No.") };
    let fixture = Fixture::new([Delivery::Done(reply(1)), gone(), gone(), gone()]).await;
    fixture.ask(&delete("o1")).await;
    let by_bob = delete("o1").with(|case| case.owner = owner("bob"));
    for (write, is_own) in [(delete("o1"), true), (delete("o2"), false), (by_bob, false)] {
        let verdict = fixture.ask(&write).await;
        assert_eq!(failure(&verdict).message.contains("deleted this earlier"), is_own);
    }
}

#[tokio::test]
async fn nothing_is_sent_without_the_store() {
    let (fixture, folder) = (Fixture::new([]).await, tempfile::tempdir().unwrap());
    let server = Ledger::new(Store::new(folder.path().to_str()), "shop", TIMEOUT);
    for write in [charge(1), delete("o1")] {
        let verdict = server.write(write.intent(), async |key| fixture.answer(key), &no_item).await;
        assert_eq!(kind(&verdict), "unavailable");
    }
    assert_eq!(fixture.sent(), 0);
}

#[tokio::test]
async fn an_outcome_is_recorded_once_the_store_is_back() {
    let mut fixture = Fixture::new([]).await;
    fixture.scratch = Scratch::file();
    let set_format = |format| {
        let file = rusqlite::Connection::open(&fixture.scratch.state).unwrap();
        file.pragma_update(None, "user_version", format).unwrap();
    };
    let (server, write) = (fixture.server(TIMEOUT), charge(1));
    let send = async |key| {
        set_format(99);
        fixture.answer(key)
    };
    assert_eq!(kind(&server.write(write.intent(), send, &no_item).await), "done");
    set_format(1);
    server.flush().await;
    fixture.check(&[(&write, "replayed")]).await;
}
