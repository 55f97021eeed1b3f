"""Ask the questions in questions.toml, and check that each packet has what its answer needs.

    questions.py [--show TEXT]

It fails if a packet lacks something that is not listed as `missed`, or has something that is.
"""

import argparse
import json
import sys
import tomllib
from pathlib import Path

from corpus import fetch
from synapses import Project

QUESTIONS = Path(__file__).with_name("questions.toml")


def is_meant(entity, written):
    return entity["qualified_name"] == written or f"/{entity['id']}".endswith(f"/{written}")


def lacking(question, entities):
    printed = [entity for entity in entities if "source" in entity]
    needs = [(name, printed) for name in question["printed"]] + [(name, entities) for name in question["named"]]
    return [name for name, among in needs if not any(is_meant(entity, name) for entity in among)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--show", metavar="TEXT", help="print the packet of each question that has this text")
    options = parser.parse_args()

    asked = complete = needed = given = surprises = 0
    for spec, questions in tomllib.loads(QUESTIONS.read_text(encoding="utf-8")).items():
        project = Project(fetch(spec))
        for question in questions:
            packet = project.context(question["task"], intent=question["intent"])
            missed, needs = lacking(question, packet.data["entities"]), question["printed"] + question["named"]
            if options.show is not None and options.show in question["task"]:
                print(f"{question['task']}\n\n{packet.markdown}")
            if sorted(missed) != sorted(question.get("missed", [])):
                print(f"{question['task']}: missed = {json.dumps(missed)}", file=sys.stderr)
                surprises += 1
            asked, complete = asked + 1, complete + (not missed)
            needed, given = needed + len(needs), given + len(needs) - len(missed)
    print(json.dumps({"questions": asked, "complete": complete, "needed": needed, "given": given}))
    sys.exit(1 if surprises else 0)


if __name__ == "__main__":
    main()
