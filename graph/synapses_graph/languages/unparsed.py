"""Languages that are only searched as text. They are listed so that a reply can say that it did not follow them."""

from typing import NamedTuple


class UnparsedLanguage(NamedTuple):
    name: str
    family: str  # This is the family of the parsed languages that it can call directly, or else its own name.


# Each row has the name, the family if there is one, and the file extensions.
_UNPARSED_LANGUAGES = (
    ("Groovy", "java", "groovy gvy"),
    ("Clojure", "java", "clj cljc"),
    ("JSP", "java", "jsp jspx"),
    ("Cython", "python", "pyx pxd pxi"),
    ("CoffeeScript", "typescript", "coffee"),
    ("Astro", "typescript", "astro"),
    ("ClojureScript", "typescript", "cljs"),
    ("ReScript", "typescript", "res resi"),
    ("F#", "c#", "fs fsi fsx"),
    ("Visual Basic", "c#", "vb"),
    ("Razor", "c#", "razor cshtml"),
    ("Objective-C", "c", "m mm"),
    ("CUDA", "c", "cu cuh"),
    ("Arduino", "c", "ino"),
    ("Zig", "c", "zig"),
    ("assembly", "c", "s asm"),
    ("templ", "go", "templ"),
    ("ERB", "ruby", "erb"),
    ("Haml", "ruby", "haml"),
    ("Slim", "ruby", "slim"),
    ("Dart", "", "dart"),
    ("Elixir", "beam", "ex exs heex"),
    ("Erlang", "beam", "erl hrl"),
    ("Gleam", "beam", "gleam"),
    ("Haskell", "", "hs lhs"),
    ("OCaml", "", "ml mli"),
    ("Elm", "", "elm"),
    ("PureScript", "", "purs"),
    ("Perl", "", "pl pm"),
    ("R", "", "r"),
    ("Julia", "", "jl"),
    ("Nim", "", "nim"),
    ("Crystal", "", "cr"),
    ("D", "", "d"),
    ("Fortran", "", "f f90 f95 f03"),
    ("Pascal", "", "pas"),
    ("Ada", "", "adb ads"),
    ("COBOL", "", "cob cbl"),
    ("Lisp", "", "lisp el scm rkt"),
    ("PowerShell", "", "ps1 psm1"),
    ("Solidity", "", "sol"),
    ("GDScript", "", "gd"),
    ("Tcl", "", "tcl"),
)
_LANGUAGE_BY_EXTENSION = {
    extension: UnparsedLanguage(name, family or name)
    for name, family, extensions in _UNPARSED_LANGUAGES
    for extension in extensions.split()
}


def unparsed_language(path: str) -> UnparsedLanguage | None:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return _LANGUAGE_BY_EXTENSION.get(extension.lower()) if stem else None
