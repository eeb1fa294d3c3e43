//! The Services of a cluster that ask to be registered.

use cardex_catalog::{Error, Result};
use cardex_formats::ArtifactType;
use reqwest::Method;
use serde_json::Value;
use url::Url;

use super::pages::{Allowance, PAGE_BYTES};
use super::{Body, Item, Listing, parse_url, unexpected};
use crate::kubernetes::Cluster;
use crate::sources::pass::Pass;

pub(super) async fn list(pass: &Pass<'_>, cluster: &mut Option<Box<Cluster>>) -> Result<Listing> {
    let failed = |error: Error| unexpected(format!("the Kubernetes API: {error}"));
    let cluster = match cluster {
        Some(cluster) => cluster,
        None => cluster.insert(Cluster::new(pass.around.cluster.clone()).map_err(failed)?.into()),
    };
    let (terms, mut allowance) = (&pass.source.terms, Allowance::default());
    let (path, mut listing, mut cursor) = (services_path(&terms.location)?, Listing::new(), String::new());
    loop {
        allowance.turn_to(&cursor)?;
        let query = [("limit", "500"), ("continue", &cursor), ("labelSelector", terms.select.as_deref().unwrap_or(""))];
        let body =
            cluster.ask(Method::GET, &path, |request| request.query(&query), PAGE_BYTES).await.map_err(failed)?;
        let page = allowance.parse(body).await?;
        let services =
            page["items"].as_array().ok_or_else(|| failed(unexpected("the reply is no list of Services")))?;
        // A cluster that has Services has answered, even if none of them asks to be registered.
        listing.is_empty &= services.is_empty();
        services.iter().filter_map(item).try_for_each(|item| listing.add(item))?;
        cursor = page["metadata"]["continue"].as_str().unwrap_or_default().into();
        if cursor.is_empty() {
            return Ok(listing);
        }
    }
}

pub(super) fn services_path(namespace: &str) -> Result<String> {
    let is_name = namespace.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    match namespace {
        "*" => Ok("/api/v1/services".into()),
        _ if is_name && !namespace.is_empty() => Ok(format!("/api/v1/namespaces/{namespace}/services")),
        _ => Err(Error::bad_request("the location of a kubernetes source is a namespace, or * for all of them")),
    }
}

fn item(service: &Value) -> Option<Item> {
    let metadata = &service["metadata"];
    let (namespace, name) = (metadata["namespace"].as_str()?, metadata["name"].as_str()?);
    let key = format!("{namespace}/{name}");
    let artifact_type = match annotation(service, "register")? {
        "false" => return None,
        "true" => None,
        "agent" => Some(ArtifactType::AgentCard),
        "mcp" => Some(ArtifactType::McpServer),
        _ => return Some(Item::new(key, Body::Unusable("cardex/register is true, false, agent or mcp".into()))),
    };
    let body = address(service, &format!("{name}.{namespace}.svc")).map_or_else(Body::Unusable, Body::Live);
    Some(Item { artifact_type, name: annotation(service, "id").map(Into::into), ..Item::new(key, body) })
}

fn address(service: &Value, host: &str) -> Result<Url, String> {
    if let Some(url) = annotation(service, "url") {
        return parse_url(None, url);
    }
    let wanted = annotation(service, "port");
    let is_wanted =
        |port: &&Value| wanted.is_none_or(|it| port["name"] == it || port["port"].as_u64() == it.parse().ok());
    let port = service["spec"]["ports"].as_array().and_then(|ports| ports.iter().find(is_wanted));
    let port = port.ok_or("the Service has no such port; name one in cardex/port, or give cardex/url")?;
    let is_secure = port["appProtocol"] == "https" || port["name"] == "https" || port["port"] == 443;
    let mut url = parse_url(None, &format!("http{}://{host}:{}", if is_secure { "s" } else { "" }, port["port"]))?;
    url.set_path(annotation(service, "path").unwrap_or("/"));
    Ok(url)
}

fn annotation<'a>(service: &'a Value, name: &str) -> Option<&'a str> {
    service["metadata"]["annotations"][format!("cardex/{name}")].as_str()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn address_with(annotations: Value) -> Option<String> {
        let ports = json!([{"name": "web", "port": 8080}, {"name": "tls", "port": 8443, "appProtocol": "https"}]);
        let metadata = json!({"namespace": "shop", "name": "billing", "annotations": annotations});
        item(&json!({"metadata": metadata, "spec": {"ports": ports}})).map(|item| match item.body {
            Body::Live(url) => url.into(),
            Body::Unusable(cause) => cause,
            _ => unreachable!(),
        })
    }

    #[test]
    fn annotations_give_the_address() {
        let with = |name: &str, value| address_with(json!({"cardex/register": "true", name: value})).unwrap();
        assert_eq!(with("other", ""), "http://billing.shop.svc:8080/");
        assert_eq!(with("cardex/port", "tls"), "https://billing.shop.svc:8443/");
        assert_eq!(with("cardex/port", "8443"), "https://billing.shop.svc:8443/");
        assert_eq!(with("cardex/path", "@else.example/a2a"), "http://billing.shop.svc:8080/@else.example/a2a");
        assert_eq!(with("cardex/url", "https://billing.example/a2a"), "https://billing.example/a2a");
        assert!(with("cardex/port", "none").contains("no such port"));
        assert!(with("cardex/register", "yes").contains("true, false, agent or mcp"));
        assert_eq!(address_with(json!({"cardex/register": "false"})), None);
        assert_eq!(address_with(json!({})), None);
    }
}
