"""Secrets that a library keeps, encrypted with a key that it does not hold. A copy of it gives none away."""

from __future__ import annotations

import os
import secrets
from base64 import urlsafe_b64encode
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from filelock import FileLock
from sqlalchemy import Connection

from newsspider.errors import BadInput

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def seal(connection: Connection, secret: str) -> str:
    return _cipher(_key(connection) or _new_key()).encrypt(secret.encode()).decode()


def unseal(connection: Connection, sealed: str) -> str | None:
    """None without the key that sealed it."""
    from cryptography.fernet import InvalidToken

    if key := _key(connection):
        with suppress(InvalidToken):
            return _cipher(key).decrypt(sealed.encode()).decode()
    return None


def key_file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("newsspider", appauthor=False) / "secret.key"


def _key(connection: Connection) -> str | None:
    given = connection.get_execution_options().get("secret_key") or os.environ.get("NEWS_SECRET_KEY")
    with suppress(OSError):
        return str(given or key_file().read_text("utf-8-sig", "replace")).strip()
    return None


def _new_key() -> str:
    file = key_file()
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            if not (file.exists() and file.read_bytes().strip()):
                with NamedTemporaryFile(
                    "w", dir=file.parent, delete=False
                ) as new:  # Only its owner reads it.
                    print(secrets.token_urlsafe(32), file=new, flush=True)
                    os.fsync(new.fileno())
                Path(new.name).replace(file)
            return file.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise BadInput(
            "cannot keep the secrets' key in {file}: {cause}; set NEWS_SECRET_KEY to a long phrase",
            file=file,
            cause=error.strerror,
        ) from None


@cache
def _cipher(key: str) -> Fernet:
    """The key may be a phrase, so each guess at it is made to cost."""
    from cryptography.fernet import Fernet
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    derived = Scrypt(b"newsspider", length=32, n=2**14, r=8, p=1).derive(key.encode(errors="surrogateescape"))
    return Fernet(urlsafe_b64encode(derived))
