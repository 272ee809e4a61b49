//! The API's own paging, in the forms that real APIs use.

use serde_json::{Value, json};

use super::{operation, reply};
use crate::Request;
use crate::model::schemas::Schemas;
use crate::result::Content;
use crate::result::paging::Next;

/// The changed arguments, null at the end, "out of reach" or "unknown". In `parameters`, `#` marks
/// an integer and `*` any value.
fn next_by(
    rules: Value,
    parameters: &str,
    given: Value,
    headers: &[(&str, &str)],
    body: Value,
) -> Value {
    let argument = |word: &str| {
        let (name, kind) = match word.split_at(1) {
            ("#", name) => (name, json!("integer")),
            ("*", name) => (name, json!(null)),
            _ => (word, json!("string")),
        };
        json!({"name": name, "wire": {"place": "query", "name": name}, "schema": {"type": kind}})
    };
    let arguments: Vec<_> = parameters.split_whitespace().map(argument).collect();
    let operation = operation(json!({"arguments": arguments, "result": {"paging": rules}}));
    let request =
        Request { arguments: serde_json::from_value(given).unwrap(), ..Request::default() };
    match Content::read(
        &operation,
        &Schemas::lazy("{}"),
        &request,
        &reply(200, headers, body.to_string()),
    )
    .remainder
    .next
    {
        Next::None => Value::Null,
        Next::Arguments(changes) => changes.into(),
        Next::OutOfReach => "out of reach".into(),
        Next::Unknown => "unknown".into(),
        Next::Shifted => "shifted".into(),
    }
}

#[test]
fn a_link_gives_the_arguments_that_differ() {
    let next = |parameters, link| {
        next_by(
            json!(null),
            parameters,
            json!({"q": "a b", "limit": 2}),
            &[("link", link)],
            json!([1, 2]),
        )
    };
    let both =
        r#"<http://h/t?page=1>; rel="prev", <http://h/t?q=a+b&limit=2&page=3&key=k>; rel="next""#;
    assert_eq!(next("q #page #limit", both), json!({"page": 3}));
    assert_eq!(next("cursor", "</t?cursor=a%2Cb>; rel=next"), json!({"cursor": "a,b"}));
    assert_eq!(next("#page #limit", "</t?page=1>; rel=\"first\""), json!(null));
    assert_eq!(next("cursor", r#"</t?cursor=c>; rel="next"; results="false""#), json!(null));
    assert_eq!(next("#limit", "</t?limit=9&undeclared=c>; rel=next"), json!("out of reach"));
}

#[test]
fn cursors_and_links_in_the_body_are_recognised() {
    let cases = [
        (
            "cursor",
            json!({"members": [1], "response_metadata": {"next_cursor": "c"}}),
            json!({"cursor": "c"}),
        ),
        ("cursor", json!({"members": [1], "response_metadata": {"next_cursor": ""}}), json!(null)),
        ("pageToken", json!({"files": [], "nextPageToken": "t"}), json!({"pageToken": "t"})),
        ("pageToken syncToken", json!({"items": [1], "nextSyncToken": "s"}), json!(null)),
        ("NextToken", json!({"Things": [1], "NextToken": "t"}), json!({"NextToken": "t"})),
        (
            "start_cursor",
            json!({"results": [1], "next_cursor": "c", "has_more": true}),
            json!({"start_cursor": "c"}),
        ),
        (
            "offset",
            json!({"data": [1], "next_page": {"offset": "o", "path": "/t?offset=o"}}),
            json!({"offset": "o"}),
        ),
        ("offset", json!({"data": [1], "next_page": null}), json!(null)),
        ("offset", json!({"records": [1], "offset": "itr/rec"}), json!({"offset": "itr/rec"})),
        (
            "after",
            json!({"results": [1], "paging": {"next": {"after": "9"}}}),
            json!({"after": "9"}),
        ),
        (
            "after",
            json!({"nodes": [1], "pageInfo": {"endCursor": "c", "hasNextPage": true}}),
            json!({"after": "c"}),
        ),
        (
            "after",
            json!({"nodes": [1], "pageInfo": {"endCursor": "c", "hasNextPage": false}}),
            json!(null),
        ),
        (
            "starting_after",
            json!({"data": [{"id": "a"}, {"id": "b"}], "has_more": true, "url": "/v1/t"}),
            json!({"starting_after": "b"}),
        ),
        ("page", json!({"data": [1], "has_more": true, "next_page": "p"}), json!({"page": "p"})),
        (
            "continue",
            json!({"items": [1], "metadata": {"continue": "c"}}),
            json!({"continue": "c"}),
        ),
        (
            "#page",
            json!({"count": 9, "next": "http://h/t?page=2", "results": [1]}),
            json!({"page": 2}),
        ),
        ("#page", json!({"count": 9, "next": null, "results": [1]}), json!(null)),
        ("#page", json!({"items": [1], "meta": {"next_page": 2}}), json!({"page": 2})),
        (
            "#page",
            json!({"_embedded": {"t": [1]}, "_links": {"next": {"href": "/t?page=2"}}}),
            json!({"page": 2}),
        ),
        (
            "#$skip",
            json!({"value": [1], "@odata.nextLink": "http://h/t?%24skip=1"}),
            json!({"$skip": 1}),
        ),
        (
            "#_page",
            json!({"entry": [1], "link": [{"relation": "next", "url": "http://h/t?_page=2"}]}),
            json!({"_page": 2}),
        ),
        ("#start", json!({"values": [1], "start": 0, "nextPageStart": 7}), json!({"start": 7})),
        ("bookmark", json!({"docs": [1], "bookmark": "b"}), json!({"bookmark": "b"})),
        ("iterator", json!({"data": [1], "iterator": "i"}), json!({"iterator": "i"})),
        (
            "pagination.key",
            json!({"items": [1], "pagination": {"next_key": "k"}}),
            json!({"pagination.key": "k"}),
        ),
        ("", json!({"items": [1], "next_cursor": "c"}), json!("out of reach")),
        (
            "",
            json!({"id": 1, "total": 240, "items": [1], "next_billing_date": "soon"}),
            json!(null),
        ),
    ];
    for (parameters, body, expected) in cases {
        assert_eq!(
            next_by(json!(null), parameters, json!({}), &[], body.clone()),
            expected,
            "{body}"
        );
    }
}

#[test]
fn pages_and_offsets_follow_from_counts() {
    let cases = [
        ("#page", json!({}), json!({"items": [1, 2], "total_count": 5}), json!({"page": 2})),
        (
            "#page #limit",
            json!({"page": 3, "limit": 2}),
            json!({"items": [5], "total_count": 5}),
            json!(null),
        ),
        (
            "#page #limit",
            json!({"page": 2, "limit": 9}),
            json!({"items": [3, 4], "total": 5}),
            json!({"page": 3}),
        ),
        ("#page", json!({"page": 2}), json!({"items": [1], "total_pages": 2}), json!(null)),
        ("#page", json!({}), json!({"items": [1], "page": 0, "totalPages": 2}), json!({"page": 1})),
        ("#page #limit", json!({"limit": 2}), json!([1, 2]), json!({"page": 2})),
        ("#page #limit", json!({"limit": 3}), json!([1, 2]), json!(null)),
        ("#page", json!({}), json!([1, 2]), json!({"page": 2})),
        (
            "#startAt",
            json!({"startAt": 2}),
            json!({"issues": [3, 4], "total": 5}),
            json!({"startAt": 4}),
        ),
        ("#offset", json!({"offset": 4}), json!({"issues": [5], "total": 5}), json!(null)),
        (
            "#start #limit",
            json!({"start": 1_700_000_000, "limit": 1}),
            json!([1]),
            json!("unknown"),
        ),
        ("cursor", json!({"cursor": "c"}), json!({"items": [1], "cursor": "c"}), json!(null)),
        ("page", json!({}), json!({"items": [1], "page": "1", "total": "2"}), json!({"page": "2"})),
        ("page", json!({}), json!({"items": [1], "total_count": 2}), json!("out of reach")),
        ("#start", json!({}), json!({"found": {"numFound": 3, "docs": [1]}}), json!({"start": 1})),
        (
            "#from",
            json!({}),
            json!({"parts": {"total": 1}, "hits": {"total": {"value": 3, "relation": "eq"}, "hits": [1]}}),
            json!({"from": 1}),
        ),
    ];
    for (parameters, given, body, expected) in cases {
        assert_eq!(next_by(json!(null), parameters, given, &[], body.clone()), expected, "{body}");
    }
}

#[test]
fn headers_give_totals_and_cursors() {
    let next =
        |parameter, header| next_by(json!(null), parameter, json!({}), &[header], json!([1]));
    assert_eq!(next("#page", ("x-total-count", "3")), json!({"page": 2}));
    assert_eq!(next("#offset", ("content-range", "items 0-0/3")), json!({"offset": 1}));
    assert_eq!(next("#offset", ("content-range", "bytes 0-2/3")), json!(null));
    assert_eq!(next("#page", ("x-has-next-page", "false")), json!(null));
    assert_eq!(next("#page", ("x-nextjs-matched-path", "/api/t")), json!(null));
    assert_eq!(next("cursor", ("next-cursor", "c")), json!({"cursor": "c"}));
    assert_eq!(next("next_token", ("x-acme-nexttoken", "c")), json!({"next_token": "c"}));
    assert_eq!(next("cursor", ("x-middleware-next", "1")), json!(null));
    assert_eq!(next("offset", ("x-total-count", "3")), json!({"offset": "1"}));
    assert_eq!(next("cursor", ("x-ms-continuationtoken", "c")), json!({"cursor": "c"}));
}

#[test]
fn a_reply_tells_whether_counting_starts_at_zero_or_one() {
    let page = |given, number: u64| {
        let body = json!({"content": [1], "number": number, "totalPages": 3, "last": number == 2});
        next_by(json!(null), "#page", given, &[], body)
    };
    assert_eq!(page(json!({}), 0), json!({"page": 1}));
    assert_eq!(page(json!({"page": 1}), 1), json!({"page": 2}));
    assert_eq!(page(json!({"page": 2}), 2), json!(null));

    let index = |given, start: u64| {
        let body = json!({"Resources": [1], "startIndex": start, "totalResults": 3});
        next_by(json!(null), "#startIndex", given, &[], body)
    };
    assert_eq!(index(json!({}), 0), json!({"startIndex": 1}));
    assert_eq!(index(json!({}), 1), json!({"startIndex": 2}));
    assert_eq!(index(json!({"startIndex": 2}), 2), json!({"startIndex": 3}));
    assert_eq!(index(json!({"startIndex": 3}), 3), json!(null));
}

#[test]
fn a_page_that_may_be_full_is_never_passed_off_as_the_whole() {
    let rows = |count: u64| (0..count).map(|id| json!({"id": id})).collect::<Value>();
    let cases = [
        ("#page", json!({}), rows(30), json!({"page": 2})),
        ("#page", json!({}), rows(24), json!({"page": 2})),
        ("#page", json!({}), rows(9), json!({"page": 2})),
        ("#page #limit", json!({}), rows(7), json!({"page": 2})),
        ("#page #limit", json!({"page": 15}), rows(1), json!({"page": 16})),
        ("#page #limit", json!({"page": 16}), rows(0), json!(null)),
        ("#offset #limit", json!({}), rows(7), json!({"offset": 7})),
        ("#after_id #limit", json!({}), rows(7), json!({"after_id": 6})),
        ("#limit", json!({}), rows(7), json!("unknown")),
        ("q", json!({}), json!({"hits": rows(7), "limit": 7}), json!("unknown")),
        (
            "offset",
            json!({}),
            json!({"hits": rows(7), "limit": 7, "offset": 0}),
            json!({"offset": "7"}),
        ),
        ("cursor #limit", json!({}), rows(7), json!(null)),
        ("#page #limit", json!({"limit": 99}), rows(29), json!(null)),
        ("#page #limit", json!({"limit": 999}), rows(50), json!({"page": 2})),
        ("#offset #limit", json!({"limit": 999}), rows(100), json!({"offset": 100})),
        ("#page", json!({}), json!({"rows": rows(20), "per_page": 30}), json!(null)),
        ("#page", json!({}), json!({"rows": rows(20), "total": 20}), json!(null)),
        ("#page", json!({}), json!({"rows": rows(20), "count": 20}), json!({"page": 2})),
        ("#after_id #limit", json!({"limit": 3}), rows(3), json!({"after_id": 2})),
        ("#after_id #limit", json!({"limit": 4}), rows(3), json!(null)),
        ("after #limit", json!({"limit": 3}), rows(3), json!("unknown")),
        ("#limit", json!({"limit": 3}), rows(3), json!("unknown")),
        ("#limit", json!({"limit": 3}), json!({"rows": rows(3), "total": 3}), json!(null)),
        ("cursor", json!({}), json!({"rows": rows(25), "resume": "b"}), json!("unknown")),
        ("cursor", json!({}), json!({"rows": rows(25), "next_cursor": null}), json!(null)),
        ("name", json!({}), rows(100), json!(null)),
    ];
    for (parameters, given, body, expected) in cases {
        let next = next_by(json!(null), parameters, given, &[], body.clone());
        assert_eq!(next, expected, "{parameters} {body}");
    }
}

#[test]
fn the_map_overrules_what_is_recognised() {
    let body = json!({"rows": [1], "tail": {"mark": "m"}, "next_cursor": "c"});
    let next = |rules, given| next_by(rules, "cursor since #p", given, &[], body.clone());
    assert_eq!(next(json!({"style": "none"}), json!({})), json!(null));
    assert_eq!(
        next(json!({"style": "cursor", "parameter": "since", "next": "tail.mark"}), json!({})),
        json!({"since": "m"})
    );
    assert_eq!(next(json!({"style": "page", "parameter": "p"}), json!({"p": 4})), json!({"p": 5}));
    assert_eq!(
        next(json!({"style": "offset", "parameter": "p", "items": "rows"}), json!({"p": 4})),
        json!({"p": 5})
    );
    let in_batch = json!({"style": "offset", "parameter": "p", "items": "0.rows"});
    assert_eq!(next_by(in_batch, "#p", json!({}), &[], json!([body])), json!({"p": 1}));
}

#[test]
fn what_a_reply_says_of_its_next_page_wins_over_counting() {
    let far = || json!("out of reach");
    let ten = json!([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    let key = json!({"pk": {"S": "z"}});
    let cases = [
        ("continue", json!({"items": [], "metadata": {"continue": "c"}}), json!({"continue": "c"})),
        ("#limit", json!({"items": [], "metadata": {"continue": "c"}}), far()),
        ("continue", json!({"items": ten, "metadata": {"continue": ""}}), json!(null)),
        ("pageToken", json!({"nextPageToken": "t"}), json!({"pageToken": "t"})),
        ("cursor", json!({"feed": [], "cursor": "c"}), json!({"cursor": "c"})),
        ("scroll_param", json!({"data": [1], "scroll_param": "s"}), json!({"scroll_param": "s"})),
        ("", json!({"id": "a", "url": "b", "tree": [1], "truncated": true}), far()),
        ("bookmark", json!({"docs": [], "bookmark": "nil"}), json!(null)),
        (
            "",
            json!({"id": "b", "entry": [1], "link": [{"relation": "next", "url": "/t?p=2"}]}),
            far(),
        ),
        ("#_count", json!({"id": "b", "link": [{"relation": "next", "url": "/t?p=2"}]}), far()),
        (
            "*ExclusiveStartKey",
            json!({"Items": [], "LastEvaluatedKey": key}),
            json!({"ExclusiveStartKey": key}),
        ),
        ("", json!({"Items": [1], "LastEvaluatedKey": key}), far()),
        (
            "ExclusiveStartTableName",
            json!({"TableNames": ["a"], "LastEvaluatedTableName": "a"}),
            json!({"ExclusiveStartTableName": "a"}),
        ),
        ("#$skip #$top", json!({"value": ten, "@odata.nextLink": "/t?$skiptoken=s"}), far()),
        (
            "#$skip $select",
            json!({"value": [1], "@odata.nextLink": "/t?$select=a&$skiptoken=s"}),
            far(),
        ),
        (
            "$skipToken",
            json!({"value": [1], "nextLink": "/t?$skiptoken=s"}),
            json!({"$skipToken": "s"}),
        ),
        (
            "#offset",
            json!({"result": {"points": ten, "next_page_offset": 77}}),
            json!({"offset": 77}),
        ),
        ("#offset", json!({"result": {"points": ten, "next_page_offset": "a-uuid"}}), far()),
        ("#offset", json!({"result": {"points": ten, "next_page_offset": null}}), json!(null)),
        ("#offset", json!({"rows": ten, "next": 14}), json!({"offset": 14})),
        ("#page", json!({"rows": ten, "next_cursor": "c"}), far()),
        ("#page_number", json!({"rows": [], "next_page": 3}), json!({"page_number": 3})),
        ("#page", json!({"rows": [1], "next_page": true}), json!({"page": 2})),
        ("#page", json!({"rows": [], "total_pages": 3}), json!({"page": 2})),
        ("q", json!({"records": [1], "done": false, "nextRecordsUrl": "/query/01g-2000"}), far()),
        ("cursorMark", json!({"docs": [1], "nextCursorMark": "m"}), json!({"cursorMark": "m"})),
        ("from", json!({"chunk": [], "next_batch": "b"}), json!({"from": "b"})),
        (
            "startFileName startFileId",
            json!({"files": [1], "nextFileName": "n", "nextFileId": "i"}),
            json!({"startFileName": "n", "startFileId": "i"}),
        ),
        (
            "#block #index",
            json!({"items": [1], "next_page_params": {"block": 7, "index": 0}}),
            json!({"block": 7, "index": 0}),
        ),
        ("token cursor", json!({"rows": [1], "next_token": "t"}), json!({"cursor": "t"})),
        ("from cursor", json!({"rows": [1], "next": "t"}), json!({"cursor": "t"})),
        ("#limit", json!({"rows": [1], "cursor": "c"}), far()),
        (
            "marker",
            json!({"a": [1], "a_links": [{"rel": "next", "href": "/a?marker=m"}]}),
            json!({"marker": "m"}),
        ),
        (
            "#page",
            json!({"hydra:member": [1], "hydra:view": {"hydra:next": "/t?page=2"}}),
            json!({"page": 2}),
        ),
        (
            "continue ccontinue",
            json!({"all": [1], "continue": {"ccontinue": "c", "continue": "-"}}),
            json!({"ccontinue": "c", "continue": "-"}),
        ),
        (
            "cursor",
            json!({"rows": [1], "has_next_bill": false, "next_cursor": "c"}),
            json!({"cursor": "c"}),
        ),
        ("cursor", json!(r#"{"rows": [1], "next_cursor": "c"}"#), json!({"cursor": "c"})),
        (
            "marker",
            json!("<All><Blob/><NextMarker>a&amp;b</NextMarker></All>"),
            json!({"marker": "a&b"}),
        ),
        ("marker", json!("<All><Blob/><NextMarker /></All>"), json!(null)),
        ("marker", json!("<All><IsTruncated>true</IsTruncated></All>"), far()),
        ("", json!({"tree": [1], "truncated": true}), far()),
        ("", json!({"rows": [1], "page": 1, "total_pages": 2}), far()),
    ];
    for (parameters, body, expected) in cases {
        let next = next_by(json!(null), parameters, json!({}), &[], body.clone());
        assert_eq!(next, expected, "{parameters} {body}");
    }
}

#[test]
fn the_position_of_the_call_is_not_carried_on() {
    let next = |parameters, given, body| next_by(json!(null), parameters, given, &[], body);
    let same = json!({"events": [], "nextForwardToken": "f"});
    assert_eq!(next("nextToken", json!({"nextToken": "f"}), same), json!(null));
    let link = json!({"value": [1], "@odata.nextLink": "/t?$skiptoken=s"});
    let changes = json!({"$skiptoken": "s", "$skip": null});
    assert_eq!(next("#$skip $skiptoken", json!({"$skip": 5}), link), changes);
}

#[test]
fn a_zero_leads_on_only_where_positions_count_down() {
    let next = |first: u8, last: u8| {
        let body = json!({"results": [{"uid": first}, {"uid": last}], "from": 2, "next": 0});
        next_by(json!(null), "#from #limit", json!({}), &[], body)
    };
    assert_eq!(
        [next(2, 1), next(2, 3), next(7, 1)],
        [json!({"from": 0}), Value::Null, Value::Null]
    );
}

#[test]
fn a_max_is_a_size_only_where_nothing_else_pages() {
    let next = |parameters| next_by(json!(null), parameters, json!({"max": 2}), &[], json!([1, 2]));
    assert_eq!([next("#max"), next("#min #max")], [json!("unknown"), Value::Null]);
}

#[test]
fn a_token_that_counts_the_items_is_an_offset() {
    let next = |token| {
        let body = json!({"value": [1, 2], "@odata.nextLink": format!("Books?$skiptoken={token}")});
        next_by(json!(null), "#$skip", json!({"$skip": 4}), &[], body)
    };
    assert_eq!([next("2"), next("6")], [json!({"$skip": 6}), json!({"$skip": 6})]);
    assert_eq!(next("77"), "out of reach");
}

#[test]
fn a_call_that_gave_an_offset_goes_on_by_it() {
    let body = json!({"data": [1, 2], "total": 9, "page": 1, "pageCount": 5});
    let next = next_by(json!(null), "#page #offset #limit", json!({"offset": 1}), &[], body);
    assert_eq!(next, json!({"offset": 3}));
}

#[test]
fn a_delete_is_not_sent_on_to_a_page_that_has_moved() {
    let page = json!({"name": "page", "wire": {"name": "page", "place": "query"}, "schema": {"type": "integer"}});
    let operation =
        operation(json!({"endpoint": "POST /purge", "effect": "delete", "arguments": [page]}));
    let reply = reply(200, &[], r#"{"removed": [1, 2], "total": 9}"#);
    let content = Content::read(&operation, &Schemas::lazy("{}"), &Request::default(), &reply);
    assert_eq!(content.remainder.next, Next::Shifted);
}

#[test]
fn an_update_of_many_that_fills_a_page_may_have_left_some() {
    let offset = json!({"name": "offset", "wire": {"name": "offset", "place": "query"}, "schema": {"type": "integer"}});
    let operation =
        operation(json!({"endpoint": "PATCH /notes", "effect": "update", "arguments": [offset]}));
    for (changed, next) in [(100, Next::Shifted), (37, Next::None)] {
        let reply = reply(200, &[], json!({"data": vec![1; changed]}).to_string());
        let content = Content::read(&operation, &Schemas::lazy("{}"), &Request::default(), &reply);
        assert_eq!(content.remainder.next, next, "{changed}");
    }
}

#[test]
fn a_question_that_passes_for_a_write_leads_on_too() {
    let token =
        json!({"name": "token", "wire": {"place": "body", "name": "NextToken"}, "schema": {}});
    let operation = operation(json!({"effect": "create", "arguments": [token]}));
    let reply = reply(200, &[], r#"{"Rows": [1], "NextToken": "t"}"#);
    assert!(
        Content::read(&operation, &Schemas::lazy("{}"), &Request::default(), &reply)
            .has_next_page()
    );
}
