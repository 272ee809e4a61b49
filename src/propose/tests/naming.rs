//! What operations are called, and which become one action.

use super::*;
use crate::document::Document;

const LIST: &str = r#"{"responses": {"200": {"description": "", "content": {"application/json": {"schema": {"type": "array", "items": {"type": "object"}}}}}}}"#;

#[test]
fn names_rest_resources_without_tags_or_identifiers() {
    check_routes(&[
        ("GET /api/v2/issues", "read_issues.list"),
        ("GET /api/v2/issues/{id}", "read_issues.get"),
        ("GET /api/v2/issues/{id}/comments", "read_issues.list_comments"),
        ("POST /api/v2/issues/{id}/comments", "write_issues.create_comment"),
        ("POST /api/v2/issues/{id}/close", "write_issues.close"),
        ("PATCH /api/v2/issues/{id}", "write_issues.update"),
        ("DELETE /api/v2/issues/{id}", "delete_issues.delete"),
    ]);
}

#[test]
fn a_filter_a_key_and_a_spelled_out_command_are_no_things() {
    let cases = [
        ("POST /jobs/filter | Read jobs", "read_jobs.list"),
        ("GET /jobs/name/{team}/{job_name} | Read job by name", "read_jobs.get_by_name"),
        ("POST /jobs/{id}/create_run | Create run from job", "write_jobs.create_run"),
    ];
    let more = ["POST /jobs/{id}/create_run/bulk | Bulk create runs from job", "GET /jobs/{id}"];
    check(&proposed(cases.map(|(line, _)| line).iter().chain(&more)), &cases);
}

#[test]
fn names_rpc_methods_of_every_style() {
    for (list, set) in [
        ("GET /rooms.list", "POST /rooms.setTopic"),
        ("POST /rooms/list.json | Get the rooms", "POST /rooms/set-topic.json"),
        ("GET /v1/rooms", "POST /v1/rooms/{id}:setTopic"),
        ("POST /acme.v1.RoomService/ListRooms", "POST /acme.v1.RoomService/SetRoomTopic"),
        ("POST /ListRooms", "POST /SetRoomTopic"),
    ] {
        check_routes(&[(list, "read_rooms.list"), (set, "write_rooms.set_topic")]);
    }
}

/// Checks the name on demand of each line's operation, all of them in one API.
#[track_caller]
fn check_names(cases: &[(&str, &str)]) {
    let lines = cases.iter().map(|(line, _)| (*line).to_owned()).chain(large());
    check(&proposed_within(&api(lines), Budget { max_tokens: 900, ..BUILTINS_ONLY }), cases);
}

/// Checks where each line's operation goes, in an API of those alone.
#[track_caller]
fn check_routes(cases: &[(&str, &str)]) {
    check(&proposed(cases.iter().map(|(line, _)| line)), cases);
}

#[test]
fn says_nothing_twice_in_a_name() {
    check_names(&[
        ("POST /reviews/{id}/dismissals | Dismiss a review", "dismiss_review"),
        ("PUT /clubs/{id}/blocks/{name} | Block a user", "block_user"),
        ("POST /runs/{id}/rerun", "rerun_run"),
        ("POST /points/batch | Batch update points", "batch_update_points"),
        ("GET /shops/{id}/hooks/git | List the Git hooks", "list_git_hooks"),
        ("GET /shops/{id}/activity | List shop activities", "list_shop_activities"),
        ("GET /papers/{id}/cited-papers", "list_cited_papers"),
        ("GET /shops/{id}/compare/{range} | Get price comparison", "get_price_comparison"),
    ]);
}

#[test]
fn tells_a_verb_from_a_noun_that_holds_one() {
    check_names(&[
        ("PUT /sites/{id}/rollback | Roll back a site", "rollback_site"),
        ("POST /sites/{id}/pull_request | Open a pull request", "open_pull_request"),
        ("POST /books/{id}/read-progress | Mark a book as read", "mark_book_as_read"),
        ("POST /parcels/{id}/return", "return_parcel"),
        ("POST /parcels/{id}/force-cancel", "force_cancel_parcel"),
        ("DELETE /calls/{id}/add-ons/{addon}", "delete_call_add_on"),
        ("GET /calls/{id}/add-ons/{addon}/fees", "list_call_add_on_fees"),
        ("POST /commit | Create an image", "commit_image"),
        ("POST /sites/{id}/builds | Start a build", "start_build"),
    ]);
}

#[test]
fn an_irregular_path_is_named_in_the_words_of_its_summary() {
    check_names(&[
        ("PUT /{box}?comp=meta | The Set Metadata operation sets it", "set_metadata"),
        ("POST /me/player/next | Skip To Next", "skip_to_next"),
        ("PUT /t/{id}/bookmark | Bookmark a topic", "bookmark_topic"),
        ("GET /t/{id} | Get a single topic", "get_topic"),
        ("POST /rooms.eject | Removes a user from a room.", "remove_user_from_room"),
        ("GET /bots.info | Gets information about a bot.", "get_bot"),
        ("POST /people/{id}/impersonation | Impersonate the person", "impersonate_person"),
        ("DELETE /posts/{id}/approve | Unapprove a post", "unapprove_post"),
        ("DELETE /pages/{id}/publish", "undo_publish_page"),
        ("POST /crates/{id}/add | Add to a crate", "add_to_crate"),
        ("GET /crates/external_id/{id}", "get_crate_by_external_id"),
        ("GET /flags/{project} | List feature flags", "list_flags"),
        ("GET /flags/{flagId}/rules/{ruleId} | Get one rules", "get_flag_rule"),
        ("GET /tries/by_host/{host} | ADMIN - List tries by host", "list_tries_by_host"),
        ("POST /email | Send a single email", "send_email"),
        ("PUT /crates/{id}/tags | Add a list of tags to a crate", "add_crate_tags"),
        ("PUT /people/{id}/clubs/{club} | Add a person to a club", "add_person_to_club"),
        ("PUT /people/{id}/feed/{club} | Cause a person to follow a club", "follow_club"),
        ("POST /people/{id}/pinned_lists | Pin a list", "pin_list"),
        ("OPTIONS /crates/{id}", "preflight_crate"),
        ("GET /members/me", "get_current_member"),
        ("PATCH /clubs/{id}/members/{member}", "update_club_member"),
        ("PATCH /clubs/{id}/members/@me", "update_club_member_for_me"),
        ("POST /hooks/{id}/enable | Ability to enable a hook", "enable_hook"),
        ("GET /films/updates/{day} | Get recently updated films", "get_recently_updated_films"),
        ("GET /films/by_id/{id}/cast | Get the cast", "get_film_cast_by_id"),
        ("POST /people/{id}/punchIn | Punch a person in", "punch_person_in"),
        ("POST /films/bulk/rate | Bulk rate films", "bulk_rate_films"),
        ("GET /watchlists/{id} | Get a watch list", "get_watch_list"),
        ("DELETE /watchlists/{id}", "delete_watch_list"),
        ("POST /shares/downloads | Create a download share", "create_download_share"),
        ("POST /shops/{id}/favourite | Add a shop to your favourites", "add_shop_to_favourites"),
    ]);
}

#[test]
fn a_name_is_made_of_words_in_the_order_of_english() {
    check_names(&[
        ("GET /staff-paygroups | List the pay groups", "list_staff_pay_groups"),
        ("GET /rualive | Service status", "get_service_status"),
        ("GET /runs/route/{id} | | Runs_GetRunsByRoute", "get_runs_by_route"),
        ("POST /account/password | Request reset | requestPasswordReset", "request_password_reset"),
        ("POST /hosts/{id}/actions/reboot", "reboot_host"),
        ("GET /clubs/invitations/{id}", "get_club_invitation"),
        ("GET /ids/noFolder | List ids not in any folder", "list_ids_no_folder"),
        ("PUT /loans/all", "update_all_loans"),
        ("POST /hosts/{id}/shred", "shred_host"),
        ("GET /loans/all", "list_all_loans"),
        ("GET /shops/by-town/{town} | Get shops by town", "list_shops_by_town"),
    ]);
}

#[test]
fn an_api_of_methods_keeps_their_names() {
    let methods = ["sendMessage", "deleteMessage", "getChatMembers", "answerShippingQuery"];
    let map = proposed(methods.map(|it| format!("POST /{it}")));
    let name = |method| action(&map, &format!("POST /{method}"));
    assert_eq!(name("getChatMembers").1.name, "get");
    assert!(name("answerShippingQuery").0.unwrap().starts_with("write_"));
    assert_eq!(name("deleteMessage").0, Some("delete_messages"));
}

#[test]
fn a_name_that_is_taken_gives_way_to_a_short_one() {
    check_names(&[
        ("PATCH /pulls/{id}", "update_pull"),
        ("POST /pulls/{id}/update | Merge a PR's base branch into its head", "merge_base_branch"),
        ("PUT /pet", "update_pet"),
        ("POST /pet/{petId} | Update a pet with a form", "update_pet_by_id"),
    ]);
}

#[test]
fn a_root_that_holds_everything_is_no_resource() {
    let kinds = ["calls", "faxes", "queues", "numbers", "rooms", "voices"];
    let lines = kinds.iter().flat_map(|kind| crud(&format!("/accounts/{{account}}/{kind}")));
    let map = proposed_within(&api(lines), BUILTINS_ONLY);
    check(&map, &[("GET /accounts/{account}/calls", "list_calls")]);
}

#[test]
fn merges_by_the_arguments_present_unless_they_could_tie() {
    let more = ["GET /customers/{customer_id}/orders", "GET /archived/orders"];
    let map = proposed(with(crud("/orders"), &more));
    check(&map, &[("GET /orders", "read_orders.list"), (more[0], "read_orders.list")]);
    assert_eq!(action(&map, "GET /archived/orders").1.placements.len(), 1);
}

#[test]
fn never_lets_a_missing_argument_choose_what_is_deleted() {
    check_routes(&[
        ("DELETE /users/{id}", "delete_users.delete"),
        ("DELETE /users", "delete_users.delete_users"),
        ("DELETE /users/before/{day}", "delete_users.delete_before"),
        ("DELETE /users/by/{team}", "delete_users.delete_by_team"),
        ("POST /users/me/delete", "delete_users.delete_current_user"),
    ]);
}

#[test]
fn no_prose_gives_a_delete_or_a_read_the_name_of_something_else() {
    check_names(&[
        ("DELETE /users/{id}/block | Block a user | blockUser", "undo_block_user"),
        ("POST /orders/{id}/cancel | Update an order | updateOrder", "cancel_order"),
        ("POST /things | Create or delete things", "manage_things"),
        ("GET /orders/{id}/refund | Refund status", "get_order_refund"),
    ]);
}

#[test]
fn merges_formats_kinds_and_categories_by_a_second_enum() {
    let lists = ["popular", "upcoming"].map(|it| format!("GET /films/{it} | | {LIST}"));
    let formats = ["GET /films/{id}.csv", "GET /films/{id}.pdf"];
    let searches = ["GET /search/films", "GET /search/people"];
    let map = proposed(with(lists.into(), &[formats, searches].concat()));
    for (endpoint, by, cases) in [
        ("GET /films/{id}.csv", "format", ["csv", "pdf"]),
        ("GET /search/films", "type", ["films", "people"]),
        ("GET /films/popular", "category", ["popular", "upcoming"]),
    ] {
        let (_, action) = action(&map, endpoint);
        let found: Vec<_> = action.placements.iter().filter_map(|it| it.case.as_deref()).collect();
        assert_eq!((action.by.as_deref(), found), (Some(by), cases.to_vec()));
    }
}

#[test]
fn names_in_another_script_are_transliterated() {
    let map = proposed(crud("/заказы"));
    check(&map, &[("GET /заказы", "read_zakazy.list"), ("POST /заказы", "write_zakazy.create")]);
}

#[test]
fn endpoints_that_answer_differently_stay_apart_under_telling_names() {
    let list = |line| format!("{line} | {LIST}");
    check_names(&[
        ("GET /notes/{id}", "get_note"),
        ("GET /notes/{id}.{kind}", "get_note_by_kind"),
        ("GET /notes/{id}/{field}", "get_note_field"),
        (&list("GET /notes/{id}/comments | List comments"), "list_note_comments"),
        (&list("GET /notes/{id}/timeline | List comments and events"), "list_comments_and_events"),
    ]);
}

#[test]
fn gives_valid_unique_names_to_any_paths() {
    let short = "v1 {id} {b}.json list get search a_b 9 名前 x:y me batch orders *";
    let parts = format!("{short} {}", "long".repeat(30));
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        let lines = (0..random.usize(1..25)).map(|_| {
            let method = ["GET", "POST", "PUT", "DELETE"][random.usize(..4)];
            let path: Vec<&str> = random.choose_multiple(parts.split(' '), 4);
            format!("{method} /{}", path[..random.usize(..5)].join("/"))
        });
        let api = api(lines.collect::<Vec<_>>());
        for budget in [Budget::default(), Budget { max_tokens: 900, ..BUILTINS_ONLY }] {
            let map = Map { spec: "spec.yaml".to_owned(), ..proposed_within(&api, budget) };
            let written = Document::parse("map.yaml", crate::map::write(&map).as_bytes());
            crate::map::read(written.unwrap()).unwrap();
        }
    }
}
