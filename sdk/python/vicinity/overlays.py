"""Overlays: save games and drafts."""

import os
from dataclasses import dataclass
from datetime import datetime, timezone

from . import _abi as abi
from ._convert import text, to_optional_text, to_text
from ._poller import Poller
from .enums import OverlayFlag
from .request import Request, submit


@dataclass(frozen=True)
class Overlay:
    name: str
    clients: int
    modified: datetime
    edited_samples: int
    edited_objects: int
    edited_areas: int
    edited_instances: int


def _read(event: abi.Event) -> list[Overlay]:
    return [Overlay(text(c.name), c.clients, datetime.fromtimestamp(c.modified, timezone.utc),
                    c.edited_samples, c.edited_objects, c.edited_areas, c.edited_instances)
            for c in (event.overlays[i] for i in range(event.overlay_count))]


def _force(force: bool) -> int:
    return OverlayFlag.FORCE if force else 0


class Overlays:
    """World.overlays. These calls queue with the edits. A name of None is the client's own overlay."""

    def __init__(self, poller: Poller) -> None:
        self._poller = poller

    def list(self) -> Request[list[Overlay]]:
        """The named overlays, by name."""
        return Request(self._poller, _read, "vic_list_overlays")

    def switch(self, name: str | None, *, create: bool = False) -> Request[None]:
        """Later edits go to this overlay. Here None is the client's scratch overlay."""
        flags = OverlayFlag.CREATE if create else 0
        return submit(self._poller, "vic_switch_overlay", to_optional_text(name), flags)

    def commit(self, name: str | None = None, *, force: bool = False) -> Request[None]:
        """Folds it into the base, and deletes it."""
        return submit(self._poller, "vic_commit_overlay", to_optional_text(name), _force(force))

    def discard(self, name: str | None = None) -> Request[None]:
        return submit(self._poller, "vic_discard_overlay", to_optional_text(name))

    def copy(self, source: str | None, target: str | None, *, force: bool = False) -> Request[None]:
        """To save a game, copy from None. To load one, copy to None."""
        names = to_optional_text(source), to_optional_text(target)
        return submit(self._poller, "vic_copy_overlay", *names, _force(force))

    def export_file(self, name: str | None, path: str | os.PathLike[str]) -> Request[None]:
        return submit(self._poller, "vic_export_overlay", to_optional_text(name), to_text(os.fspath(path)))

    def import_file(self, name: str | None, path: str | os.PathLike[str], *,
                    force: bool = False) -> Request[None]:
        names = to_optional_text(name), to_text(os.fspath(path))
        return submit(self._poller, "vic_import_overlay", *names, _force(force))
