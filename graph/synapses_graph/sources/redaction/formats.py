"""Find secrets by their format: providers' tokens, private keys, and the credentials in URLs and headers."""

import re
from collections.abc import Iterator

from synapses_graph.sources.redaction.scan import SecretScanner, Span
from synapses_graph.sources.redaction.values import SecretSuspicion, is_secret_value

_MIN_API_TOKEN_CHARS = 20
# Providers publish these prefixes so that scanners can find their tokens. `@` stands for a letter or a digit.
# A format is matched from the start of a long word, so a prefix that ends in a dot needs a lookbehind.
_PROVIDER_TOKEN_FORMATS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|ABSK[\w+/]{100,}=*",  # AWS
    r"AIza[\w-]{35}|GOCSPX-[\w-]{24,}|(?<=ya29\.)[\w.-]{30,}",  # Google
    r"[\w.-]{3}\dQ~[\w.~-]{31,}",  # Microsoft Entra
    r"gh[pousr]_@{30,}|github_pat_\w{50,}",
    r"gl(?:pat|ptt|rt|dt|ft|oas|cbt|imt|soat|ffct|agent)-[\w-]{20,}(?:\.@+)*",  # GitLab
    r"ATATT3[\w=-]{100,}|ATBB@{28,}",  # Atlassian
    r"[sr]k_(?:live|test|prod)_(?![a-z]+\b)@{12,}|whsec_[@+/]{24,}=*",  # Stripe
    r"sq0(?:atp|csp)-[\w-]{22,}|shp(?:at|ca|pa|ss)_@{32}",  # Square, Shopify
    r"xox[abeoprs]-\d[\w-]{14,}|xapp-\d-[\w-]{20,}",  # Slack
    r"(?<=\d{8}:)AA[\w-]{33}",  # Telegram
    r"[MNO][\w-]{23,25}\.[\w-]{6}\.(?=[\w-]*\d)[\w-]{27,}",  # Discord
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-@{32,}",  # OpenAI, Anthropic and their like
    r"(?:hf|r8|gsk)_@{34,}|(?:pplx|xai)-@{40,}",  # Hugging Face, Replicate, Groq, Perplexity, xAI
    r"(?<=SG\.)[\w-]{20,}\.[\w-]{30,}|xkeysib-@{64}-@+|key-[0-9a-f]{32}\b|[0-9a-f]{32}-us\d\d?\b",  # Mail services
    r"SK[0-9a-f]{32}\b",  # Twilio
    r"npm_@{36}|pypi-Ag[\w-]{50,}|rubygems_@{48}|dckr_pat_[\w-]{24,}|AKCp@{60,}|CLOJARS_@{60}",  # Registries
    r"do[opr]_v1_@{64}|HRKU-[\w-]{36,}|fo1_[\w-]{43}|nfp_@{36}|pscale_(?:tkn|pw|oauth)_[\w-]{32,}",  # Hosting
    r"sbp_@{40}|sb_secret_[\w-]{20,}|dapi[0-9a-f]{32}|pul-[0-9a-f]{40}|tskey-\w+-[\w-]{20,}",
    r"(?<=hv[sbr]\.)[\w-]{24,}|(?<=\.atlasv1\.)[\w-]{60,}|(?<=dp\.[psc]t\.)@{40,}",  # Vault, Terraform, Doppler
    r"ops_eyJ[\w+/]{100,}=*|AGE-SECRET-KEY-1@{58}",  # 1Password, age
    r"glsa_@{32}_@{8}|glc_[\w+/]{32,}=*|sntry[us]_[\w+/=]{40,}|NRAK-@{27}",  # Grafana, Sentry, New Relic
    r"lin_api_@{40}|ntn_\d{11}@{35}|PMAK-@{24}-@{34}|figd_[\w-]{40,}|(?<=pat@{14}\.)[0-9a-f]{64}",
    r"EAA[MC]@{100,}",  # Meta
    r"eyJ[\w-]{15,}\.eyJ[\w-]{8,}\.[\w-]{10,}",  # A signed JSON Web Token
    r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEU)[\w+/]+=*",  # A PEM key in base64
)
_PROVIDER_TOKEN = re.compile(
    "|".join(_PROVIDER_TOKEN_FORMATS).replace("[@", "[A-Za-z0-9").replace("@", "[A-Za-z0-9]"), re.ASCII
)

# This is tried at each `://`. A password may contain an `@`, so it ends at the last one before the host.
_URL_PASSWORD = re.compile(r"""://[^\s/:"'`<>\\]{0,100}:(?!\d+[/?#])([^\s/"'`<>\\]{1,200})@[\w[${%]""")
_URL_TOKEN = re.compile(
    r"://(?:([A-Za-z0-9]{32,})@|hooks\.slack\.com/(?:services|workflows|triggers)/\w+/\w+/([\w/]{16,})"
    r"|discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})|[\w-]+\.webhook\.office\.com/webhookb2/([\w@/-]{60,}))"
)
_AUTH_HEADER_VALUE = re.compile(r"\w+ ([\w.~+/-]{8,}=*)(?![\w(\[])")

# Each login pattern is tried wherever its dictionary key occurs in the text.
_PASSWORD_ARG = r"""["']?([^\s"'`;\\)]{1,200})"""
_LOGIN_COMMANDS = {
    "curl ": re.compile(rf"""curl (?:.|\\\n){{0,300}}?(?<= )(?:-u ?|--user )["']?[\w.@-]+:{_PASSWORD_ARG}"""),
    "mysql": re.compile(rf"mysql(?:admin|dump)? [^\n|;&]{{0,200}}?(?<= )-p{_PASSWORD_ARG}"),
    "sshpass ": re.compile(rf"sshpass -p ?{_PASSWORD_ARG}"),
    "IDENTIFIED ": re.compile(r"""IDENTIFIED (?:WITH \w+ )?BY ["']([^"'\n]{1,200})"""),
}
_PHP_ARGUMENT = r"""\s*+(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|[$\w>-]{1,60}+)\s*+,"""
_PHP_DATABASE_LOGIN = re.compile(rf"""\w++\((?:{_PHP_ARGUMENT}){{2}}\s*+["']([^"'\n]{{1,200}})["']""")
_LARAVEL_KEY = re.compile(r"""(?<=["'])base64:(?:[\w+/]{43}=|[\w+/]{22}==)(?=["'])""")
_GO_DSN_PASSWORD = re.compile(r"""[\s"'`=][\w.-]+:([^\s"'`]+)$""")

_PEM_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----")
# This matches what separates two lines of a private key in a file, a comment, or a string of any language.
_PEM_LINE_SEPARATOR = (
    r"(?>(?:\\+[nr]|&#1[03];|\.append\(|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}"
    r"""|\b[bru](?=["'])|\+(?![\w/+])|// |[^\w/+{$%<\[-])*)"""
)
_PEM_BODY_LINE = re.compile(rf"({_PEM_LINE_SEPARATOR})([A-Za-z0-9+/]+=*)(?=({_PEM_LINE_SEPARATOR}-----END)?)")
_MIN_KEY_LINE_CHARS = 40  # A shorter word between two strings is a variable that holds the key.


def find_secrets_by_format(scan: SecretScanner) -> Iterator[Span]:
    text, token_end = scan.text, 0
    for start in scan.find_long_words(_MIN_API_TOKEN_CHARS):
        after_escape = start + 1 if text[start - 1 : start] == "\\" else start
        if start >= token_end and (token := _PROVIDER_TOKEN.match(text, after_escape)):
            token_end = token.end()
            yield token.span()
    for start in scan.find_substring_offsets("://"):
        if url := _URL_PASSWORD.match(text, start):
            if _is_password(scan, url[1]):
                yield url.span(1)
        elif url := _URL_TOKEN.match(text, start):
            yield url.span(url.lastindex or 0)
    for start in (*scan.find_substring_offsets("Bearer "), *scan.find_substring_offsets("Basic ")):
        if (header := _AUTH_HEADER_VALUE.match(text, start)) and is_secret_value(header[1], SecretSuspicion.MEDIUM, ()):
            yield header.span(1)
    yield from (login.span(1) for login in _match_login_passwords(scan) if login and _is_password(scan, login[1]))
    yield from (key.span() for at in scan.find_substring_offsets("base64:") if (key := _LARAVEL_KEY.match(text, at)))
    yield from private_keys(text)


def _is_password(scan: SecretScanner, value: str) -> bool:
    suspicion = SecretSuspicion.MEDIUM if scan.has_sample_passwords else SecretSuspicion.HIGH
    return is_secret_value(value, suspicion, ["password"])


def _match_login_passwords(scan: SecretScanner) -> Iterator[re.Match[str] | None]:
    for word, pattern in _LOGIN_COMMANDS.items() if scan.file_kind.has_commands else ():
        yield from (pattern.match(scan.text, start) for start in scan.find_substring_offsets(word))
    for word in ("PDO(", "mysqli(", "mysqli_connect(", "mysql_connect(") if scan.file_kind.is_php else ():
        yield from (_PHP_DATABASE_LOGIN.match(scan.text, start) for start in scan.find_substring_offsets(word))
    for end in scan.find_substring_offsets("@tcp(") if scan.file_kind.has_go_dsns else ():
        yield _GO_DSN_PASSWORD.search(scan.text, max(end - 200, 0), end)


def private_keys(text: str) -> Iterator[Span]:
    """Yield the span of each line of each private key, without the quotes and line ends between them."""
    for header in _PEM_KEY_HEADER.finditer(text) if "PRIVATE KEY" in text else ():
        position = header.end()
        while (line := _PEM_BODY_LINE.match(text, position)) and _is_pem_line(line, is_first=position == header.end()):
            yield line.span(2)
            position = line.end()


def _is_pem_line(line: re.Match[str], *, is_first: bool) -> bool:
    gap, body, is_last = line[1], line[2], line[3] is not None
    if len(body) >= _MIN_KEY_LINE_CHARS or (is_last and not is_first):
        return True
    is_in_one_string = not re.search("""["'`]""", gap)
    return is_in_one_string and (is_last or (len(body) >= 8 and (is_first or not body[1:].islower())))
