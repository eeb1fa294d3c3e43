//! Types that are recognised, checked for syntax and stored, with no further rules.

mod kafka_connect;

use serde_json::Value;

pub(crate) use self::kafka_connect::KafkaConnect;
use crate::api::object_mentioning;
use crate::format::Format;
use crate::{Analysis, Document, Unreadable, manifest, syntax};

pub(crate) struct IcebergTable;

impl Format for IcebergTable {
    fn detects(&self, document: &Document) -> bool {
        // A view also has schemas and a location.
        iceberg_metadata(document).is_some_and(|root| {
            let has_schema = root["schemas"].is_array() || has_all(&root, &["location", "schema"]);
            has_all(&root, &["table-uuid"]) || (has_schema && !is_view(&root))
        })
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        manifest::read(document, syntax::json, "Iceberg metadata").map(analysis)
    }
}

pub(crate) struct IcebergView;

impl Format for IcebergView {
    fn detects(&self, document: &Document) -> bool {
        iceberg_metadata(document).is_some_and(|root| is_view(&root))
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        manifest::read(document, syntax::json, "Iceberg metadata").map(analysis)
    }
}

pub(crate) struct OpenRpc;

impl Format for OpenRpc {
    fn detects(&self, document: &Document) -> bool {
        object_mentioning(document, &["openrpc"]).is_some_and(|root| has_all(&root, &["openrpc"]))
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let root = manifest::read(document, syntax::json_or_yaml, "an OpenRPC document")?;
        let reference_names = crate::json_schema::references::external_names(&root);
        Ok(Analysis { reference_names, ..analysis(root) })
    }
}

pub(crate) struct OdcsContract;

impl Format for OdcsContract {
    fn detects(&self, document: &Document) -> bool {
        object_mentioning(document, &["DataContract"]).is_some_and(|root| {
            root["kind"] == "DataContract"
                && root["apiVersion"].as_str().is_some_and(|version| version.starts_with("v3"))
        })
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        manifest::read(document, syntax::json_or_yaml, "a data contract").map(analysis)
    }
}

fn iceberg_metadata(document: &Document) -> Option<Value> {
    object_mentioning(document, &["\"format-version\""]).filter(|root| has_all(root, &["format-version"]))
}

fn is_view(root: &Value) -> bool {
    has_all(root, &["view-uuid"])
        || has_all(root, &["current-version-id", "versions"])
        || root["representations"].is_array()
}

fn has_all(root: &Value, names: &[&str]) -> bool {
    names.iter().all(|name| root.get(name).is_some())
}

fn analysis(root: Value) -> Analysis {
    Analysis { canonical: Some(syntax::canonical_json(root)), ..Analysis::default() }
}
