"""Decode bytes to text. All line ends become `\\n`, so that line numbers agree with an editor's."""

from synapses_graph.sources.notebooks import is_notebook, script_of_notebook

BINARY_REASON = "binary"
# These encodings use only ASCII bytes, so ordinary code could be mistaken for them.
_SEVEN_BIT_ENCODINGS = ("hz", "utf-7")
# Minified and generated files are recognised by their long lines.
_MINIFIED_MEAN_LINE_CHARS = 500
_MINIFIED_MIN_CHARS = 20_000
_MAX_LINE_CHARS = 250_000


def encoding_of(data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=_SEVEN_BIT_ENCODINGS)
    return guess["encoding"] or "utf-8"  # Binary data has no encoding, and is recognised later by its null bytes.


def decode_unmasked(data: bytes) -> str:
    """Decode a file to be edited, or the user's input. Secrets stay in it, so read source with `decode_and_mask`."""
    # Old DOS tools end a file with Ctrl-Z.
    return data.decode(encoding_of(data), "replace").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def decode_source(path: str, data: bytes) -> str:
    """Return the text that a file's line numbers refer to, with its secrets. It is compared, and never shown."""
    return script_of_notebook(decode_unmasked(data)) if is_notebook(path) else decode_unmasked(data)


def decode_and_mask(path: str, data: bytes) -> str:
    """Return a file's text with its secrets masked. All source that is indexed or shown is read through this."""
    from synapses_graph.sources.redaction import mask_secrets

    return mask_secrets(path, decode_source(path, data))


def why_not_source(text: str) -> str | None:
    if "\0" in text:
        return BINARY_REASON
    if len(text) > _MINIFIED_MIN_CHARS and len(text) / (text.count("\n") + 1) > _MINIFIED_MEAN_LINE_CHARS:
        return "minified or generated: its lines are too long"
    if len(text) > _MAX_LINE_CHARS and max(map(len, text.split("\n"))) > _MAX_LINE_CHARS:
        return f"minified or generated: a line has over {_MAX_LINE_CHARS:,} characters"
    return None
