import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.ui.api.serving import FOLLOW_UP, OPPO, SPEED_UP

COMMAND = [str(Path(sys.executable).with_name("citewell")), "mcp", "--llm=none", "--preset=fast"]


def test_an_assistant_uses_every_tool(tmp_path):
    server = StdioServerParameters(
        command=COMMAND[0], args=COMMAND[1:], env=dict(os.environ), cwd=tmp_path
    )

    async def session(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            if result.is_error:
                return result.content[0].text
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search", "ask", "check", "get_paper"]
        assert all(tool.description and tool.annotations.read_only_hint for tool in tools)

        assert "empty" in await call("ask", question=" ")
        assert "Find its id" in await call("get_paper", id="nothing")
        assert "50" in await call("search", query="x", k=51)

        found = await call("search", query="pipeline overlap for RLHF", k=2)
        assert len(found["papers"]) == 2
        assert found["papers"][0] == await call("get_paper", id=OPPO)
        assert (await call("search", query="RLHF", filters={"year_to": 1990}))["papers"] == []
        assert "2.1" in (await call("ask", question=FOLLOW_UP, history=[SPEED_UP]))["text"]
        draft = "OPPO speeds up PPO-based RLHF training by 1.8× to 2.8×."
        (finding,) = (await call("check", text=draft))["findings"]
        assert finding["supporting"][0]["paper"]["id"] == OPPO

    async def run():
        async with Client(server, read_timeout_seconds=300) as client:
            await session(client)

    asyncio.run(run())


def test_only_the_protocol_is_on_standard_output_and_closing_input_ends_it():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(COMMAND, text=True, **pipes) as process:
        print(json.dumps(request), file=process.stdin, flush=True)
        reply = json.loads(process.stdout.readline())
        rest, errors = process.communicate(timeout=120)
    assert reply["result"]["serverInfo"]["name"] == "citewell"
    assert (rest, process.returncode) == ("", 0)
    assert "starter corpus" in errors and "Traceback" not in errors
