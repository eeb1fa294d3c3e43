"""Times the validation of large documents: a dry run against the server at argv[1], and each type's Python library."""

import http.client
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import avro.schema
import graphql
import jsonschema
import openapi_spec_validator
import thriftpy2.parser
import xmlschema
from proto_schema_parser.parser import Parser

FIELDS = range(8)


def schema(number: int) -> dict[str, Any]:
    field = {"type": "string", "description": "A field of the record", "maxLength": 64}
    return {
        "type": "object",
        "title": f"Record {number}",
        "required": ["f0"],
        "properties": {f"f{n}": field for n in FIELDS},
    }


def json_schema(parts: range) -> str:
    properties = {f"p{n}": {"$ref": f"#/$defs/R{n}"} for n in parts}
    draft = "https://json-schema.org/draft/2020-12/schema"
    return json.dumps({"$schema": draft, "properties": properties, "$defs": {f"R{n}": schema(n) for n in parts}})


def openapi(parts: range) -> str:
    def item(n: int) -> dict[str, Any]:
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/R{n}"}}}
        parameter = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
        responses = {"200": {"description": "The record", "content": content}}
        return {"get": {"operationId": f"get{n}", "parameters": [parameter], "responses": responses}}

    paths, schemas = {f"/r{n}/{{id}}": item(n) for n in parts}, {f"R{n}": schema(n) for n in parts}
    return json.dumps(
        {"openapi": "3.0.3", "info": {"title": "T", "version": "1"}, "paths": paths, "components": {"schemas": schemas}}
    )


def avro_schema(parts: range) -> str:
    fields = [{"name": f"f{n}", "type": ["null", "string"], "default": None} for n in FIELDS]
    records = [{"name": f"p{n}", "type": {"type": "record", "name": f"R{n}", "fields": fields}} for n in parts]
    return json.dumps({"type": "record", "name": "shop.All", "fields": records})


def language(head: str, record: str, field: str, tail: str = "") -> Callable[[range], str]:
    fields = "".join(field.format(n=n + 1) for n in FIELDS)
    return lambda parts: head + "".join(record.format(n=n, fields=fields) for n in parts) + tail


def thrift(text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "all.thrift")
        path.write_text(text)
        thriftpy2.parser.parse(str(path), enable_cache=False)


Case = tuple[str, str, Callable[[range], str], Callable[[str], object]]
CASES: list[Case] = [
    ("JSON", "jsonschema", json_schema, lambda text: jsonschema.Draft202012Validator.check_schema(json.loads(text))),
    ("OPENAPI", "openapi-spec-validator", openapi, lambda text: openapi_spec_validator.validate(json.loads(text))),
    ("AVRO", "avro", avro_schema, avro.schema.parse),
    (
        "PROTOBUF",
        "proto-schema-parser",
        language('syntax = "proto3";\n', "message R{n} {{\n{fields}}}\n", "  string field_{n} = {n};\n"),
        lambda text: Parser().parse(text),
    ),
    (
        "GRAPHQL",
        "graphql-core",
        language("type Query { first: R0 }\n", "type R{n} {{\n{fields}}}\n", "  field{n}(limit: Int): [String!]\n"),
        lambda text: graphql.assert_valid_schema(graphql.build_schema(text)),
    ),
    ("THRIFT", "thriftpy2", language("", "struct R{n} {{\n{fields}}}\n", "  {n}: optional string field{n}\n"), thrift),
    (
        "XSD",
        "xmlschema",
        language(
            '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">\n',
            '<xs:complexType name="R{n}"><xs:sequence>\n{fields}</xs:sequence></xs:complexType>\n',
            '  <xs:element name="field{n}" type="xs:string" minOccurs="0"/>\n',
            "</xs:schema>",
        ),
        xmlschema.XMLSchema,
    ),
]


def sized(make: Callable[[range], str], size: int) -> str:
    return make(range(size * 100 // len(make(range(100))) + 1))


def milliseconds(work: Callable[[], object]) -> float:
    """The median of the runs that fit in a second, and of three at least."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def main() -> None:
    server = http.client.HTTPConnection(sys.argv[1].removeprefix("http://"))

    def post(path: str, text: str) -> dict[str, Any]:
        server.request("POST", f"/api/v1/groups/g/entries{path}", text.encode(), {"content-type": "text/plain"})
        return dict(json.load(server.getresponse()))

    def validate(artifact_type: str, text: str) -> None:
        reply = post(f"?dryRun=true&id=dry&type={artifact_type}", text)
        assert reply.get("warnings") == [], reply

    print("| Type | KB | Library | Its time, ms | Cardex, ms | Times as fast |\n|---|---|---|---|---|---|")
    for artifact_type, library, make, check in CASES:
        text = sized(make, 100_000)
        server.close()
        ours = milliseconds(partial(validate, artifact_type, text))
        theirs = milliseconds(partial(check, text))
        print(
            f"| {artifact_type} | {len(text) // 1000} | {library} | {theirs:.1f} | {ours:.2f} | {theirs / ours:.0f} |",
            flush=True,
        )

    print("\n| OpenAPI file, MB | Validate, ms | Compare with the stored one, ms |\n|---|---|---|")
    for size in [500_000, 5_000_000]:
        text = sized(openapi, size)
        server.close()
        post(f"?id=api{size}", text)

        def compare(size: int = size, newer: str = text.replace('"maxLength": 64', '"maxLength": 65')) -> None:
            assert post(f"/api{size}/compare", newer)["compatible"] is False

        ours = milliseconds(partial(validate, "OPENAPI", text))
        print(f"| {len(text) / 1e6:.1f} | {ours:.0f} | {milliseconds(compare):.0f} |")


if __name__ == "__main__":
    main()
