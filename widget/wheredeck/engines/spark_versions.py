"""Which releases of Spark can be used."""

import re
from typing import Any

import pyspark

#: Before 4.0 there is no `toArrow`, and no SQL that gives NULL for every overflow and bad cast.
_OLDEST = (4, 0)


def spark_version(session: Any) -> tuple[int, ...]:
    """The major and minor version. Under Spark Connect, the client's or the server's, whichever is older."""
    return min(tuple(map(int, re.findall(r"\d+", text)[:2])) for text in (pyspark.__version__, session.version))


def check_version(session: Any) -> None:
    if (version := spark_version(session)) < _OLDEST:
        raise TypeError(
            f"wheredeck needs Spark 4.0 or later, and this is Spark {version[0]}.{version[1]}. "
            "Explore `df.toPandas()` instead, after a `filter` or a `sample` if the table is large."
        )
