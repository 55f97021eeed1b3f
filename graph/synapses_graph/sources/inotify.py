"""Report file changes on Linux, with one inotify watch for each folder and one queue for all of them.

watchdog's observer is not used, as it would take a thread for each folder, or else watch the ignored trees too.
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
_FLUSH_TIMEOUT_SECONDS = 1.0
_WRITE_EVENTS = Flags.IN_MODIFY | Flags.IN_CLOSE_WRITE | Flags.IN_ATTRIB
_PATH_EVENTS = Flags.IN_CREATE | Flags.IN_DELETE | Flags.IN_MOVE | Flags.IN_DELETE_SELF | Flags.IN_MOVE_SELF
_WATCH_MASK = Mask(_WRITE_EVENTS | _PATH_EVENTS | Flags.IN_ONLYDIR | Flags.IN_DONT_FOLLOW)


class _FolderEventHandler:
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


class InotifyEventSource:
    def __init__(self, root: Path, listener: Callable[[str], None]) -> None:
        self._root = root
        self._listener = listener
        self._is_local = _is_on_local_file_system(root)
        self._callback_ids = count()  # A moved folder has two callbacks on one watch until the next commit.
        self._old_watches: list[tuple[WatchDescriptor, CallbackId]] = []
        self._new_watches: list[tuple[WatchDescriptor, CallbackId]] = []
        self._inotify = InotifyFD()
        self._inotify.start()

    def begin_replacing_watches(self) -> None:
        self._old_watches, self._new_watches = self._old_watches + self._new_watches, []
        self._is_local = _is_on_local_file_system(self._root)

    def watch_folder(self, folder: str) -> None:
        callback_id, callback = CallbackId(next(self._callback_ids)), _FolderEventHandler(folder, self._listener)
        try:
            watch = self._inotify.add_callback(os.fsencode(self._root / folder), _WATCH_MASK, callback, callback_id)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
                raise
        else:
            self._new_watches.append((watch, callback_id))

    def finish_replacing_watches(self) -> None:
        self._inotify.remove_callbacks(self._old_watches)
        self._old_watches = []

    def flush(self) -> bool:
        """Touch an unnamed temporary file and wait for that event. The queue is ordered, so all others come first."""
        if self._is_local and self._inotify.is_alive():
            delivered = threading.Event()
            with suppress(OSError), tempfile.TemporaryFile() as marker:
                path, callback = f"/proc/self/fd/{marker.fileno()}".encode(), _FlushMarkerHandler(delivered)
                self._inotify.add_callback(path, Flags.IN_ATTRIB, callback, CallbackId(next(self._callback_ids)))
                os.utime(marker.fileno())
                return delivered.wait(_FLUSH_TIMEOUT_SECONDS)
        return False

    def close(self) -> None:
        self._inotify.stop()
        self._inotify.join()


class _FlushMarkerHandler(_FolderEventHandler):
    def __init__(self, delivered: threading.Event) -> None:
        super().__init__("", lambda _: delivered.set())

    def on_queue_overflow(self) -> None:
        """Do not end the flush, as the folders' callbacks may not have been told of the overflow yet."""


def _is_on_local_file_system(root: Path) -> bool:
    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    mount_point = next((folder for folder in (root, *root.parents) if folder in mounts), root)
    return mounts.get(mount_point) in _LOCAL_FILE_SYSTEMS and not any(root in mount.parents for mount in mounts)
