//! Where actions go: into which tool, on demand, or nowhere.

use itertools::Itertools;

use super::*;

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
fn what_has_an_area_of_its_own_does_not_pass_for_its_owner() {
    let send = r#"POST /apps/{id}/msg | Create Message | {"tags": ["Message"]}"#;
    let map = proposed(with(crud("/apps"), &[send]));
    let holder = tool(&map, action(&map, "POST /apps/{id}/msg").0.unwrap());
    assert!(holder.description.as_ref().unwrap().contains("message data"));
}

#[test]
fn packs_any_outline_into_three_tiers_by_weight() {
    let optional =
        r#"{"parameters": [{"name": "a", "in": "query"}, {"name": "b", "in": "query"}]}"#;
    let api = api(with(large(), &[&format!("DELETE /admin/queues/{{id}} | | {optional}")]));
    let draft = Draft::new(&api);
    let mut outline = outline(&draft);
    for (rank, row) in (0..).zip(&mut outline) {
        row.weight = 0.9_f64.powi(rank);
        if row.action == "delete_queue_as_admin" {
            (row.weight, row.needs) = (1.0, [("query:b".to_owned(), 1.0)].into());
        }
    }
    let map = pack(&outline, &draft, Budget { max_tools: 8, max_tokens: 1500 }).unwrap();
    let (tool, wanted) = action(&map, "DELETE /admin/queues/{id}");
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
    for row in &mut outline {
        row.weight = if row.action == "create_order" { 1.0 } else { 0.1 };
        (1..).zip(row.needs.values_mut()).for_each(|(n, chance)| *chance = 0.5 / f64::from(n));
    }
    let map = pack(&outline, &draft, Budget { max_tools: 8, max_tokens: 2500 }).unwrap();
    let (tool, wanted) = action(&map, "POST /orders");
    assert!(tool.is_some() && wanted.settings.listed.as_ref().is_none_or(|it| it.len() < 12));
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
    let budget = Budget { max_tools: 11, max_tokens: 2000 };
    let map = proposed_within(&api(with(large(), &[retired])), budget);
    check(&map, &[("GET /projects/{id}", "read_projects.get"), (retired, "get_project_summary")]);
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
fn places_new_operations_in_renamed_tools_under_free_names() {
    let mut map = proposed(crud("/orders"));
    let reads = map.tools.iter_mut().find(|tool| tool.name == "read_orders").unwrap();
    reads.name = "look_up".to_owned();
    reads.actions[0].name = "list_events".to_owned();
    let new =
        ["GET /orders/{id}/events", "GET /orders/{id}/notes", "GET /planets", "GET /orders/ws"];
    let endpoints = new.map(|endpoint| endpoint.parse().unwrap());
    let placed = place(&api(with(crud("/orders"), &new)), &map, &Lock::default(), &endpoints);
    let found = placed.into_iter().map(|placed| match placed {
        Placed::Resident { tool, action, overflow } => {
            format!("{tool}.{} or {}", action.name, overflow.name)
        }
        Placed::OnDemand(action) => action.name,
        Placed::Excluded { endpoint, .. } => format!("not {endpoint}"),
    });
    let expected = [
        "list_planets",
        "look_up.list_notes or list_order_notes",
        "look_up.list_order_events or list_order_events",
        "not GET /orders/ws",
    ];
    assert_eq!(found.sorted().collect_vec(), expected);
}

#[test]
fn a_twin_with_a_format_suffix_gives_way() {
    let api = api(["PATCH /books/{id}", "PATCH /books/{id}{format}"]);
    let rows = outline(&Draft::new(&api));
    assert!(rows[1].operation.path.ends_with("{format}") && rows[1].weight < rows[0].weight / 10.0);
}
