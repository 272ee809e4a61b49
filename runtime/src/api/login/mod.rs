//! The `login` and `logout` commands.
//!
//! [`needs`] says what the surface asks for. A key is [`paste`]d. For OAuth, the [`issuer`] gives
//! the [`consent`] of a person, through a [`callback`] or on another device, and names their account.

mod callback;
mod consent;
mod issuer;
mod needs;
mod paste;

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use oauth2::TokenResponse;
use tokio::time::Instant;

use self::consent::Flow;
use self::issuer::Issuer;
pub(crate) use self::needs::{reads_without_arguments, scopes as needed_scopes};
use super::auth::{Credentials, Life, Login, LoginFile, OAuthClient, StoredGrant};
use super::{Options, Upstream};
use crate::common::ids::random_id;
use crate::model::catalog::Catalog;
use crate::model::surface::{Credential, CredentialKind};
use crate::state::store::Store;

/// Long enough for a server that is renewing its token.
const LOCK_WAIT: Duration = Duration::from_secs(45);

/// Signs in, and stores the credentials for this API's origin.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LoginArgs {
    /// The OAuth application that you have registered with the API [default: the last one used]
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// Ask for that application's secret, which can also be in its variable
    #[arg(long)]
    ask_secret: bool,
    /// The OpenID or OAuth issuer, where the spec names none or another
    #[arg(long, value_name = "URL")]
    issuer: Option<String>,
    /// Ask for this scope in place of those that the tools need (repeatable)
    #[arg(long, value_name = "SCOPE")]
    scope: Vec<String>,
    /// Ask only for the scopes of reads
    #[arg(long, env = "TOOLFOLD_READ_ONLY", value_parser = clap::builder::BoolishValueParser::new())]
    read_only: bool,
    /// Add this to the request for consent, as in access_type=offline (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter)]
    param: Vec<(String, String)>,
    /// The application's loopback address; port 0 is any [default: http://127.0.0.1:8976/callback]
    #[arg(long, value_name = "URL", conflicts_with = "device")]
    redirect_uri: Option<String>,
    /// Get consent on another device, with a code
    #[arg(long)]
    device: bool,
    /// Print the address, and open no browser
    #[arg(long)]
    no_browser: bool,
    /// Paste a key or a token, though the API has OAuth
    #[arg(long, conflicts_with_all = ["client_id", "issuer", "device"])]
    paste: bool,
    /// Store it in a file that only you can read, though there is a keyring
    #[arg(long)]
    no_keyring: bool,
    #[command(flatten, next_help_heading = "Reaching the API")]
    api: Options,
}

/// Forgets what `login` has stored.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LogoutArgs {
    #[command(flatten, next_help_heading = "Reaching the API")]
    api: Options,
}

pub(crate) async fn login(catalog: &Catalog, args: &LoginArgs) -> Result<(), String> {
    let upstream = Upstream::new(&catalog.service, args.api.clone(), Store::new(None))?;
    let file = file_of(&upstream)?;
    let earlier = file.read().ok().flatten().and_then(|saved| file.open(&saved).ok()?.grant);
    say(format_args!("Signing in to {} at {}", catalog.service.title, file.origin));

    let mut login = Login::default();
    let client = client(catalog, &upstream, args, earlier.as_ref())?;
    let way = needs::way(catalog, client.is_some());
    let mut input = paste::Input::default();
    for credential in way.iter().filter(|it| client.is_none() || !it.is_oauth()) {
        login.variables.extend(input.ask_for(credential)?);
    }
    if let Some(mut client) = client {
        if args.ask_secret {
            client.secret = Some(input.ask("The client's secret", true)?);
        }
        let scheme = way.iter().copied().find(|it| it.is_oauth());
        login.grant = Some(grant(catalog, &upstream, args, client, scheme, earlier).await?);
    }
    let environment = upstream.credentials.environment.with_defaults(&login.variables);
    Credentials::new(&catalog.service, &environment, String::new())?;

    let _lock = file.lock(Instant::now() + LOCK_WAIT).await?;
    let is_encrypted = file.create(&login, !args.no_keyring)?;
    let protection = match is_encrypted {
        true => "encrypted under a key in the keyring",
        false => "which only you can read",
    };
    say(format_args!("Signed in. The login is in {}, {protection}.", file.path.display()));
    if let Some(variables) = upstream.credentials.of_variables.overriding(&login) {
        say(format_args!("A server that has {variables} set uses that instead."));
    }
    Ok(())
}

pub(crate) async fn logout(catalog: &Catalog, args: &LogoutArgs) -> Result<(), String> {
    let upstream = Upstream::new(&catalog.service, args.api.clone(), Store::new(None))?;
    let file = file_of(&upstream)?;
    let was_there = file.path.exists() && {
        let _lock = file.lock(Instant::now() + LOCK_WAIT).await?;
        file.remove()?
    };
    say(match was_there {
        true => format!("Forgot the login for {}. The API has not revoked it.", file.origin),
        false => format!("There is no login for {}.", file.origin),
    });
    Ok(())
}

fn file_of(upstream: &Upstream) -> Result<&LoginFile, String> {
    upstream.servers.main().map_err(|problem| format!("{problem} Give --base-url."))?;
    (upstream.credentials.file.as_ref())
        .ok_or_else(|| "this user has no state folder; name one in TOOLFOLD_LOGINS".into())
}

/// The application to sign in with, unless a key is to be pasted.
fn client(
    catalog: &Catalog,
    upstream: &Upstream,
    args: &LoginArgs,
    earlier: Option<&StoredGrant>,
) -> Result<Option<OAuthClient>, String> {
    if args.paste {
        return Ok(None);
    }
    let (id_variable, secret_variable) = client_variables(catalog);
    let variable = |name: &str| upstream.credentials.environment.get(name).map(str::to_owned);
    let id = args.client_id.clone().or_else(|| variable(&id_variable));
    let earlier =
        earlier.map(|it| &it.client).filter(|it| id.as_ref().is_none_or(|id| *id == it.id));
    let Some(id) = id.or(earlier.map(|it| it.id.clone())) else {
        let wants_oauth = needs::way(catalog, false).iter().any(|it| it.is_oauth());
        if !(wants_oauth || args.issuer.is_some() || args.device) {
            return Ok(None);
        }
        return Err(format!(
            "this takes an OAuth application. Register one with the API, with the redirect URI {}, \
             and give its id with --client-id. For a token that you have, give --paste.",
            callback::USUAL_URI
        ));
    };
    let earlier = earlier.cloned().unwrap_or_default();
    let keeps_scopes = args.scope.is_empty() && !args.read_only;
    Ok(Some(OAuthClient {
        id,
        secret: variable(&secret_variable),
        secret_in_form: earlier.secret_in_form,
        issuer: args.issuer.clone().or(earlier.issuer),
        is_device: args.device || earlier.is_device && args.redirect_uri.is_none(),
        redirect_uri: args.redirect_uri.clone().or(earlier.redirect_uri),
        scopes: if keeps_scopes { earlier.scopes } else { args.scope.clone() },
        parameters: if args.param.is_empty() { earlier.parameters } else { args.param.clone() },
    }))
}

fn client_variables(catalog: &Catalog) -> (String, String) {
    let way = needs::way(catalog, true);
    let declared = way.iter().find_map(|credential| match &credential.kind {
        CredentialKind::OAuth2 { client_id_env, client_secret_env, .. } => {
            Some((client_id_env.clone(), client_secret_env.clone()))
        }
        _ => None,
    });
    let prefix = &catalog.service.env_prefix;
    declared.unwrap_or_else(|| (format!("{prefix}_CLIENT_ID"), format!("{prefix}_CLIENT_SECRET")))
}

async fn grant(
    catalog: &Catalog,
    upstream: &Upstream,
    args: &LoginArgs,
    mut client: OAuthClient,
    scheme: Option<&Credential>,
    earlier: Option<StoredGrant>,
) -> Result<StoredGrant, String> {
    let issuer = Issuer::find(upstream, scheme, client.issuer.as_deref()).await?;
    // A spec that has changed must not lead the stored secret to another issuer.
    let earlier = earlier
        .filter(|it| it.client.id == client.id && it.refresh_url == issuer.refresh_url.as_str());
    client.secret = client.secret.or_else(|| earlier.as_ref()?.client.secret.clone());

    let mut scopes = client.scopes.clone();
    if scopes.is_empty() {
        scopes = needed_scopes(catalog, args.read_only);
    }
    if args.read_only && scopes.is_empty() {
        say(
            "The spec names no scopes, so this token may be able to write. Narrow it with --scope.",
        );
    }
    issuer.add_own_scopes(&mut scopes);
    let flow = Flow { issuer: &issuer, scopes: &scopes, opens_browser: !args.no_browser };
    let tokens = flow.ask(&mut client).await?;
    let access_token = tokens.access_token().secret().clone();
    let refresh_token = tokens.refresh_token().map(|it| it.secret().clone());
    let life = tokens.expires_in().map(Life::from_now);
    if let Some(granted) = tokens.scopes() {
        scopes = granted.iter().flat_map(|it| it.split(',')).map(String::from).collect();
    }
    if refresh_token.is_none() && life.is_some() {
        say(
            "The issuer gave no refresh token, so this login will expire. Some want a --scope or a --param for one.",
        );
    }

    let id_token = tokens.extra_fields().id_token.as_deref();
    let account = issuer.account(id_token, &access_token).await.unwrap_or_else(random_id);
    let salt = earlier.filter(|it| it.account == account).map_or_else(random_id, |it| it.salt);
    let refresh_url = issuer.refresh_url.into();
    Ok(StoredGrant {
        client,
        refresh_url,
        account,
        salt,
        scopes,
        access_token,
        life,
        refresh_token,
    })
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

/// Tells the user, without the control characters that a spec or an issuer may have put in.
fn say(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", crate::common::words::printable(&text.to_string()));
}
