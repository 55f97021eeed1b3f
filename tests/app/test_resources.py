"""The server's resources, and the server as the TypeScript SDK's client sees it."""

import json
import subprocess
from pathlib import Path

import pytest
from mcp import MCPError

from mcp_session import with_client
from synapses.operations.base.tools import INSTRUCTIONS
from workspace import COMMAND, lacking, needs_program


def test_map_rules_and_adrs_can_be_listed_and_are_current(shop):
    async def scenario(client):
        async def read(uri):
            return (await client.read_resource(uri)).contents[0].text

        assert await read("synapses://map") == shop.map().markdown
        shop.rules.upsert("no-web", from_="shop/cart.py", to="shop/web.py")
        path = shop.adrs.upsert("Round once", decision="At the end.").data["path"]
        assert ("no-web" in await read("synapses://rules"), path in await read("synapses://adrs")) == (True, True)
        *fixed, adr = (await client.list_resources()).resources
        assert [each.name for each in fixed] == ["map", "rules", "adrs"]
        (template,) = (await client.list_resource_templates()).resource_templates
        assert await read(adr.uri) == await read(template.uri_template.format(id=1)) == (shop.root / path).read_text()
        for uri in ("synapses://adrs/..%2F..%2Fshop%2Ftax.py", "synapses://other", f"file://{shop.root}/shop/tax.py"):
            with pytest.raises(MCPError, match="there is no resource"):
                await read(uri)
        shop.write("synapses.json", "{")
        assert len((await client.list_resources()).resources) == len(fixed)
        with pytest.raises(MCPError, match="not valid JSON"):
            await read("synapses://rules")

    with_client(shop, scenario)


def test_typescript_client_lists_calls_and_reads(shop):
    node, script = needs_program("node"), Path(__file__).with_name("typescript_client.cjs")
    done = subprocess.run([node, script, *COMMAND, "mcp", "--path", shop.root], capture_output=True, timeout=120)
    if b"Cannot find module '@modelcontextprotocol" in done.stderr:
        lacking("$NODE_PATH does not lead to @modelcontextprotocol/sdk")
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert [tool["annotations"]["readOnlyHint"] for tool in seen["tools"]] == [True] * 3 + [False] * 4
    assert seen["packet"]["content"] == [{"type": "text", "text": shop.context("coupon", budget=500).markdown}]
    assert (seen["refusal"]["isError"], len(seen["resources"]), len(seen["resourceTemplates"])) == (True, 3, 1)
    assert (seen["map"]["contents"][0]["text"], seen["instructions"]) == (shop.map().markdown, INSTRUCTIONS)
