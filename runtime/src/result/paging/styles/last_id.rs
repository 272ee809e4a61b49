//! The id of an item, from which the list goes on in the direction that the call took.

use crate::common::words::plain_name;
use crate::result::paging::names::{AFTER_ID, BEFORE_ID, SURELY_IDS, has};
use crate::result::paging::page::{Next, Page};

pub(super) fn next(page: &Page) -> Option<Next> {
    let (inputs, mut items) = (&page.inputs, page.list?.items());
    let (argument, item) = match inputs.named(BEFORE_ID) {
        Some(backward) if inputs.given(backward).is_some() => (backward, items.next()?),
        _ => (page.stated_argument().or_else(|| inputs.named(AFTER_ID))?, items.last()?),
    };
    let takes_id = has(SURELY_IDS, &plain_name(&argument.wire.name));
    let is_due = page.promises_more() || (takes_id && page.may_go_on());
    inputs.change(argument, &item.child("id").filter(|_| is_due)?.sample()).map(Next::Arguments)
}
