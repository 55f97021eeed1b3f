"""Compare the rows of a wrapper's call as it stands with those that it gives for one caller's arguments."""

import re
import zlib

from msgspec.structs import replace

from synapses_graph.model import Confidence
from synapses_graph.wiring.definitions import is_parameter_identity, is_variable_identity
from synapses_graph.wiring.rows import MiddlewareRow, MountRow, RequestRow, RouteRow, RouterRow, Row, SupersedesRow
from synapses_graph.wiring.strings import HOLE, ROUTE_NAME_START, literal_part
from synapses_graph.wiring.values import Lazy

_LOCAL_ORIGIN = re.compile(r"^https?://(?:localhost|127\.0\.0\.1)?[:\d]*(?=/)")


def differences(own_call: Lazy, own: list[Row], bound: list[Row]) -> list[Row]:
    """Return the rows that the caller's arguments change, and supersede the wrapper's own versions of them."""
    on_parameters = {
        _meaning(row, with_router=False)
        for row in own
        if any(is_parameter_identity(router) or is_variable_identity(router) for router in routers_added_to(row))
    }
    same = {_meaning(row) for row in own}
    new = [r for r in bound if _meaning(r) not in same and _meaning(r, with_router=False) not in on_parameters]
    if all(isinstance(row, RouterRow | MountRow | MiddlewareRow) for row in new) and len(bound) - len(new) >= len(own):
        return []  # These only describe the routers that were passed.
    kept = {_meaning(row, with_router=False) for row in bound if row not in new}
    lost = [row for row in own if _meaning(row, with_router=False) not in kept and not _stands_alone(row, new)]
    supporting = [row for row in bound if isinstance(row, RouterRow | MountRow) and row not in new] if new else []
    return [*new, *supporting, *(SupersedesRow(origin_of(own_call, row)) for row in lost)]


def _stands_alone(own: Row, new: list[Row]) -> bool:
    """A request such as `/users/{id}` is complete, even though one caller fills in the hole."""
    if isinstance(own, SupersedesRow):
        return True
    urls = [_LOCAL_ORIGIN.sub("", literal_part(row.url)) for row in new if isinstance(row, RequestRow)]
    if not isinstance(own, RequestRow):
        return False
    slashes = _LOCAL_ORIGIN.sub("", literal_part(own.url)).count("/")
    return all(url.count("/") == slashes and ROUTE_NAME_START not in url for url in urls)


def _meaning(row: Row, *, with_router: bool = True) -> Row:
    """Return a row without the labels of its holes, which do not change what it says."""
    if isinstance(row, RequestRow):
        return replace(row, url=HOLE.sub("\0", row.url))
    if isinstance(row, RouteRow):  # A caller that knows the router's type is surer of the same route.
        row = replace(row, confidence=Confidence.EXACT)
    if isinstance(row, MountRow) and not with_router:
        return replace(row, parent="")
    return replace(row, router="") if isinstance(row, RouteRow | MiddlewareRow) and not with_router else row


def routers_added_to(row: Row) -> tuple[str, ...]:
    if isinstance(row, MountRow):
        return (row.parent,)
    return (row.router,) if isinstance(row, RouteRow | MiddlewareRow) else ()


def origin_of(call: Lazy, row: Row) -> str:
    return f"{call.frame.file.path}#{call.row}:{zlib.crc32(repr(row).encode(errors='replace')):x}"
