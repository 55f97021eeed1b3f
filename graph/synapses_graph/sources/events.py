"""Report file changes in a chosen set of folders, using watchdog."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from watchdog import events
from watchdog.observers import Observer

from synapses_graph.sources.discovery import parent_folder

# A listener gets a relative path, which ends in `/` for a folder. An empty path means that anything may have changed.
ChangeListener = Callable[[str], None]


class FileEventSource(Protocol):
    def begin_replacing_watches(self) -> None:
        """Start a new set of watched folders. The old set is still watched until the new one is committed."""

    def watch_folder(self, folder: str) -> None:
        """Add a folder to the new set. Raise OSError if the system has no watches left."""

    def finish_replacing_watches(self) -> None: ...

    def flush(self) -> bool:
        """Wait until the listener has been told of every earlier change. Return False if that cannot be guaranteed."""

    def close(self) -> None: ...


def open_events(root: Path, listener: ChangeListener) -> FileEventSource:
    if sys.platform != "linux":
        return RecursiveEventSource(root, listener)

    from synapses_graph.sources.inotify import InotifyEventSource

    return InotifyEventSource(root, listener)


class RecursiveEventSource(events.FileSystemEventHandler):
    """Watches the whole tree at once. That is cheap on macOS and Windows, but events may come in any order."""

    def __init__(self, root: Path, listener: ChangeListener) -> None:
        self._root = root
        self._listener = listener
        self._folders: set[str] = set()
        self._next_folders: set[str] = set()
        self._observer = Observer()
        self._observer.schedule(self, str(root), recursive=True)
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._listener("")
        elif not isinstance(event, events.DirModifiedEvent | events.FileOpenedEvent | events.FileClosedNoWriteEvent):
            for name in filter(None, (event.src_path, event.dest_path)):
                path = os.path.relpath(os.fsdecode(name), self._root).replace(os.sep, "/")
                if (folder := parent_folder(path)) in self._folders or folder in self._next_folders:
                    self._listener(path + "/" if event.is_directory else path)

    def begin_replacing_watches(self) -> None:
        self._next_folders = set()

    def watch_folder(self, folder: str) -> None:
        self._next_folders.add(folder)

    def finish_replacing_watches(self) -> None:
        self._folders = self._next_folders

    def flush(self) -> bool:
        return False

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
