//! A request that is ready to leave, and what a redirect makes of it.

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, RANGE};
use http::{HeaderMap, HeaderValue, Method};
use reqwest::Response;
use url::Url;

use super::fault::Fault;
use super::origin::objection;
use crate::api::redact::Secrets;
use crate::common::media;

pub(in crate::api) struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    /// The content type and the content.
    pub body: Option<(String, Bytes)>,
    /// A write follows only a redirect that asks for the same request at the same origin.
    pub is_read: bool,
    pub secrets: Secrets,
}

impl Outgoing {
    /// A request for JSON, with no credentials.
    pub fn get(url: Url) -> Self {
        let headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static(media::JSON))]);
        let secrets = Secrets::default();
        Self { method: Method::GET, url, headers, body: None, is_read: true, secrets }
    }

    /// The same, with a form to post.
    pub fn post(url: Url, form: Bytes) -> Self {
        let body = Some((media::FORM.into(), form));
        Self { method: Method::POST, body, is_read: false, ..Self::get(url) }
    }

    pub fn build(&self) -> Result<reqwest::Request, Fault> {
        let mut request = reqwest::Request::new(self.method.clone(), self.url.clone());
        let headers = request.headers_mut();
        headers.clone_from(&self.headers);
        if let Some((content_type, content)) = &self.body {
            let label = HeaderValue::try_from(content_type)
                .map_err(|_| Fault::Unsendable("The body's media type is not valid.".into()))?;
            headers.insert(CONTENT_TYPE, label);
            *request.body_mut() = Some(content.clone().into());
        }
        // Many servers answer 411 to these methods without a length.
        if self.body.as_ref().is_none_or(|(_, content)| content.is_empty())
            && matches!(self.method, Method::POST | Method::PUT | Method::PATCH)
        {
            request.headers_mut().insert(CONTENT_LENGTH, 0.into());
        }
        Ok(request)
    }

    /// Turns into the request that a redirect asks for. Returns false if there is none to follow.
    pub fn follow(&mut self, response: &Response) -> Result<bool, Fault> {
        let status = response.status().as_u16();
        if !(matches!(status, 307 | 308) || self.is_read && matches!(status, 301..=303)) {
            return Ok(false);
        }
        let location = response.headers().get(LOCATION);
        let location = location.map(|value| String::from_utf8_lossy(value.as_bytes()));
        let Some(mut url) = location.and_then(|location| self.url.join(&location).ok()) else {
            return Ok(false);
        };
        let becomes_get = status == 303 || (status < 303 && self.method == Method::POST);
        if becomes_get && self.method != Method::HEAD {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(CONTENT_TYPE);
        }
        if url.origin() == self.url.origin() {
            self.carry_query_secrets(&mut url);
        } else if self.is_read {
            self.leave_origin(&url)?;
        } else {
            return Ok(false);
        }
        self.url = url;
        Ok(true)
    }

    fn carry_query_secrets(&self, url: &mut Url) {
        for (name, value) in self.url.query_pairs() {
            if self.secrets.are_in(&value) && url.query_pairs().all(|(known, _)| known != name) {
                url.query_pairs_mut().append_pair(&name, &value);
            }
        }
    }

    fn leave_origin(&mut self, url: &Url) -> Result<(), Fault> {
        let carries = self.body.is_some() || self.secrets.are_in(url.as_str());
        let Some(objection) = objection(&self.url, url, carries) else {
            // Any other header may be a credential, whatever its name.
            let harmless =
                [ACCEPT, RANGE].map(|name| Some((name.clone(), self.headers.remove(name)?)));
            self.headers = harmless.into_iter().flatten().collect();
            return Ok(());
        };
        let origin = url.origin().ascii_serialization();
        Err(Fault::Unsendable(format!(
            "The API redirected to another origin ({origin}), which was not followed: {objection}."
        )))
    }
}
