//! Checks the certificates that libpq accepts and the web's rules do not, all of which PostgreSQL's
//! manual has people make: of version 1, marked as an authority, or with only a common name.

use std::net::IpAddr;

use rustls::CertificateError as Flaw;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{Decode, Encode, EncodeValue};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{Certificate, Version};

const LONGEST_CHAIN: u8 = 8;

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

pub(super) struct LibpqCertificate(Certificate);

impl LibpqCertificate {
    pub fn new(certificate: &CertificateDer<'_>) -> Result<Self, Flaw> {
        Certificate::from_der(certificate).map(Self).map_err(|_| Flaw::BadEncoding)
    }

    /// Follows the signatures up to one of `roots`, through the certificates that the server `sent`.
    pub fn check_chain(
        &self,
        sent: &[CertificateDer<'_>],
        roots: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: &[Algorithm],
    ) -> Result<(), Flaw> {
        let parse = |all: &[CertificateDer<'_>]| all.iter().flat_map(Self::new).collect::<Vec<_>>();
        let (sent, roots) = (parse(sent), parse(roots));
        let mut current = self;
        for below in 0..LONGEST_CHAIN {
            current.check_usable(now)?;
            if roots.iter().any(|root| root.0 == current.0) {
                return Ok(());
            }
            let trusted = roots.iter().filter(|it| it.is_authority(below) || it.is_first_version());
            let mut issuers = trusted.chain(sent.iter().filter(|it| it.is_authority(below)));
            current =
                issuers.find(|it| it.issued(current, algorithms)).ok_or(Flaw::UnknownIssuer)?;
        }
        Err(Flaw::UnknownIssuer)
    }

    /// The common name counts only if there is no alternative name of the host's kind.
    pub fn check_name(&self, host: &ServerName<'_>) -> Result<(), Flaw> {
        let host = host.to_str();
        let address = host.parse().ok().map(|address| match address {
            IpAddr::V4(it) => it.octets().to_vec(),
            IpAddr::V6(it) => it.octets().to_vec(),
        });
        let fits = |name: &[u8]| match (name.strip_prefix(b"*."), host.split_once('.')) {
            (Some(domain), Some((_, own))) => domain.eq_ignore_ascii_case(own.as_bytes()),
            _ => name.eq_ignore_ascii_case(host.as_bytes()),
        };
        let (mut is_named, mut has_alternative) = (false, false);
        for name in self.extension::<SubjectAltName>()?.iter().flat_map(|it| &it.0) {
            let (is_it, is_of_its_kind) = match name {
                GeneralName::DnsName(it) => (fits(it.as_bytes()), address.is_none()),
                GeneralName::IpAddress(it) => {
                    (address.as_deref() == Some(it.as_bytes()), address.is_some())
                }
                _ => continue,
            };
            is_named |= is_it;
            has_alternative |= is_of_its_kind;
        }
        let mut subject = self.0.tbs_certificate.subject.0.iter().flat_map(|it| it.0.iter());
        let common = subject.find(|it| it.oid == rfc4519::CN).filter(|_| !has_alternative);
        is_named |= common.is_some_and(|it| fits(it.value.value()));
        is_named.then_some(()).ok_or(Flaw::NotValidForName)
    }

    /// Whether this certificate's key made `signature`, by one of `algorithms`.
    pub fn signed(&self, message: &[u8], signature: &[u8], algorithms: &[Algorithm]) -> bool {
        let info = &self.0.tbs_certificate.subject_public_key_info;
        let key = info.subject_public_key.raw_bytes();
        let mut fitting =
            algorithms.iter().filter(|it| is_algorithm(&info.algorithm, &it.public_key_alg_id()));
        fitting.any(|it| it.verify_signature(key, message, signature).is_ok())
    }

    fn issued(&self, other: &Self, algorithms: &[Algorithm]) -> bool {
        let Certificate { tbs_certificate: body, signature_algorithm, signature } = &other.0;
        let mut named = algorithms.to_vec();
        named.retain(|it| is_algorithm(signature_algorithm, &it.signature_alg_id()));
        body.issuer == self.0.tbs_certificate.subject
            && body.to_der().is_ok_and(|body| self.signed(&body, signature.raw_bytes(), &named))
    }

    /// Whether it may sign with so many other authorities below it.
    fn is_authority(&self, below: u8) -> bool {
        let allows =
            |it: BasicConstraints| it.ca && it.path_len_constraint.is_none_or(|most| below <= most);
        self.extension().is_ok_and(|it| it.is_some_and(allows))
            && self.extension::<KeyUsage>().is_ok_and(|it| it.is_none_or(|it| it.key_cert_sign()))
    }

    fn is_first_version(&self) -> bool {
        self.0.tbs_certificate.version == Version::V1
    }

    fn check_usable(&self, now: UnixTime) -> Result<(), Flaw> {
        let body = &self.0.tbs_certificate;
        if now.as_secs() < body.validity.not_before.to_unix_duration().as_secs() {
            return Err(Flaw::NotValidYet);
        }
        if now.as_secs() > body.validity.not_after.to_unix_duration().as_secs() {
            return Err(Flaw::Expired);
        }
        // A constraint that is not checked here must not be passed over.
        let checked =
            [BasicConstraints::OID, KeyUsage::OID, ExtendedKeyUsage::OID, SubjectAltName::OID];
        let mut unchecked =
            body.extensions.iter().flatten().filter(|it| !checked.contains(&it.extn_id));
        if unchecked.any(|it| it.critical || it.extn_id == NameConstraints::OID) {
            return Err(Flaw::UnhandledCriticalExtension);
        }
        let purposes = self.extension::<ExtendedKeyUsage>()?;
        let is_for_servers = purposes.is_none_or(|it| it.0.contains(&rfc5280::ID_KP_SERVER_AUTH));
        is_for_servers.then_some(()).ok_or(Flaw::InvalidPurpose)
    }

    fn extension<'a, T: Decode<'a> + AssociatedOid>(&'a self) -> Result<Option<T>, Flaw> {
        let found = self.0.tbs_certificate.get();
        Ok(found.map_err(|_| Flaw::BadEncoding)?.map(|(_, extension)| extension))
    }
}

fn is_algorithm(identifier: &AlgorithmIdentifierOwned, encoded: &[u8]) -> bool {
    let mut own = Vec::new();
    identifier.encode_value(&mut own).is_ok() && own == encoded
}
