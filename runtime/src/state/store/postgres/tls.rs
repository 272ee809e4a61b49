//! TLS towards PostgreSQL, verified as far as the address asks.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Fault;
use super::address::{Roots, Tls, Trust};
use super::certificate::LibpqCertificate;

pub(super) fn connector(tls: &Tls) -> Result<MakeRustlsConnect, Fault> {
    let provider = crate::common::tls::provider();
    let verifier = Verifier {
        roots: match &tls.trust {
            Trust::Nothing => None,
            Trust::Issuer(roots) | Trust::IssuerAndName(roots) => Some(match roots {
                Roots::System => rustls_native_certs::load_native_certs().certs,
                Roots::File(file) => certificates("sslrootcert", file)?,
            }),
        },
        checks_name: matches!(tls.trust, Trust::IssuerAndName(_)),
        algorithms: provider.signature_verification_algorithms,
    };
    let (oldest, newest) = tls.versions;
    let versions = [(2, &TLS12), (3, &TLS13)].into_iter();
    let versions =
        versions.filter_map(|(digit, it)| (oldest..=newest).contains(&digit).then_some(it));
    let keys = provider.key_provider;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&versions.collect::<Vec<_>>())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match &tls.identity {
        Some((certificate, key)) => {
            let key = PrivateKeyDer::from_pem_file(key)
                .map_err(|error| format!("sslkey {}: {error}", key.display()))?;
            // Not `with_client_auth_cert`, which refuses version 1.
            let chain = certificates("sslcert", certificate)?;
            let own = CertifiedKey::new(chain, keys.load_private_key(key)?);
            builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(own)))
        }
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    config.enable_sni = tls.sends_name;
    Ok(MakeRustlsConnect::new(config))
}

fn certificates(parameter: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(all) if all.is_empty() => {
            Err(format!("{parameter} {} holds no PEM certificate", file.display()))
        }
        all => all.map_err(|error| format!("{parameter} {}: {error}", file.display())),
    }
}

/// Stands in for the verifier of `rustls`, which has no modes short of `verify-full`. What the web's
/// rules refuse is tried by libpq's.
#[derive(Debug)]
struct Verifier {
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn check_handshake(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
        refusal: Error,
    ) -> Result<HandshakeSignatureValid, Error> {
        // Any other refusal is about the signature, and stands.
        if ParsedCertificate::try_from(certificate).is_ok()
            || matches!(refusal, Error::PeerMisbehaved(_))
        {
            return Err(refusal);
        }
        let parsed = LibpqCertificate::new(certificate)?;
        let mut named = self.algorithms.mapping.iter().filter(|it| it.0 == signature.scheme);
        let is_signed = named.any(|(_, all)| parsed.signed(message, signature.signature(), all));
        is_signed
            .then(HandshakeSignatureValid::assertion)
            .ok_or(rustls::CertificateError::BadSignature.into())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let (algorithms, name) = (self.algorithms.all, self.checks_name.then_some(name));
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().cloned());
        let by_webpki = ParsedCertificate::try_from(certificate).and_then(|parsed| {
            verify_server_cert_signed_by_trust_anchor(&parsed, &store, chain, now, algorithms)?;
            name.map_or(Ok(()), |name| verify_server_name(&parsed, name))
        });
        if by_webpki.is_err() {
            let parsed = LibpqCertificate::new(certificate)?;
            parsed.check_chain(chain, roots, now, algorithms)?;
            name.map_or(Ok(()), |name| parsed.check_name(name))?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
            .or_else(|refusal| self.check_handshake(message, certificate, signature, refusal))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
            .or_else(|refusal| self.check_handshake(message, certificate, signature, refusal))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
