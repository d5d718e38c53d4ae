"""Small libraries, as released versions left them."""

import tarfile
from pathlib import Path

FORMATS = Path(__file__).parents[1] / "library" / "formats"


def unpack(name, collector):
    kind = "postgresql" if collector.database else "sqlite"
    with tarfile.open(FORMATS / f"{name}.{kind}.tar.xz") as saved:
        saved.extractall(collector.folder, filter="data")
    if collector.database:
        import psycopg

        with psycopg.connect(collector.database) as connection:
            connection.execute((collector.folder / "library.sql").read_bytes())
    return collector
