"""Refer to the stubs of `frameworks/typescript/`, for code whose shape shows a framework that it need not import."""

from synapses_graph.languages.expressions import ExpressionTable
from synapses_graph.languages.facts import Op

STUB_PREFIX = "stub:"
_STUBBED_PACKAGES_TEXT = """
    #app #imports @vueuse/core @angular/common @angular/core @angular/material @ngrx/component-store @ngrx/store
    @nestjs/graphql @nestjs/mapped-types @nestjs/swagger @sequelize/core
    @tanstack/react-query axios class-transformer drizzle-orm drizzle-zod lodash lodash-es mongoose next pinia react
    react-hook-form react-query rxjs sequelize sequelize-typescript svelte swr typeorm vue zod zustand
"""
STUBBED_PACKAGES = frozenset(_STUBBED_PACKAGES_TEXT.split())  # A test compares these with the frameworks' stubs.


def stub_type(table: ExpressionTable, stub: str, name: str, *arguments: int) -> int:
    generic = table.member(table.add(Op.MODULE, STUB_PREFIX + stub), name)
    return table.add(Op.INDEX, "", 0, (generic, *arguments)) if arguments else generic
