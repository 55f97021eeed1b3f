SITE = """
#- app.py
from starlette.applications import Starlette
from starlette.endpoints import HTTPEndpoint
from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.templating import Jinja2Templates

templates = Jinja2Templates(directory="templates")

class Timing: ...

def home(request):
    return templates.TemplateResponse(request, "home.html")

class User(HTTPEndpoint):
    def get(self, request):
        return templates.TemplateResponse("user.html", {"request": request})
    def delete(self, request):
        return RedirectResponse(request.url_for("home"))

async def chat(socket): ...

users = Mount("/users", routes=[Route("/{id:int}", User)], name="users")
routes = [Route("/", home), users, WebSocketRoute("/ws", chat)]
app = Starlette(routes=routes, middleware=[Middleware(Timing)])
#- templates/home.html
Home
#- templates/user.html
User
"""


def test_a_table_of_routes(wire):
    app = wire(SITE)
    assert app.routes(names=True, steps=True) == [
        "DELETE /users/{id:int} -> app.py::User.delete named users:User after Timing",
        "GET / -> app.py::home named home after Timing",
        "GET /users/{id:int} -> app.py::User.get named users:User after Timing",
        "WS /ws -> app.py::chat named chat after Timing",
    ]
    assert app.renders() == ["app.py::User.get -> templates/user.html", "app.py::home -> templates/home.html"]
    assert app.requests() == ["app.py::User.delete -> GET /"]
