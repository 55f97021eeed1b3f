"""The names by which a distribution is imported. Only an installed one would say, so these go by custom."""

import re

_AFFIX = re.compile(r"^(?:python_|py_?)|_(?:python|py|binary)$")
_OFTEN_KEPT_AFFIX = re.compile(r"^(?:django|apache)_|_(?:client|sdk)$")
# Well-known ones that no custom explains.
_IMPORTED_AS = {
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


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def import_names(distribution: str) -> set[str]:
    """Both are in normalized form, so `pyyaml` gives `yaml`."""
    return {distribution, _AFFIX.sub("", distribution), _IMPORTED_AS.get(distribution, distribution)}


def possible_import_names(distribution: str) -> list[str]:
    """`django-storages` is imported as `storages`, but `django-countries` keeps its whole name."""
    return sorted({*import_names(distribution), _OFTEN_KEPT_AFFIX.sub("", distribution)})
