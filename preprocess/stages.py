"""A record of the finished stages of a long command, so that it can resume after a kill."""

import json
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

logger = logging.getLogger(__name__)


class Stages:
    """Stages that each run once. A finished one leaves its result in `folder`, as JSON."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def run(self, name: str, work: Callable[[], Any], outputs: Iterable[Path] = ()) -> Any:
        """The result of `work`, which is called only if the stage has not been finished.

        `work` must replace whatever an interrupted attempt left of the files in `outputs`.
        """
        record = self._folder / f"{name.replace(' ', '-')}.json"
        if record.exists():
            logger.info("Resuming: keeping the %s.", name)
        else:
            draft = record.with_suffix(".draft")
            draft.write_text(json.dumps(work()), encoding="ascii")
            # After a power cut, no record may stand for files that never reached the disk.
            for path in (*outputs, draft):
                with path.open("ab") as file:
                    os.fsync(file.fileno())
            draft.replace(record)
        return json.loads(record.read_bytes())
