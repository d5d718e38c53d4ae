"""A `Store` on S3-compatible storage."""

import mimetypes
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import md5
from typing import IO, Any

from newsspider.errors import BadInput, LibraryError
from newsspider.library.files.stores import Stat

CLIENT_OPTIONS = {
    "AWS_ACCESS_KEY_ID": "aws_access_key_id",
    "AWS_SECRET_ACCESS_KEY": "aws_secret_access_key",
    "AWS_SESSION_TOKEN": "aws_session_token",
    "AWS_ENDPOINT_URL": "endpoint_url",
    "AWS_REGION_NAME": "region_name",
    "AWS_VERIFY": "verify",
}


class S3Store:
    def __init__(self, location: str, aws: Mapping[str, Any], acl: str | None = None) -> None:
        try:
            from botocore.config import Config
            from botocore.session import get_session
        except ImportError:
            raise BadInput('{location} needs botocore: pip install ".[s3]"', location=location) from None
        self.location = location.rstrip("/")
        self._bucket, _, self._prefix = f"{self.location}/".removeprefix("s3://").partition("/")
        options = {option: aws[name] for name, option in CLIENT_OPTIONS.items() if aws.get(name) is not None}
        self._acl = {"ACL": acl} if acl else {}
        style = aws.get("NEWS_S3_ADDRESSING")
        if style and style not in ("auto", "path", "virtual"):
            raise BadInput("NEWS_S3_ADDRESSING must be auto, path or virtual, not {style}", style=style)
        config = Config(
            connect_timeout=10,
            read_timeout=30,
            retries={"mode": "standard"},
            s3={"addressing_style": style} if style else None,
            # Many servers, such as Alibaba's, refuse a checksum in a trailer. All take Content-MD5.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        with self._errors(""):
            self._client = get_session().create_client("s3", config=config, **options)

    def write(self, path: str, content: bytes) -> None:
        kind, packing = mimetypes.guess_type(path)
        kind = "text/plain; charset=utf-8" if kind == "text/plain" else kind
        kind = kind if kind and not packing else "application/octet-stream"
        checksum = b64encode(md5(content, usedforsecurity=False).digest()).decode()
        with self._errors(path):
            self._client.put_object(
                **self._object(path), **self._acl, Body=content, ContentType=kind, ContentMD5=checksum
            )

    def open(self, path: str, offset: int = 0) -> IO[bytes]:
        part = {"Range": f"bytes={offset}-"} if offset else {}
        with self._errors(path):
            return self._client.get_object(**self._object(path), **part)["Body"]

    def exists(self, path: str) -> bool:
        try:
            with self._errors(path):
                self._client.head_object(**self._object(path))
        except FileNotFoundError:
            return False
        return True

    def delete(self, path: str) -> None:
        with self._errors(path):
            self._client.delete_object(**self._object(path))

    def listing(self, folder: str) -> dict[str, Stat]:
        paginator = self._client.get_paginator("list_objects_v2")
        with self._errors(folder):
            batches = paginator.paginate(Bucket=self._bucket, Prefix=self._prefix + (folder and f"{folder}/"))
            entries = [entry for batch in batches for entry in batch.get("Contents", ())]
        return {
            entry["Key"].removeprefix(self._prefix): Stat(entry["Size"], entry["LastModified"].timestamp())
            for entry in entries
            if not entry["Key"].endswith("/")
        }

    def _object(self, path: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + path}

    @contextmanager
    def _errors(self, path: str) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
                raise FileNotFoundError(f"{self.location}/{path}") from error
            raise LibraryError(
                "cannot use {place}: {cause}", place=f"{self.location}/{path}", cause=error
            ) from error
