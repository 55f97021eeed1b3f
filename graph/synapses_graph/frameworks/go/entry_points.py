"""The functions that Go calls by their name, and the methods that libraries call through well-known interfaces."""

from synapses_graph.model import CALLABLE_KINDS, SymbolKind
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile

# Each key is a signature as the adapter spells it, without package names, and with `;` between its types.
_CALLER_BY_METHODS = {
    "{String,GoString}()string": "package fmt",
    "Format(State;rune)": "package fmt",
    "Error()string": "code that reports an error",
    "{Unwrap()error,Unwrap()[]error,Is(error)bool,As(any)bool}": "package errors",
    "Marshal{JSON,Text,Binary}()[]byte;error": "an encoder",
    "{MarshalYAML()any;error,MarshalXML(*Encoder;StartElement)error}": "an encoder",
    "Unmarshal{JSON,Text,Binary}([]byte)error": "a decoder",
    "{UnmarshalYAML(*Node),UnmarshalYAML(func(any)error),UnmarshalXML(*Decoder;StartElement)}error": "a decoder",
    "{ServeHTTP(ResponseWriter;*Request),RoundTrip(*Request)*Response;error}": "package net/http",
    "{Scan(any)error,Value()Value;error}": "package database/sql",
    "{Len()int,Less(int;int)bool,Swap(int;int)}": "package sort",
    "{Read,Write}([]byte)int;error": "package io",
    "LogValue()Value": "package log/slog",
    "{Before,After}{Save,Create,Update,Delete,Find}(*DB){error,}": "GORM",
    "{TableName,GormDataType}()string": "GORM",
    "ProcessTask(Context;*Task)error": "asynq",
}
_CALLER_BY_SIGNATURE = {key: caller for keys, caller in _CALLER_BY_METHODS.items() for key in expand(keys)}
_METHOD_NAMES = frozenset(signature.partition("(")[0] for signature in _CALLER_BY_SIGNATURE)
_CALLER_BY_FUNCTION = {"init": "Go when its package is loaded", "main": "Go at the start", "TestMain": "go test"}
_SUITE_HOOKS = frozenset(expand("{Setup,TearDown}{Suite,Test,SubTest}")) | {"BeforeTest", "AfterTest"}
_SUITE = "github.com/stretchr/testify/suite.Suite"


def _mark(file: SourceFile) -> None:
    loaded = file.evaluator.file
    for ordinal, declaration in enumerate(loaded.outline.declarations):
        name, caller = declaration.name, None
        if declaration.kind not in CALLABLE_KINDS:
            continue
        if declaration.kind is SymbolKind.FUNCTION:
            caller = _CALLER_BY_FUNCTION.get(name)
        elif name in _METHOD_NAMES and declaration.parent < 0:
            *parameters, results = declaration.parameter_types
            signature = f"{name}({';'.join(parameters)}){results.removeprefix('-> ').replace(',', ';')}"
            caller = _CALLER_BY_SIGNATURE.get(signature)
        elif name in _SUITE_HOOKS or name.startswith("Test"):
            suite = file.evaluator.definition_of(loaded.entity(ordinal)).declaring_class
            caller = "testify" if suite is not None and _SUITE in suite.external_bases() else None
        if caller:
            file.emit(file.evaluator.definition_of(loaded.entity(ordinal)), EntryPointRow(caller))


FRAMEWORK = Framework(name="Go's entry points", read_file=_mark)
