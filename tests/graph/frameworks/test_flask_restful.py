RESTX = """
#- app.py
from flask import Blueprint, Flask
from flask_restx import Api, Namespace, Resource

def admins_only(view):
    return view

blueprint = Blueprint("api", __name__, url_prefix="/api")
api = Api(blueprint)
tags, cats = Namespace("tags"), api.namespace("cats", path="/pets")

@tags.route("", "/all")
class TagList(Resource):
    @tags.doc("List the tags")
    def get(self): ...
    @admins_only
    def post(self): ...

@cats.route("/<int:id>", endpoint="cat")
class Cat(Resource):
    def get(self, id): ...

api.add_namespace(tags, "/labels")
app = Flask(__name__)
app.register_blueprint(blueprint)
"""
RESTFUL = """
#- app.py
import flask
import flask_restful

class Todo(flask_restful.Resource):
    def get(self, id): ...
    def put(self, id): ...

class TeamApi(flask_restful.Api):
    def add_team_resource(self, resource, *urls, **options):
        urls = ["/<team>{}".format(url) for url in urls]
        return self.add_resource(resource, *urls, **options)

api = TeamApi(prefix="/v1")
api.add_resource(Todo, "/todos/<id>")
api.add_team_resource(Todo, "/todos/<id>", endpoint="team_todo")
app = flask.Flask(__name__)
api.init_app(app)
"""


def test_namespaces(wire):
    assert wire(RESTX).routes(names=True, steps=True) == [
        "GET /api/labels -> app.py::TagList.get named api.tags_tag_list",
        "GET /api/labels/all -> app.py::TagList.get named api.tags_tag_list",
        "GET /api/pets/<int:id> -> app.py::Cat.get named api.cat",
        "POST /api/labels -> app.py::TagList.post named api.tags_tag_list after admins_only",
        "POST /api/labels/all -> app.py::TagList.post named api.tags_tag_list after admins_only",
    ]


def test_resources_added_through_a_subclass(wire):
    assert wire(RESTFUL).routes(names=True) == [
        "GET /v1/<team>/todos/<id> -> app.py::Todo.get named team_todo",
        "GET /v1/todos/<id> -> app.py::Todo.get named todo",
        "PUT /v1/<team>/todos/<id> -> app.py::Todo.put named team_todo",
        "PUT /v1/todos/<id> -> app.py::Todo.put named todo",
    ]
