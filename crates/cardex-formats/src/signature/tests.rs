use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn key() -> PrivateKey {
    PrivateKey::read(PrivateKey::generate().unwrap().as_bytes(), Some("one")).unwrap()
}

fn card() -> Value {
    json!({
        "name": "Übersetzer", "description": "", "version": "1.0.0",
        "supportedInterfaces": [{"url": "https://a.example", "protocolBinding": "JSONRPC", "protocolVersion": "1.0", "tenant": ""}],
        "capabilities": {"streaming": false, "extensions": []},
        "securityRequirements": [{"schemes": {"key": {"list": []}}}],
        "skills": [], "url": "https://a.example",
    })
}

fn outcomes(card: &Value, key: &PrivateKey) -> Vec<Result<Coverage, &'static str>> {
    let card = SignedCard::read(card.to_string().as_bytes()).unwrap();
    card.signatures.iter().map(|each| card.verify(each.as_ref().map_err(|why| *why)?, &key.public)).collect()
}

#[test]
fn each_form_keeps_what_it_should() {
    let interfaces = json!([{"url": "https://a.example", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]);
    let mut expected = json!({"name": "Übersetzer", "version": "1.0.0", "supportedInterfaces": interfaces, "capabilities": {"streaming": false}});
    assert_eq!(PayloadForm::Sdk.of(&card()), expected);
    expected["description"] = "".into();
    expected["skills"] = json!([]);
    expected["securityRequirements"] = json!([{"schemes": {"key": {}}}]);
    expected["url"] = "https://a.example".into();
    assert_eq!(PayloadForm::Spec.of(&card()), expected);
}

#[test]
fn the_sdk_form_says_what_it_leaves_out_and_must_cover_the_address() {
    let key = key();
    let mut signed = sign(card().to_string().as_bytes(), &key, None).unwrap();
    let forms: Vec<_> = outcomes(&signed, &key).into_iter().map(|outcome| outcome.unwrap().form).collect();
    assert_eq!(forms, [PayloadForm::Sdk, PayloadForm::Spec]);
    signed["preferredTransport"] = "GRPC".into();
    let [sdk, spec] = &outcomes(&signed, &key)[..] else { panic!("there are two") };
    let mut uncovered = sdk.clone().unwrap().uncovered;
    uncovered.sort();
    assert_eq!(uncovered, ["/preferredTransport", "/securityRequirements", "/url"]);
    assert!(spec.is_err());

    let mut old = sign(br#"{"name": "old", "url": "https://old.example"}"#, &key, None).unwrap();
    assert!(outcomes(&old, &key)[1].is_ok());
    old["url"] = "https://other.example".into();
    assert!(outcomes(&old, &key).iter().all(Result::is_err));
}

#[test]
fn shared_secrets_and_private_keys_are_refused() {
    for algorithm in ["none", "HS256"] {
        let protected = BASE64.encode(json!({"alg": algorithm}).to_string());
        let card = json!({"name": "a", "signatures": [{"protected": protected, "signature": ""}]});
        assert!(outcomes(&card, &key())[0].clone().unwrap_err().contains("algorithm"));
    }
    assert!(PublicKey::read_all(br#"{"kty": "oct", "k": "c2VjcmV0"}"#).unwrap_err().contains("shared secret"));
    assert!(PublicKey::read_all(PrivateKey::generate().unwrap().as_bytes()).unwrap_err().contains("private"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(8), ..Default::default() })]

    #[test]
    fn layout_does_not_matter_and_every_word_does(name in "\\PC{1,20}", other in "\\PC{1,20}", number: f64) {
        let (key, mut card) = (key(), card());
        card["name"] = name.as_str().into();
        card["capabilities"]["extensions"] = json!([{"uri": "urn:x", "params": {&other: number}}]);
        let mut signed = sign(format!("\u{feff}{card:#}").as_bytes(), &key, None).unwrap();
        signed.sort_all_objects();
        prop_assert!(outcomes(&signed, &key).iter().all(Result::is_ok));
        signed["name"] = format!("{name}{other}").into();
        prop_assert!(outcomes(&signed, &key).iter().all(Result::is_err));
    }
}
