"""A loopback stand-in for Twilio's Messages and Recordings resources, with its documented replies and errors."""

import base64
import hashlib
import hmac
import json
import re
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from django.test import override_settings

from bookings.models.messages import TwilioAccount
from bookings.tenancy import scope

SMS_NUMBER = "+33600000000"
WHATSAPP_NUMBER = "+33600000009"


def signature(auth_token, url, fields):
    """X-Twilio-Signature, worked out without the SDK: HMAC-SHA1 of the URL and then the sorted fields."""
    signed = url + "".join(name + value for name, value in sorted(fields.items()))
    return base64.b64encode(hmac.digest(auth_token.encode(), signed.encode(), hashlib.sha1)).decode()


class Twilio(ThreadingHTTPServer):
    """`messages` are the forms that it accepted. Set `refusal` to (HTTP status, error code, text) to have it refuse."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tokens = {}
        self.messages = []
        self.refusal = None
        # By call, then by their own id: each one's status.
        self.recordings = {}
        self.requests = 0

    def open_account(self, business):
        sid, token = f"AC{uuid.uuid4().hex}", uuid.uuid4().hex
        self.tokens[sid] = token
        with scope(business.id):
            return TwilioAccount.objects.create(
                account_sid=sid, auth_token=token, sms_number=SMS_NUMBER, whatsapp_number=WHATSAPP_NUMBER
            )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        twilio = self.server
        twilio.requests += 1
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        sid, _, token = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode().partition(":")
        if twilio.tokens.get(sid) != token:
            self.refuse(401, 20003, "Authenticate")
        elif found := re.match(rf"/2010-04-01/Accounts/{sid}/Calls/(\w+)/Recordings(?:/(\w+))?\.json", self.path):
            self.recording(twilio.recordings.setdefault(found[1], {}), found[2], form)
        elif self.path != f"/2010-04-01/Accounts/{sid}/Messages.json":
            self.refuse(404, 20404, "The requested resource was not found")
        elif twilio.refusal:
            self.refuse(*twilio.refusal)
        elif not form.get("Body"):
            self.refuse(400, 21602, "Message body is required")
        elif len(form["Body"]) > 1600:
            self.refuse(400, 21617, "The concatenated message body exceeds the 1600 character limit")
        else:
            twilio.messages.append({**form, "AccountSid": sid, "MessageSid": (message_sid := f"SM{uuid.uuid4().hex}")})
            sent = {"to": form["To"], "from": form["From"], "body": form["Body"], "error_code": None}
            self.reply(201, {"sid": message_sid, "account_sid": sid, "status": "queued", **sent})

    do_GET = do_DELETE = do_POST

    def recording(self, recordings, sid, form):
        if self.command == "GET":
            listed = [{"sid": sid, "status": status} for sid, status in recordings.items()]
            self.reply(200, {"recordings": listed, "next_page_uri": None})
        elif self.command == "POST" and form == {"Status": "stopped"}:
            recordings[sid] = "processing"
            self.reply(200, {"sid": sid, "status": "stopped"})
        elif self.command == "DELETE" and recordings[sid] == "completed":
            del recordings[sid]
            self.send_response(204)
            self.end_headers()
        else:
            self.refuse(400, 20001, "Invalid request")

    def refuse(self, status, code, text):
        more_info = f"https://www.twilio.com/docs/errors/{code}"
        self.reply(status, {"code": code, "message": text, "more_info": more_info, "status": status})

    def reply(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def running_twilio():
    """Also points the settings at it."""
    with Twilio() as twilio, override_settings(TWILIO_API_URL=twilio.url):
        threading.Thread(target=twilio.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield twilio
        finally:
            twilio.shutdown()
