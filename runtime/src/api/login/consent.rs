//! Gets a person's consent: by the authorization code with PKCE, or by the device flow.

use std::fmt::Display;

use oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
    BasicTokenType,
};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    DeviceAuthorizationUrl, EndpointNotSet, EndpointSet, ErrorResponse, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, StandardDeviceAuthorizationResponse,
    StandardRevocableToken, StandardTokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::callback::{Callback, USUAL_URI};
use super::issuer::Issuer;
use super::say;
use crate::api::auth::OAuthClient;
use crate::api::client::Fault;
use crate::api::redact::Secrets;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct IdToken {
    pub id_token: Option<String>,
}

impl oauth2::ExtraTokenFields for IdToken {}

/// What the issuer has handed out.
pub(super) type Tokens = StandardTokenResponse<IdToken, BasicTokenType>;
type Client = oauth2::Client<
    BasicErrorResponse,
    Tokens,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

pub(super) struct Flow<'a> {
    pub issuer: &'a Issuer<'a>,
    pub scopes: &'a [String],
    pub opens_browser: bool,
}

impl Flow<'_> {
    pub async fn ask(&self, application: &mut OAuthClient) -> Result<Tokens, String> {
        if !self.scopes.is_empty() {
            say(format_args!("Asking for: {}", self.scopes.join(" ")));
        }
        let tokens = match (&self.issuer.authorization_url, &self.issuer.device_url) {
            (Some(url), _) if !application.is_device => self.in_browser(application, url).await,
            (_, Some(url)) => self.on_device(application, url).await,
            (Some(_), None) => {
                Err("no device flow is known; leave out --device, or name an --issuer that has one"
                    .into())
            }
            (None, None) => {
                Err("no way for a person to sign in is known; name an --issuer, or give --paste"
                    .into())
            }
        };
        let mut secrets = Secrets::default();
        application.secret.iter().for_each(|it| secrets.add(it));
        tokens.map_err(|why| secrets.scrub(&why).into_owned())
    }

    async fn in_browser(&self, application: &mut OAuthClient, url: &Url) -> Result<Tokens, String> {
        let callback =
            Callback::listen(application.redirect_uri.as_deref().unwrap_or(USUAL_URI)).await?;
        let redirect = RedirectUrl::new(callback.uri.clone()).map_err(|it| it.to_string())?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let client = self.client(application).set_auth_uri(AuthUrl::from_url(url.clone()));
        let client = client.set_redirect_uri(redirect.clone());
        let request = client.authorize_url(CsrfToken::new_random).add_scopes(self.scopes());
        // OpenID gives a refresh token only for consent that was asked outright.
        let is_offline = self.scopes.iter().any(|it| it == "offline_access")
            && application.parameters.iter().all(|(name, _)| name != "prompt");
        let prompt = is_offline.then(|| ("prompt".into(), "consent".into()));
        let parameters = application.parameters.iter().cloned().chain(prompt);
        let request = parameters.fold(request, |it, (name, value)| it.add_extra_param(name, value));
        let (address, state) = request.set_pkce_challenge(challenge).url();
        say(format_args!("Give your consent at\n\n  {address}\n"));
        if self.opens_browser && open::that_detached(address.as_str()).is_err() {
            say("No browser could be opened, so open that address yourself.");
        }

        let code = callback.code(state.secret(), self.issuer.name.as_deref()).await?;
        self.as_it_takes_the_secret(application, async |client| {
            let client = client.set_redirect_uri(redirect.clone());
            let request = client.exchange_code(AuthorizationCode::new(code.clone()));
            let request =
                request.set_pkce_verifier(PkceCodeVerifier::new(verifier.secret().clone()));
            request.request_async(&|it| self.issuer.send(it)).await.map_err(refusal)
        })
        .await
    }

    async fn on_device(&self, application: &mut OAuthClient, url: &Url) -> Result<Tokens, String> {
        let (send, parameters) = (|it| self.issuer.send(it), application.parameters.clone());
        let asking = self.as_it_takes_the_secret(application, async |client| {
            let client =
                client.set_device_authorization_url(DeviceAuthorizationUrl::from_url(url.clone()));
            let request = client.exchange_device_code().add_scopes(self.scopes());
            let request = parameters
                .iter()
                .fold(request, |it, (name, value)| it.add_extra_param(name, value));
            request.request_async(&send).await.map_err(refusal)
        });
        let asked: StandardDeviceAuthorizationResponse = asking.await?;
        let (code, address) = (asked.user_code().secret(), asked.verification_uri().url());
        say(format_args!("On any device, enter the code {code} at\n\n  {address}\n"));
        let client = self.client(application);
        let polling = client.exchange_device_access_token(&asked);
        polling.request_async(&send, tokio::time::sleep, None).await.map_err(refusal)
    }

    /// RFC 6749 has every issuer take the secret in a header, yet many take only the form.
    async fn as_it_takes_the_secret<T>(
        &self,
        application: &mut OAuthClient,
        ask: impl AsyncFn(Client) -> Result<T, String>,
    ) -> Result<T, String> {
        match ask(self.client(application)).await {
            Err(first) if application.secret.is_some() => {
                application.secret_in_form ^= true;
                ask(self.client(application)).await.or(Err(first))
            }
            answer => answer,
        }
    }

    fn client(&self, application: &OAuthClient) -> Client {
        let place =
            if application.secret_in_form { AuthType::RequestBody } else { AuthType::BasicAuth };
        let client = oauth2::Client::new(ClientId::new(application.id.clone()))
            .set_token_uri(TokenUrl::from_url(self.issuer.token_url.clone()))
            .set_auth_type(place);
        match &application.secret {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret.clone())),
            None => client,
        }
    }

    fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.scopes.iter().cloned().map(Scope::new)
    }
}

/// Says why there is no token, and quotes no reply that may hold one.
fn refusal<E: ErrorResponse + Display + 'static>(error: RequestTokenError<Fault, E>) -> String {
    match error {
        RequestTokenError::ServerResponse(said) => {
            let said = said.to_string();
            let remedy = match said.split([':', ' ']).next() {
                Some("invalid_client" | "unauthorized_client") => {
                    ". Check --client-id, and give --ask-secret if the application has a secret"
                }
                _ => "",
            };
            format!("the issuer refused: {said}{remedy}")
        }
        RequestTokenError::Request(fault) => fault.to_string(),
        RequestTokenError::Parse(error, _) => {
            format!("the issuer's answer is faulty at `{}`", error.path())
        }
        RequestTokenError::Other(why) => why,
    }
}
