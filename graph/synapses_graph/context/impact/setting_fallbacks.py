"""Tell which places of a setting still work when it is lost: those with a default, and those of another container."""

import re

from synapses_graph.frameworks.settings._documents import yaml_entries

# These are the names in Django 5.2's `global_settings`, without `SECRET_KEY`, whose default raises an error.
_DJANGO_DEFAULTS = """
ABSOLUTE_URL_OVERRIDES ADMINS ALLOWED_HOSTS APPEND_SLASH AUTHENTICATION_BACKENDS AUTH_PASSWORD_VALIDATORS
AUTH_USER_MODEL CACHES CACHE_MIDDLEWARE_ALIAS CACHE_MIDDLEWARE_KEY_PREFIX CACHE_MIDDLEWARE_SECONDS CSRF_COOKIE_AGE
CSRF_COOKIE_DOMAIN CSRF_COOKIE_HTTPONLY CSRF_COOKIE_NAME CSRF_COOKIE_PATH CSRF_COOKIE_SAMESITE CSRF_COOKIE_SECURE
CSRF_FAILURE_VIEW CSRF_HEADER_NAME CSRF_TRUSTED_ORIGINS CSRF_USE_SESSIONS DATABASES DATABASE_ROUTERS
DATA_UPLOAD_MAX_MEMORY_SIZE DATA_UPLOAD_MAX_NUMBER_FIELDS DATA_UPLOAD_MAX_NUMBER_FILES DATETIME_FORMAT
DATETIME_INPUT_FORMATS DATE_FORMAT DATE_INPUT_FORMATS DEBUG DEBUG_PROPAGATE_EXCEPTIONS DECIMAL_SEPARATOR
DEFAULT_AUTO_FIELD DEFAULT_CHARSET DEFAULT_EXCEPTION_REPORTER DEFAULT_EXCEPTION_REPORTER_FILTER DEFAULT_FROM_EMAIL
DEFAULT_INDEX_TABLESPACE DEFAULT_TABLESPACE DISALLOWED_USER_AGENTS EMAIL_BACKEND EMAIL_HOST EMAIL_HOST_PASSWORD
EMAIL_HOST_USER EMAIL_PORT EMAIL_SSL_CERTFILE EMAIL_SSL_KEYFILE EMAIL_SUBJECT_PREFIX EMAIL_TIMEOUT EMAIL_USE_LOCALTIME
EMAIL_USE_SSL EMAIL_USE_TLS FILE_UPLOAD_DIRECTORY_PERMISSIONS FILE_UPLOAD_HANDLERS FILE_UPLOAD_MAX_MEMORY_SIZE
FILE_UPLOAD_PERMISSIONS FILE_UPLOAD_TEMP_DIR FIRST_DAY_OF_WEEK FIXTURE_DIRS FORCE_SCRIPT_NAME FORMAT_MODULE_PATH
FORMS_URLFIELD_ASSUME_HTTPS FORM_RENDERER IGNORABLE_404_URLS INSTALLED_APPS INTERNAL_IPS LANGUAGES LANGUAGES_BIDI
LANGUAGE_CODE LANGUAGE_COOKIE_AGE LANGUAGE_COOKIE_DOMAIN LANGUAGE_COOKIE_HTTPONLY LANGUAGE_COOKIE_NAME
LANGUAGE_COOKIE_PATH LANGUAGE_COOKIE_SAMESITE LANGUAGE_COOKIE_SECURE LOCALE_PATHS LOGGING LOGGING_CONFIG
LOGIN_REDIRECT_URL LOGIN_URL LOGOUT_REDIRECT_URL MANAGERS MEDIA_ROOT MEDIA_URL MESSAGE_STORAGE MIDDLEWARE
MIGRATION_MODULES MONTH_DAY_FORMAT NUMBER_GROUPING PASSWORD_HASHERS PASSWORD_RESET_TIMEOUT PREPEND_WWW
SECRET_KEY_FALLBACKS SECURE_CONTENT_TYPE_NOSNIFF SECURE_CROSS_ORIGIN_OPENER_POLICY SECURE_HSTS_INCLUDE_SUBDOMAINS
SECURE_HSTS_PRELOAD SECURE_HSTS_SECONDS SECURE_PROXY_SSL_HEADER SECURE_REDIRECT_EXEMPT SECURE_REFERRER_POLICY
SECURE_SSL_HOST SECURE_SSL_REDIRECT SERVER_EMAIL SESSION_CACHE_ALIAS SESSION_COOKIE_AGE SESSION_COOKIE_DOMAIN
SESSION_COOKIE_HTTPONLY SESSION_COOKIE_NAME SESSION_COOKIE_PATH SESSION_COOKIE_SAMESITE SESSION_COOKIE_SECURE
SESSION_ENGINE SESSION_EXPIRE_AT_BROWSER_CLOSE SESSION_FILE_PATH SESSION_SAVE_EVERY_REQUEST SESSION_SERIALIZER
SHORT_DATETIME_FORMAT SHORT_DATE_FORMAT SIGNED_COOKIE_LEGACY_SALT_FALLBACK SIGNING_BACKEND SILENCED_SYSTEM_CHECKS
STATICFILES_DIRS STATICFILES_FINDERS STATIC_ROOT STATIC_URL STORAGES TEMPLATES TEST_NON_SERIALIZED_APPS TEST_RUNNER
THOUSAND_SEPARATOR TIME_FORMAT TIME_INPUT_FORMATS TIME_ZONE USE_I18N USE_THOUSAND_SEPARATOR USE_TZ USE_X_FORWARDED_HOST
USE_X_FORWARDED_PORT WSGI_APPLICATION X_FRAME_OPTIONS YEAR_MONTH_FORMAT
"""
_is_stock_image = re.compile(
    r"(?:^|/)(?:postgres(?:ql)?|postgis|pgvector|timescaledb|mysql|mariadb|mssql|mongo(?:db)?|redis|valkey|memcached"
    r"|rabbitmq|kafka|elasticsearch|opensearch|meilisearch|clickhouse|influxdb|minio|keycloak|grafana)(?:[-:@/]|$)"
).search
# NestJS's `{ infer: true }` is an option, and no default.
_SECOND_ARGUMENT = r"""["'`]\s*,\s*(?:[^)]*\bdefault\s*=|(?![\s)]|\w+\s*=|[\w.]+\.class\b|\{\s*infer\b))"""
_ALTERNATIVE = r"""(?:["'`]\s*[)\]])?(?:\s*(?:\?\?|\|\||\?:)(?!\s*throw)|\.(?:unwrap_or|orElse\())|["']\) or\b"""


def has_django_default(name: str) -> bool:
    return name in _DJANGO_DEFAULTS.split()


def reads_with_default(name: str, lines: list[str], line: int) -> bool:
    """Return whether each read of a name on this line gives a default, or only asks whether there is such a setting."""
    text = " ".join(lines[line - 1 : line + 1])
    reads = list(re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", "".join(lines[line - 1 : line])))
    # In `PORT = getenv("PORT", 80)`, the first name is not a read.
    reads = [read for read in reads if text[: read.start()].endswith(("'", '"', "`", ".", "{", "$"))]
    return bool(reads) and all(_has_default(text[: read.start()], text[read.end() :]) for read in reads)


def _has_default(before: str, after: str) -> bool:
    if before.endswith("${"):
        return re.match(r":(?!\?)|-", after) is not None
    is_asked = re.search(r"(?:hasattr\(\w+,|containsProperty\(|IsSet\()\s*.$", before)
    return bool(is_asked or re.match(rf"""{_SECOND_ARGUMENT}|{_ALTERNATIVE}|["'] (?:not )?in\b""", after))


def lines_of_other_containers(text: str) -> set[int]:
    """Return the lines of the containers in a YAML file whose images are not built from the project."""
    entries = yaml_entries(text)
    containers: list[tuple[range, str, bool]] = []
    for position, entry in enumerate(entries):
        if len(entry.path) > 1 and entry.path[-1] == "image" and entry.value:
            owner = next(e for e in reversed(entries[:position]) if e.path == entry.path[:-1])
            span = range(owner.line, owner.end_line + 1)
            is_built = any(e.line in span and e.path == (*owner.path, "build") for e in entries)
            containers.append((span, entry.value, is_built))
    # A project that builds nothing here may run its own published image.
    builds = any(
        len(entry.path) == 3 and entry.path[-1] == "build" and entry.path[0] == "services" for entry in entries
    )
    own = {image for _, image, is_built in containers if is_built}
    others = (span for span, image, _ in containers if image not in own and (builds or _is_stock_image(image)))
    return {line for span in others for line in span}
