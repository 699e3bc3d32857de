"""A Bot API server on loopback, with the limits and refusals that the reference describes."""

import asyncio
import itertools
import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

TOKEN = "7000:dummy-bot-token"
OWNER = 501
ME = {"id": 7000, "is_bot": True, "first_name": "HQ", "username": "hq_test_bot"}
JSON_FIELDS = (
    "reply_markup", "entities", "caption_entities", "reply_parameters", "commands", "menu_button",
)  # fmt: skip


class ApiError(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


@dataclass
class Sent:
    """One of the bot's messages, as the owner now sees it."""

    id: int
    text: str
    buttons: dict
    method: str
    fields: dict
    file_name: str | None = None
    content: bytes | None = None
    edits: int = 0
    at: float = field(default_factory=time.monotonic)

    @property
    def loud(self):
        return self.fields.get("disable_notification") != "true"


class Telegram:
    def __init__(self):
        self.sent = []
        self.calls = []  # (method, fields)
        self.receipts = {}  # the owner's message id -> when it got its reaction
        self.toasts = []
        self.files = {}
        self.update_id = 100
        self.unconfirmed = []
        self.language = "en"
        self.refuses = lambda method, fields: None  # may return an ApiError
        self._failures = defaultdict(deque)
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._news = asyncio.Event()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.url = self._run(self._start())

    def close(self):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    # The owner's side

    def message(self, text=None, user=OWNER, **fields):
        sender = {"id": user, "is_bot": False, "first_name": "Ann", "language_code": self.language}
        return {
            "message_id": next(self._numbers),
            "date": int(time.time()),
            "from": sender,
            "chat": {"id": user, "type": "private"},
            **({} if text is None else {"text": text}),
            **fields,
        }

    def say(self, text=None, **fields):
        """`reply_to` takes a `Sent`, or what an earlier `say` returned."""
        if earlier := fields.pop("reply_to", None):
            is_bots = isinstance(earlier, Sent)
            fields["reply_to_message"] = self._as_message(earlier) if is_bots else earlier
        self.deliver(message=(message := self.message(text, **fields)))
        return message

    def edit(self, message, **fields):
        self.deliver(edited_message=message | fields | {"edit_date": int(time.time())})

    def tap(self, sent, label, user=OWNER):
        query = {
            "id": str(next(self._numbers)),
            "from": self.message(user=user)["from"],
            "message": self._as_message(sent),
            "chat_instance": "0",
            "data": sent.buttons[label],
        }
        self.deliver(callback_query=query)

    def upload(self, content, **fields):
        file_id = f"file{next(self._numbers)}"
        self.files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content), **fields}

    def deliver(self, **update):
        with self._lock:
            self.update_id += 1
            self.unconfirmed.append({"update_id": self.update_id, **update})
        self._loop.call_soon_threadsafe(self._news.set)

    def fail(self, method, code, description="It failed", times=1, **parameters):
        self._failures[method].extend([ApiError(code, description, **parameters)] * times)

    # The bot's side

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=60 * 2**20)
        app.router.add_route("*", "/bot{token}/{method}", self._serve)
        app.router.add_get(f"/file/bot{TOKEN}/{{file}}", self._serve_file)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _serve_file(self, request):
        return web.Response(body=self.files[request.match_info["file"]])

    async def _serve(self, request):
        method, fields = request.match_info["method"], dict(await request.post())
        fields |= {name: json.loads(fields[name]) for name in JSON_FIELDS if name in fields}
        try:
            if request.match_info["token"] != TOKEN:
                raise ApiError(401, "Unauthorized")
            self.calls.append((method, fields))
            if self._failures[method]:
                raise self._failures[method].popleft()
            if refusal := self.refuses(method, fields):
                raise refusal
            is_poll = method == "getUpdates"
            result = await self._poll(fields) if is_poll else self._answer(method, fields)
        except ApiError as error:
            return web.json_response(error.body, status=error.body["error_code"])
        return web.json_response({"ok": True, "result": result})

    async def _poll(self, fields):
        self._news.clear()
        with self._lock:
            offset = int(fields.get("offset", 0))
            self.unconfirmed = [each for each in self.unconfirmed if each["update_id"] >= offset]
        if not self.unconfirmed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), int(fields.get("timeout", 0)))
        return self.unconfirmed[:100]

    def _answer(self, method, fields):
        match method:
            case "getMe":
                return ME
            case "getFile":
                if fields["file_id"] not in self.files:
                    raise ApiError(400, "Bad Request: invalid file_id")
                return {"file_id": fields["file_id"], "file_path": fields["file_id"]}
            case "sendMessage" | "sendDocument" | "sendPhoto":
                return self._as_message(self._add(method, fields))
            case "editMessageText" | "editMessageCaption":
                return self._as_message(self._change(fields))
            case "setMessageReaction":
                self.receipts[int(fields["message_id"])] = time.monotonic()
            case "answerCallbackQuery":
                self.toasts.append(fields.get("text", ""))
            case "createForumTopic":
                return {"message_thread_id": next(self._numbers), "name": fields["name"]}
        return True

    def _add(self, method, fields):
        sent = Sent(next(self._numbers), *_content(fields), method, fields)
        if reference := fields.get("document") or fields.get("photo"):
            upload = fields[reference.removeprefix("attach://")]
            sent.file_name, sent.content = upload.filename, upload.file.read()
            if not sent.content:
                raise ApiError(400, "Bad Request: file must be non-empty")
        self.sent.append(sent)
        return sent

    def _change(self, fields):
        for sent in self.sent:
            if sent.id == int(fields["message_id"]):
                if _content(fields) == (sent.text, sent.buttons):
                    raise ApiError(400, "Bad Request: message is not modified")
                sent.text, sent.buttons = _content(fields)
                sent.edits += 1
                return sent
        raise ApiError(400, "Bad Request: message to edit not found")

    def _as_message(self, sent):
        message = self.message(sent.text) | {"message_id": sent.id, "from": ME}
        if topic := sent.fields.get("message_thread_id"):
            message |= {"message_thread_id": int(topic), "is_topic_message": True}
        return message


def _content(fields):
    text, limit = (fields["text"], 4096) if "text" in fields else (fields.get("caption", ""), 1024)
    if len(text.encode("utf-16-le")) > 2 * limit:
        raise ApiError(400, "Bad Request: message is too long")
    if "text" in fields and not text.strip():
        raise ApiError(400, "Bad Request: message text is empty")
    rows = fields.get("reply_markup", {}).get("inline_keyboard", [])
    buttons = {
        key["text"]: key["callback_data"] for row in rows for key in row if "web_app" not in key
    }
    if any(len(data.encode()) > 64 for data in buttons.values()):
        raise ApiError(400, "Bad Request: BUTTON_DATA_INVALID")
    return text, buttons
