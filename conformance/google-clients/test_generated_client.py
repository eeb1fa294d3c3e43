"""google-cloud-agentregistry over REST, which parses operations and locations strictly."""

import uuid

import pytest
from google.api_core import exceptions
from google.cloud import agentregistry_v1 as api

from harness import Cardex

from .conftest import KEY, card

Client = api.AgentRegistryClient
INTERFACES = [{"url": "https://service.example/mcp", "protocol_binding": "JSONRPC"}]


def create(client: Client, parent: str, service_id: str, **service: object) -> api.Service:
    return client.create_service(parent=parent, service_id=service_id, service=api.Service(**service)).result()


def test_agents(client: Client, registry: Cardex, parent: str) -> None:
    content = card("Planner") | {"x-retries": 3}
    for number in range(3):
        service = create(
            client, parent, f"planner-{number}", agent_spec={"type_": "A2A_AGENT_CARD", "content": content}
        )
    agent = client.get_agent(name=service.registry_resource)
    assert (agent.display_name, list(agent.skills[0].tags), agent.card.content["x-retries"]) == (
        "Planner",
        ["travel"],
        3,
    )
    assert agent.protocols[0].interfaces[0].protocol_binding == api.Interface.ProtocolBinding.JSONRPC
    stored = registry.http.get("/.well-known/agents/test_agents/planner-2")
    assert stored.json() == content and '"x-retries":3.0' not in stored.text

    assert len(list(client.list_agents(request={"parent": parent, "page_size": 2}))) == 3
    assert len(list(client.search_agents(request={"parent": parent, "page_size": 2}))) == 3
    found = client.search_agents(request={"parent": parent, "search_string": f'agentId="{agent.agent_id}"'})
    assert list(found) == [agent]

    service.display_name, service.description = "Renamed", "Not in the mask"
    updated = client.update_service(service=service, update_mask={"paths": ["display_name", "agent_spec.content"]})
    assert (updated.result().display_name, updated.result().description) == ("Renamed", "")
    assert [
        each.name for each in client.list_services(request={"parent": parent, "filter": "display_name=Renamed"})
    ] == [service.name]
    client.delete_service(name=service.name).result()
    with pytest.raises(exceptions.NotFound):
        client.get_service(name=service.name)


def test_servers_endpoints_and_bindings(client: Client, parent: str) -> None:
    tools = {"tools": [{"name": "forecast", "description": "Tells the weather", "inputSchema": {"type": "object"}}]}
    spec = {"type_": "TOOL_SPEC", "content": tools}
    server = client.get_mcp_server(
        name=create(client, parent, "weather", mcp_server_spec=spec, interfaces=INTERFACES).registry_resource
    )
    assert server.tools[0].annotations.destructive_hint and not server.tools[0].annotations.read_only_hint
    assert list(client.search_mcp_servers(request={"parent": parent, "search_string": "forecast"})) == [server]
    assert list(client.list_mcp_servers(parent=parent)) == [server]
    name = create(client, parent, "model", endpoint_spec={"type_": "NO_SPEC"}, interfaces=INTERFACES).registry_resource
    assert list(client.list_endpoints(parent=parent)) == [client.get_endpoint(name=name)]

    provider = {"auth_provider": f"{parent}/authProviders/oauth", "scopes": ["read"]}
    new = api.Binding(
        source={"identifier": "urn:agent:a"},
        target={"identifier": server.mcp_server_id},
        auth_provider_binding=provider,
    )
    binding = client.create_binding(parent=parent, binding_id="weather", binding=new).result()
    binding.description = "For forecasts"
    binding = client.update_binding(binding=binding, update_mask={"paths": ["description"]}).result()
    assert client.get_binding(name=binding.name).description == "For forecasts"
    assert list(client.fetch_available_bindings(request={"parent": parent, "source_identifier": "urn:agent:a"})) == [
        binding
    ]
    client.delete_binding(name=binding.name).result()
    assert list(client.list_bindings(parent=parent)) == []


def test_operations_and_locations(client: Client, parent: str) -> None:
    service = api.Service(agent_spec={"type_": "A2A_AGENT_CARD", "content": card("Once")})
    request = {"parent": parent, "service_id": "once", "service": service, "request_id": str(uuid.uuid4())}
    first, repeat = client.create_service(request=request), client.create_service(request=request)
    assert first.operation == repeat.operation and first.metadata.verb == "create"
    name = {"name": first.operation.name}
    assert client.get_operation(name).done
    assert [each.name for each in client.list_operations({"name": parent}).operations] == [first.operation.name]
    client.cancel_operation(name)
    client.delete_operation(name)
    assert client.get_location({"name": parent}).location_id == "global"
    assert [each.name for each in client.list_locations({"name": parent.rsplit("/", 2)[0]}).locations] == [parent]


def test_errors_and_api_keys(registry: Cardex, parent: str) -> None:
    client = Client(transport="rest", client_options={"api_endpoint": registry.url, "api_key": KEY})
    create(client, parent, "taken", endpoint_spec={"type_": "NO_SPEC"}, interfaces=INTERFACES)
    with pytest.raises(exceptions.Conflict, match="already exists"):
        create(client, parent, "taken", endpoint_spec={"type_": "NO_SPEC"}, interfaces=INTERFACES)
    with pytest.raises(exceptions.BadRequest, match="version"):
        create(client, parent, "flawed", agent_spec={"type_": "A2A_AGENT_CARD", "content": card("A") | {"version": 1}})
    with pytest.raises(exceptions.BadRequest, match="position 15"):
        client.list_services(request={"parent": parent, "filter": "display_name ="})
