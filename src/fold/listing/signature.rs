//! The lines that tell a model which arguments go with which action.

use indexmap::IndexMap;
use itertools::{Itertools, chain};

use super::claim::Claim;
use super::detail::Detail;
use super::offer::Offer;
use super::properties::Properties;
use crate::text::prose;

/// A heading for the arguments that many actions require must save at least these bytes.
const LEAST_SAVING: usize = 60;

/// One line for each action, with what holds for several said once.
pub(super) fn lines(offers: &[Offer], properties: &Properties, detail: &Detail) -> String {
    let (paging, common) = (usual_paging(offers), common_arguments(offers, properties));
    let (takers, others): (Vec<_>, Vec<_>) =
        offers.iter().partition(|offer| !common.is_empty() && demanded(offer).starts_with(&common));
    let mut lines: Vec<String> =
        others.iter().map(|offer| line(offer, properties, detail, &paging, 0)).collect();
    if !takers.is_empty() {
        lines.push(format!("All below also require {}:", common.join(", ")));
        lines.extend(takers.iter().map(|it| line(it, properties, detail, &paging, common.len())));
    }
    if !paging.is_empty() {
        lines.push(format!("Paging arguments: {}.", paging.join(", ")));
    }
    lines.join("\n")
}

/// The arguments that every call of an action must give, the API's outermost first.
fn demanded<'a>(offer: &Offer<'a>) -> Vec<&'a str> {
    let required = offer.slots.iter().take_while(|slot| slot.claim == Claim::Required);
    required.map(|slot| slot.name).filter(|name| offer.always_demands(name)).collect()
}

/// The opening arguments that it saves most to say only once, such as an account's id.
fn common_arguments<'a>(offers: &'a [Offer<'a>], properties: &Properties<'a>) -> Vec<&'a str> {
    let mut savings: IndexMap<Vec<&str>, usize> = IndexMap::new();
    for offer in offers {
        let mut start = Vec::new();
        for name in demanded(offer) {
            start.push(name);
            *savings.entry(start.clone()).or_default() += start.join(", ").len();
        }
    }
    let is_plain = |name: &&'a str| {
        offers.iter().all(|it| !properties.narrowings.contains_key(&(it.name, name)))
    };
    savings.retain(|names, saved| {
        *saved >= LEAST_SAVING + 2 * names.concat().len() && names.iter().all(is_plain)
    });
    savings.into_iter().max_by_key(|(_, saved)| *saved).map(|(names, _)| names).unwrap_or_default()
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
    let paging = offer.slots.iter().filter(|slot| slot.claim == Claim::Paging);
    paging.map(|slot| slot.name).sorted().collect()
}

/// Such as `list(owner, (org or user)?, state?: open|closed, …): What it does`.
fn line<'a>(
    offer: &'a Offer<'a>,
    properties: &Properties<'a>,
    detail: &Detail,
    paging: &[&str],
    common: usize,
) -> String {
    let spell = |name: &'a str, mark: &str| match properties.narrowings.get(&(offer.name, name)) {
        Some(own) => format!("{name}{mark}: {own}"),
        None => format!("{name}{mark}"),
    };
    let choice = choice(offer);
    let by = offer.by.filter(|_| choice.is_none());
    let always = chain!(by, demanded(offer).into_iter().skip(common)).map(|name| spell(name, ""));
    let pages_as_usual = paging_of(offer) == paging;
    let optional = offer.shown(detail).filter_map(|slot| match slot.claim {
        Claim::Required => None,
        Claim::Paging if pages_as_usual => None,
        Claim::Envelope => Some(spell(slot.name, "")),
        _ => Some(spell(slot.name, "?")),
    });
    let more = properties.partial.contains(offer.name).then(|| "…".into());
    let arguments = chain!(always, choice, optional, more).join(", ");
    let note = if offer.is_described {
        offer.note.clone()
    } else {
        Some(prose::cut(&offer.note, detail.action_chars))
            .filter(|note| !note.ends_with('…') && (offer.is_obscure || !detail.is_thrifty))
            .unwrap_or_default()
    };
    match note.trim_end_matches('.') {
        "" => format!("{}({arguments})", offer.name),
        note => format!("{}({arguments}): {note}", offer.name),
    }
}

/// What the operations of an action demand beyond what all of them do, unless that is nothing.
fn choice(offer: &Offer<'_>) -> Option<String> {
    let mut ways: IndexMap<Vec<&str>, Vec<&str>> = IndexMap::new();
    for operation in &offer.operations {
        let demanded = operation.arguments.iter().filter(|argument| argument.is_demanded());
        let own = demanded.map(|it| it.name.as_str()).filter(|name| !offer.always_demands(name));
        ways.entry(own.collect()).or_default().extend(operation.case.as_deref());
    }
    let spell = |(names, cases): (&Vec<&str>, &Vec<&str>)| {
        let case = offer.by.map(|by| format!("{by}={}", prose::line(&cases.join("|"))));
        chain!(case.as_deref(), names.iter().copied()).join(" + ")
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
