// Starts the server that the arguments name, and prints what the TypeScript SDK's client gets from it.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main([command, ...args]) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  const seen = {
    instructions: client.getInstructions(),
    ...(await client.listTools()),
    ...(await client.listResources()),
    ...(await client.listResourceTemplates()),
    map: await client.readResource({ uri: "synapses://map" }),
    packet: await client.callTool({ name: "get_context", arguments: { task: "coupon", token_budget: 500 } }),
    refusal: await client.callTool({ name: "search", arguments: { query: 1 } }),
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main(process.argv.slice(2));
