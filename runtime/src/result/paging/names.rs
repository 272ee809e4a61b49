//! The names that APIs use for paging, in their plain form, the likeliest first.

/// The parameters that say where a page starts.
pub(super) const POSITIONS: [&str; 3] = [CURSORS, PAGES, OFFSETS];
pub(super) const CURSORS: &str = "cursor pagetoken nextpagetoken nexttoken nextcursor \
    paginationtoken continuationtoken pagecursor startcursor pageafter after marker bookmark \
    paginationkey continue continuation scrollid scrollparam skiptoken cursormark xmscontinuation \
    exclusivestartkey searchafter startingafter iterator next";
pub(super) const AFTER_ID: &str = "startingafter afterid after";
pub(super) const BEFORE_ID: &str = "endingbefore beforeid before";
/// A plain `after` or `before` may as well take a time or a cursor.
pub(super) const SURELY_IDS: &str = "startingafter afterid endingbefore beforeid";
pub(super) const PAGES: &str = "page pagenumber pagenum pageno pageindex currentpage";
pub(super) const OFFSETS: &str = "offset pageoffset skip startat startindex start from";
pub(super) const SIZES: &str = "limit perpage pagesize pagelimit pagelen maxresults maxitems \
    itemsperpage hitsperpage size count top take rows";

// The names in a reply.

/// Beside a count of what passes the filters, the total is that of the unfiltered list.
pub(super) const TOTALS: &str = "filtercount filteredcount recordsfiltered totalfiltered \
    totalcount totalresults totalitems totalelements totalrecords totalentries totalhits totalsize \
    totalrows totalrecordcount numfound nbhits odatacount paginationtotalcount wptotal";
pub(super) const PAGE_COUNTS: &str = "totalpages pagecount paginationpagecount pages lastpage \
    numpages nbpages wptotalpages";
pub(super) const MORE_FLAGS: &str = "hasmore hasmoreitems hasmorepages hasmoreresults hasnext \
    hasnextpage more moreresults morerecords moreitemsincollection istruncated";
pub(super) const LAST_FLAGS: &str = "islast islastpage lastpage last endofstream";
/// Cursors that do not say "next", yet are there only while more is left.
pub(super) const SURE_CURSORS: &str = "continuation continue";
/// Cursors that may also be an echo of the call's.
pub(super) const REPLY_CURSORS: &str = "continuationtoken paginationtoken aftercursor after \
    cursor marker pagetoken";
/// Cursors that are there on the last page too, and so count only while items keep coming.
pub(super) const LAST_PAGE_CURSORS: &str = "endcursor scrollid scrollparam bookmark iterator";

pub(super) fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
