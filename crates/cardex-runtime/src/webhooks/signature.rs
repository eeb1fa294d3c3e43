//! Signs a message as Standard Webhooks prescribes.

use base64::prelude::{BASE64_STANDARD, Engine};
use cardex_catalog::{Error, Result};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// More than one while a secret is being replaced.
pub(super) struct Keys(Vec<Vec<u8>>);

impl Keys {
    pub async fn read(reference: &str) -> Result<Self> {
        Self::parse(&crate::secret::read(reference).await?)
            .ok_or_else(|| Error::bad_request("the secret must be whsec_ followed by 24 to 64 bytes in base64"))
    }

    fn parse(secrets: &str) -> Option<Self> {
        let key = |secret: &str| {
            BASE64_STANDARD.decode(secret.strip_prefix("whsec_")?).ok().filter(|key| (24..=64).contains(&key.len()))
        };
        secrets.split_whitespace().map(key).collect::<Option<Vec<_>>>().filter(|keys| !keys.is_empty()).map(Self)
    }

    /// The value of `webhook-signature`.
    pub fn sign(&self, id: &str, timestamp: i64, body: &str) -> String {
        let sign = |key: &Vec<u8>| {
            let mac = Hmac::<Sha256>::new_from_slice(key).expect("a key may have any length");
            let mac = mac.chain_update(format!("{id}.{timestamp}.")).chain_update(body);
            format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
        };
        self.0.iter().map(sign).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example that the Standard Webhooks libraries are tested with.
    #[test]
    fn it_agrees_with_the_published_example() {
        let keys = Keys::parse(&format!("whsec_{}", "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")).unwrap();
        let signature = keys.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, r#"{"test": 2432232314}"#);
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
