"""Chat robots, a webhook and a mail server on loopback, with their services' limits and signatures."""

import base64
import email
import email.policy
import hashlib
import hmac
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.support.processes import free_port

KEY, SECRET = "k3y-0f-the-r0bot", "SEChush"
PATHS = {
    "webhook": f"/hooks/{KEY}",
    "wecom": f"/cgi-bin/webhook/send?key={KEY}",
    "dingtalk": f"/robot/send?access_token={KEY}",
    "feishu": f"/open-apis/bot/v2/hook/{KEY}",
}


def _signed(key, text):
    return base64.b64encode(hmac.new(key.encode(), text.encode(), hashlib.sha256).digest()).decode()


class Robot:
    """`taken` holds the bodies that it took, and `refused` the codes that it refused with.

    `before` may answer a body instead, with a status, a JSON value and headers.
    """

    def __init__(self, kind, now=time.time):
        self.kind, self.now = kind, now
        self.secret = None if kind == "wecom" else SECRET
        self.taken, self.refused, self._times = [], [], []
        self.files = {}  # by name; None for a relay that passes on none
        self.before = lambda body: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.robot = self
        self._server.handle_error = lambda *_: None  # Senders get killed.
        self.url = f"http://127.0.0.1:{self._server.server_port}{PATHS[kind]}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def texts(self):
        if self.kind == "webhook":
            return [body["text"] for body in self.taken]
        texts = (body for body in self.taken if "file" not in body)
        return [b["content"]["text"] if self.kind == "feishu" else b["text"]["content"] for b in texts]

    @property
    def stories(self):
        return [story for body in self.taken if body["kind"] == "stories" for story in body["stories"]]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, raw):
        if path == f"/cgi-bin/webhook/upload_media?key={KEY}&type=file":
            return self._upload(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + raw)
        body = json.loads(raw)
        if instead := self.before(body):
            return instead
        code = getattr(self, f"_{self.kind}")(path, headers, raw, body)
        (self.refused if code else self.taken).append(code or body)
        if self.kind == "webhook":
            return code or 204, None, {}
        names = ("code", "msg") if self.kind == "feishu" else ("errcode", "errmsg")
        return 200, dict(zip(names, (code, f"no, from {path}" if code else "ok"), strict=True)), {}

    def _upload(self, form):
        if self.files is None:
            return 404, None, {}
        [part] = email.message_from_bytes(form, policy=email.policy.HTTP).iter_parts()
        assert part.get_param("name", header="Content-Disposition") == "media"
        self.files[part.get_filename()] = part.get_content()
        return 200, {"errcode": 0, "media_id": part.get_filename()}, {}

    def _webhook(self, path, headers, raw, body):
        signature = "sha256=" + hmac.new(self.secret.encode(), raw, hashlib.sha256).hexdigest()
        if headers["X-Newsspider-Signature"] != signature:
            return 403
        return 413 if len(raw) > 2**20 else 0

    def _wecom(self, path, headers, raw, body):
        if path != PATHS["wecom"]:
            return 93000
        if self._is_over(20):
            return 45009
        if body["msgtype"] == "file":
            return 0 if body["file"]["media_id"] in self.files else 40007
        return 40058 if len(body["text"]["content"].encode()) > 2048 else 0

    def _dingtalk(self, path, headers, raw, body):
        query = {name: value for name, [value] in parse_qs(urlsplit(path).query).items()}
        stamp = query.get("timestamp", "0")
        is_fresh = abs(int(stamp) / 1000 - time.time()) < 3600
        if query["access_token"] != KEY:
            return 300001
        if not is_fresh or query["sign"] != _signed(self.secret, f"{stamp}\n{self.secret}"):
            return 310000
        if self._is_over(20):
            return 130101
        return 460101 if len(raw) > 20_000 else 0

    def _feishu(self, path, headers, raw, body):
        stamp = body.get("timestamp", "0")
        if abs(int(stamp) - time.time()) > 3600 or body["sign"] != _signed(f"{stamp}\n{self.secret}", ""):
            return 19021
        return 19036 if len(raw) > 20_000 else 0

    def _is_over(self, a_minute):
        self._times = [at for at in self._times if at > self.now() - 60] + [self.now()]
        return len(self._times) > a_minute


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        status, value, headers = self.server.robot.answer(self.path, self.headers, raw)
        body = b"" if value is None else json.dumps(value).encode()
        self.send_response(status)
        for name, header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(header))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class MailServer:
    """It wants a login, and answers `reply` to each mail."""

    def __init__(self):
        from aiosmtpd.controller import Controller
        from aiosmtpd.smtp import AuthResult

        def authenticate(server, session, envelope, mechanism, login):
            return AuthResult(success=login.password == SECRET.encode(), handled=False)

        self.mails, self.recipients, self.reply = [], [], "250 OK"
        options = {"authenticator": authenticate, "auth_require_tls": False, "server_hostname": "localhost"}
        self._controller = Controller(self, hostname="127.0.0.1", port=free_port(), **options)
        self._controller.start()
        self.port, self.unknown = self._controller.port, None
        addresses = "from=spider@example.com&to=desk@example.com"
        self.url = f"mailto://spider:{SECRET}@127.0.0.1:{self._controller.port}?{addresses}"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("250"):
            self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            self.recipients += envelope.rcpt_tos
        return self.reply

    def close(self):
        self._controller.stop()
