//! The names that APIs give their paging parameters, in their plain form.

pub(super) const CURSORS: &[&str] = &[
    "cursor",
    "pagetoken",
    "nextpagetoken",
    "nexttoken",
    "nextcursor",
    "paginationtoken",
    "continuationtoken",
    "pagecursor",
    "startcursor",
    "pageafter",
    "after",
    "marker",
    "bookmark",
    "paginationkey",
    "continue",
    "continuation",
    "scrollid",
    "skiptoken",
    "startingafter",
    "next",
];
pub(super) const AFTER_ID: &[&str] = &["startingafter", "afterid", "after"];
pub(super) const BEFORE_ID: &[&str] = &["endingbefore", "beforeid", "before"];
/// A plain `after` or `before` may as well take a time or a cursor.
pub(super) const SURELY_IDS: &[&str] = &["startingafter", "afterid", "endingbefore", "beforeid"];
pub(super) const PAGES: &[&str] =
    &["page", "pagenumber", "pagenum", "pageno", "pageindex", "currentpage"];
pub(super) const OFFSETS: &[&str] =
    &["offset", "pageoffset", "skip", "startat", "startindex", "start", "from"];
pub(super) const SIZES: &[&str] = &[
    "limit",
    "perpage",
    "pagesize",
    "pagelimit",
    "pagelen",
    "maxresults",
    "maxitems",
    "itemsperpage",
    "hitsperpage",
    "size",
    "count",
    "top",
    "take",
    "rows",
];
