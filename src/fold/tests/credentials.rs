//! Credentials, declared and implied, and the inputs that only look like one.

use itertools::Itertools;
use toolfold_runtime::surface::{CredentialKind, HeaderSource};

use super::*;
use crate::fold::unfolded;

/// What an operation sends: its alternatives in order, each credential as `variable>name prefix`.
fn sent(surface: &Surface, endpoint: &str) -> String {
    let spell = |name: &str| {
        let credential =
            surface.service.credentials.iter().find(|known| known.name == name).unwrap();
        match &credential.kind {
            CredentialKind::Key { env, wire_name, prefix, .. } => {
                format!("{env}>{wire_name} {prefix}").trim().to_owned()
            }
            CredentialKind::Basic { password_env, .. } => password_env.clone(),
            CredentialKind::OAuth2 { token_env, .. } => token_env.clone(),
        }
    };
    let alternatives = operation(surface, endpoint).security.iter();
    let spelled = alternatives.map(|all| {
        all.iter().map(|asked| spell(&asked.credential)).collect::<Vec<_>>().join(" + ")
    });
    spelled.collect::<Vec<_>>().join(" | ")
}

fn with_parameters(parameters: &str) -> Surface {
    unfolded(&api(&format!(
        "paths: {{/things: {{post: {{parameters: [{parameters}]}}}}, /a: {{get: {{}}}}, /b: {{get: {{}}}}}}"
    )))
}

#[test]
fn a_spec_that_hardly_ever_asks_for_its_token_has_left_it_out() {
    let with = |silent: usize| {
        let paths = (0..silent).map(|it| format!("  /things{it}: {{get: {{}}}}")).join("\n");
        unfolded(&api(&format!(
            "components: {{securitySchemes: {{key: {{type: apiKey, in: header, name: X-Key}}}}}}
paths:
  /me: {{get: {{security: [key: []]}}}}
  /status: {{get: {{security: []}}}}
  /files: {{get: {{servers: [url: 'https://files.example']}}}}
{paths}"
        )))
    };
    let (seldom, often) = (with(8), with(7));
    assert_eq!(sent(&seldom, "GET /things0"), sent(&seldom, "GET /me"));
    assert_eq!(["GET /status", "GET /files"].map(|it| sent(&seldom, it)), ["", ""]);
    assert_eq!(sent(&often, "GET /things0"), "");
}

#[test]
fn the_safest_of_several_schemes_is_sent_and_extras_are_optional() {
    let surface = unfolded(&api(r#"
paths: {/a: {get: {}}}
security: [{basic: []}, {query: []}, {header: []}, {sudo: []}]
components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    query: {type: apiKey, in: query, name: access_token}
    header: {type: apiKey, in: header, name: Authorization, description: 'Must be prepended with "token" and a space.'}
    sudo: {type: apiKey, in: header, name: X-Acme-Sudo}
"#));
    assert_eq!(sent(&surface, "GET /a"), "ACME_TOKEN>Authorization token | ACME_PASSWORD");
    assert_eq!(surface.service.headers["X-Acme-Sudo"], HeaderSource::Env("ACME_SUDO".into()));
}

#[test]
fn two_bearer_schemes_never_share_a_secret() {
    let surface = unfolded(&api("
paths: {/a: {get: {security: [{bearer: []}]}}, /b: {get: {security: [{admin_bearer: []}]}}, /c: {get: {security: [{bearer: []}]}}}
components: {securitySchemes: {bearer: {type: http, scheme: bearer}, admin_bearer: {type: http, scheme: bearer}}}
"));
    assert_eq!(sent(&surface, "GET /a"), "ACME_TOKEN>Authorization Bearer");
    assert_eq!(sent(&surface, "GET /b"), "ACME_ADMIN_TOKEN>Authorization Bearer");
}

#[test]
fn a_spec_that_declares_nothing_takes_a_bearer_token() {
    assert_eq!(sent(&with_parameters(""), "GET /a"), "ACME_TOKEN>Authorization Bearer");
}

#[test]
fn a_parameter_that_authenticates_is_no_argument() {
    for (parameter, expected) in [
        ("{name: token, in: query, description: Authentication token.}", "ACME_TOKEN>token"),
        ("{name: X-Acme-Api-Key, in: header}", "ACME_API_KEY>X-Acme-Api-Key"),
        ("{name: api_key, in: query, schema: {type: [string, 'null']}}", "ACME_API_KEY>api_key"),
    ] {
        let surface = with_parameters(parameter);
        assert_eq!(
            (sent(&surface, "POST /things").as_str(), names(&surface, "POST /things").as_str()),
            (expected, "")
        );
    }
}

const BEARER: &str = "ACME_TOKEN>Authorization Bearer";

/// Six reads, of which the first `count` take `parameter`.
fn taken_by(count: usize, parameter: &str, more: &str) -> Api {
    let parameters = |at| if at < count { parameter } else { "" };
    let mut paths =
        (0..6).map(|at| format!("/call{at}: {{get: {{parameters: [{}]}}}}", parameters(at)));
    api(&format!("paths: {{{}}}\n{more}", paths.join(", ")))
}

#[test]
fn a_token_header_that_most_operations_demand_stands_in_for_an_undeclared_scheme() {
    let header = "{name: X-Site-Token, in: header, required: true}";
    let declared = "components: {securitySchemes: {main: {type: http, scheme: bearer}}}";
    for (api, expected) in [
        (taken_by(5, header, ""), "ACME_SITE_TOKEN>X-Site-Token"),
        (taken_by(4, header, ""), BEARER),
        (taken_by(6, header, declared), BEARER),
        (taken_by(6, "{name: device_token, in: query, required: true}", ""), BEARER),
        (taken_by(6, "{name: Idempotency-Token, in: header, required: true}", ""), BEARER),
        (
            taken_by(6, "{name: authorization, in: header, schema: {type: [string, 'null']}}", ""),
            BEARER,
        ),
    ] {
        assert_eq!(sent(&unfolded(&api), "GET /call0"), expected);
    }
}

#[test]
fn a_lock_keeps_its_assumed_token_and_its_arguments_when_a_credential_turns_up() {
    let spec = |count| taken_by(count, "{name: X-Site-Token, in: header, required: true}", "");
    let actions = "on_demand: {old: GET /call0, new: GET /call4, plain: GET /call5}";
    let map = read_map(&format!("{MAP_HEAD}{actions}"));
    let lock = fold(&spec(1), &map, &Lock::default()).unwrap().lock;
    let surface = fold(&spec(5), &map, &lock).unwrap().surface;
    assert_eq!(names(&surface, "GET /call0"), "header:X-Site-Token=site_token");
    assert_eq!([sent(&surface, "GET /call0"), sent(&surface, "GET /call5")], [BEARER; 2]);
    let site = "ACME_SITE_TOKEN>X-Site-Token";
    assert_eq!(sent(&surface, "GET /call4"), format!("{BEARER} + {site} | {site} | {BEARER}"));
}

#[test]
fn a_key_in_every_body_is_a_credential() {
    let post = "{post: {requestBody: {content: {application/json: {schema: {properties: {key: {type: string}}}}}}}}";
    let paths: Vec<String> = (0..6).map(|number| format!("/call{number}: {post}")).collect();
    let surface = unfolded(&api(&format!("paths: {{{}}}", paths.join(", "))));
    assert_eq!(sent(&surface, "POST /call0"), "ACME_API_KEY>key");
}

#[test]
fn page_tokens_and_subjects_stay_arguments() {
    let surface = with_parameters(
        "{name: token, in: query, description: The next page.}, {name: key, in: query}",
    );
    assert_eq!(names(&surface, "POST /things"), "query:key=key query:token=token");
    let surface = unfolded(&api(
        "paths: {/tokens/check: {get: {parameters: [{name: access_token, in: query}]}}}",
    ));
    assert_eq!(names(&surface, "GET /tokens/check"), "query:access_token=access_token");
}

#[test]
fn an_idempotency_key_is_the_servers_to_supply() {
    let surface = with_parameters("{name: Idempotency-Key, in: header}");
    assert_eq!(names(&surface, "POST /things"), "");
    assert_eq!(
        operation(&surface, "POST /things").repeats.idempotency_key.as_ref().unwrap().name,
        "Idempotency-Key"
    );
    let surface = with_parameters("{name: original_idempotency_key, in: query}");
    assert_eq!(operation(&surface, "POST /things").repeats.idempotency_key, None);
}

#[test]
fn a_key_that_may_be_null_is_supplied_too_unless_a_lock_has_it_as_an_argument() {
    let spec = |kind: &str| {
        let key = format!("[{{name: Idempotency-Key, in: header, schema: {{type: {kind}}}}}]");
        api(&format!("paths: {{/a: {{parameters: {key}, get: {{}}, post: {{}}}}}}"))
    };
    let map = read_map(&format!("{MAP_HEAD}on_demand: {{get: GET /a, add: POST /a}}"));
    let arguments = |lock: &Lock| {
        let surface = fold(&spec("[string, 'null']"), &map, lock).unwrap().surface;
        let has_slot = operation(&surface, "POST /a").repeats.idempotency_key.is_some();
        (["GET /a", "POST /a"].map(|it| operation(&surface, it).arguments.len()), has_slot)
    };
    assert_eq!(arguments(&Lock::default()), ([0, 0], true));
    let lock = fold(&spec("integer"), &map, &Lock::default()).unwrap().lock;
    assert_eq!(arguments(&lock), ([1, 1], false));
}

#[test]
fn a_new_scheme_leaves_locked_variables_alone() {
    let spec = |schemes: &str, security: &str| {
        api(&format!(
            "paths: {{/a: {{get: {{}}}}}}\nsecurity: {security}\ncomponents: {{securitySchemes: {{{schemes}}}}}"
        ))
    };
    let map = read_map(&format!("{MAP_HEAD}on_demand: {{get: GET /a}}"));
    let old = "user: {type: http, scheme: bearer}";
    let lock = fold(&spec(old, "[{user: []}]"), &map, &Lock::default()).unwrap().lock;
    let grown =
        spec(&format!("{old}, admin: {{type: http, scheme: bearer}}"), "[{admin: []}, {user: []}]");
    let surface = fold(&grown, &map, &lock).unwrap().surface;
    assert_eq!(
        sent(&surface, "GET /a"),
        "ACME_ADMIN_TOKEN>Authorization Bearer | ACME_TOKEN>Authorization Bearer"
    );
}
