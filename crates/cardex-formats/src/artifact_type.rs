//! The list of artifact types, and the operations on a document of a known type.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::format::Format;
use crate::*;

macro_rules! artifact_types {
    ($($variant:ident = $name:literal => $format:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum ArtifactType {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl ArtifactType {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            fn format(self) -> &'static dyn Format {
                match self {
                    $(Self::$variant => &$format,)*
                }
            }
        }
    };
}

// Detection tries them in this order. Tools, models and prompts can look like cards, so they come first.
artifact_types! {
    AgentSkill = "AGENT_SKILL" => skill::AgentSkill,
    Protobuf = "PROTOBUF" => protobuf::Protobuf,
    OpenApi = "OPENAPI" => openapi::OpenApi,
    AsyncApi = "ASYNCAPI" => asyncapi::AsyncApi,
    Workflow = "WORKFLOW" => workflow::WorkflowFormat,
    McpServer = "MCP_SERVER" => mcp_server::McpServer,
    Endpoint = "ENDPOINT" => endpoint::Endpoint,
    McpTool = "MCP_TOOL" => mcp_tool::McpTool,
    ModelSchema = "MODEL_SCHEMA" => model_schema::ModelSchema,
    PromptTemplate = "PROMPT_TEMPLATE" => prompt_template::PromptTemplate,
    JsonSchema = "JSON" => json_schema::JsonSchema,
    Avro = "AVRO" => avro::Avro,
    GraphQl = "GRAPHQL" => graphql::GraphQl,
    Wsdl = "WSDL" => wsdl::Wsdl,
    Xsd = "XSD" => xsd::Xsd,
    Xml = "XML" => xml::Xml,
    AgentCard = "AGENT_CARD" => agent_card::AgentCard,
    IcebergTable = "ICEBERG_TABLE" => stored::IcebergTable,
    IcebergView = "ICEBERG_VIEW" => stored::IcebergView,
    OpenRpc = "OPENRPC" => stored::OpenRpc,
    OdcsContract = "ODCS_CONTRACT" => stored::OdcsContract,
    Thrift = "THRIFT" => thrift::Thrift,
    KafkaConnect = "KCONNECT" => stored::KafkaConnect,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown artifact type '{0}'; the types are {types}", types = type_names())]
pub struct UnknownArtifactType(String);

impl ArtifactType {
    /// The type that discovery finds it under, beside its own: a workflow is an agent like any other.
    pub fn found_as(self) -> Self {
        if self == Self::Workflow { Self::AgentCard } else { self }
    }

    /// Tells the type from the content.
    pub fn detect(document: &Document) -> Option<Self> {
        Self::ALL.iter().copied().find(|candidate| candidate.format().detects(document))
    }

    /// Reads a document once: its description, canonical form and problems.
    pub fn analyze(self, document: &Document) -> Result<Analysis, Unreadable> {
        self.format().analyze(document)
    }

    /// What changed, judged as BACKWARD does; swap the sides for FORWARD. `None` if the type has no checker.
    pub fn compare(self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        self.format().compare(older, newer)
    }

    /// The document with what it refers to written into it. `None` if the type cannot do that.
    pub fn dereference(self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        self.format().dereference(document)
    }

    /// The document with each reference name replaced by its address. `None` if the type cannot do that.
    pub fn rewrite(self, document: &Document, addresses: &[(&str, &str)]) -> Option<Result<Vec<u8>, Unreadable>> {
        self.format().rewrite(document, addresses)
    }
}

impl FromStr for ArtifactType {
    type Err = UnknownArtifactType;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = Self::ALL.iter().copied().find(|known| known.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| UnknownArtifactType(name.chars().take(64).collect()))
    }
}

impl fmt::Display for ArtifactType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

fn type_names() -> String {
    ArtifactType::ALL.iter().map(|known| known.name()).collect::<Vec<_>>().join(", ")
}
