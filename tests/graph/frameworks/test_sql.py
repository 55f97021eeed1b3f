"""Tables and columns, and the SQL that uses them."""

import pytest

from synapses_graph.frameworks.sql.statements import fragment_columns, sql_rows
from synapses_graph.wiring.rows import UsesRow

SCHEMA = """
#- db/001.sql
CREATE TABLE users (
  id serial PRIMARY KEY,
  email text NOT NULL
);
CREATE TABLE feeds (id serial, user_id int REFERENCES users(id), title text);
"""


def test_a_schema_declares_tables_and_columns_and_later_migrations_use_them(wire):
    app = wire(f"""{SCHEMA}
#- db/002.sql
ALTER TABLE feeds ADD COLUMN url text;
CREATE UNIQUE INDEX by_email ON users (lower(email));
ALTER TABLE feeds RENAME COLUMN title TO label;
DO $$ BEGIN
  UPDATE users SET email = '';
END $$;
""")
    assert app.symbols("table") == ["db/001.sql::feeds:5", "db/001.sql::users:1"]
    assert [name.partition("::")[2] for name in app.symbols("column")] == [
        *(
            "feeds.id:5",
            "feeds.title:5",
            "feeds.user_id:5",
            "users.email:3",
            "users.id:2",
            "feeds.label:3",
            "feeds.url:1",
        )
    ]
    assert app.uses("users.email") == [f"db/002.sql:{line} -> db/001.sql::users.email" for line in (2, 5)]
    assert app.uses("users.id") == ["db/001.sql:5 -> db/001.sql::users.id"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("q.py", 'def q(f):\n    run(f"SELECT id FROM users {f} "\n        "WHERE email = %s")\n'),
        ("q.go", "package q\nfunc Q() { run(`SELECT id FROM users ` + f + `\n WHERE email = $1`) }\n"),
        ("q.ts", "function q(f) {\n  run(`select id from users ${f}\n  where email = ${f}`) }\n"),
        ("Q.java", 'class Q { void q() {\n  run("SELECT id FROM users\\n"\n + "WHERE \\"email\\" = ?"); } }\n'),
        ("Q.cs", 'class Q { void q() {\n  Run(@"SELECT id FROM [users]\n WHERE [email] = @e"); } }\n'),
        ("q.rs", 'fn q() {\n  query!(r#"SELECT id FROM users\n WHERE email = $1"#); }\n'),
    ],
)
def test_each_name_in_a_string_is_a_use_on_its_own_line(wire, path, source):
    app = wire(f"{SCHEMA}#- {path}\n{source}")
    assert [use for use in app.uses() if use.startswith(path)] == [
        f"{path}:2 -> db/001.sql::users",
        f"{path}:2 -> db/001.sql::users.id",
        f"{path}:3 -> db/001.sql::users.email",
    ]


def test_prose_and_comments_are_no_sql(wire):
    app = wire(f"""{SCHEMA}
#- q.py
def q():
    \"\"\"Select email from users.\"\"\"
    # run("SELECT email FROM users")
    return "Delete from users"
""")
    assert [use for use in app.uses() if use.startswith("q.py")] == []


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "SELECT u.id, title FROM users u JOIN feeds f ON f.user_id = 1",
            "feeds.user_id users.id users.title|feeds.title",
        ),
        ("SELECT (SELECT max(id) FROM feeds) AS n FROM users ORDER BY n", "feeds.id|users.id"),
        ("WITH users AS (SELECT id FROM feeds) SELECT email FROM users", "feeds.id"),
        (
            "INSERT INTO users (email) VALUES (?) ON CONFLICT (id) DO UPDATE SET a = excluded.b",
            "users.a users.b users.email users.id",
        ),
        ("SELECT u.email, n FROM (SELECT *, 1 AS n FROM users) u", "users.email"),
        ("INSERT INTO users (email) SELECT title FROM feeds", "feeds.title users.email"),
        ("SELECT `id` FROM `users` WHERE email IN (", "users.email users.id"),
        ("SELECT email FROM users WHERE id = #{id} AND", "users.email users.id"),
        ("SELECT email FROM {table}", ""),
        ("SELECT 'unclosed FROM users", ""),
        ("SELECT " + "(" * 5000, ""),
    ],
    ids=lambda value: value[:40],
)
def test_a_column_is_in_the_tables_of_its_own_query_first(sql, expected):
    uses = [row for row in sql_rows(sql) if type(row) is UsesRow and row.namespace == "column"]
    assert " ".join(sorted("|".join((*row.preferred_keys, row.key)) for row in uses)) == expected


def test_a_fragment_gives_its_columns():
    assert fragment_columns("email = ? AND o.id > 3") == [("", "email"), ("o", "id")]
    assert fragment_columns("name DESC, lower(title)") == [("", "name"), ("", "title")]


def test_a_migration_that_drops_a_column_breaks_its_queries_and_no_older_migration(project):
    project.load(f"""{SCHEMA}
#- migrations/002.sql
UPDATE users SET email = lower(email);
#- q.py
def by_email(): run("SELECT id FROM users WHERE email = ?")
def by_id(): run("SELECT id FROM users")
""").commit()
    project.write("migrations/003.sql", "ALTER TABLE users DROP COLUMN email;\n")
    assert [(item["id"], item["why"]) for item in project.impact().data["broken"]] == [
        ("q.py::by_email", "uses column users.email, which migrations/003.sql removes")
    ]


def test_a_column_that_leaves_the_schema_breaks_its_queries_and_updates_as_a_rebuild_would(project):
    project.load(f'{SCHEMA}#- q.py\ndef find(): run("SELECT email FROM users")\n').commit()
    assert [item["id"] for item in project.impact("users.email").data["callers"]] == ["q.py::find"]
    reply = project.load(SCHEMA.replace("email", "address")).impact().data
    assert {("db/001.sql::users.email", "removed"), ("db/001.sql::users.address", "added")} <= {
        (item["id"], item["change"]) for item in reply["changed"]
    }
    assert [(item["id"], item["why"]) for item in reply["broken"]] == [
        ("q.py::find", "uses the removed column users.email")
    ]
    assert project.dump() == project.rebuilt().dump()


def test_a_fault_in_reading_one_file_is_reported_and_costs_no_definition(project, monkeypatch):
    monkeypatch.setattr("synapses_graph.index.build.extraction.sql_rows", lambda *_: 1 / 0)
    reply = project.load('#- q.py\ndef find(): run("SELECT email FROM users")\n').impact("find").data
    assert [symbol["id"] for symbol in reply["symbols"]] == ["q.py::find"]
    assert "could not be read (ZeroDivisionError)" in reply["unread"][0]["reason"]


USER_MODEL = """
#- models.py
from sqlalchemy import Column, Integer, String
from sqlalchemy.orm import DeclarativeBase
class Base(DeclarativeBase): ...
class User(Base):
    __tablename__ = "users"
    id = Column(Integer)
    email = Column(String)
#- q.py
def by_email(): run("SELECT id FROM users WHERE email = ?")
#- schema.sql
CREATE TABLE users (id int, email text);
CREATE TABLE notes (id int);
"""
DROP, ADD = "ALTER TABLE users DROP COLUMN email;", "ALTER TABLE users ADD COLUMN email text;"
COLUMN_USERS = ["models.py::User.email", "q.py::by_email"]


@pytest.mark.parametrize(
    ("path", "text", "broken"),
    [
        ("migrations/2.sql", DROP, COLUMN_USERS),
        ("migrations/2.sql", "DROP TABLE users;", ["models.py::User", "q.py::by_email"]),
        ("schema.sql", "CREATE TABLE users (id int);\nCREATE TABLE notes (id int);", COLUMN_USERS),
        ("schema.sql", "CREATE TABLE notes (id int);", ["models.py::User", "q.py::by_email"]),
        ("schema.sql", "-- The models make the tables.", []),
        ("migrations/2.sql", f"-- +goose Up\n{DROP}\n-- +goose Down\n{ADD}", COLUMN_USERS),
        ("migrations/2.sql", f"-- migrate:up\n{ADD}\n-- migrate:down\n{DROP}", []),
        ("migrations/2.py", f"def upgrade():\n  run('{DROP}')\ndef downgrade():\n  run('{ADD}')", COLUMN_USERS),
        ("migrations/2.down.sql", DROP, []),
    ],
)
def test_what_leaves_the_database_breaks_its_model_and_a_rollback_does_not(project, path, text, broken):
    project.load(USER_MODEL).commit()
    project.write(path, f"{text}\n")
    reply = project.impact().data
    assert [item["id"] for item in reply["broken"]] == broken
    removed = [item["id"] for item in reply["changed"] if item["change"] == "removed" and "::users" in item["id"]]
    assert removed == ([f"{path}::users.email" if broken == COLUMN_USERS else f"{path}::users"] if broken else [])


def test_a_column_that_takes_another_spelling_of_its_field_breaks_no_model(project):
    project.load("""
#- Owner.java
import jakarta.persistence.*;
@Entity @Table(name = "owners") class Owner { @Id int id; String firstName; }
#- migrations/1.sql
CREATE TABLE owners (id int, firstName text);
""").commit()
    project.write("migrations/2.sql", "ALTER TABLE owners RENAME COLUMN firstName TO first_name;\n")
    assert project.impact().data["broken"] == []
    project.write("migrations/2.sql", "ALTER TABLE owners RENAME COLUMN firstName TO given_name;\n")
    assert [item["id"] for item in project.impact().data["broken"]] == ["Owner.java::Owner.firstName"]
