//! What all outgoing TLS connections share.

use std::sync::Arc;

use reqwest::Certificate;
use rustls::crypto::CryptoProvider;

/// The process's cryptography: what the program has chosen, or else `ring` from now on.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is quick to build")]
    let ring = rustls::crypto::ring::default_provider();
    let _ = ring.clone().install_default();
    CryptoProvider::get_default().map_or_else(|| Arc::new(ring), Arc::clone)
}

/// The certificates of `--ca-file`.
pub(crate) fn roots(file: &std::path::Path) -> Result<Vec<Certificate>, String> {
    let name = file.display();
    let pem =
        std::fs::read(file).map_err(|error| format!("cannot read --ca-file {name}: {error}"))?;
    (Certificate::from_pem_bundle(&pem).ok())
        .filter(|roots| !roots.is_empty())
        .ok_or_else(|| format!("--ca-file {name} holds no PEM certificate"))
}
