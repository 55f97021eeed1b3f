"""Guess the import names of a Python distribution by convention, since only an installed copy would list them."""

import re
from functools import lru_cache

_PYPI_NAME_AFFIX = re.compile(r"^(?:python_|py_?)|_(?:python|py|binary)$")
_FRAMEWORK_OR_SDK_AFFIX = re.compile(r"^(?:django|apache)_|_(?:client|sdk)$")
# These well-known distributions follow no convention.
_KNOWN_IMPORT_NAMES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "biopython": "bio",
    "djangorestframework": "rest_framework",
    "dnspython": "dns",
    "faiss_cpu": "faiss",
    "gitpython": "git",
    "grpcio": "grpc",
    "mysqlclient": "mysqldb",
    "opencv_contrib_python": "cv2",
    "opencv_python": "cv2",
    "opencv_python_headless": "cv2",
    "pillow": "pil",
    "pycryptodome": "crypto",
    "pymongo": "bson",
    "pymupdf": "fitz",
    "python_telegram_bot": "telegram",
    "scikit_image": "skimage",
    "scikit_learn": "sklearn",
    "setuptools": "pkg_resources",
}


@lru_cache(maxsize=10_000)
def normalize_pypi_name(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def likely_import_names(distribution: str) -> set[str]:
    """Return the likely import names of a normalized distribution name, such as `yaml` for `pyyaml`."""
    return {distribution, _PYPI_NAME_AFFIX.sub("", distribution), _KNOWN_IMPORT_NAMES.get(distribution, distribution)}


def possible_import_names(distribution: str) -> list[str]:
    """Also guess without an affix: `django-storages` is imported as `storages`, though `django-countries` keeps it."""
    return sorted({*likely_import_names(distribution), _FRAMEWORK_OR_SDK_AFFIX.sub("", distribution)})
