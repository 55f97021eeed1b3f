"""Parse `state.url` as the driver will, and keep its secrets out of every message."""

from dataclasses import dataclass, field

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from synapses_brain.settings import is_loopback
from synapses_graph.errors import SynapsesError

_POSTGRES_URL_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg")
_DEFAULT_CONNECTION_PARAMETERS = {"connect_timeout": "3", "tcp_user_timeout": "10000", "application_name": "synapses"}
# Any other connection parameter could lead the connection to another host, or name a file to read.
_LOCAL_URL_KEYS = frozenset({"host", "port", "user", "password", "dbname", "sslmode"})


@dataclass(frozen=True)
class PostgresAddress:
    parameters: tuple[tuple[str, str], ...] = field(repr=False)

    @property
    def host_and_port(self) -> str:
        parameters = dict(self.parameters)
        return ":".join(filter(None, (parameters.get("host", "on this machine"), parameters.get("port"))))

    def mask_passwords(self, text: str) -> str:
        for key, value in self.parameters:
            text = text.replace(value, "...") if value and "password" in key else text
        return text


def parse_postgres_url(url: str, *, is_set_by_user: bool) -> PostgresAddress:
    scheme, _, rest = url.strip().partition("://")
    if scheme not in _POSTGRES_URL_SCHEMES or not rest.isprintable():
        raise SynapsesError("state.url has to be one line that begins with postgresql://")
    try:
        parameters = {key: str(value) for key, value in conninfo_to_dict(f"postgresql://{rest}").items()}
    except (ProgrammingError, ValueError):  # The driver's message would quote the URL, so the next check reports it.
        parameters = {"host": "@"}
    # Part of a password with a bare @, / or ? would be read as another parameter, which messages may show.
    if any("@" in value for key, value in parameters.items() if key not in ("user", "password")):
        raise SynapsesError("state.url cannot be read: check its options, and percent-encode its password")
    hosts = parameters.get("host", "localhost").split(",")
    is_local = parameters.keys() <= _LOCAL_URL_KEYS and all(is_loopback(h) or h.startswith("/") for h in hosts)
    if not is_local and not is_set_by_user:
        raise SynapsesError(
            "state.url may lead off this machine, so it counts only in your own settings file or $SYNAPSES_STATE_URL"
        )
    return PostgresAddress(tuple((_DEFAULT_CONNECTION_PARAMETERS | {"client_encoding": "utf8"} | parameters).items()))
