"""Has an open page draw a PNG, for a kernel that has no headless browser."""

import os
import sys
from concurrent.futures import Future, wait

from ..atomic_write import replacing

#: A page that has not begun by then cannot be heard until the cell ends.
_BEGIN_SECONDS, _FINISH_SECONDS = 1.5, 20


def write_when_drawn(picture: Future[bytes], path: str | os.PathLike[str]) -> None:
    """Most hosts hold a page's messages back while a cell runs. The file is then written just after it."""
    target = os.path.abspath(os.path.expanduser(path))

    def write(drawn: Future[bytes]) -> None:
        with replacing(target) as draft:
            draft.write_bytes(drawn.result())

    if not wait([picture], _BEGIN_SECONDS).done and picture.running():
        wait([picture], _FINISH_SECONDS)
    if picture.done():
        write(picture)
        return
    picture.add_done_callback(write)
    print(
        f"The open page will write {path} once the kernel is idle. With wheredeck's extra `png` it is written at once.",
        file=sys.stderr,
    )
