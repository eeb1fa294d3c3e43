//! Which keywords limit the values that a schema accepts.

/// Keywords that describe values without limiting them.
pub(super) const ANNOTATIONS: [&str; 8] =
    ["title", "description", "default", "examples", "example", "deprecated", "readOnly", "writeOnly"];

/// Whether the keyword limits a value directly, or through its properties or items.
pub(super) fn shapes_values(keyword: &str) -> bool {
    matches!(
        keyword,
        "type"
            | "enum"
            | "const"
            | "minimum"
            | "maximum"
            | "exclusiveMinimum"
            | "exclusiveMaximum"
            | "multipleOf"
            | "minLength"
            | "maxLength"
            | "pattern"
            | "format"
            | "contentEncoding"
            | "contentMediaType"
            | "properties"
            | "patternProperties"
            | "additionalProperties"
            | "propertyNames"
            | "required"
            | "minProperties"
            | "maxProperties"
            | "dependencies"
            | "dependentRequired"
            | "dependentSchemas"
            | "items"
            | "prefixItems"
            | "additionalItems"
            | "contains"
            | "minItems"
            | "maxItems"
            | "uniqueItems"
    )
}

/// Whether the keyword has any say in what is accepted. `$ref` is not counted.
pub(super) fn constrains(keyword: &str) -> bool {
    shapes_values(keyword)
        || matches!(keyword, "allOf" | "anyOf" | "oneOf" | "not" | "if" | "unevaluatedProperties" | "unevaluatedItems")
}
