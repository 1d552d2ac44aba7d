import os
import select
import socket
import subprocess
import sys

USE = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("attempted", event, arguments)
        raise OSError("This test allows no network.")

sys.addaudithook(refuse)
import duckdb, geopandas, pandas as pd, wheredeck as wd

frame = pd.DataFrame({"lon": [1.0, 9.0], "lat": [1.0, 9.0], "name": ["a", "b"]})
frame["at"] = pd.date_range("2024-01-01", periods=2, tz="Asia/Tokyo")
frame.to_parquet("a.parquet")
frame.to_csv("a.csv", index=False)
points = geopandas.points_from_xy(frame.lon, frame.lat, crs=4326)
projected = geopandas.GeoDataFrame(frame, geometry=points.to_crs(3857))
where = "hour(at) < 24 AND regexp_matches(name, '.') AND ST_DWithin(ST_Point(lon, lat), 'POINT(0 0)', 3)"
for data in [frame, projected, "a.parquet", "a.csv", duckdb.from_df(frame)]:
    m = wd.explore(data, where)
    m.filtered, m.sql(), m.explain(), m._repr_mimebundle_(), m.to_html("a.html")
    print(m.count)
"""


def test_the_kernel_contacts_no_host(tmp_path):
    """Python's own sockets are refused by a hook. Native code, such as DuckDB's installer, is sent to a proxy here."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        names = ["http_proxy", "https_proxy", "all_proxy"]
        settings = dict.fromkeys([*names, *map(str.upper, names)], address) | {"no_proxy": "", "NO_PROXY": ""}
        env = os.environ | settings | {"HOME": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=env, capture_output=True, timeout=120)
        assert done.stdout.split() == [b"1"] * 5, done.stderr.decode()
        assert select.select([proxy], [], [], 0)[0] == []
