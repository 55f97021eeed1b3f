"""A real MCP client, talking to the server in a subprocess."""

import json
import os

import anyio
from mcp import Client, StdioServerParameters

from workspace import COMMAND


def client_of(project, cwd=None, **options):
    arguments = [*COMMAND[1:], "mcp", "--path", str(project.root)]
    return Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ), cwd=cwd), **options)


def with_client(project, scenario, **options):
    async def run():
        async with client_of(project, **options) as client:
            with anyio.fail_after(120):
                await scenario(client)

    anyio.run(run)


async def data_of(client, tool, **arguments):
    return json.loads(await text_of(client, tool, arguments | {"format": "json"}))


async def text_of(client, tool, arguments, *, is_error=False):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert bool(result.is_error) == is_error, block.text
    return block.text
