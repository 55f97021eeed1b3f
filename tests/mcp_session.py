"""A real MCP client, talking to the server in a subprocess."""

import os

import anyio
from mcp import Client, StdioServerParameters

from workspace import COMMAND


def with_client(project, scenario):
    async def run():
        arguments = [*COMMAND[1:], "mcp", "--path", str(project.root)]
        async with Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))) as client:
            with anyio.fail_after(120):
                await scenario(client)

    anyio.run(run)


async def text_of(client, tool, arguments, *, is_error=False):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert bool(result.is_error) == is_error, block.text
    return block.text
