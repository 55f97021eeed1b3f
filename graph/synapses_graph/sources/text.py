"""Bytes to text. Everything after this sees `\\n` line ends, so line numbers agree with an editor's."""

BINARY = "binary"
# These are written in plain ASCII, so ordinary code can pass for them.
_ESCAPED_ENCODINGS = ("hz", "utf-7")
# People wrap their lines. Bundlers and serialisers do not.
_MINIFIED_MEAN_LINE = 500
_MINIFIED_MIN_CHARS = 20_000
_MAX_LINE_CHARS = 250_000


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=_ESCAPED_ENCODINGS)
    return found["encoding"] or "utf-8"  # What is not text has none, and its null bytes give it away later.


def decode(data: bytes) -> str:
    """For a file that we edit, and for what the user gives us. A project's file is read with `source_text`."""
    # Old DOS tools end a file with Ctrl-Z.
    return data.decode(encoding_of(data), "replace").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def source_text(path: str, data: bytes) -> str:
    """Return a file's text with its secrets masked. All that is indexed, compared or shown comes through here."""
    from synapses_graph.sources.redaction import mask_secrets

    return mask_secrets(path, decode(data))


def why_not_source(text: str) -> str | None:
    if "\0" in text:
        return BINARY
    if len(text) > _MINIFIED_MIN_CHARS and len(text) / (text.count("\n") + 1) > _MINIFIED_MEAN_LINE:
        return "minified or generated: its lines are too long"
    if len(text) > _MAX_LINE_CHARS and max(map(len, text.split("\n"))) > _MAX_LINE_CHARS:
        return f"minified or generated: a line has over {_MAX_LINE_CHARS:,} characters"
    return None
