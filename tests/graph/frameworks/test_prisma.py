SCHEMA = """
#- prisma/schema.prisma
generator client {
  provider = "prisma-client"
  output   = "../src/generated"
}
/// Someone who writes.
model User {
  id    Int    @id
  email String @map("email_address") // A "quoted" comment {
  role  Role   @default(READER)
  posts Post[]
  @@map("users")
}
enum Role {
  READER
}
#- prisma/posts.prisma
model Post {
  title    String
  data     Json
  author   User @relation(fields: [authorId], references: [id])
  authorId Int
  @@unique([authorId, title(sort: Desc)])
}
"""


def test_queries_use_the_schemas_fields_at_any_depth(check):
    check(f"""{SCHEMA}
#- src/db.ts
import {{ PrismaClient, Prisma, Role, type User }} from './generated/client';
class Database extends PrismaClient {{}}
const shared = new Database();
shared.user.findMany();
// ^ references shared, prisma/schema.prisma::User
export async function run(db: Database, user: User, context) {{
  const posts = await db.post.findMany({{
// ^ references prisma/posts.prisma::Post
    where: {{ OR: [{{ author: {{ email: {{ contains: '' }} }} }}] }},
// ^ references prisma/posts.prisma::Post.author, prisma/schema.prisma::User.email
    include: {{ author: {{ select: {{ posts: {{ orderBy: {{ title: 'asc' }} }} }} }} }},
// ^ references prisma/posts.prisma::Post.author, prisma/schema.prisma::User.posts, prisma/posts.prisma::Post.title
    distinct: ['authorId'],
// ^ references prisma/posts.prisma::Post.authorId
  }});
  posts[0].author.id;
// ^ references prisma/posts.prisma::Post.author, prisma/schema.prisma::User.id
  db.$transaction((tx) => tx.post.update({{
    where: {{ authorId_title: {{ title: '' }} }},
// ^ references prisma/posts.prisma::Post.title
    data: {{
// ^ references
      data: {{ title: 'in JSON' }},
// ^ references prisma/posts.prisma::Post.data
    }},
  }}));
  const where: Prisma.UserWhereInput =
// ^ references prisma/schema.prisma::User
    {{ role: Role.READER }};
// ^ references prisma/schema.prisma::User.role, prisma/schema.prisma::Role, prisma/schema.prisma::Role.READER
  context.prisma.user.create({{ data: {{ email: '' }} }});
// ^ likely references prisma/schema.prisma::User, prisma/schema.prisma::User.email
  context.api.user.create({{ data: {{ email: '' }} }});
// ^ references
}}
""")


def test_the_schema_uses_its_own_fields_and_provides_columns(wire):
    app = wire(f"""{SCHEMA}
#- report.sql
SELECT email_address FROM users;
""")
    assert app.uses() == [
        "prisma/posts.prisma:4 -> prisma/posts.prisma::Post.authorId",
        "prisma/posts.prisma:4 -> prisma/schema.prisma::User",
        "prisma/posts.prisma:4 -> prisma/schema.prisma::User.id",
        "prisma/posts.prisma:6 -> prisma/posts.prisma::Post.authorId",
        "prisma/posts.prisma:6 -> prisma/posts.prisma::Post.title",
        "prisma/schema.prisma:9 -> prisma/schema.prisma::Role",
        "prisma/schema.prisma:9 -> prisma/schema.prisma::Role.READER",
        "prisma/schema.prisma:10 -> prisma/posts.prisma::Post",
        "report.sql:1 -> prisma/schema.prisma::User",
        "report.sql:1 -> prisma/schema.prisma::User.email",
    ]
    assert app.project.symbols()["prisma/schema.prisma::User"]["doc"] == "Someone who writes."


def test_a_schemas_edit_updates_its_users(wire):
    app = wire("""
#- a.ts
import { PrismaClient } from '@prisma/client';
new PrismaClient().tag.findMany({ where: { label: '' } });
""")
    assert app.uses() == []
    for path, text in [
        ("db/schema.prisma", 'generator client {\n  provider = "prisma-client-js"\n}\n'),
        ("db/tags.prisma", "model Tag {\n  name String\n}\n"),
        ("db/tags.prisma", "model Tag {\n  label String\n}\n"),
    ]:
        app.project.write(path, text)
        assert app.project.dump() == app.project.rebuilt().dump()
    assert app.uses("label") == ["a.ts:2 -> db/tags.prisma::Tag.label"]


def test_code_uses_the_schema_of_each_database_but_not_another_packages(wire):
    schema = 'generator client {\n  provider = "prisma-client-js"\n}\nmodel Tag {\n  label String\n}'
    app = wire(f"""
#- shop/mysql/schema.prisma
{schema}
#- shop/postgresql/schema.prisma
{schema}
#- shop/tool/schema.prisma
{schema}
#- shop/tool/package.json
{{}}
#- shop/a.ts
import {{ PrismaClient }} from '@prisma/client';
new PrismaClient().tag.findMany({{ where: {{ label: '' }} }});
""")
    assert app.uses("label") == [
        "shop/a.ts:2 -> shop/mysql/schema.prisma::Tag.label (likely)",
        "shop/a.ts:2 -> shop/postgresql/schema.prisma::Tag.label (likely)",
    ]
    app.project.commit()
    (app.project.root / "shop/mysql/schema.prisma").unlink()
    assert app.project.impact().data["broken"] == []
    for database in ("postgresql", "mysql"):
        app.project.write(f"shop/{database}/schema.prisma", schema.replace("label", "name"))
    assert [item["why"] for item in app.project.impact().data["broken"]] == ["likely uses the removed Tag.label"]
    assert app.project.dump() == app.project.rebuilt().dump()


def test_an_untyped_client_is_guessed_only_in_a_package_that_depends_on_the_schema(wire):
    query = "export const clean = (db: any) => db.tag.deleteMany({ where: { label: '' } });"
    dependencies = {
        "db": "",
        "api": '"db": "*"',
        "web": '"api": "*"',
        "job": '"prisma": "6"',
        "other": '"mongodb": "5"',
    }
    packages = (
        f'#- {name}/package.json\n{{"name": "{name}", "dependencies": {{{listed}}}}}\n#- {name}/a.ts\n{query}\n'
        for name, listed in dependencies.items()
    )
    app = wire(f"""
#- db/schema.prisma
generator client {{
  provider = "prisma-client-js"
}}
model Tag {{
  label String
}}
{"".join(packages)}""")
    assert [use.partition("/")[0] for use in app.uses("label")] == ["api", "db", "job", "web"]
    app.project.write("api/package.json", '{"name": "api"}')
    assert [use.partition("/")[0] for use in app.uses("label")] == ["db", "job"]
    assert app.project.dump() == app.project.rebuilt().dump()
