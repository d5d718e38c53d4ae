"""A real S3 server on loopback, with a bucket called news."""

import subprocess
from contextlib import contextmanager

from tests.support.processes import environment, free_port, is_listening, wait_until


@contextmanager
def serving_s3(folder):
    from botocore.session import get_session

    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    options = ["-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", "-master.volumeSizeLimitMB=64"]
    options += ["-master.telemetry=false", "-s3.port.iceberg=0", "-volume.minFreeSpace=0"]
    options += [f"-{name}={port}" for name, port in ports.items()]
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "secret"}
    with (folder / "weed.log").open("w") as log:
        server = subprocess.Popen(
            ["weed", "server", *options], cwd=folder, env=environment(**keys), stdout=log, stderr=log
        )
    try:
        wait_until(lambda: is_listening(ports["s3.port"]))
        endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        get_session().create_client(
            "s3", "us-east-1", endpoint_url=endpoint, **{k.lower(): v for k, v in keys.items()}
        ).create_bucket(Bucket="news")
        yield keys | {"AWS_ENDPOINT_URL": endpoint, "AWS_REGION_NAME": "us-east-1"}
    finally:
        server.kill()
        server.wait()
