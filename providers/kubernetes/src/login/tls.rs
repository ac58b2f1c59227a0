//! The process's TLS provider, which accepts the same client certificates as kubectl.
//!
//! rustls parses a client's own certificate only to compare it with the private key, and its parser rejects X.509 v1.
//! That is what `openssl x509 -req` produces before OpenSSL 3.2. rustls skips the comparison if the key does not expose
//! its public key, so this provider hides it. The server checks that the two match during the handshake anyway.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, KeyProvider, aws_lc_rs};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};

pub fn provider() -> CryptoProvider {
    CryptoProvider { key_provider: &OpaqueKeys, ..aws_lc_rs::default_provider() }
}

#[derive(Debug)]
struct OpaqueKeys;

impl KeyProvider for OpaqueKeys {
    fn load_private_key(&self, der: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, rustls::Error> {
        Ok(Arc::new(OpaqueKey(aws_lc_rs::sign::any_supported_type(&der)?)))
    }
}

/// Leaves `public_key` at its default, which is `None`.
#[derive(Debug)]
struct OpaqueKey(Arc<dyn SigningKey>);

impl SigningKey for OpaqueKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        self.0.choose_scheme(offered)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}
