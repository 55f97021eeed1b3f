"""Guess from its words what a command does. A program can hide that, so this informs, and the sandbox protects."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase

from synapses_brain.sandbox.script import Command, UnparsedError, parse


class Risk(IntEnum):
    LOW = 0  # It only reads.
    MEDIUM = 1  # It writes, or runs code that we cannot see.
    HIGH = 2  # It destroys, reaches out, installs or takes privileges.


def _patterns(text: str) -> list[str]:
    return [pattern.strip() for pattern in text.split(",")]


_READERS = _patterns("""
    ls, cat, head, tail, wc, grep, egrep, fgrep, echo, printf, pwd, true, false, stat, du, df, diff, cmp, cut, tr, nl,
    basename, dirname, realpath, which, id, whoami, uname, sleep, test, cd, sha256sum, md5sum, seq, find
""")
_WRITERS = _patterns("""
    touch, mkdir, cp, mv, ln, tee, install, patch, tar, unzip, gzip, gunzip, sed -i*, sed --in-place*, sort -o*,
    find -fprint*, find -fls, git add, git commit, git apply, git merge, git rebase, git stash, git switch, git mv,
    git init, git config, git * --output*, * --fix, * --write
""")
_DESTROYERS = _patterns("""
    rm, rmdir, unlink, shred, dd, truncate, chmod, chown, mkfs*, find -delete, git clean, git reset, git checkout,
    git restore, git rm, pip* install, pip* uninstall, uv add, npm install, npm i, npm ci, yarn add, pnpm add,
    cargo install, go install, apt, apt-get, brew
""")
_REACHING = _patterns("""
    curl, wget, ssh, scp, sftp, rsync, nc, ncat, socat, telnet, ftp, git push, git pull, git fetch, git clone,
    npm publish, cargo publish, twine, docker, kubectl, kill, killall, pkill, mount, shutdown, reboot, sudo, su, doas
""")
# These run another command.
_WRAPPERS = _patterns("""
    env, time, timeout, nice, nohup, xargs, command, exec, stdbuf, setsid, busybox, watch, sudo, doas, npx, uv, uvx,
    poetry run, python* -m, find -exec*, find -ok*
""")
_SHELLS = _patterns("sh, bash, dash, zsh, ksh")
_LEADS_TO_A_COMMAND = re.compile(r"-m|-exec\w*|-ok\w*")
_BELONGS_TO_A_WRAPPER = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|run|tool", re.DOTALL)
_MAX_NESTING, _MAX_WRAPPED_WORDS = 3, 100


def _program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def mentions(words: Sequence[str], pattern: str) -> bool:
    """Loosely, for what is feared: the program in any folder, and the pattern's other words in any order."""
    program, *wanted = pattern.split()
    is_it = fnmatchcase(_program(words[0]), _program(program))
    return is_it and all(any(fnmatchcase(word, part) for word in words[1:]) for part in wanted)


def begins_as(command: Command, pattern: str) -> bool:
    """Strictly, for what is trusted: a variable or a redirection would make it another command."""
    words, wanted = [*command.variables, *command.words], pattern.split()
    return not command.written and len(words) >= len(wanted) and all(map(fnmatchcase, words, wanted))


def _any(words: Sequence[str], patterns: Sequence[str]) -> bool:
    return any(mentions(words, pattern) for pattern in patterns)


def all_run_by(commands: Sequence[Command], nesting: int = 0) -> Iterator[Command]:
    """Yield each, and those that it runs through `sh -c`, `env` and their like."""
    if nesting > _MAX_NESTING:
        raise UnparsedError("its shells are nested too deeply")
    for command in commands:
        for each in (command, *(Command(command.words[start:]) for start in _wrapped_starts(command.words))):
            yield each
            if (inner := _given_to_shell(each.words)) is not None:
                yield from all_run_by(parse(inner).commands, nesting + 1)


def _wrapped_starts(words: Sequence[str]) -> list[int]:
    """A word after a wrapper's option may be its value or the program, so it counts and so does the next."""
    starts, count = [0], min(len(words), _MAX_WRAPPED_WORDS)
    for start in (start for start in starts if _any(words[start:], _WRAPPERS)):
        is_marked = _any(words[start:], ("python*", "find"))
        for place in range(start + 1, count):
            if place not in starts and (not is_marked or _LEADS_TO_A_COMMAND.fullmatch(words[place - 1])):
                starts.append(place)
            if not (is_marked or _BELONGS_TO_A_WRAPPER.fullmatch(words[place]) or words[place - 1].startswith("-")):
                break
    return starts[1:]


def _given_to_shell(words: Sequence[str]) -> str | None:
    flags = [place for place, word in enumerate(words) if re.fullmatch(r"-[a-z]*c[a-z]*", word)]
    if not flags or not _any(words, _SHELLS):
        return None
    rest = words[flags[0] + 1 :]
    if not rest or rest[0].startswith(("-", "+")):
        raise UnparsedError("a shell's script has to come straight after -c")
    return rest[0]


def writes(command: Command) -> bool:
    return bool(command.written) or _any(command.words, _WRITERS) or _any(command.words, _DESTROYERS)


def risk_of(command: Command) -> Risk:
    words = command.words
    if _any(words, _DESTROYERS) or _any(words, _REACHING):
        return Risk.HIGH
    # With a folder, or a changed PATH, it could be the project's own `ls`.
    is_a_reader = words[0] in _READERS and not (command.variables or _any(words, _WRAPPERS))
    return Risk.LOW if is_a_reader and not writes(command) else Risk.MEDIUM
