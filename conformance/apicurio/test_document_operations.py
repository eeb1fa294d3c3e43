"""References, comments, prompts, tools, export and import through Apicurio's Python SDK."""

import hashlib
import io
import json
import zipfile

import pytest
from apicurioregistrysdk.client.models.artifact_reference import ArtifactReference
from apicurioregistrysdk.client.models.create_artifact import CreateArtifact
from apicurioregistrysdk.client.models.create_version import CreateVersion
from apicurioregistrysdk.client.models.new_comment import NewComment
from apicurioregistrysdk.client.models.render_prompt_request import RenderPromptRequest
from apicurioregistrysdk.client.models.render_prompt_request_variables import RenderPromptRequest_variables
from apicurioregistrysdk.client.models.version_content import VersionContent

from apicurio.test_core_operations import get, query

pytestmark = pytest.mark.anyio

CITY = {"title": "City", "properties": {"name": {"type": "string"}}}
PERSON = {"title": "Person", "properties": {"home": {"$ref": "city.json"}}}
TO_CITY = ArtifactReference(group_id="g", artifact_id="city", version="1", name="city.json")

# The fields of each kind of entry. Apicurio's reader refuses any other.
AUDIT = "owner createdOn modifiedBy modifiedOn"
COMMON = f"description labels {AUDIT}"
FIELDS = {
    "Manifest": "systemVersion systemName systemDescription exportVersion exportedOn exportedBy dbVersion",
    "Content": "contentId contentHash canonicalHash artifactType contentType serializedReferences",
    "GlobalRule": "ruleType configuration",
    "Group": f"groupId artifactsType {COMMON}",
    "GroupRule": "groupId type configuration",
    "Artifact": f"groupId artifactId artifactType name {COMMON}",
    "ArtifactVersion": f"globalId groupId artifactId version versionOrder state name contentId {COMMON}",
    "ArtifactRule": "groupId artifactId type configuration",
    "Branch": f"groupId artifactId branchId description systemDefined versions {AUDIT}",
    "Comment": "globalId commentId owner createdOn value",
}


def content(document, references=None):
    return VersionContent(content=json.dumps(document), content_type="application/json", references=references)


async def store(sdk, name, document, references=None):
    """Returns the request builder of the new version."""
    artifacts = sdk.groups.by_group_id("g").artifacts
    await artifacts.post(
        CreateArtifact(artifact_id=name, first_version=CreateVersion(content=content(document, references)))
    )
    return artifacts.by_artifact_id(name).versions.by_version_expression("1")


async def test_references(sdk):
    city, person = await store(sdk, "city", CITY), await store(sdk, "person", PERSON, [TO_CITY])
    metadata = await person.get()
    hashed = json.dumps(PERSON) + '[{"groupId":"g","artifactId":"city","version":"1","name":"city.json"}]'
    for holder in [
        person,
        sdk.ids.global_ids.by_global_id(metadata.global_id),
        sdk.ids.content_ids.by_content_id(metadata.content_id),
        sdk.ids.content_hashes.by_content_hash(hashlib.sha256(hashed.encode()).hexdigest()),
    ]:
        assert await holder.references.get() == [TO_CITY]
    assert [user.artifact_id for user in await get(city.references, ref_type="INBOUND")] == ["person"]
    graph = await get(city.references.graph, direction="BOTH", depth=0)
    assert [(edge.source_node_id, edge.target_node_id) for edge in graph.edges] == [("g:person:1", graph.root.id)]

    assert json.loads(await get(person.content, references="DEREFERENCE"))["properties"]["home"] == CITY
    rewritten = json.loads(await get(person.content, references="REWRITE"))
    assert rewritten["properties"]["home"]["$ref"].endswith(
        "/groups/g/artifacts/city/versions/1/content?references=REWRITE"
    )
    assert [found.name for found in await sdk.content.references.post(content(PERSON))] == ["city.json"]
    assert await sdk.content.references.post(content(PERSON, [TO_CITY])) == [TO_CITY]

    canonical = json.dumps(CITY, sort_keys=True, separators=(",", ":")).encode()
    assert await get(city.content, canonical=True) == canonical
    sent = json.dumps(CITY).encode()
    builder = sdk.content.canonicalize
    assert await builder.post(sent, "application/json", query(builder, "Post", artifact_type="JSON")) == canonical


async def test_comments(sdk):
    comments = (await store(sdk, "city", CITY)).comments
    comment = comments.by_comment_id((await comments.post(NewComment(value="First"))).comment_id)
    await comment.put(NewComment(value="Second"))
    assert [one.value for one in await comments.get()] == ["Second"]
    await comment.delete()
    assert await comments.get() == []


async def test_render(sdk):
    variables = {"who": {"required": True}, "age": {"type": "integer"}}
    prompt = await store(sdk, "hi", {"templateId": "hi", "template": "Hi {{who}}, {{age}}", "variables": variables})
    values = RenderPromptRequest_variables(additional_data={"who": "you", "age": "old"})
    reply = await prompt.render.post(RenderPromptRequest(variables=values))
    assert reply.rendered == "Hi you, old"
    assert [(error.variable_name, error.actual_type) for error in reply.validation_errors] == [("age", "string")]


async def test_tools_and_schemas(sdk):
    tool = {"name": "locate", "title": "Locate", "inputSchema": CITY | {"type": "object"}}
    await store(sdk, "locate", tool)
    found = await get(sdk.well_known.mcp_tools, parameter=["name"])
    assert [(one.name, one.title, one.parameters) for one in found.tools] == [("locate", "Locate", ["name"])]
    assert json.loads(await sdk.well_known.mcp_tools.by_group_id("g").by_artifact_id("locate").get()) == tool
    schema = await sdk.well_known.schemas.by_schema_type("mcp-tool").by_version("v1").get()
    assert "inputSchema" in json.loads(schema)["required"]


async def test_export_and_import(sdk, cardex, start_cardex, connect):
    await (await store(sdk, "city", CITY)).comments.post(NewComment(value="Fine"))
    await store(sdk, "person", PERSON, [TO_CITY])
    for place in ["admin", "groups/g", "groups/g/artifacts/city"]:
        cardex.http.post(f"/apis/registry/v3/{place}/rules", json={"ruleType": "VALIDITY", "config": "FULL"})
    exported = cardex.http.get((await get(sdk.admin.export, for_browser=True)).href).content

    archive = zipfile.ZipFile(io.BytesIO(exported))
    assert {name.split(".")[-2] for name in archive.namelist()} == FIELDS.keys()
    for name in (name for name in archive.namelist() if name.endswith(".json")):
        assert json.loads(archive.read(name)).keys() <= set(FIELDS[name.split(".")[-2]].split()), name

    other = connect(start_cardex())
    await other.admin.import_.post(exported)
    assert json.loads(await other.ids.global_ids.by_global_id(2).get()) == PERSON


def test_our_own_records_survive_a_round_trip_and_keys_do_not(start_cardex):
    admin = "an-admin-key-that-is-long-enough-0123456789"
    old, new = (start_cardex(CARDEX_AUTH_ADMIN_KEY=admin) for _ in range(2))
    for server in [old, new]:
        server.http.headers["x-api-key"] = admin
    switch = "/apis/registry/v3/admin/config/properties/apicurio.rest.deletion.group.enabled"
    old.http.put(switch, json={"value": "true"}).raise_for_status()
    assert old.run("keys", "create", "deploy-bot", "--role", "developer", "--token", admin).returncode == 0

    assert b"records of overrides (1)" in old.run("export", "theirs.zip", "--for-apicurio", "--token", admin).stderr
    assert old.run("export", "all.zip", "--token", admin).returncode == 0
    archive = zipfile.ZipFile(old.folder / "all.zip")
    assert not any(b"deploy-bot" in archive.read(name) for name in archive.namelist())
    assert b"--from-token" in new.run("import", old.url, "--token", admin).stderr
    assert new.run("import", old.url, "--token", admin, "--from-token", admin).returncode == 0
    assert new.http.get(switch).json()["value"] == "true"
