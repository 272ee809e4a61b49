//! Between JSON and the values of `jaq`, which can hold more.

use jaq_json::{Num, Rc, Val};
use serde_json::Value;

use crate::common::json::whole_float;

/// Below what `serde_json` reads, with room for a list of outputs and an envelope.
const MAX_DEPTH: usize = 120;

pub(super) fn from_json(value: Value) -> Val {
    match value {
        Value::Null => Val::Null,
        Value::Bool(truth) => truth.into(),
        Value::Number(number) => Val::Num(match number.as_i128() {
            Some(integer) => Num::from_integral(integer),
            None => Num::Dec(Rc::new(number.to_string())),
        }),
        Value::String(text) => text.into(),
        Value::Array(items) => items.into_iter().map(from_json).collect(),
        Value::Object(members) => {
            Val::obj(members.into_iter().map(|(key, it)| (key.into(), from_json(it))).collect())
        }
    }
}

pub(super) fn to_json(value: &Val) -> Result<Value, String> {
    within(value, MAX_DEPTH).ok_or_else(|| format!("the output is over {MAX_DEPTH} levels deep"))
}

/// A string as it is, and any other value as JSON.
pub(super) fn text(value: &Val) -> String {
    match value {
        Val::TStr(bytes) | Val::BStr(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        other => other.to_string(),
    }
}

fn within(value: &Val, depth: usize) -> Option<Value> {
    let inner = |value| within(value, depth.checked_sub(1)?);
    match value {
        Val::Null => Some(Value::Null),
        Val::Bool(truth) => Some((*truth).into()),
        Val::Num(it) => Some(number(it)),
        Val::TStr(_) | Val::BStr(_) => Some(text(value).into()),
        Val::Arr(items) => items.iter().map(inner).collect(),
        Val::Obj(members) => {
            members.iter().map(|(key, it)| Some((text(key), inner(it)?))).collect()
        }
    }
}

/// An integer past 64 bits becomes a string, as it does in a reply.
fn number(number: &Num) -> Value {
    match number {
        Num::Int(integer) => (*integer).into(),
        Num::BigInt(integer) => (u64::try_from(&**integer).map(Value::from))
            .or_else(|_| i64::try_from(&**integer).map(Value::from))
            .unwrap_or_else(|_| integer.to_string().into()),
        Num::Float(float) => whole_float(&(*float).into()).map_or((*float).into(), Value::from),
        Num::Dec(digits) => digits.parse::<f64>().map_or(Value::Null, Value::from),
    }
}
