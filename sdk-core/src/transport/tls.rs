use std::{fs, path::Path, sync::Arc};

use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};

use crate::{Error, ErrorKind, Host, Result, settings::variable};

/// The certificate authorities that a client trusts besides the system's.
#[derive(Clone)]
pub(super) struct Trust {
    extra: RootCertStore,
}

impl Trust {
    /// Reads the caller's file at once, so that a mistake in it shows where it was made.
    pub(super) fn new(ca_file: Option<&Path>) -> Result<Self> {
        Ok(Self { extra: ca_file.map_or(Ok(RootCertStore::empty()), read_authorities)? })
    }

    pub(super) fn nobody() -> Result<ClientConfig> {
        config_for(RootCertStore::empty())
    }

    pub(super) fn config(&self) -> Result<ClientConfig> {
        let mut roots = RootCertStore::empty();
        // This is where SSL_CERT_FILE and SSL_CERT_DIR are read.
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        if roots.is_empty() {
            // Slim container images have no system store.
            roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        }
        // Node itself only warns about an unusable file in its variable.
        let host_file = Host::current().ca_variable().and_then(variable);
        if let Some(Ok(host_roots)) = host_file.map(|path| read_authorities(path.as_ref())) {
            roots.extend(host_roots.roots);
        }
        roots.extend(self.extra.roots.iter().cloned());
        config_for(roots)
    }
}

fn read_authorities(path: &Path) -> Result<RootCertStore> {
    let unusable = |cause: String| {
        Error::invalid_input(format!("Cannot use the CA file {}: {cause}", path.display()))
            .with_hint("Name a PEM file with one or more BEGIN CERTIFICATE blocks")
    };
    let text = fs::read_to_string(crate::credentials::expand_home(path))
        .map_err(|error| unusable(error.to_string()))?;
    // Editors add a BOM, and YAML or a paste adds indentation; the PEM reader takes neither.
    let lines: Vec<_> = text.lines().map(crate::json::trim).collect();
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(lines.join("\n").as_bytes()) {
        let certificate = certificate.map_err(|_| unusable("a PEM block is damaged".into()))?;
        roots.add(certificate).map_err(|error| unusable(error.to_string()))?;
    }
    if roots.is_empty() { Err(unusable("it holds no certificate".into())) } else { Ok(roots) }
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is small and starts at once"
)]
fn config_for(roots: RootCertStore) -> Result<ClientConfig> {
    let builder =
        ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .map_err(|error| Error::new(ErrorKind::Internal, format!("No usable TLS: {error}")))?;
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}
