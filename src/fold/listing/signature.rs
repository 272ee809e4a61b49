//! The lines that tell a model which arguments go with which action.

use indexmap::IndexMap;
use toolfold_runtime::surface::Builtin;

use super::detail::Detail;
use super::offer::Offer;
use super::properties::Properties;
use super::standing::Standing;
use crate::text::prose;

/// One line for each action, then what holds for several.
pub(super) fn lines<'a>(
    offers: &'a [Offer<'a>],
    properties: &Properties<'a>,
    detail: &Detail,
) -> String {
    let paging = usual_paging(offers);
    let mut lines: Vec<String> =
        offers.iter().map(|offer| line(offer, properties, detail, &paging)).collect();
    if !paging.is_empty() {
        lines.push(format!("Lists page by {}.", paging.join(", ")));
    }
    if properties.is_partial() {
        lines.push(format!("… = more arguments in {}.", Builtin::Search.name()));
    }
    lines.join("\n")
}

/// The paging arguments of most lists, if enough share them to be worth saying once.
fn usual_paging<'a>(offers: &[Offer<'a>]) -> Vec<&'a str> {
    let mut counts: IndexMap<Vec<&str>, usize> = IndexMap::new();
    for offer in offers {
        *counts.entry(paging_of(offer)).or_default() += 1;
    }
    let shared = counts.into_iter().filter(|(names, count)| !names.is_empty() && *count > 1);
    shared.max_by_key(|(_, count)| *count).map(|(names, _)| names).unwrap_or_default()
}

fn paging_of<'a>(offer: &Offer<'a>) -> Vec<&'a str> {
    let paging = offer.slots.iter().filter(|slot| slot.standing == Standing::Paging);
    let mut names: Vec<&str> = paging.map(|slot| slot.name).collect();
    names.sort_unstable();
    names
}

/// Such as `list(owner, (org or user)?, state?: open|closed, …): What it does`.
fn line<'a>(
    offer: &'a Offer<'a>,
    properties: &Properties<'a>,
    detail: &Detail,
    paging: &[&str],
) -> String {
    let spell = |name: &'a str, mark: &str| match properties.narrowing(offer.name, name) {
        Some(own) => format!("{name}{mark}: {own}"),
        None => format!("{name}{mark}"),
    };
    let choice = choice(offer);
    let by = offer.by.filter(|_| choice.is_none());
    let required = offer.slots.iter().take_while(|slot| slot.standing == Standing::Required);
    let always = required.map(|slot| slot.name).filter(|name| offer.always_demands(name));
    let pages_as_usual = paging_of(offer) == paging;
    let optional = offer.shown(detail).filter(|slot| match slot.standing {
        Standing::Required => false,
        Standing::Paging => !pages_as_usual,
        _ => true,
    });
    let arguments: Vec<String> = (by.into_iter().chain(always).map(|name| spell(name, "")))
        .chain(choice)
        .chain(optional.map(|slot| {
            spell(slot.name, if slot.standing == Standing::Envelope { "" } else { "?" })
        }))
        .chain(properties.hides_some_of(offer.name).then(|| "…".into()))
        .collect();
    let note = if offer.is_described {
        offer.note.clone()
    } else {
        Some(prose::cut(&offer.note, detail.action_chars))
            .filter(|note| !note.ends_with('…'))
            .unwrap_or_default()
    };
    match note.trim_end_matches('.') {
        "" => format!("{}({})", offer.name, arguments.join(", ")),
        note => format!("{}({}): {note}", offer.name, arguments.join(", ")),
    }
}

/// What the operations of an action demand beyond what all of them do, unless that is nothing.
fn choice(offer: &Offer<'_>) -> Option<String> {
    let mut ways: IndexMap<Vec<&str>, Vec<&str>> = IndexMap::new();
    for operation in &offer.operations {
        let demanded = operation.arguments.iter().filter(|argument| argument.is_demanded());
        let own = demanded
            .map(|argument| argument.name.as_str())
            .filter(|name| !offer.always_demands(name));
        ways.entry(own.collect()).or_default().extend(operation.case.as_deref());
    }
    let spell = |(names, cases): (&Vec<&str>, &Vec<&str>)| {
        let case = offer.by.map(|by| format!("{by}={}", prose::line(&cases.join("|"))));
        case.as_deref().into_iter().chain(names.iter().copied()).collect::<Vec<_>>().join(" + ")
    };
    let spelled: Vec<String> = ways.iter().map(spell).filter(|way| !way.is_empty()).collect();
    let all = spelled.join(" or ");
    match ways.len() {
        0 | 1 => None,
        count if count == spelled.len() => Some(all),
        _ if all.contains(' ') => Some(format!("({all})?")),
        _ => Some(format!("{all}?")),
    }
}
