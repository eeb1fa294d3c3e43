"""The core operations through Apicurio's Python SDK."""

import hashlib
import json
import time

import httpx
import pytest
from apicurioregistrysdk.client.models.add_version_to_branch import AddVersionToBranch
from apicurioregistrysdk.client.models.create_artifact import CreateArtifact
from apicurioregistrysdk.client.models.create_branch import CreateBranch
from apicurioregistrysdk.client.models.create_group import CreateGroup
from apicurioregistrysdk.client.models.create_rule import CreateRule
from apicurioregistrysdk.client.models.create_version import CreateVersion
from apicurioregistrysdk.client.models.editable_artifact_meta_data import EditableArtifactMetaData
from apicurioregistrysdk.client.models.editable_branch_meta_data import EditableBranchMetaData
from apicurioregistrysdk.client.models.editable_group_meta_data import EditableGroupMetaData
from apicurioregistrysdk.client.models.editable_version_meta_data import EditableVersionMetaData
from apicurioregistrysdk.client.models.if_artifact_exists import IfArtifactExists
from apicurioregistrysdk.client.models.labels import Labels
from apicurioregistrysdk.client.models.problem_details import ProblemDetails
from apicurioregistrysdk.client.models.replace_branch_versions import ReplaceBranchVersions
from apicurioregistrysdk.client.models.rule import Rule
from apicurioregistrysdk.client.models.rule_type import RuleType
from apicurioregistrysdk.client.models.rule_violation_problem_details import RuleViolationProblemDetails
from apicurioregistrysdk.client.models.version_content import VersionContent
from apicurioregistrysdk.client.models.version_state import VersionState
from apicurioregistrysdk.client.models.wrapped_version_state import WrappedVersionState
from jsonschema import ValidationError
from kiota_abstractions.base_request_configuration import RequestConfiguration

pytestmark = pytest.mark.anyio

SWITCHES = ["DELETION_GROUP", "DELETION_ARTIFACT", "DELETION_ARTIFACT_VERSION", "MUTABILITY_ARTIFACT_VERSION_CONTENT"]


def card(*skills):
    interfaces = [{"url": "https://translator.example", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]
    skills = [{"id": skill, "name": skill} for skill in skills]
    return json.dumps({"name": "Translator", "supportedInterfaces": interfaces, "skills": skills})


def content(text):
    return VersionContent(content=text, content_type="application/json")


def query(builder, verb, **parameters):
    """The SDK has a class for each operation's parameters, and silently drops anything else."""
    parameter_class = getattr(builder, f"{type(builder).__name__}{verb}QueryParameters")
    return RequestConfiguration(query_parameters=parameter_class(**parameters))


async def get(builder, **parameters):
    return await builder.get(query(builder, "Get", **parameters))


async def register(sdk, text, **parameters):
    version = CreateVersion(version="1.0.0", content=content(text))
    artifact = CreateArtifact(artifact_id="my-agent", artifact_type="AGENT_CARD", first_version=version)
    artifacts = sdk.groups.by_group_id("ai-agents").artifacts
    return await artifacts.post(artifact, query(artifacts, "Post", **parameters))


def my_agent(sdk):
    return sdk.groups.by_group_id("ai-agents").artifacts.by_artifact_id("my-agent")


async def test_the_java_examples_of_the_features_page(sdk):
    created = await register(sdk, card("translation"), if_exists=IfArtifactExists.FIND_OR_CREATE_VERSION)
    again = await register(sdk, card("translation"), if_exists=IfArtifactExists.FIND_OR_CREATE_VERSION)
    assert (created.version.version, again.version.global_id) == ("1.0.0", created.version.global_id)

    found = await get(sdk.well_known.agents, skill=["translation"], limit=10)
    listed = [(agent.name, agent.additional_data["url"]) for agent in found.agents]
    assert listed == [("Translator", "https://translator.example")]
    assert (await get(sdk.well_known.agents, skill=["other"])).count == 0
    stored = await sdk.well_known.agents.by_group_id("ai-agents").by_artifact_id("my-agent").get()
    assert stored.decode() == card("translation")


async def test_the_registry_describes_itself(sdk):
    for own_card in [await sdk.well_known.agent_json.get(), await sdk.well_known.agent_card_json.get()]:
        assert (own_card.protocol_version, len(own_card.skills)) == ("1.0", 5)
    assert (await sdk.system.info.get()).name == "Cardex"
    assert (await sdk.users.me.get()).admin
    assert "AGENT_CARD" in [known.name for known in await sdk.admin.config.artifact_types.get()]


async def test_groups_artifacts_and_versions_from_creation_to_deletion(start_cardex, connect):
    sdk = connect(start_cardex(**{f"APICURIO_REST_{switch}_ENABLED": "true" for switch in SWITCHES}))
    group, artifact = sdk.groups.by_group_id("ai-agents"), my_agent(sdk)
    await sdk.groups.post(CreateGroup(group_id="ai-agents"))
    await group.put(EditableGroupMetaData(description="Agents"))
    assert (await group.get()).description == (await sdk.groups.get()).groups[0].description == "Agents"

    await register(sdk, card("a"))
    await artifact.put(EditableArtifactMetaData(labels=Labels(additional_data={"team": "red"})))
    assert (await artifact.get()).labels.additional_data == {"team": "red"}
    assert (await group.artifacts.get()).artifacts[0].created_on.timestamp() == pytest.approx(time.time(), abs=600)

    draft = await artifact.versions.post(CreateVersion(content=content(card("b")), is_draft=True))
    version = artifact.versions.by_version_expression(draft.version)
    await version.content.put(content(card("c")))
    await version.put(EditableVersionMetaData(name="Second"))
    await version.state.put(WrappedVersionState(state=VersionState.ENABLED))
    assert (await version.state.get()).state == VersionState.ENABLED
    latest = artifact.versions.by_version_expression("branch=latest")
    assert ((await latest.get()).name, (await latest.content.get()).decode()) == ("Second", card("c"))

    await version.delete()
    assert (await artifact.versions.get()).count == 1
    await artifact.delete()
    await group.artifacts.delete()
    await group.delete()
    with pytest.raises(ProblemDetails) as refusal:
        await group.get()
    assert refusal.value.name == "GroupNotFoundException"


async def test_branches(sdk):
    await register(sdk, card("a"))
    branches = my_agent(sdk).branches
    await branches.post(CreateBranch(branch_id="prod"))
    prod = branches.by_branch_id("prod")
    await prod.put(EditableBranchMetaData(description="Live"))
    await prod.versions.post(AddVersionToBranch(version="1.0.0"))
    assert ((await prod.get()).description, (await prod.versions.get()).count) == ("Live", 1)
    await prod.versions.put(ReplaceBranchVersions(versions=["1.0.0"]))
    await prod.delete()
    assert [branch.branch_id for branch in (await branches.get()).branches] == ["latest"]


async def test_rules_at_three_levels(sdk):
    await register(sdk, card("a"))
    for rules in [sdk.admin.rules, sdk.groups.by_group_id("ai-agents").rules, my_agent(sdk).rules]:
        await rules.post(CreateRule(rule_type=RuleType.COMPATIBILITY, config="FULL"))
        rule = rules.by_rule_type("COMPATIBILITY")
        await rule.put(Rule(config="BACKWARD"))
        assert (await rule.get()).config == "BACKWARD"
        with pytest.raises(RuleViolationProblemDetails) as refusal:
            await my_agent(sdk).versions.post(CreateVersion(content=content(card("b"))))
        assert refusal.value.causes[0].context == "/skills"
        await rule.delete()
        # This SDK cannot read a list that has a rule in it, from any server.
        assert not await rules.get()
        await rules.delete()


async def test_searches_ids_and_hashes(sdk):
    version, text = (await register(sdk, card("a"))).version, card("a").encode()
    assert (await get(sdk.search.groups, group_id="ai-*")).count == 1
    for search in [sdk.search.artifacts, sdk.search.versions]:
        assert (await get(search, labels=["agent_card:skill:a"])).count == 1
        assert (await get(search, labels=["agent_card:skill:b"])).count == 0
        assert (await search.post(text, "application/json")).count == 1
    assert await sdk.ids.global_ids.by_global_id(version.global_id).get() == text
    assert await sdk.ids.content_ids.by_content_id(version.content_id).get() == text
    assert await sdk.ids.content_hashes.by_content_hash(hashlib.sha256(text).hexdigest()).get() == text


def test_the_check_against_the_openapi_file_can_fail(validate):
    request = httpx.Request("GET", "http://127.0.0.1/apis/registry/v3/groups")
    with pytest.raises(ValidationError):
        validate(httpx.Response(200, json={"groups": [], "count": "none"}, request=request))
