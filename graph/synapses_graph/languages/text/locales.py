"""Tell from its path whether a file has the texts of an application in its base language."""

import re

_ENGLISH = r"en(?:[-_](?:US|GB|us|gb))?"
_IN_LOCALE_FOLDER = (
    r"(?:^|/)_?(?:i18n|l10n|intl|locales?|langs?|languages|translations?|messages|dictionaries)/(?:.*/)?"
)
_CATALOGUE = re.compile(
    rf"(?:{_IN_LOCALE_FOLDER}(?:{_ENGLISH}/(?:[\w.-]+/)?[\w.-]+|(?:[\w+-]+\.)?{_ENGLISH}(?:\.all)?)|(?:^|/)active\.en)"
    r"\.(?:json|ya?ml|toml|xlf|xliff)$"
    rf"|(?:^|/)lang/(?:vendor/[\w-]+/)?{_ENGLISH}/[\w/-]+\.php$"
    rf"|(?:^|/)\w*[mM]essages(?:_{_ENGLISH})?\.properties$"
    rf"|(?:(?<!\.[a-z][a-z])(?<!-[A-Z][A-Z])(?<!-Han[st])|\.{_ENGLISH})\.resx$"
)
_ENDINGS = ("json", "ml", "properties", "resx", "php", "xlf", "xliff")
_LOCALE = re.compile(rf"(?:^|(?<=/)|[._]){_ENGLISH}(?=[./])")


def is_base_locale(path: str) -> bool:
    """Only this one is read, as the others repeat its keys. It is the one in English, or with no language named."""
    return path.endswith(_ENDINGS) and bool(_CATALOGUE.search(path))


def without_locale(path: str) -> str:
    return _LOCALE.sub("", path)
