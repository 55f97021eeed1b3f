"""Hear of changes in chosen folders, through watchdog."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from watchdog import events
from watchdog.observers import Observer

from synapses_graph.sources.discovery import parent_of

# Called with a path below the root, which ends in `/` for a folder. The empty one means that anything may have changed.
Listener = Callable[[str], None]


class Events(Protocol):
    def begin(self) -> None:
        """Start on a new set of folders. The old set is heard until `commit`."""

    def add(self, folder: str) -> None:
        """Raises OSError if the system has no more watches."""

    def commit(self) -> None: ...

    def flush(self) -> bool:
        """Return True once the listener has heard of every change made before now, or False if that is not known."""

    def close(self) -> None: ...


def open_events(root: Path, listener: Listener) -> Events:
    if sys.platform != "linux":
        return TreeWatch(root, listener)

    from synapses_graph.sources.inotify import FolderWatches

    return FolderWatches(root, listener)


class TreeWatch(events.FileSystemEventHandler):
    """macOS and Windows watch a whole tree for the price of one folder, but promise no order of events."""

    def __init__(self, root: Path, listener: Listener) -> None:
        self._root = root
        self._listener = listener
        self._folders: set[str] = set()
        self._next: set[str] = set()
        self._observer = Observer()
        self._observer.schedule(self, str(root), recursive=True)
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._listener("")
        elif not isinstance(event, events.DirModifiedEvent | events.FileOpenedEvent | events.FileClosedNoWriteEvent):
            for name in filter(None, (event.src_path, event.dest_path)):
                path = os.path.relpath(os.fsdecode(name), self._root).replace(os.sep, "/")
                if (folder := parent_of(path)) in self._folders or folder in self._next:
                    self._listener(path + "/" if event.is_directory else path)

    def begin(self) -> None:
        self._next = set()

    def add(self, folder: str) -> None:
        self._next.add(folder)

    def commit(self) -> None:
        self._folders = self._next

    def flush(self) -> bool:
        return False

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
