//! Lengths of time as a map spells them: `90s`, `10m`, `2h`, `1d`.

/// Each unit's seconds and spellings, the shortest spelling first.
const UNITS: [(u64, &[&str]); 4] = [
    (86_400, &["d", "day", "days"]),
    (3_600, &["h", "hr", "hour", "hours"]),
    (60, &["m", "min", "mins", "minute", "minutes"]),
    (1, &["s", "", "sec", "secs", "second", "seconds"]),
];

/// The seconds that `text` stands for. A bare number counts seconds.
pub fn parse(text: &str) -> Option<u64> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (number, unit) = text.split_at_checked(digits)?;
    let (seconds, _) = (UNITS.iter()).find(|(_, spellings)| spellings.contains(&unit.trim()))?;
    number.parse::<u64>().ok()?.checked_mul(*seconds)
}

/// Spells `seconds` in the largest unit that divides it.
pub fn spell(seconds: u64) -> String {
    let fitting =
        (UNITS.iter()).find(|(unit, _)| seconds >= *unit && seconds.is_multiple_of(*unit));
    match fitting {
        Some((unit, [symbol, ..])) => format!("{}{symbol}", seconds / unit),
        _ => format!("{seconds}s"),
    }
}
