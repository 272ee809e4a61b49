use serde_json::{Value, json};
use toolfold_runtime::surface::{Effect, Endpoint};

use super::{Placed, outline, pack, place, propose};
use crate::api::Api;
use crate::fold::{Draft, fold, listing_tokens};
use crate::infer::{Segment, segments};
use crate::map::{Action, Budget, Lock, Map, Tool};

/// An API of one operation a line: `METHOD /path | summary | further members as JSON`.
fn api(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Api {
    let mut paths = json!({});
    for line in lines {
        let mut parts = line.as_ref().split('|').map(str::trim);
        let endpoint: Endpoint = parts.next().unwrap().parse().unwrap();
        let parameters =
            (segments(&endpoint.path).into_iter()).filter_map(|segment| match segment {
                Segment::Parameter(name) => {
                    Some(json!({"name": name, "in": "path", "required": true}))
                }
                Segment::Literal(_) => None,
            });
        let mut operation = json!({
            "summary": parts.next().unwrap_or_default(),
            "parameters": parameters.collect::<Vec<_>>(),
            "responses": {"200": {"description": "OK"}},
        });
        let extra: Value = serde_json::from_str(parts.next().unwrap_or("{}")).unwrap();
        operation.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        paths[&endpoint.path][endpoint.method.to_lowercase()] = operation;
    }
    let spec =
        json!({"openapi": "3.1.0", "info": {"title": "Acme", "version": "1"}, "paths": paths});
    crate::spec::from_text(&spec.to_string())
}

/// The five usual operations on the collection at `path`.
fn crud(path: &str) -> Vec<String> {
    let item = format!("{path}/{{id}}");
    let all = [("GET", path), ("POST", path), ("GET", &item), ("PATCH", &item), ("DELETE", &item)];
    all.map(|(method, path)| format!("{method} {path}")).into()
}

fn with(mut lines: Vec<String>, more: &[&str]) -> Vec<String> {
    lines.extend(more.iter().map(ToString::to_string));
    lines
}

/// Proposes a map, and checks that it folds whole and within its budget.
#[track_caller]
fn proposed_within(api: &Api, budget: Budget) -> Map {
    let map = propose(api, budget).unwrap();
    let folded = fold(api, &map, &Lock::default()).unwrap();
    assert_eq!(folded.warnings, []);
    assert!(folded.surface.tools.len() <= budget.max_tools);
    assert!(listing_tokens(&folded.surface.tools) <= budget.max_tokens);
    map
}

#[track_caller]
fn proposed(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Map {
    proposed_within(&api(lines), Budget::default())
}

const BUILTINS_ONLY: Budget = Budget { max_tools: 5, max_tokens: 500 };

fn action<'m>(map: &'m Map, endpoint: &str) -> (Option<&'m str>, &'m Action) {
    let holds = |action: &Action| {
        action.placements.iter().any(|placement| placement.endpoint.to_string() == endpoint)
    };
    let (tool, action) = map.actions().find(|(_, action)| holds(action)).unwrap();
    (tool.map(|tool| tool.name.as_str()), action)
}

/// Checks where endpoints went: `tool.action`, or the bare name of an on-demand action.
#[track_caller]
fn check(map: &Map, expected: &[(&str, &str)]) {
    for (endpoint, route) in expected {
        let found = match action(map, endpoint) {
            (Some(tool), action) => format!("{tool}.{}", action.name),
            (None, action) => action.name.clone(),
        };
        assert_eq!(found, *route, "{endpoint}");
    }
}

/// Projects with issues, and a long tail of lesser things.
fn large() -> Vec<String> {
    let kinds = ["hooks", "secrets", "keys", "badges", "mirrors", "widgets", "banners", "themes"];
    let parents = ["/projects/{project}", "/teams/{team}", "/admin"];
    let tail = parents.iter().flat_map(|parent| kinds.map(|kind| format!("{parent}/{kind}")));
    let core = [
        "/projects",
        "/teams",
        "/projects/{project}/issues",
        "/projects/{project}/issues/{issue}/comments",
    ];
    core.map(str::to_owned).into_iter().chain(tail).flat_map(|path| crud(&path)).collect()
}

#[test]
fn names_rest_resources_without_tags_or_identifiers() {
    let more = [
        "GET /api/v2/issues/{id}/comments",
        "POST /api/v2/issues/{id}/comments",
        "POST /api/v2/issues/{id}/close",
    ];
    check(
        &proposed(with(crud("/api/v2/issues"), &more)),
        &[
            ("GET /api/v2/issues", "read_issues.list"),
            ("GET /api/v2/issues/{id}", "read_issues.get"),
            ("GET /api/v2/issues/{id}/comments", "read_issues.list_comments"),
            ("POST /api/v2/issues/{id}/comments", "write_issues.create_comment"),
            ("POST /api/v2/issues/{id}/close", "write_issues.close"),
            ("PATCH /api/v2/issues/{id}", "write_issues.update"),
            ("DELETE /api/v2/issues/{id}", "delete_issues.delete"),
        ],
    );
}

#[test]
fn a_filter_a_key_and_a_spelled_out_command_are_no_things() {
    let more = [
        "POST /jobs/filter | Read jobs",
        "GET /jobs/name/{team}/{job_name} | Read job by name",
        "POST /jobs/{id}/create_run | Create run from job",
        "POST /jobs/{id}/create_run/bulk | Bulk create runs from job",
        "GET /jobs/{id}",
    ];
    check(
        &proposed(more),
        &[
            ("POST /jobs/filter", "read_jobs.list"),
            ("GET /jobs/name/{team}/{job_name}", "read_jobs.get_by_name"),
            ("POST /jobs/{id}/create_run", "write_jobs.create_run"),
        ],
    );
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
        let listed = list.split(" |").next().unwrap();
        check(
            &proposed([list, set]),
            &[(listed, "read_rooms.list"), (set, "write_rooms.set_topic")],
        );
    }
}

/// Checks the name on demand of each line's operation, all of them in one API.
#[track_caller]
fn check_names(cases: &[(&str, &str)]) {
    let lines = cases.iter().map(|(line, _)| (*line).to_owned()).chain(large());
    let map = proposed_within(&api(lines), Budget { max_tokens: 900, ..BUILTINS_ONLY });
    for (line, name) in cases {
        check(&map, &[(line.split(" |").next().unwrap(), name)]);
    }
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
    ]);
}

#[test]
fn tells_a_verb_from_a_noun_that_holds_one() {
    check_names(&[
        ("PUT /sites/{id}/rollback | Roll back a site", "rollback_site"),
        ("POST /sites/{id}/pull_request | Open a pull request", "open_site_pull_request"),
        ("POST /books/{id}/read-progress | Mark a book as read", "mark_book_as_read"),
        ("POST /parcels/{id}/return", "return_parcel"),
        ("POST /parcels/{id}/force-cancel", "force_cancel_parcel"),
        ("DELETE /calls/{id}/add-ons/{addon}", "delete_call_add_on"),
        ("GET /calls/{id}/add-ons/{addon}/fees", "list_call_add_on_fees"),
        ("POST /commit | Create an image", "commit_image"),
        ("POST /sites/{id}/builds | Start a build", "start_site_build"),
    ]);
}

#[test]
fn an_irregular_path_is_named_in_the_words_of_its_summary() {
    check_names(&[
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
        ("POST /email | Send a single email", "send_email"),
        ("PUT /crates/{id}/tags | Add a list of tags to a crate", "add_crate_tags"),
        ("PUT /people/{id}/clubs/{club} | Add a person to a club", "add_person_to_club"),
        ("PUT /people/{id}/likes/{film} | Cause a person to like a film", "like_film"),
        ("POST /people/{id}/pinned_lists | Pin a list", "pin_list"),
        ("OPTIONS /crates/{id}", "preflight_crate"),
        ("GET /members/me", "get_current_member"),
        ("POST /shops/{id}/favourite | Add a shop to your favourites", "add_shop_to_favourites"),
    ]);
}

#[test]
fn an_api_of_methods_keeps_their_names() {
    let methods = ["sendMessage", "deleteMessage", "getChatMembers", "answerShippingQuery"];
    let map = proposed_within(&api(methods.map(|it| format!("POST /{it}"))), Budget::default());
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
    check(
        &map,
        &[
            ("GET /orders", "read_orders.list"),
            ("GET /customers/{customer_id}/orders", "read_orders.list"),
        ],
    );
    assert_eq!(action(&map, "GET /archived/orders").1.placements.len(), 1);
}

#[test]
fn never_lets_a_missing_argument_choose_what_is_deleted() {
    let map = proposed(["DELETE /orders", "DELETE /orders/{id}"]);
    check(
        &map,
        &[
            ("DELETE /orders/{id}", "delete_orders.delete"),
            ("DELETE /orders", "delete_orders.delete_many"),
        ],
    );
}

#[test]
fn merges_formats_kinds_and_categories_by_a_second_enum() {
    let list = r#"{"responses": {"200": {"description": "", "content": {"application/json": {"schema": {"type": "array", "items": {"type": "object"}}}}}}}"#;
    let map = proposed([
        "GET /films/{id}.csv".to_owned(),
        "GET /films/{id}.pdf".to_owned(),
        "GET /search/films".to_owned(),
        "GET /search/people".to_owned(),
        format!("GET /films/popular | | {list}"),
        format!("GET /films/upcoming | | {list}"),
    ]);
    for (endpoint, by, cases) in [
        ("GET /films/{id}.csv", "format", ["csv", "pdf"]),
        ("GET /search/films", "type", ["films", "people"]),
        ("GET /films/popular", "category", ["popular", "upcoming"]),
    ] {
        let (_, action) = action(&map, endpoint);
        let found: Vec<_> =
            action.placements.iter().filter_map(|placement| placement.case.as_deref()).collect();
        assert_eq!((action.by.as_deref(), found), (Some(by), cases.to_vec()));
    }
}

fn tool<'m>(map: &'m Map, name: &str) -> &'m Tool {
    map.tools.iter().find(|tool| tool.name == name).unwrap()
}

#[test]
fn a_negative_clause_names_the_tool_with_the_same_actions_or_else_the_counterpart() {
    let paths = ["/issues", "/issues/{issue}/comments", "/pages", "/pages/{page}/comments"];
    let map = proposed(paths.map(crud).concat());
    assert_eq!(tool(&map, "read_issues").not_for["read_pages"], "pages");
    assert_eq!(tool(&map, "read_pages").not_for["read_issues"], "issues");
    let map = proposed(crud("/orders"));
    assert_eq!(tool(&map, "read_orders").not_for["write_orders"], "changing orders");
}

#[test]
fn a_tool_is_about_one_area_or_says_that_it_takes_the_rest() {
    let map = proposed_within(&api(large()), Budget { max_tools: 11, max_tokens: 2000 });
    for tool in &map.tools {
        let (_, topic) = tool.name.split_once('_').unwrap();
        let is_general =
            topic.ends_with("records") && tool.not_for.contains_key("list_capabilities");
        assert!(is_general || tool.actions.iter().all(|it| it.area.as_deref() == Some(topic)));
    }
}

#[test]
fn packs_any_outline_into_three_tiers_by_weight() {
    let optional =
        r#"{"parameters": [{"name": "a", "in": "query"}, {"name": "b", "in": "query"}]}"#;
    let api = api(with(large(), &[&format!("DELETE /admin/queue | | {optional}")]));
    let draft = Draft::new(&api);
    let mut outline = outline(&draft);
    for (rank, row) in (0..).zip(&mut outline.rows) {
        row.weight = 0.9_f64.powi(rank);
        if row.action == "delete_queue_as_admin" {
            (row.weight, row.needs) = (1.0, [("query:b".to_owned(), 1.0)].into());
        }
    }
    let map = pack(&outline, &draft, Budget { max_tools: 12, max_tokens: 1500 }).unwrap();
    let (tool, wanted) = action(&map, "DELETE /admin/queue");
    assert!(tool.is_some());
    assert_eq!(wanted.settings.listed, Some(vec!["b".to_owned()]));
    let surface = fold(&api, &map, &Lock::default()).unwrap().surface;
    let listing: String =
        surface.tools.iter().map(|it| it.listing.description.clone() + " ").collect();
    let (named, searchable): (Vec<_>, Vec<_>) = map.on_demand.iter().partition(|it| it.named);
    let is_listed = |action: &&Action| listing.contains(&format!(" {} ", action.name));
    assert!(!named.is_empty() && named.iter().all(is_listed));
    assert!(!searchable.is_empty() && !searchable.iter().any(is_listed));
}

#[test]
fn a_wanted_action_with_more_arguments_than_a_tool_can_hold_loses_only_some() {
    let values: Vec<_> = (0..12).map(|n| format!("a_rather_long_value_of_an_enum_{n}")).collect();
    let input = |n| json!({"name": format!("n{n}"), "in": "query", "schema": {"enum": values}});
    let wide = json!({"parameters": (0..12).map(input).collect::<Vec<_>>()});
    let api = api(with(large(), &[&format!("POST /orders | | {wide}")]));
    let draft = Draft::new(&api);
    let mut outline = outline(&draft);
    for row in &mut outline.rows {
        row.weight = if row.action == "create_order" { 1.0 } else { 0.1 };
        (1..).zip(row.needs.values_mut()).for_each(|(n, chance)| *chance = 0.5 / f64::from(n));
    }
    let map = pack(&outline, &draft, Budget { max_tools: 8, max_tokens: 2500 }).unwrap();
    let (tool, wanted) = action(&map, "POST /orders");
    assert!(tool.is_some() && wanted.settings.listed.as_ref().is_none_or(|it| it.len() < 12));
}

#[test]
fn names_in_another_script_are_transliterated() {
    let map = proposed(crud("/заказы"));
    check(&map, &[("GET /заказы", "read_zakazy.list"), ("POST /заказы", "write_zakazy.create")]);
}

#[test]
fn endpoints_that_answer_differently_stay_apart_under_telling_names() {
    let list = r#"{"responses": {"200": {"description": "", "content": {"application/json": {"schema": {"type": "array"}}}}}}"#;
    check_names(&[
        ("GET /notes/{id}", "get_note"),
        ("GET /notes/{id}.{kind}", "get_note_by_kind"),
        ("GET /notes/{id}/{field}", "get_note_by_field"),
        (&format!("GET /notes/{{id}}/comments | List comments | {list}"), "list_note_comments"),
        (
            &format!("GET /notes/{{id}}/timeline | List comments and events | {list}"),
            "list_note_timeline",
        ),
    ]);
}

#[test]
fn marks_a_doubtful_effect_for_review() {
    let map = proposed(["GET /orders", "GET /session/logout"]);
    let doubtful = &action(&map, "GET /session/logout").1.placements[0];
    assert_eq!(doubtful.settings.effect, Some(Effect::Delete));
    assert!(doubtful.review.as_ref().unwrap().contains("logout"));
    assert_eq!(action(&map, "GET /orders").1.placements[0].review, None);
}

#[test]
fn excludes_only_streams_and_upgrades() {
    let map = proposed([
        r#"GET /feed | | {"responses": {"200": {"description": "", "content": {"text/event-stream": {}}}}}"#,
        r#"GET /shell | | {"responses": {"101": {"description": ""}}}"#,
        "GET /watch/jobs | Watch changes to jobs",
        "PUT /jobs/{id}/watch | Watch a job",
        "POST /cards/{id}/attach",
    ]);
    assert_eq!((map.exclude.len(), map.placements().count()), (3, 2));
    assert!(map.exclude.iter().all(|exclude| !exclude.reason.is_empty()));
}

#[test]
fn keeps_the_core_resident_and_names_the_rest_in_full() {
    let retired = r#"GET /projects/{project}/summary | | {"deprecated": true}"#;
    let map = proposed_within(
        &api(with(large(), &[retired])),
        Budget { max_tools: 11, max_tokens: 2000 },
    );
    check(
        &map,
        &[
            ("GET /projects/{id}", "read_projects.get"),
            ("GET /projects/{project}/summary", "get_project_summary"),
        ],
    );
    for everyday in ["POST /projects/{project}/issues", "DELETE /projects/{id}"] {
        assert!(action(&map, everyday).0.is_some(), "{everyday}");
    }
    let (_, secrets) = action(&map, "GET /admin/secrets");
    assert_eq!((&*secrets.name, secrets.area.as_deref()), ("list_secrets_as_admin", Some("admin")));
}

#[test]
fn keeps_to_any_budget_or_says_what_is_needed() {
    let api = api(large());
    for (max_tools, max_tokens) in [(5, 5000), (6, 900), (12, 700), (40, 20_000)] {
        proposed_within(&api, Budget { max_tools, max_tokens });
    }
    let error = propose(&api, Budget { max_tools: 2, max_tokens: 5000 }).unwrap_err();
    assert!(error.to_string().contains("--max-tools 5 --max-tokens 5000"), "{error}");
}

#[test]
fn ignores_the_order_of_the_spec() {
    let mut lines = large();
    let first = proposed(&lines);
    fastrand::Rng::with_seed(1).shuffle(&mut lines);
    assert_eq!(proposed(&lines), first);
}

#[test]
fn gives_valid_unique_names_to_any_paths() {
    let parts = [
        "v1",
        "{id}",
        "{b}.json",
        "list",
        "get",
        "search",
        "a_b",
        "9",
        "名前",
        "x:y",
        "me",
        "batch",
        "orders",
        "*",
        &"long".repeat(30),
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        let lines = (0..random.usize(1..25)).map(|_| {
            let method = ["GET", "POST", "PUT", "DELETE"][random.usize(..4)];
            let path: Vec<&str> = random.choose_multiple(parts, 4);
            format!("{method} /{}", path[..random.usize(..5)].join("/"))
        });
        let api = api(lines.collect::<Vec<_>>());
        for budget in [Budget::default(), BUILTINS_ONLY] {
            let mut map =
                propose(&api, Budget { max_tokens: budget.max_tokens.max(900), ..budget }).unwrap();
            assert_eq!(fold(&api, &map, &Lock::default()).unwrap().warnings, []);
            map.spec = "spec.yaml".to_owned();
            let written =
                crate::document::Document::parse("map.yaml", crate::map::write(&map).as_bytes())
                    .unwrap();
            crate::map::read(written).unwrap();
        }
    }
}

#[test]
fn places_new_operations_in_renamed_tools_under_free_names() {
    let mut map = proposed(crud("/orders"));
    let reads = map.tools.iter_mut().find(|tool| tool.name == "read_orders").unwrap();
    reads.name = "look_up".to_owned();
    reads.actions[0].name = "list_events".to_owned();
    let new =
        ["GET /orders/{id}/events", "GET /orders/{id}/notes", "GET /planets", "GET /orders/ws"];
    let endpoints = new.map(|endpoint| endpoint.parse().unwrap());
    let placed = place(&api(with(crud("/orders"), &new)), &map, &Lock::default(), &endpoints);
    let mut found: Vec<String> = (placed.into_iter())
        .map(|placed| match placed {
            Placed::Resident { tool, action, overflow } => {
                format!("{tool}.{} or {}", action.name, overflow.name)
            }
            Placed::OnDemand(action) => action.name,
            Placed::Excluded { endpoint, .. } => format!("not {endpoint}"),
        })
        .collect();
    found.sort();
    assert_eq!(
        found,
        [
            "list_planets",
            "look_up.list_notes or list_order_notes",
            "look_up.list_order_events or list_order_events",
            "not GET /orders/ws",
        ]
    );
}
