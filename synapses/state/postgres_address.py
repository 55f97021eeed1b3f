"""Read `state.url` as the driver will, and keep its secrets out of every message."""

from dataclasses import dataclass, field

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from synapses_brain.settings import is_loopback
from synapses_graph.errors import SynapsesError

_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg")
_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "10000", "application_name": "synapses"}
# Any other could lead the connection elsewhere, or name a file to read.
_PLAIN_PARAMETERS = frozenset({"host", "port", "user", "password", "dbname", "sslmode"})


@dataclass(frozen=True)
class Address:
    parameters: tuple[tuple[str, str], ...] = field(repr=False)

    @property
    def name(self) -> str:
        given = dict(self.parameters)
        return ":".join(filter(None, (given.get("host", "on this machine"), given.get("port"))))

    def scrubbed(self, text: str) -> str:
        for key, value in self.parameters:
            text = text.replace(value, "...") if value and "password" in key else text
        return text


def address_of(url: str, *, is_users_own: bool) -> Address:
    scheme, _, rest = url.strip().partition("://")
    if scheme not in _SCHEMES or not rest.isprintable():
        raise SynapsesError("state.url has to be one line that begins with postgresql://")
    try:
        given = {key: str(value) for key, value in conninfo_to_dict(f"postgresql://{rest}").items()}
    except (ProgrammingError, ValueError):  # Its message would quote the URL.
        given = {"host": "@"}
    # A password with a bare @, / or ? would be read in part as one of these, which messages name.
    if any("@" in value for key, value in given.items() if key not in ("user", "password")):
        raise SynapsesError("state.url cannot be read: check its options, and percent-encode its password")
    hosts = given.get("host", "localhost").split(",")
    is_local = given.keys() <= _PLAIN_PARAMETERS and all(is_loopback(h) or h.startswith("/") for h in hosts)
    if not is_local and not is_users_own:
        raise SynapsesError(
            "state.url may lead off this machine, so it counts only in your own settings file or $SYNAPSES_STATE_URL"
        )
    return Address(tuple((_DEFAULTS | {"client_encoding": "utf8"} | given).items()))
