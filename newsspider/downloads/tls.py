"""Secure connections: whom to trust, what a site's rule allows, and why one failed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import certifi
from OpenSSL import SSL
from OpenSSL.crypto import X509
from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.settings import BaseSettings
from service_identity import CertificateError, VerificationError
from service_identity.hazmat import DNS_ID, IPAddress_ID, verify_service_identity
from service_identity.pyopenssl import extract_patterns
from twisted.internet.abstract import isIPAddress, isIPv6Address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from newsspider.text.reasons import Reason
from newsspider.urls import host_of
from newsspider.urls.sites import Allowance

_VERSIONS = {
    "TLSv1.0": SSL.TLS1_VERSION,
    "TLSv1.1": SSL.TLS1_1_VERSION,
    "TLSv1.2": SSL.TLS1_2_VERSION,
    "TLSv1.3": SSL.TLS1_3_VERSION,
}
_CODES = SSL.X509VerificationCodes
_NO_ISSUER = (_CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, _CODES.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE)
# A key that is too short, in the certificate or in its issuer's, and a weak digest.
_WEAK_CERTIFICATE = (66, 67, 68)
# What OpenSSL says when it and the server have nothing modern in common.
_SIGNS_OF_AGE = (
    "unsupported protocol",
    "alert protocol version",
    "alert insufficient security",
    "key too small",
    "wrong signature type",
    "legacy sigalg",
)


class TlsError(DownloadFailedError):
    """Asking again soon would not help."""

    reason: Reason


class BadCertificate(TlsError):
    reason = Reason.BAD_CERTIFICATE


class IncompleteChain(TlsError):
    reason = Reason.INCOMPLETE_CHAIN


class OldTls(TlsError):
    reason = Reason.OLD_TLS


class OldRenegotiation(TlsError):
    reason = Reason.OLD_RENEGOTIATION


def tls_error_in(error: BaseException) -> TlsError | None:
    """The real cause of a failed download, which Twisted and Scrapy wrap several times."""
    for cause in _causes(error):
        if isinstance(cause, TlsError):
            return type(cause)(*cause.args)
        said = str(cause) if isinstance(cause, SSL.Error) else ""
        if "legacy renegotiation" in said:
            return OldRenegotiation(said)
        if any(sign in said for sign in _SIGNS_OF_AGE):
            return OldTls(said)
    return None


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for inner in (error.__cause__, *(failure.value for failure in getattr(error, "reasons", ()))):
        if inner:
            yield from _causes(inner)


@implementer(IPolicyForHTTPS)
class TlsPolicy:
    """Connections share a context, since loading the trust roots takes longer than a handshake."""

    def __init__(self, settings: BaseSettings) -> None:
        self._settings = settings
        self._for_all: frozenset[str] = frozenset()
        if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):  # As in Scrapy.
            self._for_all = frozenset({Allowance.ANY_CERTIFICATE, Allowance.OLD_RENEGOTIATION})
        self._by_host: dict[str, frozenset[str]] = {}
        self._contexts: dict[frozenset[str], SSL.Context] = {}

    def note(self, request: Request) -> None:
        """Connections are pooled by host, so what a request's `tls` allows holds for its host."""
        if allowed := request.meta.get("tls"):
            self._by_host[host_of(request.url)] = self._for_all.union(allowed)

    def creatorForNetloc(self, hostname: bytes, port: int) -> _Connector:
        host = hostname.decode().strip("[]").rstrip(".").lower()
        allowed = self._by_host.get(host, self._for_all)
        if allowed not in self._contexts:
            self._contexts[allowed] = self._context(allowed)
        return _Connector(self._contexts[allowed], host, allowed)

    def _context(self, allowed: frozenset[str]) -> SSL.Context:
        context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.set_mode(SSL.MODE_RELEASE_BUFFERS)
        context.set_options(SSL.OP_ALL | SSL.OP_NO_COMPRESSION)
        # The system's own are where this OpenSSL looks only on Linux, or where SSL_CERT_FILE says.
        context.set_default_verify_paths()
        context.load_verify_locations(certifi.where())
        if Allowance.OLD_RENEGOTIATION in allowed:
            context.set_options(SSL.OP_LEGACY_SERVER_CONNECT)
        lowest = self._settings["DOWNLOAD_TLS_MIN_VERSION"]
        highest = self._settings["DOWNLOAD_TLS_MAX_VERSION"]
        ciphers = self._settings["DOWNLOADER_CLIENT_TLS_CIPHERS"] or "DEFAULT"
        if Allowance.OLD_VERSIONS in allowed:
            lowest, ciphers = "TLSv1.0", "ALL:!aNULL:@SECLEVEL=0"
        context.set_min_proto_version(_VERSIONS[lowest or min(highest or "TLSv1.2", "TLSv1.2")])
        if highest:
            context.set_max_proto_version(_VERSIONS[highest])
        context.set_cipher_list(ciphers.encode())
        return context


@implementer(IOpenSSLClientConnectionCreator)
@dataclass(frozen=True)
class _Connector:
    context: SSL.Context
    host: str
    allowed: frozenset[str]

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        connection = SSL.Connection(self.context)
        connection.set_app_data(tlsProtocol)
        if not self._is_address:
            connection.set_tlsext_host_name(self.host.encode())
        if Allowance.ANY_CERTIFICATE not in self.allowed:
            connection.set_verify(SSL.VERIFY_PEER, self._verify)
        return connection

    @property
    def _is_address(self) -> bool:
        return isIPAddress(self.host) or isIPv6Address(self.host)

    def _verify(self, connection: SSL.Connection, certificate: X509, code: int, depth: int, ok: int) -> bool:
        """OpenSSL calls this for each certificate of the chain, and for each fault that it finds."""
        error = None if ok else self._objection(code, depth)
        if error is None and depth == 0 and not self._is_named_in(certificate):
            error = BadCertificate(f"certificate verify failed: it is not for {self.host}")
        if error:
            connection.get_app_data().failVerification(Failure(error))
        return error is None

    def _objection(self, code: int, depth: int) -> TlsError | None:
        said = f"certificate verify failed: {_code_name(code)}"
        if code in _NO_ISSUER and depth == 0:
            return None if Allowance.INCOMPLETE_CHAIN in self.allowed else IncompleteChain(said)
        return OldTls(said) if code in _WEAK_CERTIFICATE else BadCertificate(said)

    def _is_named_in(self, certificate: X509) -> bool:
        with suppress(VerificationError, CertificateError, ValueError):
            name = IPAddress_ID(self.host) if self._is_address else DNS_ID(self.host)
            verify_service_identity(extract_patterns(certificate), [name], [])
            return True
        return False


def _code_name(code: int) -> str:
    names = (name for name, value in vars(_CODES).items() if value == code and name.startswith("ERR_"))
    return next(names, f"error {code}").removeprefix("ERR_").replace("_", " ").lower()
