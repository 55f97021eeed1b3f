API = """
#- urls.py
from django.urls import path
from ninja import NinjaAPI
from events import router

def token(request): ...

api = NinjaAPI(auth=token)
api.add_router("/events/", router)
api.add_router("news", "news.router")

@api.api_operation(["GET", "POST"], "/ping", url_name="alive")
def ping(request): ...

urlpatterns = [path("api/", api.urls)]
#- events.py
from ninja import Router
router = Router()

@router.get("/")
def index(request): ...

@router.delete("/{int:event_id}")
def cancel(request, event_id): ...
#- news.py
import ninja
router = ninja.Router()

@router.get("latest")
def latest(request): ...
"""


def test_routers_are_added_by_value_and_by_name(wire):
    assert wire(API).routes(names=True, steps=True) == [
        "DELETE /api/events/{int:event_id} -> events.py::cancel named api-1.0.0:cancel after token",
        "GET /api/events/ -> events.py::index named api-1.0.0:index after token",
        "GET /api/news/latest -> news.py::latest named api-1.0.0:latest after token",
        "GET /api/ping -> urls.py::ping named api-1.0.0:alive after token",
        "POST /api/ping -> urls.py::ping named api-1.0.0:alive after token",
    ]
