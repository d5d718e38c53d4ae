"""Certificates, and an https server older than any that OpenSSL will still play."""

import datetime
import hashlib
import hmac
import ipaddress
import os
import socketserver
import ssl
import threading
import warnings
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

PEM = serialization.Encoding.PEM


class Identity(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey


def issue(name, issuer=None, days=1):
    """A server's if the name is an address, and otherwise an authority's."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    now = datetime.datetime.now(datetime.UTC)
    valid = now - datetime.timedelta(days=9), now + datetime.timedelta(days=days)
    signer = issuer.certificate.subject if issuer else subject
    builder = x509.CertificateBuilder(signer, subject, key.public_key(), x509.random_serial_number(), *valid)
    if name[0].isdigit():
        extension = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(name))])
    else:
        extension = x509.BasicConstraints(ca=True, path_length=None)
    builder = builder.add_extension(extension, critical=False)
    return Identity(builder.sign(issuer.key if issuer else key, hashes.SHA256()), key)


def server_context(folder, own, *intermediates, only_tls_1_0=False):
    key = own.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file = folder / f"{own.certificate.serial_number}.pem"
    file.write_bytes(b"".join(one.certificate.public_bytes(PEM) for one in (own, *intermediates)) + key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    if only_tls_1_0:
        context.set_ciphers("ALL:@SECLEVEL=0")
        with warnings.catch_warnings(action="ignore"):
            context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1
    return context


class ServerWithoutSecureRenegotiation(socketserver.ThreadingTCPServer):
    """TLS 1.2 with ECDHE-ECDSA-AES128-GCM-SHA256 and no extension. It answers every request with `page`."""

    daemon_threads = True

    def __init__(self, host, identity, page):
        super().__init__((host, 0), _Conversation)
        self.identity, self.page = identity, page.encode()
        self.url = "https://{}:{}".format(*self.server_address)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, request, client_address):
        """Most clients hang up."""


class _Conversation(socketserver.StreamRequestHandler):
    def handle(self):
        identity, page = self.server.identity, self.server.page
        hello = self.receive()
        client_random, own_random, secret = hello[6:38], os.urandom(32), x25519.X25519PrivateKey.generate()
        share = b"\x03\x00\x1d" + _sized(1, secret.public_key().public_bytes_raw())
        signature = identity.key.sign(client_random + own_random + share, ec.ECDSA(hashes.SHA256()))
        flight = (
            _message(2, b"\x03\x03" + own_random + b"\x00\xc0\x2b\x00")
            + _message(
                11, _sized(3, _sized(3, identity.certificate.public_bytes(serialization.Encoding.DER)))
            )
            + _message(12, share + b"\x04\x03" + _sized(2, signature))
            + _message(14, b"")
        )
        self.send(22, flight)
        exchange, _change_of_cipher, finished = self.receive(), self.receive(), self.receive()
        shared = secret.exchange(x25519.X25519PublicKey.from_public_bytes(exchange[5:]))
        master = _expand(shared, b"master secret" + client_random + own_random, 48)
        keys = _expand(master, b"key expansion" + own_random + client_random, 40)
        finished = AESGCM(keys[:16]).decrypt(keys[32:36] + finished[:8], finished[8:], _header(0, 22, 16))

        def send_sealed(number, kind, plain):
            nonce, header = number.to_bytes(8), _header(number, kind, len(plain))
            self.send(kind, nonce + AESGCM(keys[16:32]).encrypt(keys[36:] + nonce, plain, header))

        self.send(20, b"\x01")
        transcript = hashlib.sha256(hello + flight + exchange + finished).digest()
        send_sealed(0, 22, _message(20, _expand(master, b"server finished" + transcript, 12)))
        self.receive()
        head = (
            b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
        )
        send_sealed(1, 23, head % len(page) + page)

    def receive(self):
        return self.rfile.read(int.from_bytes(self.rfile.read(5)[3:]))

    def send(self, kind, content):
        self.wfile.write(bytes([kind, 3, 3]) + _sized(2, content))


def _sized(width, content):
    return len(content).to_bytes(width) + content


def _message(kind, content):
    return bytes([kind]) + _sized(3, content)


def _header(number, kind, length):
    return number.to_bytes(8) + bytes([kind, 3, 3]) + length.to_bytes(2)


def _expand(secret, seed, length):
    """TLS 1.2's pseudorandom function."""
    output, chain = b"", seed
    while len(output) < length:
        chain = hmac.digest(secret, chain, "sha256")
        output += hmac.digest(secret, chain + seed, "sha256")
    return output[:length]
