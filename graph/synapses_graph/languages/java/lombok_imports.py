"""Tell Lombok's annotations from others of the same name, by a file's imports."""

from tree_sitter import Node

from synapses_graph.languages.java.annotations import Annotations

_NAMES_BY_PACKAGE = {
    "lombok": "Data Value Getter Setter With Builder Singular"
    " NoArgsConstructor RequiredArgsConstructor AllArgsConstructor",
    "lombok.experimental": "Accessors FieldNameConstants SuperBuilder Wither",
    "lombok.extern.slf4j": "Slf4j XSlf4j",
    "lombok.extern.log4j": "Log4j Log4j2",
    "lombok.extern.java": "Log",
    "lombok.extern.apachecommons": "CommonsLog",
    "lombok.extern.jbosslog": "JBossLog",
    "lombok.extern.flogger": "Flogger",
}
_PACKAGE_BY_NAME = {name: package for package, names in _NAMES_BY_PACKAGE.items() for name in names.split()}


class LombokImports:
    def __init__(self) -> None:
        self.wildcard_packages: set[str] = set()
        # These types are imported by name or declared in the file, so they hide those of a wildcard.
        self.package_by_type: dict[str, str] = {}

    def annotations(self, declaration: Node) -> Annotations:
        """Leave out the annotations that only share a name with one of Lombok's."""
        return Annotations(declaration, lambda written: not self._is_namesake(written))

    def _is_namesake(self, written: str) -> bool:
        qualifier, _, name = written.rpartition(".")
        if name not in _PACKAGE_BY_NAME:
            return False
        if qualifier or name in self.package_by_type:
            return (qualifier or self.package_by_type[name]).partition(".")[0] != "lombok"
        return _PACKAGE_BY_NAME[name] not in self.wildcard_packages
