"""SQLAlchemy, Flask-SQLAlchemy, SQLModel and Alembic. See carets.py for the notation."""

MODELS = """
#- db.py
from sqlalchemy import Column, ForeignKey, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, declared_attr, mapped_column, relationship
class Base(DeclarativeBase): ...
class Owned:
    @declared_attr
    def team(cls): return relationship("Team", backref="things")
    # ^ references Team
class Team(Base):
    __tablename__ = "teams"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column("title")
    users: Mapped[list["User"]] = relationship(back_populates="group", order_by="User.email")
    # ^ references User, User.email, User.group
class User(Base, Owned):
    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("email", name="name"),)
    # ^ references User.email
    email = Column()
    name = Column()
    group_id = Column(ForeignKey("teams.id"))
    # ^ references Team, Team.id
    group = relationship(Team)
    def greet(self): ...
"""


def test_queries_have_types_and_their_keywords_use_fields(check):
    check(
        MODELS
        + """
#- use.py
from sqlalchemy import select, update
from sqlalchemy.orm import Session
from db import Team, User
def find(typed: Session, db_session, unknown):
    user = typed.query(User).filter_by(email="name").first()
    # ^ references db.py::User, db.py::User.email
    user.greet(), user.group.name, user.team.things[0].team
    # ^ likely calls db.py::User.greet
    # ^ likely references db.py::Owned.team, db.py::Team.name, db.py::User.group
    db_session.get(Team, 1).users[0].email
    # ^ references db.py::Team
    # ^ likely references db.py::Team.users, db.py::User.email
    statement = select(User).where(User.group.has(name=""))
    # ^ references db.py::Team.name, db.py::User, db.py::User.group
    typed.execute(statement).scalars().one().email
    # ^ likely references db.py::User.email
    for found in typed.scalars(statement.join(Team).filter_by(name="")): found.email
    # ^ references db.py::Team
    # ^ likely references db.py::Team.name, db.py::User.email
    update(User).values(name="", missing=1)
    # ^ references db.py::User, db.py::User.name
    User(email="")
    # ^ calls db.py::User
    # ^ references db.py::User.email
    unknown.query(User).filter_by(email="")
    # ^ references db.py::User
"""
    )


def test_flask_sqlalchemy_sqlmodel_and_marshmallow(check):
    check("""
#- flask_app.py
from flask_marshmallow import Marshmallow
from flask_sqlalchemy import SQLAlchemy
db, ma = SQLAlchemy(), Marshmallow()
class BlogPost(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    text = db.Column(db.Text)
    replies = db.relationship("BlogPost", lazy="dynamic")
class PostSchema(ma.SQLAlchemyAutoSchema):
    class Meta:
        model = BlogPost
        fields = ("text",)
        # ^ references BlogPost.text
BlogPost.query.get_or_404(1).replies.filter_by(text="")
# ^ references BlogPost, BlogPost.replies, BlogPost.text
COUNT = "SELECT count(id) FROM blog_post"
# ^ references BlogPost, BlogPost.id
#- sqlmodel_app.py
from sqlmodel import Field, Relationship, Session, SQLModel, select
class Named(SQLModel):
    name: str
class Hero(Named, table=True):
    id: int = Field(primary_key=True)
    boss_id: int = Field(foreign_key="hero.id")
    # ^ references Hero, Hero.id
    boss: "Hero" = Relationship()
def find(session: Session):
    session.exec(select(Hero)).first().boss.name
    # ^ references Hero, Hero.boss, Named.name
    Hero.model_validate({}, update={"boss_id": 1}).id
    # ^ references Hero, Hero.boss_id, Hero.id
""")


def test_alembic_operations_use_tables_and_columns(check):
    check(
        MODELS
        + """
#- versions/first.py
import sqlalchemy as sa
from alembic import op
def upgrade():
    op.create_table(
        "teams",
        # ^ references db.py::Team
        sa.Column("title", sa.Text()),
        # ^ references db.py::Team.name
        sa.Column("name", sa.Text()),
        # ^ references
    )
    op.create_foreign_key("email", "users", "teams", ["group_id"], ["id"])
    # ^ references db.py::Team, db.py::Team.id, db.py::User, db.py::User.group_id
    with op.batch_alter_table("users") as batch:
        batch.drop_column("name")
        # ^ references db.py::User.name
"""
    )


def test_a_hybrid_property_and_a_first_import_of_sqlalchemy(wire):
    app = wire("#- use.py\nfrom db import Item\nItem(size=1).area\n#- db.py\nclass Item(Exception):\n    size = 1\n")
    assert app.uses("Item.size") == []
    app.project.write(
        "db.py",
        """from sqlalchemy import Column
from sqlalchemy.ext.hybrid import hybrid_property
class Item(Exception):
    size = Column()
    @hybrid_property
    def area(self): ...
    @area.expression
    def area(cls): ...
""",
    )
    assert [use for use in app.uses() if use.startswith("use.py")] == [
        "use.py:2 -> db.py::Item",
        "use.py:2 -> db.py::Item.area",
        "use.py:2 -> db.py::Item.size",
    ]
    assert app.project.dump() == app.project.rebuilt().dump()
