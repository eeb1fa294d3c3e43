//! The guarded client. Addresses are judged without dialling, and every request goes to a mock of the test's own.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use cardex_runtime::outbound::{Failure, Outbound};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use url::Url;

struct Mock {
    url: Url,
    /// The head of each request, in lower case.
    heard: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// It answers everything with the same text, and leaves the connection open.
    async fn answering(reply: impl Into<String>) -> Self {
        let (listener, reply) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), reply.into());
        let mock =
            Self { url: format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap(), heard: Arc::default() };
        let heard = mock.heard.clone();
        tokio::spawn(async move {
            let mut open = Vec::new();
            while let Ok((mut stream, _)) = listener.accept().await {
                let mut head = Vec::new();
                while !head.ends_with(b"\r\n\r\n") {
                    head.push(stream.read_u8().await.unwrap());
                }
                heard.lock().unwrap().push(String::from_utf8_lossy(&head).to_lowercase());
                stream.write_all(reply.as_bytes()).await.unwrap();
                open.push(stream);
            }
        });
        mock
    }

    async fn saying(body: &str) -> Self {
        Self::answering(format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len()))
            .await
    }

    async fn redirecting(to: &str) -> Self {
        Self::answering(format!(
            "HTTP/1.1 307 Moved\r\nconnection: close\r\nlocation: {to}\r\ncontent-length: 0\r\n\r\n"
        ))
        .await
    }

    fn by_name(&self) -> Url {
        self.url.as_str().replace("127.0.0.1", "localhost").parse().unwrap()
    }

    fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

fn outbound(settings: Value, allow_private: bool) -> Outbound {
    Outbound::new(&serde_json::from_value(settings).unwrap(), allow_private).unwrap()
}

#[test]
fn addresses_are_judged_however_they_are_spelled() {
    let (local, exposed) = (outbound(json!({}), true), outbound(json!({}), false));
    let all_listed = outbound(json!({"allowed_ranges": ["0.0.0.0/0", "::/0"]}), false);
    let verdicts = |host: &str| {
        [&local, &all_listed, &exposed].map(|client| client.check(&format!("http://{host}/").parse().unwrap()).is_ok())
    };
    let never = "169.254.169.254 0xa9fea9fe [::ffff:169.254.169.254] [64:ff9b::a9fe:a9fe] [2002:a9fe:a9fe::] [fe80::1] [fd00:ec2::254] 100.100.100.200 0.0.0.0 [::] 224.0.0.1";
    let private =
        "127.0.0.1 2130706433 127.1 [::1] [::ffff:10.0.0.1] 10.1.2.3 172.31.0.1 192.168.0.1 100.64.0.1 [fd12::1]";
    for (hosts, expected) in
        [(never, [false; 3]), (private, [true, true, false]), ("192.0.2.1 172.32.0.1 [2001:db8::1]", [true; 3])]
    {
        hosts.split(' ').for_each(|host| assert_eq!(verdicts(host), expected, "{host}"));
    }
    assert!(local.check(&"file:///notes".parse().unwrap()).is_err());
}

#[tokio::test]
async fn a_name_is_judged_by_what_it_resolves_to_with_or_without_a_proxy() {
    let (mock, proxy) = (Mock::saying("hello").await, Mock::saying("proxied").await);
    for settings in [json!({}), json!({"proxy": proxy.url})] {
        let exposed = outbound(settings, false);
        let refusal = exposed.get(&mock.by_name(), 100).await.unwrap_err();
        assert!(refusal.is_unsent() && refusal.to_string().contains("outbound.allowed_ranges"), "{refusal}");
        assert!(matches!(exposed.connect(&mock.by_name()).await, Err(Failure::Refused(_))));
    }
    assert!(mock.heard().is_empty() && proxy.heard().is_empty());
    let listed = outbound(json!({"allowed_ranges": ["127.0.0.0/8", "::1/128"]}), false);
    assert_eq!(listed.get(&mock.by_name(), 100).await.unwrap(), "hello");
}

#[tokio::test]
async fn a_proxy_carries_requests_and_tunnels_except_where_it_is_left_out() {
    let (mock, proxy) = (Mock::saying("direct").await, Mock::saying("").await);
    let url = proxy.url.as_str().replace("//", "//user:secret@");
    let client = outbound(json!({"proxy": url, "no_proxy": ["localhost"]}), true);
    assert_eq!(client.get(&mock.url, 100).await.unwrap(), "");
    client.connect(&mock.url).await.unwrap();
    assert_eq!(client.get(&mock.by_name(), 100).await.unwrap(), "direct");
    let heard = proxy.heard();
    assert!(
        heard[0].starts_with(&format!("get {}", mock.url)) && heard[1].starts_with("connect 127.0.0.1:"),
        "{heard:?}"
    );
    assert!(heard.iter().all(|head| head.contains("proxy-authorization: basic")));
}

#[tokio::test]
async fn only_a_read_follows_a_redirect_to_another_origin_and_it_leaves_its_credentials_behind() {
    let (client, target) = (outbound(json!({}), true), Mock::saying("moved").await);
    let first = Mock::redirecting(target.url.as_str()).await;
    let request =
        |method| client.request(method, &first.url).unwrap().header("x-api-key", "secret").bearer_auth("secret");
    assert_eq!(client.fetch(request(Method::GET), 100).await.unwrap().body, "moved");
    assert_eq!(client.fetch(request(Method::POST), 100).await.unwrap().status, 307);
    assert!(matches!(&target.heard()[..], [head] if !head.contains("secret")));

    let looping = Mock::redirecting("/again").await;
    assert!(client.get(&looping.url, 100).await.unwrap_err().to_string().contains("more than 5 redirects"));
    // A socket of the test's own, on a loopback address that is not listed.
    let unlisted = TcpListener::bind("127.0.0.2:0").await.unwrap();
    let astray = Mock::redirecting(&format!("http://{}/", unlisted.local_addr().unwrap())).await;
    let narrow = outbound(json!({"allowed_ranges": ["127.0.0.1/32"]}), false);
    assert!(matches!(narrow.get(&astray.url, 100).await, Err(Failure::Refused(_))));
}

#[tokio::test]
async fn replies_are_bounded_in_size_and_time_and_no_error_repeats_one() {
    let client = outbound(json!({}), true);
    let endless = Mock::answering("HTTP/1.1 200 OK\r\n\r\n0123456789").await;
    for mock in [&Mock::saying("0123456789").await, &endless] {
        assert!(matches!(client.get(&mock.url, 9).await, Err(Failure::TooLarge(9))));
    }
    let request = || client.request(Method::GET, &endless.url).unwrap();
    assert!(matches!(client.fetch(request().timeout(Duration::from_millis(100)), 100).await, Err(Failure::TimedOut)));
    assert_eq!(client.send(request()).await.unwrap().chunk().await.unwrap().unwrap(), "0123456789");
    for reply in ["HTTP/1.1 500 secret\r\ncontent-length: 6\r\n\r\nsecret", "secret\r\n\r\n"] {
        let url = Mock::answering(reply).await.url.join("?secret").unwrap();
        assert!(!client.get(&url, 100).await.unwrap_err().to_string().contains("secret"));
    }
}
