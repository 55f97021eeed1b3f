"""A handle also covers the lines that the notes of a flow or of registrations quote."""

import re

import pytest

CALL = f"    record(request.form, {'1234567890, ' * 12})"
APP = (
    "from flask import Flask, request\napp = Flask(__name__)\n"
    f"@app.post('/signup')\ndef signup():\n{CALL}\n"
    "def record(form, *rest):\n    db.execute('INSERT INTO accounts VALUES (?)', form)\n"
)


def source(reply):
    return re.findall(r"(?m)^ *\d+\t(.*)$", reply.markdown)


@pytest.mark.parametrize("task", ["What happens on POST /signup?", "Add a Slack sender, like Gotify"])
def test_a_follow_up_does_not_quote_a_line_again(project, task):
    project.write("app.py", APP)
    for name in ("Gotify", "Zulip", "Matrix"):
        project.write(f"senders/{name.lower()}.py", f"class {name}Sender:\n    def send(self): ...\n")
    project.write("names.py", "NAMES = [\n    'gotify',\n    'zulip',\n    'matrix',\n]\n")
    project.write("flags.py", "GOTIFY_ON = 1\nZULIP_ON = 1\nMATRIX_ON = 1\n")
    first = project.context(task)
    assert re.search(r"## (Flow|Registrations)\n(.+\n)+  \d+\t", first.markdown)
    assert not set(source(first)) & set(source(project.context(task, handle=first.data["handle"])))


def test_a_line_that_was_only_quoted_is_still_printed_whole(project):
    project.write("app.py", APP)
    first = project.context("What happens on POST /signup?", budget=130)
    assert "record(request.form" in first.markdown
    assert CALL not in source(first)
    assert CALL in source(project.show("signup", handle=first.data["handle"]))
