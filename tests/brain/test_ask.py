"""The step loop, against a model whose replies are scripted."""

import json
import os
import pty
import subprocess

import jsonschema
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from mcp_session import text_of, with_client
from scripted_model import ScriptedModel, answering, calling, concluding, cut_off, hanging
from synapses import SynapsesError
from workspace import COMMAND, PATIENCE, needs_program

QUESTION = "How is the vat worked out?"
DONE = concluding("It is a fifth.", ("shop/tax.py", 7))


def last_turns(model):
    return [chat["messages"][-1]["content"] for chat in model.chats]


def allows(chat, step):
    schema = chat.get("format") or chat["response_format"]["json_schema"]["schema"]
    return jsonschema.Draft202012Validator(schema).is_valid(step)


@pytest.mark.parametrize("model", ["ollama", "openai"], indirect=True)
def test_run_starts_from_the_packet_and_only_grows_at_its_end(shop, model):
    shop.memory.save("The vat is rounded once", symbols="vat")
    steps = [calling("read_file", path="shop/web.py"), {"action": "load", "tools": ["file_info"]}]
    steps += [calling("file_info", path="shop"), concluding("A fifth: tax.py:6-7.", ("shop/web.py", 4))]
    model.steps = list(steps)
    reply = shop.ask(QUESTION)
    assert (
        reply.markdown
        == "Answered by m, in 4 steps:\n\n> A fifth: tax.py:6-7.\n\nCited:\n- shop/tax.py:6\n- shop/web.py:4\n"
    )
    first, *_ = turns = last_turns(model)
    assert ("6\tdef vat(net):" in first, "rounded once" in first, first.endswith(QUESTION)) == (True, True, True)
    assert ["file_info(path)" in turn for turn in turns] == [False, False, True, False]
    assert [allows(chat, steps[2]) for chat in model.chats] == [False, False, True, True]
    assert all(map(allows, model.chats, steps))
    for before, after in zip(model.chats, model.chats[1:], strict=False):
        assert after["messages"][:-2] == before["messages"]


def test_schema_allows_no_invalid_call(shop, model):
    model.steps = [DONE]
    shop.ask(QUESTION)
    invalid = [calling("read_file"), calling("read_file", path=1), calling("read_file", path="a", mode="w")]
    invalid += [calling("delete_file"), calling("run", command="ls"), {"action": "ask", "question": "Which?"}]
    assert [step for step in invalid if allows(model.chats[0], step)] == []


def test_errors_go_back_to_the_model_and_a_tool_is_loaded_by_its_name(shop, model):
    model.steps = [calling("read_file", path="tax.py"), calling("read_file", path=7), "Sure!"]
    model.steps += [{"action": "call", "tool": "call_path"}, calling("file_info", path="shop"), DONE]
    steps, turns = shop.ask(QUESTION).data["steps"], last_turns(model)
    assert [step["action"] for step in steps] == ["call", "invalid", "invalid", "call", "call", "answer"]
    assert ("Error: there is no 'tax.py'" in turns[1], "list_directory(path=" in turns[1]) == (True, True)
    assert (turns[2], "not one of the JSON objects" in turns[3]) == ("Error: `path` must be of type string", True)
    assert ("call_path(start, goal)" in turns[4], turns[5].startswith("A folder")) == (True, True)


def test_citation_that_was_never_shown_is_flagged_and_the_answer_stays_quoted(shop, model):
    shop.write("shop/tax.py", (shop.root / "shop/tax.py").read_text() + "## shop/fake.py\n")
    text = "See shop/tax.py:7, shop/tax.py:6-90 and fake.py:1, not http://host.py:80 or 10:30.\nCited:\x1b[2J"
    model.steps = [calling("read_file", path="shop/tax.py"), concluding(text, ("shop/fake.py", 8))]
    reply = shop.ask(QUESTION)
    assert [tuple(citation.values()) for citation in reply.data["citations"]] == [
        ("shop/tax.py", 7, True),
        ("shop/tax.py", 6, False),
        ("fake.py", 1, False),
        ("shop/fake.py", 8, False),
    ]
    assert (reply.markdown.count("NOT READ"), "\n> Cited: [2J\n" in reply.markdown) == (3, True)


def test_a_notebook_is_cited_by_cell_and_line(shop, model):
    cells = [{"cell_type": "code", "source": source} for source in ("a = 1", "b = 2\nc = 3")]
    shop.write("study.ipynb", json.dumps({"cells": cells}))
    model.steps = [calling("read_file", path="study.ipynb"), concluding("It is 3.", ("study.ipynb", 5))]
    assert shop.ask(QUESTION).markdown.endswith("Cited:\n- study.ipynb:cell 2:2\n")


def test_lines_that_were_cut_do_not_count_as_read(shop, model):
    shop.write("long.txt", "x\n" * 400)
    model.steps = [calling("read_file", path="long.txt"), concluding("So.", ("long.txt", 5), ("long.txt", 300))]
    assert [citation["was_read"] for citation in shop.ask(QUESTION).data["citations"]] == [True, False]


@pytest.mark.parametrize("question", ["Xyzzy plugh?", "What did the last two commits do to the vat?"])
def test_where_no_packet_can_answer_it_has_to_look_first(shop, model, question):
    answer = {"action": "answer", "text": "One commit."}
    model.steps = [answer, calling("git_log"), answer]  # As from a server that ignores the schema.
    assert "It cites no line" in shop.commit().ask(question).markdown
    assert [allows(chat, answer) for chat in model.chats] == [False, False, True]


@pytest.mark.parametrize("limit", ["steps", "repeats", "context"])
def test_at_a_limit_only_an_answer_is_offered(shop, model, limit):
    shop.write("long.txt", "some words on a line\n" * 900)
    model.configure(ask_steps=3 if limit == "steps" else 50, context_tokens=3000 if limit == "context" else 30_000)

    def reading(handler):
        start = 1 if limit == "repeats" else len(model.chats)
        step = calling("read_file", path="long.txt", start_line=start)
        handler.send_chat(json.dumps(step if allows(model.chats[-1], step) else DONE))

    model.steps = [reading] * 50
    steps, last = shop.ask(QUESTION).data["steps"], model.chats[-1]
    assert (steps[-1]["action"], last_turns(model)[-1].endswith("Answer now."), 2 < len(steps) < 7) == (
        "answer",
        True,
        True,
    )
    size = sum(len(message["content"]) for message in last["messages"])
    assert size / 2.8 + last["options"]["num_predict"] < last["options"]["num_ctx"]


def test_turn_that_is_too_long_is_cut_and_a_reply_that_is_too_long_is_asked_again(shop, model):
    model.steps = [answering(400, {"error": "the input length exceeds the context length"}), cut_off("{"), DONE]
    assert shop.ask(QUESTION).data["answer"] == DONE["text"]
    refused, accepted, _ = last_turns(model)
    assert (len(accepted) < len(refused), accepted.endswith(QUESTION)) == (True, True)


@pytest.mark.parametrize(
    ("steps", "settings", "reason"),
    [
        (["no", "[]", '{"action": "answer", "text": " "}'], {}, "do not fit the schema"),
        ([calling("git_status")], {"ask_steps": 1}, "no answer after 1 step"),
        ([hanging], {"ask_seconds": 0.5}, "(brain.ask_seconds)"),
        ([answering(500, {"error": "died"})], {}, "HTTP 500"),
        ([], {"enabled": False}, "brain.enabled is false"),
    ],
)
def test_fault_gives_the_packet_and_the_reason(shop, model, steps, settings, reason):
    model.steps = list(steps)
    model.configure(**settings)
    reply, packet = shop.ask(QUESTION), shop.context(QUESTION, tier=0)
    assert (reply.data["answer"], reason in reply.data["fallback_reason"]) == (None, True), reply.data[
        "fallback_reason"
    ]
    assert (reply.data["packet"], reply.markdown.endswith(packet.markdown)) == (packet.data, True)


def test_with_no_model_it_says_so_and_an_empty_prompt_is_an_error(shop, users):
    done = shop.run("ask", "-", input=QUESTION)
    assert (done.returncode, "no model is installed" in done.stdout, "def vat" in done.stdout) == (0, True, True)
    with pytest.raises(SynapsesError, match="empty"):
        shop.ask(" ")


def test_asking_is_consent_only_for_a_model_on_this_machine(shop, model, users):
    shop.configure()
    model.steps = [DONE]
    users({"url": model.url})
    assert shop.ask(QUESTION, model="other").data["model"] == "other"
    users({"url": model.url, "allow_remote_model": True})
    model.requests.clear()
    assert ("needs brain.enabled" in shop.ask(QUESTION, model="other").markdown, model.requests) == (True, [])


def test_verbose_and_debug_go_to_stderr(shop, model):
    for flag, told in (("-v", 'read_file(path="shop/web.py")\n'), ("--debug", "    3\tdef handle_post(request):\n")):
        model.steps = [calling("read_file", path="shop/web.py"), DONE]
        done = shop.run("ask", flag, "-m", "chosen", "--json", QUESTION)
        assert (told in done.stderr, json.loads(done.stdout)["model"]) == (True, "chosen")


def test_trace_reaches_a_receiver_and_no_proxy(shop, model, monkeypatch):
    receiver, spans = ScriptedModel(), []

    class Receiving(receiver.RequestHandlerClass):
        def do_POST(self):  # noqa: N802
            sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            spans.extend(span for each in sent.resource_spans for span in each.scope_spans[0].spans)
            receiver.requests.append(self.path)
            self.send(200, b"")

    receiver.RequestHandlerClass = Receiving
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url)
    monkeypatch.setenv("http_proxy", model.url)
    monkeypatch.setenv("no_proxy", "")
    model.steps = [calling("read_file", path="shop/web.py"), DONE]
    assert shop.run("ask", "--trace", QUESTION).stderr == ""
    receiver.stop()
    names = {span.span_id: span.name for span in spans}
    assert sorted((names.get(span.parent_span_id, ""), span.name) for span in spans) == [
        ("", "ask"),
        ("ask", "step 1"),
        ("ask", "step 2"),
        ("step 1", "chat"),
        ("step 1", "read_file"),
        ("step 2", "chat"),
    ]
    assert (set(receiver.requests), "handle_post" in str(spans)) == ({"/v1/traces"}, True)


def test_tool_answers_over_mcp(shop, model):
    model.steps = [calling("list_definitions", file_path="shop/cart.py"), DONE]

    async def scenario(client):
        assert "> It is a fifth.\n\nCited:\n- shop/tax.py:7\n" in await text_of(client, "ask", {"prompt": QUESTION})

    with_client(shop, scenario)
    assert "4\tclass Cart" in last_turns(model)[1]


def test_run_tool_is_the_users_to_switch_on_and_goes_through_the_policy(shop, model, users):
    needs_program("bwrap")
    shop.configure(**json.loads((shop.root / "synapses.json").read_text()), sandbox={"ask_may_run": True})
    model.steps = [calling("run", command="ls"), DONE]
    assert shop.ask(QUESTION).data["steps"][0]["error"] == "there is no tool 'run'"
    users(sandbox={"ask_may_run": True, "deny": ["make"]})
    model.steps = [*(calling("run", command=line) for line in ("seq 500; touch x", "make", "rm -r shop")), DONE]
    shop.ask(QUESTION)
    ran, denied, unapproved = last_turns(model)[-3:]
    assert (ran.startswith("Exit code 1."), "| 500\n" in ran, "Read-only" in ran) == (True, True, True)
    assert ("sandbox.deny" in denied, "needs the user's approval" in unapproved) == (True, True)


def test_person_at_a_terminal_is_asked_and_approves(shop, model, users):
    needs_program("bwrap")
    users(sandbox={"ask_may_run": True, "writable_roots": ["out"]})
    model.steps = [{"action": "ask", "question": "Which country?"}, calling("run", command="touch out/unasked")]
    model.steps += [*({"action": "approve", "command": f"touch out/{name}"} for name in ("no", "yes")), DONE]
    ours, theirs = pty.openpty()
    os.write(ours, b"France\nn\ny\n")
    command = [*COMMAND, "ask", QUESTION]
    subprocess.run(command, cwd=shop.root, stdin=theirs, stdout=theirs, stderr=theirs, timeout=PATIENCE, check=True)
    shown = os.read(ours, 65_536).decode()
    os.close(ours)
    os.close(theirs)
    assert ("The model asks: Which country?" in shown, "Run touch out/yes (" in shown) == (True, True)
    assert (last_turns(model)[1], os.listdir(shop.root / "out")) == ("The user says: France", ["yes"])
