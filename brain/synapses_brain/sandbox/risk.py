"""Guess a command's risk from its words. A program can hide what it does, so only the sandbox really protects."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase

from synapses_brain.sandbox.shell_parser import ShellCommand, ShellParseError, parse_command_line


class CommandRisk(IntEnum):
    LOW = 0  # The command only reads.
    MEDIUM = 1  # The command writes, or runs code that we cannot see.
    HIGH = 2  # The command deletes, uses the network, installs software or takes privileges.


def _split_at_commas(text: str) -> list[str]:
    return [pattern.strip() for pattern in text.split(",")]


_READ_ONLY_PROGRAMS = _split_at_commas("""
    ls, cat, head, tail, wc, grep, egrep, fgrep, echo, printf, pwd, true, false, stat, du, df, diff, cmp, cut, tr, nl,
    basename, dirname, realpath, which, id, whoami, uname, sleep, test, cd, sha256sum, md5sum, seq, find
""")
_WRITING_COMMANDS = _split_at_commas("""
    touch, mkdir, cp, mv, ln, tee, install, patch, tar, unzip, gzip, gunzip, sed -i*, sed --in-place*, sort -o*,
    find -fprint*, find -fls, git add, git commit, git apply, git merge, git rebase, git stash, git switch, git mv,
    git init, git config, git * --output*, * --fix, * --write
""")
_DESTRUCTIVE_COMMANDS = _split_at_commas("""
    rm, rmdir, unlink, shred, dd, truncate, chmod, chown, mkfs*, find -delete, git clean, git reset, git checkout,
    git restore, git rm, pip* install, pip* uninstall, uv add, npm install, npm i, npm ci, yarn add, pnpm add,
    cargo install, go install, apt, apt-get, brew
""")
_NETWORK_OR_SYSTEM_COMMANDS = _split_at_commas("""
    curl, wget, ssh, scp, sftp, rsync, nc, ncat, socat, telnet, ftp, git push, git pull, git fetch, git clone,
    npm publish, cargo publish, twine, docker, kubectl, kill, killall, pkill, mount, shutdown, reboot, sudo, su, doas
""")
_WRAPPERS = _split_at_commas("""
    env, time, timeout, nice, nohup, xargs, command, exec, stdbuf, setsid, busybox, watch, sudo, doas, npx, uv, uvx,
    poetry run, python* -m, find -exec*, find -ok*
""")
_SHELLS = _split_at_commas("sh, bash, dash, zsh, ksh")
_FLAG_TAKING_A_COMMAND = re.compile(r"-m|-exec\w*|-ok\w*")
_WRAPPER_OPTION_REGEX = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|run|tool", re.DOTALL)
_MAX_SHELL_NESTING, _MAX_WRAPPED_WORDS = 3, 100


def _program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def matches_command_pattern(words: Sequence[str], pattern: str) -> bool:
    """Match loosely, for dangerous commands: the program in any folder, and the other words in any order."""
    program, *arguments = pattern.split()
    is_program = fnmatchcase(_program_name(words[0]), _program_name(program))
    return is_program and all(any(fnmatchcase(word, part) for word in words[1:]) for part in arguments)


def command_starts_with(command: ShellCommand, pattern: str) -> bool:
    """Match strictly, for trusted commands: a variable or a redirection makes it a different command."""
    words, prefix = [*command.assignments, *command.words], pattern.split()
    return not command.output_files and len(words) >= len(prefix) and all(map(fnmatchcase, words, prefix))


def _is_any_command(words: Sequence[str], patterns: Sequence[str]) -> bool:
    return any(matches_command_pattern(words, pattern) for pattern in patterns)


def expand_wrapped_commands(commands: Sequence[ShellCommand], nesting: int = 0) -> Iterator[ShellCommand]:
    """Yield each command, and those that it runs through `sh -c`, `env` and similar wrappers."""
    if nesting > _MAX_SHELL_NESTING:
        raise ShellParseError("its shells are nested too deeply")
    for command in commands:
        wrapped = [ShellCommand(command.words[start:]) for start in _nested_command_starts(command.words)]
        for nested in (command, *wrapped):
            yield nested
            if (inner := _inline_shell_script(nested.words)) is not None:
                yield from expand_wrapped_commands(parse_command_line(inner).commands, nesting + 1)


def _nested_command_starts(words: Sequence[str]) -> list[int]:
    """Return where a wrapped command may start. A word after an option may be its value, so the next counts too."""
    starts, count = [0], min(len(words), _MAX_WRAPPED_WORDS)
    for start in (start for start in starts if _is_any_command(words[start:], _WRAPPERS)):
        needs_flag = _is_any_command(words[start:], ("python*", "find"))
        for index in range(start + 1, count):
            if index not in starts and (not needs_flag or _FLAG_TAKING_A_COMMAND.fullmatch(words[index - 1])):
                starts.append(index)
            if not (needs_flag or _WRAPPER_OPTION_REGEX.fullmatch(words[index]) or words[index - 1].startswith("-")):
                break
    return starts[1:]


def _inline_shell_script(words: Sequence[str]) -> str | None:
    flags = [index for index, word in enumerate(words) if re.fullmatch(r"-[a-z]*c[a-z]*", word)]
    if not flags or not _is_any_command(words, _SHELLS):
        return None
    rest = words[flags[0] + 1 :]
    if not rest or rest[0].startswith(("-", "+")):
        raise ShellParseError("a shell's script has to come straight after -c")
    return rest[0]


def command_may_write(command: ShellCommand) -> bool:
    return bool(command.output_files) or _is_any_command(command.words, _WRITING_COMMANDS + _DESTRUCTIVE_COMMANDS)


def risk_of(command: ShellCommand) -> CommandRisk:
    words = command.words
    if _is_any_command(words, _DESTRUCTIVE_COMMANDS) or _is_any_command(words, _NETWORK_OR_SYSTEM_COMMANDS):
        return CommandRisk.HIGH
    # With a folder in its name, or a changed PATH, `ls` could be the project's own program.
    is_a_reader = words[0] in _READ_ONLY_PROGRAMS and not (command.assignments or _is_any_command(words, _WRAPPERS))
    return CommandRisk.LOW if is_a_reader and not command_may_write(command) else CommandRisk.MEDIUM
