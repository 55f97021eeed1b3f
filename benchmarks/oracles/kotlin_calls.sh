#!/bin/bash
# Print the calls of the Kotlin files in some folders, as the compiler's front end resolves them.
#
#     kotlin_calls.sh OWNER/NAME FOLDER... | gzip -n > OUTPUT
#
# Run it in the root of a clone. A folder with an absolute path holds the sources of a dependency, whose definitions are
# external. The folders may hold Java too.
# Source sets such as `commonMain`, other than `jvm*`, are the shared part of a multiplatform module.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
lib=${KOTLIN_HOME:?must name the folder of the Kotlin compiler}/lib
kotlinc=$KOTLIN_HOME/bin/kotlinc
jars=$lib/kotlin-test.jar:$lib/kotlin-reflect.jar:$lib/kotlinx-coroutines-core-jvm.jar:$lib/annotations-13.0.jar
repo=$1
shift
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export LC_ALL=C.UTF-8 JAVA_OPTS="-Xmx3g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC" CALLS_OUTPUT=$work/calls

plugin=${TMPDIR:-/tmp}/kotlin-calls-$(cat "$here/KotlinCalls.kt" "$lib/kotlin-compiler.jar" | cksum | cut -d' ' -f1)
if [ ! -d "$plugin" ]; then
    "$kotlinc" -Xcontext-parameters -cp "$lib/kotlin-compiler.jar" -d "$work/plugin" "$here/KotlinCalls.kt" >&2
    mkdir -p "$work/plugin/META-INF/services"
    echo Registrar > "$work/plugin/META-INF/services/org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar"
    mv "$work/plugin" "$plugin"
fi

mapfile -t folders < <(realpath "$@")
shared=(-regex '.*/src/[a-zA-Z]+\(Main\|Test\)/.*' ! -path '*/src/jvm*')
sources() { find "${folders[@]}" \( -name '*.kt' -o -name '*.java' \) ! -name module-info.java "$@"; }
{
    printf '"%s"\n' -Xplugin="$plugin" -Xuse-fir-lt=false -Xcontext-parameters -nowarn -cp "$jars" -d "$work/classes"
    sources -printf '"%p"\n'
    if [ -n "$(sources "${shared[@]}" -print -quit)" ]; then
        printf '%s\n' -Xmulti-platform -Xfragments=common,jvm -Xfragment-refines=jvm:common
        sources \( "${shared[@]}" -printf '"-Xfragment-sources=common:%p"\n' -o -printf '"-Xfragment-sources=jvm:%p"\n' \)
    fi
} > "$work/arguments"
"$kotlinc" "@$work/arguments" > "$work/log" 2>&1 || 
    grep -o 'error: .*' "$work/log" | cut -c-60 | sort | uniq -c | sort -rn | sed -n 1,6p >&2
[ -s "$CALLS_OUTPUT" ] || { head -20 "$work/log" >&2; exit 1; }
files=$(find "$@" -name '*.kt' ! -path '/*' -printf '"%p"\n' | sort | paste -sd,)
oracle=$("$kotlinc" -version 2>&1 | grep -o 'kotlinc-jvm [0-9.]*')
echo "{\"repo\":\"$repo\",\"commit\":\"$(git rev-parse HEAD)\",\"oracle\":\"$oracle\",\"files\":[$files]}"
grep -v '^{"path":"/' "$CALLS_OUTPUT" | sort -u
