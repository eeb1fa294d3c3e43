//! Avro, JSON Schema, Protobuf, GraphQL and Thrift.
