//! Lengths of time as a map spells them: `90s`, `10m`, `2h`, `1d`.

use toolfold_runtime::tooling::time;

/// The whole seconds that `text` stands for. A bare number counts seconds.
pub fn parse(text: &str) -> Option<u64> {
    let length = || time::duration(text).filter(|it| it.subsec_nanos() == 0);
    text.strip_suffix('s').unwrap_or(text).parse().ok().or_else(|| Some(length()?.as_secs()))
}

/// Spells `seconds` in the largest unit that divides it.
pub fn spell(seconds: u64) -> String {
    let divides = |&(unit, _): &(u64, char)| seconds >= unit && seconds.is_multiple_of(unit);
    let units = [(86_400, 'd'), (3_600, 'h'), (60, 'm')];
    let (unit, symbol) = units.into_iter().find(divides).unwrap_or((1, 's'));
    format!("{}{symbol}", seconds / unit)
}
