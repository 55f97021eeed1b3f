#!/usr/bin/env bash
# Compile CSharpCalls.cs against the Roslyn inside the .NET SDK at $DOTNET_ROOT, and run it. Nothing is restored.
set -euo pipefail
roslyn=$(ls -d "$DOTNET_ROOT"/sdk/*/Roslyn/bincore | tail -1)
framework=$(ls -d "$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Ref/*/ref/net* | tail -1)
build=$(mktemp -d)
trap 'rm -r "$build"' EXIT
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

cp "$roslyn"/Microsoft.CodeAnalysis{,.CSharp}.dll "$build"
cp "$roslyn/csc.runtimeconfig.json" "$build/calls.runtimeconfig.json"
references=("$framework"/*.dll "$build"/*.dll)
"$DOTNET_ROOT/dotnet" "$roslyn/csc.dll" -nologo -out:"$build/calls.dll" "${references[@]/#/-r:}" "$(dirname "$0")/CSharpCalls.cs" >&2
"$DOTNET_ROOT/dotnet" "$build/calls.dll" "$framework" "$@"
