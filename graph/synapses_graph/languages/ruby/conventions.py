"""What the Ruby adapter and Rails' models agree on: the keys under which files publish, and the names in terms."""

import re
from typing import Final

from synapses_graph.languages.ruby.inflections import folded

# In a routes file, these keywords of a call hold its block's calls and its `"path" => "target"`.
BLOCK: Final = "&"
PAIR: Final = "=>"
STATEMENTS: Final = "<statements>"  # This member of a file lists its calls that may declare routes.
SUBJECT: Final = "<subject>"  # This member of a test file names the controller that it tests.
STRING_LITERAL: Final = 1  # This `number` tells a string's term from a symbol's.
REGEX_MARK: Final = "(?#)"  # The text of a regular expression starts with this.

# These are keys of `Declaration.literals`. A macro's options are there under their own names.
MACRO: Final = "<macro>"  # This method, such as `has_many`, declared the member.
CALLBACK: Final = "<callback>"  # A macro and a method follow this in a class's key, whose value lists the events.

VIEW_CLASS: Final = "<view>"  # In a template, `self` is an instance of a hidden class of this name.
FACTORY: Final = "factory "  # A factory's name follows this in the generated member that gives its class.
NAMED_AS: Final = "named as "  # A variable's name follows this in the member that only the records of that name have.
STRICT_LOCALS: Final = "local_assigns"  # A call of this stands for the comment that declares a template's locals.
POLICY: Final = "Pundit policy"
HELPERS_KEY: Final = "rails helpers"

_VIEW = re.compile(r"(?:^|/)app/views/((?:.+/)?[^/.]+)\.[^/]+$")
ROUTES_FILE: Final = re.compile(r"(?P<config>(?:^|.*/)config/)routes(?P<part>[/_].+)?\.rb$")
SCHEMA_FILE: Final = re.compile(r"(?:^|/)db/\w*(?:schema\.rb|structure\.sql)$")


class Place:
    """The places of written names. The subject is a model, a relation or a record, unless this says otherwise."""

    QUERY: Final = "query"  # It is a column or an association, after the associations that lead to it.
    SQL: Final = "sql"
    ATTRIBUTE: Final = "attribute"  # It is any method of a record.
    PARAMETER: Final = "parameter"  # It is `model.attribute`, with no subject. Without a model, the file's is meant.
    ASSOCIATED: Final = "associated"  # The name stands for the model that is its subject.
    SERIALIZED: Final = "serialized"  # The subject is a serializer.
    VALIDATOR: Final = "validator"
    SAVE: Final = "save"  # It is a method that runs callbacks.
    COLUMN: Final = "column"  # It is `table` or `table.column`, with no subject.
    NEW_COLUMN: Final = "new column"
    PARTIAL: Final = "partial"  # The subject is `self`.
    JOB: Final = "job"  # It is a class that a schedule names, with no subject.


def generated_name(name: str) -> str:
    """Return the name of the hidden member whose result is an association's or a view's instance variable."""
    return f"<{name}>"


def view_name(path: str) -> str:
    """Return `stories/_form` for `app/views/stories/_form.html.erb`, and nothing for a file that is no view."""
    return found[1] if "app/views/" in path and (found := _VIEW.search(path)) else ""


def view_key(name: str) -> str:
    """Return the key of a view's files, or with `*/name` of those in every folder."""
    return f"rails view {name}"


def class_key(name: str) -> str:
    return f"rails class {folded(name)}"


def table_key(name: str) -> str:
    return f"rails table {name.rpartition('.')[2]}"


def helper_method_key(name: str) -> str:
    return f"rails helper method {name}"


def local_key(partial: str, name: str) -> str:
    """Return the key of what is passed as a local variable to the partials with this last part of a name."""
    return f"rails local {name} of {partial.rpartition('/')[2].removeprefix('_')}"


def assigned_key(action: str, variable: str) -> str:
    """Return the key of what the controllers' and mailers' methods of this name assign to an instance variable."""
    return f"rails {variable} in {action}"


def fixtures_key(method: str) -> str:
    """Return the key of the name, such as `admin/users`, of the fixtures that a test loads with `admin_users`."""
    return f"rails fixtures {method}"


def factory_key(name: str) -> str:
    """Return the key of the name of the class, or of the other factory, that a factory makes."""
    return f"rails factory {name}"
