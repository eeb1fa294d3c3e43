"""Schemathesis makes valid and invalid requests for each operation of our OpenAPI file, and of Apicurio's.

`OPENAPI_EXAMPLES` is how many of each, and `OPENAPI_SEED` gives other ones.
"""

import json
import os
import random
import tempfile
from collections import Counter

import hypothesis
import hypothesis.configuration
import requests
import schemathesis
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from harness import SHARED

EXAMPLES = int(os.environ.get("OPENAPI_EXAMPLES", 4))
SEED = int(os.environ.get("OPENAPI_SEED", 1))
NOT_SERVED = "contract|gitops|snapshots|/usage/|}/export"

HOME = tempfile.TemporaryDirectory()
hypothesis.configuration.set_hypothesis_home_dir(HOME.name)


@schemathesis.serializer("application/zip")
def as_bytes(_, value):
    return str(value).encode()


def generate(operation, mode):
    cases = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=EXAMPLES,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def collect(case):
        cases.append(case)

    try:
        collect()
    except (hypothesis.errors.Unsatisfiable, schemathesis.core.control.SkipTest):
        # An operation that takes nothing, or any text, has no invalid request.
        assert mode == GenerationMode.NEGATIVE, operation.label
    return cases


def grounded(value, known, chance, name=None):
    """Random names exist nowhere, so most are replaced by ones that do."""
    match value:
        case dict():
            return {key: grounded(member, known, chance, key) for key, member in value.items()}
        case list():
            return [grounded(item, known, chance, name) for item in value]
        case str() | int() if name in known and chance.random() < 0.9:
            return chance.choice(known[name])
    return value


def turn(operation):
    """Writes come first, so that reads meet what they left, and then what takes things away, from the leaves up."""
    removes = operation.method.upper() == "DELETE" or operation.path.endswith("/purge")
    return (removes, operation.method.upper() == "GET", -len(operation.path), operation.label)


def exercise(registry, schema, base, checks, subtests):
    """Returns the share of the operations that succeeded at least once."""
    known, chance, statuses, succeeded = registry.fill(), random.Random(SEED), Counter(), set()
    operations = sorted((result.ok() for result in schema.get_all_operations()), key=turn)
    with requests.Session() as session:
        session.trust_env = False
        for operation in operations:
            with subtests.test(operation.label):
                for case in [case for mode in GenerationMode for case in generate(operation, mode)]:
                    case.path_parameters = grounded(case.path_parameters, known, chance)
                    # One bad parameter among many would hide what the others do.
                    query = {name: value for name, value in case.query.items() if chance.random() < 0.5}
                    case.query = registry.confined(grounded(chance.choice([case.query, query]), known, chance))
                    if any(body.media_type == "*/*" for body in operation.body) and chance.random() < 0.7:
                        case.media_type, case.body = "text/plain", chance.choice(known["content"])
                    case.body = registry.confined(grounded(case.body, known, chance))
                    reply = case.call(
                        registry.server.url + base, session, registry.headers, timeout=60, allow_redirects=False
                    )
                    statuses[reply.status_code] += 1
                    if reply.status_code < 300:
                        succeeded.add(operation.label)
                    case.validate_response(reply, checks=checks)
    print(f"\n{statuses.total()} requests to {len(operations)} operations: {sorted(statuses.items())}")
    print("never succeeded:", [operation.label for operation in operations if operation.label not in succeeded])
    return len(succeeded) / len(operations)


def test_our_operations_answer_as_described(registry, subtests):
    schema = schemathesis.openapi.from_dict(registry.send("GET", "/api/v1/openapi.json"))
    checks = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
    assert exercise(registry, schema, "/api/v1", checks, subtests) > 0.5


def test_apicurios_operations_never_fail(registry, subtests):
    document = json.loads((SHARED / "contracts/apicurio/openapi-v3-3.3.3.json").read_text())
    schema = schemathesis.openapi.from_dict(document).exclude(path_regex=NOT_SERVED)
    assert exercise(registry, schema, "/apis/registry/v3", [not_a_server_error], subtests) > 0.5


def test_a_member_that_is_left_out_when_empty_is_not_described_as_required(registry):
    registry.fill()
    schema = schemathesis.openapi.from_dict(registry.send("GET", "/api/v1/openapi.json"))
    case = schema["/groups/{groupId}/entries/{artifactId}/difference"]["GET"].Case(
        path_parameters={"groupId": "shop", "artifactId": "agent"}, query={"from": "1.0.0", "to": "2.0.0"}
    )
    reply = registry.server.http.get("/api/v1" + case.formatted_path, params=case.query)
    assert "breaks" not in reply.json()["files"][0]["rows"][0]
    case.validate_response(reply, checks=[response_schema_conformance])
