//! How long the API asks a caller to wait.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::common::json::text;
use crate::common::time;
use crate::common::words::plain_name;
use crate::model::reply::Reply;
use crate::result::compact::sample;

/// One of the API's rate limits.
struct Limit {
    wait: Option<Duration>,
    left: Option<f64>,
    size: Option<f64>,
}

/// The wait that `Retry-After` states, or else the body.
pub(super) fn retry_after(reply: &Reply) -> Option<Duration> {
    let millis = (reply.header("retry-after-ms").or(reply.header("x-ms-retry-after-ms")))
        .and_then(|millis| millis.trim().parse().ok());
    (millis.map(Duration::from_millis))
        .or_else(|| until(reply.header("retry-after")?, reply))
        .or_else(|| in_body(&sample(&reply.body)?, reply))
}

/// The wait until the limits that are spent are reset, or else the one that is nearest to that.
pub(super) fn reset(reply: &Reply) -> Option<Duration> {
    let waits = limits(reply).into_iter().filter_map(|limit| {
        let share_left = match (limit.left, limit.size) {
            (Some(0.0), _) => 0.0,
            // An API that names a reset and no remainder names the one that matters.
            (None, _) => f64::EPSILON,
            (Some(left), size) => left / size.unwrap_or(left),
        };
        Some((share_left, limit.wait?))
    });
    waits.min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|(_, wait)| wait)
}

pub(super) fn is_exhausted(reply: &Reply) -> bool {
    let mut remainders = of_limits(reply).filter(|(name, _)| name.contains("remaining"));
    remainders.any(|(_, left)| left.split(',').any(|left| number(left) == Some(0.0)))
        || limits(reply).iter().any(|limit| limit.left == Some(0.0))
}

fn of_limits(reply: &Reply) -> impl Iterator<Item = &(String, String)> {
    reply.headers.iter().filter(|(name, _)| plain_name(name).contains("ratelimit"))
}

fn limits(reply: &Reply) -> Vec<Limit> {
    let mut limits = Vec::new();
    for (name, value) in of_limits(reply) {
        if name == "ratelimit" {
            // Earlier drafts have one limit, with commas between its parameters.
            for limit in value.split(if value.contains("reset=") { '\n' } else { ',' }) {
                let parameter = |names: [&str; 2]| {
                    let mut pairs =
                        limit.split([';', ',']).filter_map(|it| it.trim().split_once('='));
                    pairs.find(|(name, _)| names.contains(name)).map(|(_, value)| value)
                };
                let wait = parameter(["t", "reset"]).and_then(|it| until(it, reply));
                let left = parameter(["r", "remaining"]).and_then(number);
                limits.push(Limit { wait, left, size: None });
            }
        } else if name.contains("reset") {
            // A header may list several limits, but a date has a comma too.
            let resets = value.split(if value.ends_with("GMT") { '\n' } else { ',' });
            limits.extend(resets.enumerate().map(|(index, reset)| {
                let sibling = |word| {
                    let name = name.replace("reset-after", "reset").replace("reset", word);
                    number(reply.header(&name)?.split(',').nth(index)?)
                };
                let (left, size) = (sibling("remaining"), sibling("limit"));
                Limit { wait: until(reset, reply), left, size }
            }));
        }
    }
    limits
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok()
}

fn in_body(value: &Value, reply: &Reply) -> Option<Duration> {
    if let Value::Array(items) = value {
        return items.iter().find_map(|item| in_body(item, reply));
    }
    value.as_object()?.iter().find_map(|(key, member)| match &*plain_name(key) {
        "retryafter" | "retryafterseconds" | "retrydelay" => until(&text(member), reply),
        "retryafterms" => member.as_u64().map(Duration::from_millis),
        _ => in_body(member, reply),
    })
}

/// Counts by the API's own clock, as ours may be off.
fn until(value: &str, reply: &Reply) -> Option<Duration> {
    let now = reply.header("date").and_then(|date| httpdate::parse_http_date(date).ok());
    time::wait(value, now.unwrap_or_else(SystemTime::now))
}
