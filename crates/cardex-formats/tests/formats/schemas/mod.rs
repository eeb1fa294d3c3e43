//! Avro, JSON Schema, Protobuf, GraphQL and Thrift.

mod avro;
mod detection;
mod graphql;
mod json_schema;
mod json_schema_changes;
mod limits;
mod long_names;
mod properties;
mod protobuf;
mod support;
mod thrift;
