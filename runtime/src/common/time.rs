//! Times and lengths of time, as people and APIs write them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::{Span, SpanRelativeTo, Timestamp};

/// A number of seconds above this (September 2001) is a time, not a delay.
const EPOCH_SECONDS: f64 = 1e9;

pub(crate) fn since_epoch() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Reads a length of time such as `90s`, `1m30s` or `2 days`.
pub fn duration(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

/// How long a header such as `Retry-After` says to wait from `now`. It may hold seconds, a Unix
/// time in seconds or milliseconds, a date, or a [`duration`].
pub fn wait(text: &str, now: SystemTime) -> Option<Duration> {
    let text = text.trim();
    let date = || httpdate::parse_http_date(text).ok();
    let time = match text.parse::<f64>() {
        Ok(seconds) if seconds < EPOCH_SECONDS => return Duration::try_from_secs_f64(seconds).ok(),
        Ok(time) => {
            let seconds = if time < EPOCH_SECONDS * 1e3 { time } else { time / 1e3 };
            UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)
        }
        Err(_) => date().or_else(|| text.parse::<Timestamp>().ok()?.try_into().ok()),
    };
    time.map(|time| time.duration_since(now).unwrap_or_default()).or_else(|| duration(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_take_every_usual_spelling() {
        for text in ["1d", "1 day", "24h", "24hr", "24 hours", "1440m", "1440 mins", "86400secs"] {
            assert_eq!(duration(text), Some(Duration::from_secs(86_400)), "{text}");
        }
        assert_eq!(duration("1m0.5s"), Some(Duration::from_millis(60_500)));
        assert_eq!(["-1s", "1 month", "soon", ""].map(duration), [None; 4]);
    }

    #[test]
    fn a_time_may_have_any_offset() {
        for text in ["1970-01-01T00:01Z", "1970-01-01T02:01:00.000+02:00"] {
            assert_eq!(wait(text, UNIX_EPOCH), Some(Duration::from_secs(60)), "{text}");
        }
    }
}
