//! How long the API asks a caller to wait.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::reply::Reply;

const RESET_HEADERS: [&str; 7] = [
    "ratelimit-reset",
    "x-ratelimit-reset-after",
    "x-ratelimit-reset",
    "x-rate-limit-reset",
    "rate-limit-reset",
    "x-ratelimit-reset-requests",
    "x-ratelimit-reset-tokens",
];
/// A number of seconds above this (September 2001) is a time, not a delay.
const EPOCH_SECONDS: f64 = 1e9;

/// The wait that `Retry-After` states.
pub(super) fn retry_after(reply: &Reply) -> Option<Duration> {
    let millis = (reply.header("retry-after-ms").or(reply.header("x-ms-retry-after-ms")))
        .and_then(|millis| millis.trim().parse().ok());
    (millis.map(Duration::from_millis)).or_else(|| until(reply.header("retry-after")?, reply))
}

/// The wait until a rate limit is reset.
pub(super) fn reset(reply: &Reply) -> Option<Duration> {
    let in_one_header = || {
        let mut parameters = reply.header("ratelimit")?.split([';', ',']).map(str::trim);
        parameters.find_map(|it| it.strip_prefix("t=").or(it.strip_prefix("reset=")))
    };
    (RESET_HEADERS.iter().filter_map(|name| reply.header(name)))
        .chain(in_one_header())
        .find_map(|value| until(value, reply))
}

pub(super) fn is_exhausted(reply: &Reply) -> bool {
    let names = ["ratelimit-remaining", "x-ratelimit-remaining", "x-rate-limit-remaining"];
    names.iter().any(|name| reply.header(name).is_some_and(|left| left.trim() == "0"))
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
