//! What a change of API key does, and what the store keeps to itself.

use super::*;
use crate::Caller;
use crate::model::surface::Binding;

/// The write as the local user makes it with this API key.
fn under(account: &'static str, write: &Case) -> Case {
    write.with(|case| (case.owner, case.account) = (Owner::new(&Caller::local(), account), account))
}

#[tokio::test]
async fn an_unknown_write_stays_unknown_under_a_new_key() {
    let fixture = Fixture::new([]).await;
    let (old, new) = (under("old", &payout(1)), under("new", &payout(1)));
    fixture.die_sending(&old).await;
    fixture.scratch.let_pass(MINUTE).await;
    let verdict = fixture.ask(&new).await;
    assert_eq!((kind(&verdict).as_str(), fixture.sent()), ("outcome_unknown", 1));

    let again = &new.repeating(token(&verdict));
    fixture.check(&[(again, "done"), (again, "replayed"), (&new, "replayed")]).await;
}

#[tokio::test]
async fn finished_writes_of_two_accounts_stay_apart() {
    let (first, second) = (&under("first", &charge(1)), &under("second", &charge(1)));
    // A caller with a token is the same caller whichever account the server uses.
    let with_token = |account| charge(2).with(|case| case.account = account);
    let steps = [
        (first, "done"),
        (second, "done"),
        (first, "replayed"),
        (&with_token("first"), "done"),
        (&with_token("second"), "possible_duplicate"),
    ];
    Fixture::new([]).await.check(&steps).await;
}

#[tokio::test]
async fn decimals_that_share_a_float_are_not_taken_for_one_write() {
    let pay = |amount: &str| {
        charge(1).with(|case| case.request.spellings = vec![("amount".into(), amount.into())])
    };
    let (first, second) = (&pay("1.000000000000000001"), &pay("1.000000000000000002"));
    let steps = [(first, "done"), (first, "replayed"), (second, "possible_duplicate")];
    Fixture::new([]).await.check(&steps).await;
}

#[tokio::test]
async fn no_reply_error_or_secret_in_a_path_is_stored_in_the_clear() {
    const SECRET: &str = "made-up-secret-7f3a";
    let said = Failure::new(Code::Unavailable, SECRET);
    let script = [Delivery::Done(Reply::json(201, &json!(SECRET))), Delivery::Unclear(said)];
    let mut fixture = Fixture::new(script).await;
    fixture.scratch = Scratch::file();
    let pinned = case("POST /bot{id}/send", "create", json!({"id": SECRET}))
        .with(|case| case.operation.arguments[0].binding = Binding::PinEnv("BOT".into()));
    let revoke = case("DELETE /api-keys/{id}", "delete", json!({"id": SECRET}));
    for write in [&charge(1), &charge(2), &pinned, &revoke] {
        fixture.ask(write).await;
    }
    assert!(!fixture.scratch.shows(SECRET) && fixture.scratch.shows("/bot{*}/send"));
    for write in [&charge(1), &charge(2)] {
        assert!(format!("{:?}", fixture.ask(write).await).contains(SECRET));
    }
}
