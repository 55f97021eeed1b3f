"""Linux: one inotify watch a folder, all on one queue.

watchdog's observer would take a thread for each folder, or else watch the ignored trees too.
"""

import errno
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
from watchdog.observers.inotify_c import CallbackId, InotifyEvent, InotifyFD, Mask, WatchDescriptor
from watchdog.observers.inotify_c import InotifyConstants as Flags

# On a network or a virtual machine's shared folder, another computer's changes raise no event.
_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "bcachefs", "tmpfs", "overlay"})
_BARRIER_SECONDS = 1.0
_ENTRY_EVENTS = (
    Flags.IN_MODIFY | Flags.IN_CLOSE_WRITE | Flags.IN_ATTRIB | Flags.IN_CREATE | Flags.IN_DELETE | Flags.IN_MOVE
)
_FOLDER_EVENTS = Flags.IN_DELETE_SELF | Flags.IN_MOVE_SELF
_WATCH_MASK = Mask(_ENTRY_EVENTS | _FOLDER_EVENTS | Flags.IN_ONLYDIR | Flags.IN_DONT_FOLLOW)


class _Callback:
    def __init__(self, folder: str, listener: Callable[[str], None]) -> None:
        self._folder = folder
        self._listener = listener

    def on_event(self, event: InotifyEvent) -> None:
        name = os.fsdecode(event.name)
        self._listener(f"{self._folder}{name}/" if name and event.is_directory else self._folder + name)

    def on_watch_deleted(self, wd: WatchDescriptor) -> None: ...

    def on_queue_overflow(self) -> None:
        self._listener("")

    def on_events_lost(self) -> None: ...


class FolderWatches:
    def __init__(self, root: Path, listener: Callable[[str], None]) -> None:
        self._root = root
        self._listener = listener
        self._is_local = _is_all_local(root)
        self._ids = count()  # A folder that has moved has its old callback beside the new, until `commit`.
        self._old: list[tuple[WatchDescriptor, CallbackId]] = []
        self._new: list[tuple[WatchDescriptor, CallbackId]] = []
        self._inotify = InotifyFD()
        self._inotify.start()

    def begin(self) -> None:
        self._old, self._new = self._old + self._new, []
        self._is_local = _is_all_local(self._root)

    def add(self, folder: str) -> None:
        name, callback = CallbackId(next(self._ids)), _Callback(folder, self._listener)
        try:
            watch = self._inotify.add_callback(os.fsencode(self._root / folder), _WATCH_MASK, callback, name)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
                raise
        else:
            self._new.append((watch, name))

    def commit(self) -> None:
        self._inotify.remove_callbacks(self._old)
        self._old = []

    def flush(self) -> bool:
        """The queue is in order, so all is heard once a touch of our own is. Its file has no name to leave."""
        if self._is_local and self._inotify.is_alive():
            heard = threading.Event()
            with suppress(OSError), tempfile.TemporaryFile() as marker:
                path, callback = f"/proc/self/fd/{marker.fileno()}".encode(), _Marker(heard)
                self._inotify.add_callback(path, Flags.IN_ATTRIB, callback, CallbackId(next(self._ids)))
                os.utime(marker.fileno())
                return heard.wait(_BARRIER_SECONDS)
        return False

    def close(self) -> None:
        self._inotify.stop()
        self._inotify.join()


class _Marker(_Callback):
    def __init__(self, heard: threading.Event) -> None:
        super().__init__("", lambda _: heard.set())

    def on_queue_overflow(self) -> None:
        """The folders may not have been told yet, so this must not count as heard."""


def _is_all_local(root: Path) -> bool:
    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    holder = next((folder for folder in (root, *root.parents) if folder in mounts), root)
    return mounts.get(holder) in _LOCAL_FILE_SYSTEMS and not any(root in mount.parents for mount in mounts)
