//! How long the API asks a caller to wait.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::compact::sample;
use crate::common::json::text;
use crate::common::words::plain_name;
use crate::model::reply::Reply;

/// A number of seconds above this (September 2001) is a time, not a delay.
const EPOCH_SECONDS: f64 = 1e9;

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
            limits.extend(value.split(if value.contains("reset=") { '\n' } else { ',' }).map(
                |it| {
                    let parameter = |names: [&str; 2]| {
                        let mut pairs =
                            it.split([';', ',']).filter_map(|it| it.trim().split_once('='));
                        pairs.find(|(name, _)| names.contains(name)).map(|(_, value)| value)
                    };
                    let wait = parameter(["t", "reset"]).and_then(|it| until(it, reply));
                    Limit { wait, left: parameter(["r", "remaining"]).and_then(number), size: None }
                },
            ));
        } else if name.contains("reset") {
            // A header may list several limits, but a date has a comma too.
            let resets = value.split(if value.ends_with("GMT") { '\n' } else { ',' });
            limits.extend(resets.enumerate().map(|(index, reset)| {
                let sibling = |word| {
                    let name = name.replace("reset-after", "reset").replace("reset", word);
                    number(reply.header(&name)?.split(',').nth(index)?)
                };
                Limit {
                    wait: until(reset, reply),
                    left: sibling("remaining"),
                    size: sibling("limit"),
                }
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

/// Reads seconds, a Unix time in seconds or milliseconds, a date, or a span such as `1m30s`.
fn until(value: &str, reply: &Reply) -> Option<Duration> {
    let value = value.trim();
    let time = match value.parse::<f64>() {
        Ok(seconds) if seconds < EPOCH_SECONDS => return Duration::try_from_secs_f64(seconds).ok(),
        Ok(time) => {
            let seconds = if time < EPOCH_SECONDS * 1e3 { time } else { time / 1e3 };
            UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)?
        }
        Err(_) => match httpdate::parse_http_date(value).ok().or_else(|| utc_time(value)) {
            Some(time) => time,
            None => return span(value),
        },
    };
    // The API's own clock, as ours may be off.
    let now = (reply.header("date").and_then(|date| httpdate::parse_http_date(date).ok()))
        .unwrap_or_else(SystemTime::now);
    Some(time.duration_since(now).unwrap_or_default())
}

/// Reads `2030-01-31T12:00:00Z`, with or without seconds and their fraction.
fn utc_time(text: &str) -> Option<SystemTime> {
    let text = text.strip_suffix('Z').or(text.strip_suffix("+00:00"))?;
    let mut fields = text.split(['-', 'T', ':', '.']).map(|field| field.parse::<u16>().ok());
    let mut next = || fields.next().flatten().map(u64::from);
    let [year, month, day, hour, minute] = [next()?, next()?, next()?, next()?, next()?];
    // Counting from March puts the leap day last.
    let (year, month) =
        if month > 2 { (year, month - 3) } else { (year.checked_sub(1)?, month + 9) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    let minutes = (days.checked_sub(719_469)? * 24 + hour) * 60 + minute;
    UNIX_EPOCH.checked_add(Duration::from_secs(minutes * 60 + next().unwrap_or(0)))
}

fn span(text: &str) -> Option<Duration> {
    let units = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|unit| !unit.is_empty());
    let amounts = text.split(|c: char| c.is_ascii_alphabetic()).filter(|it| !it.is_empty());
    let parts = amounts.zip(units).map(|(amount, unit)| {
        let seconds = match unit {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 0.001,
            _ => return None,
        };
        Some(amount.parse::<f64>().ok()? * seconds)
    });
    Duration::try_from_secs_f64(parts.reduce(|a, b| Some(a? + b?))??).ok()
}
