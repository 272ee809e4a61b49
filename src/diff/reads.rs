//! Changes to what the server does around a request: lookups, merges and base64.

use toolfold_runtime::surface::Operation;

use super::findings::{Findings, data};
use super::rules::Rule;

pub fn compare(old: &Operation, new: &Operation, found: &mut Findings) {
    match (&old.merge, &new.merge) {
        (Some(_), None) => {
            found.add(Rule::MergeRemoved, "what a call leaves out is no longer kept")
        }
        (None, Some(_)) => found.add(Rule::ReadChanged, "what a call leaves out is now kept"),
        (before, after) => found.changed(
            Rule::ReadChanged,
            "it is merged in another way",
            [before, after].map(data),
        ),
    }
    for before in &old.lookups {
        let at = &before.at;
        match new.lookups.iter().find(|it| it.at == *at) {
            Some(after) if after == before => {}
            Some(_) => found.add(Rule::ReadChanged, format!("`{at}` is looked up in another way")),
            None => found.add(Rule::LookupRemoved, format!("`{at}` no longer takes a name")),
        }
    }
    for after in new.lookups.iter().filter(|it| old.lookups.iter().all(|known| known.at != it.at)) {
        let message = format!("`{}` now takes a name from `{}`", after.at, after.read.operation);
        found.add(Rule::ReadChanged, message);
    }
    for (verb, before, after) in
        [("given", &old.encoded, &new.encoded), ("shown", &old.result.decode, &new.result.decode)]
    {
        for (form, paths, others) in [("text", after, before), ("base64", before, after)] {
            for path in paths.iter().filter(|it| !others.contains(it)) {
                found.add(Rule::EncodingChanged, format!("`{path}` is now {verb} as {form}"));
            }
        }
    }
}
