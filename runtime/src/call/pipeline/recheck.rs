//! What the ledger needs to tell whether the item that a create made is still there.

use futures_util::FutureExt;
use serde_json::{Map, Value};

use super::{Invocation, Prepared};
use crate::call::arguments::{self, Author};
use crate::call::related::{CreatedItem, Relation, unwrap_record};
use crate::common::english::{Lexicon, words};
use crate::common::json::{is_blank, text};
use crate::common::words::plain_name;
use crate::model::catalog::Extras;
use crate::model::reply::Reply;
use crate::state::ledger::{Intent, Item, Presence};
use crate::{Code, Effect, Failure, Request};

/// Collections in which only the latest item counts, so that an earlier one's presence says nothing.
static OVERRULING: Lexicon = Lexicon::new(
    "actions approvals assignments commands decisions deployments ratings \
    reviews state states status statuses transitions votes",
);
/// What an API that keeps a removed item says of it, as a member's name or as its status.
static REMOVED: Lexicon = Lexicon::new(
    "archived canceled cancelled deleted deleting deletion removed revoked \
    terminated trash trashed void voided",
);
/// Members by which people know an item, so that a create may be for a new one of its old name.
static NAMING: Lexicon = Lexicon::new("displayname email login name slug subject title username");

impl Invocation<'_> {
    pub(super) fn item(&self, prepared: &Prepared, intent: Intent, reply: &Reply) -> Item {
        let operation = intent.operation;
        // A refund is filed as a delete, and is an item all the same.
        let is_final = operation.effect == Effect::Delete && operation.endpoint.method == "POST";
        if operation.effect != Effect::Create && !is_final {
            return Item::default();
        }
        let created = CreatedItem::new(prepared.target, &prepared.request.arguments, reply);
        let overrules = created.collection.last().and_then(|it| words(it).pop());
        let overrules = overrules.is_some_and(|noun| OVERRULING.has(&noun));
        let operations = |effect| {
            let operations = created.operations(effect).into_iter();
            operations.filter(move |(relation, _)| !is_final || *relation == Relation::Member)
        };

        let deletion = operations(Effect::Delete).find_map(|(relation, delete)| {
            let (operation, given) =
                (delete.operation, created.address(relation, delete.operation)?);
            let checked = arguments::check(&delete, given, Author::Program, &|_| false).ok()?;
            let arguments = &arguments::bind(operation, checked.given).ok()?;
            let request =
                &Request { headers: intent.request.headers.clone(), ..Request::default() };
            Some(Intent { operation, request, arguments, explicit_key: None, ..intent }.key())
        });

        let reads: Vec<_> = operations(Effect::Read).collect();
        // The rules about this call's tool do not bear on a call of another.
        let grants = self.engine.grants(&self.context.caller);
        let mut allowed = reads.iter().filter(|(_, read)| grants.shows_operation(read));
        let presence = allowed.find_map(|(relation, read)| {
            let call = read.call(created.address(*relation, read.operation)?, &Extras::default());
            let (context, mut first) = (self.context.clone(), created.record.clone());
            // A POST to an item may make one inside it, which has an id of its own.
            if *relation == Relation::Same && operation.endpoint.method == "POST" {
                first.as_object_mut().and_then(|members| members.shift_remove("id"));
            }
            let names = given_names(&first, &prepared.request);
            let can_prove = !overrules && *relation != Relation::Same;
            let reading = async move {
                match presence(&first, &names, context.call_whole(call).await) {
                    Presence::There | Presence::Renamed if !can_prove => Presence::Unproven,
                    found => found,
                }
            };
            Some(reading.boxed())
        });
        let has_members = reads.iter().any(|(relation, _)| *relation == Relation::Member);
        Item { deletion, presence, is_one_of_many: has_members && !overrules }
    }
}

/// What the answer to a read says of the item that was created as `first`, with these `names`.
fn presence(first: &Value, names: &Map<String, Value>, answer: Result<Value, Failure>) -> Presence {
    let now = match answer {
        Ok(mut envelope) => unwrap_record(envelope["data"].take()),
        Err(failure) if failure.code == Code::NotFound => return Presence::Gone,
        Err(failure) if failure.code.is_retryable() => return Presence::Unreadable,
        Err(_) => return Presence::Unproven,
    };
    let is_another = (first.get("id").zip(now.get("id"))).is_some_and(|(a, b)| text(a) != text(b));
    // An API may even out a name's case, or hide or mask it in a read.
    let is_changed = |(key, name): (&String, &Value)| {
        now[key]
            .as_str()
            .filter(|it| !it.contains('*'))
            .is_some_and(|it| plain_name(it) != plain_name(&text(name)))
    };
    match &now {
        _ if is_blank(&now) || is_another || is_removed(&now) && !is_removed(first) => {
            Presence::Gone
        }
        Value::Array(_) => Presence::Unproven,
        _ if names.iter().any(is_changed) => Presence::Renamed,
        _ => Presence::There,
    }
}

/// The members of a new item's record that hold a name which the request gave it.
fn given_names(record: &Value, request: &Request) -> Map<String, Value> {
    let given = || request.arguments.values();
    let inner = || given().filter_map(Value::as_object).flat_map(Map::values);
    let names = record.as_object().into_iter().flatten().filter(|(key, name)| {
        NAMING.has(&plain_name(key)) && given().chain(inner()).any(|it| it == *name)
    });
    names.map(|(key, name)| (key.clone(), name.clone())).collect()
}

fn is_removed(record: &Value) -> bool {
    static AROUND: Lexicon = Lexicon::new("at date in is on time timestamp utc");
    record.as_object().into_iter().flatten().any(|(name, value)| {
        let mut words = words(name);
        words.retain(|word| !AROUND.has(word));
        match &Vec::from_iter(words.iter().map(String::as_str))[..] {
            [.., "state" | "status"] => REMOVED.has(&plain_name(&text(value))),
            ["attributes" | "data" | "meta" | "metadata" | "properties"] => is_removed(value),
            [word] => {
                // Some APIs write a time that is not set as the start of their calendar.
                let is_unset = ["0", "1970-"].iter().any(|start| text(value).starts_with(start));
                REMOVED.has(word) && !is_blank(value) && value != false && !is_unset
            }
            _ => false,
        }
    })
}
