#!/bin/bash
# Print the calls of the Kotlin files in some folders, as the compiler's front end resolves them.
#
#     kotlin_calls.sh [-cp JARS] FOLDER...
#
# The folders may hold Java too. Those under `commonMain` are the shared part of a multiplatform module.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
lib=${KOTLIN_HOME:?must name the folder of the Kotlin compiler}/lib
kotlinc=$KOTLIN_HOME/bin/kotlinc
jars=$lib/kotlin-test.jar:$lib/kotlin-reflect.jar:$lib/kotlinx-coroutines-core-jvm.jar:$lib/annotations-13.0.jar
if [ "$1" = -cp ]; then jars=$jars:$2; shift 2; fi
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export JAVA_OPTS="-Xmx3g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC" CALLS_OUTPUT=$work/calls

plugin=${TMPDIR:-/tmp}/kotlin-calls-$(cat "$here/KotlinCalls.kt" "$lib/kotlin-compiler.jar" | cksum | cut -d' ' -f1)
if [ ! -d "$plugin" ]; then
    "$kotlinc" -Xcontext-parameters -cp "$lib/kotlin-compiler.jar" -d "$work/plugin" "$here/KotlinCalls.kt" >&2
    mkdir -p "$work/plugin/META-INF/services"
    echo Registrar > "$work/plugin/META-INF/services/org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar"
    mv "$work/plugin" "$plugin"
fi

shared=$(find "$@" -name '*.kt' -path '*/common[MT]*' | paste -sd,)
options=(-Xplugin="$plugin" -Xuse-fir-lt=false -Xcontext-parameters -nowarn -cp "$jars" -d "$work/classes")
[ -z "$shared" ] || options+=(-Xmulti-platform -Xcommon-sources="$shared")
printf '"%s"\n' "${options[@]}" "$@" > "$work/arguments"
"$kotlinc" "@$work/arguments" > "$work/log" 2>&1 || echo "$(grep -c ' error: ' "$work/log") compiler errors" >&2
[ -s "$CALLS_OUTPUT" ] || { head -20 "$work/log" >&2; exit 1; }
files=$(find "$@" -name '*.kt' -printf '"%p"\n' | sed 's|^"\./|"|' | paste -sd,)
echo "{\"oracle\": \"$("$kotlinc" -version 2>&1 | grep -o "kotlinc-jvm [0-9.]*")\", \"files\": [$files]}"
cat "$CALLS_OUTPUT"
