"""Fetching attachments. The bot does it, as a file's address holds the token."""

import asyncio

from aiogram.exceptions import AiogramError, TelegramBadRequest, TelegramRetryAfter
from aiogram.methods import GetFile
from aiohttp import ClientError
from sqlalchemy import select
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_chain, wait_fixed
from tenacity.wait import wait_exception

from bot.door import Door
from bot.telegram.local_files import TOO_BIG, NoFile, read_local_file
from bot.wakeups import Wakeup
from hq_core.base.limits import ATTACHMENT_BYTES
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Attachment, Fetch
from hq_core.records.chat.language import phrase
from hq_core.rules.inbox.attachments import record_download, record_download_failure

AT_ONCE = 4
PAUSES = (0.5, 2, 10, 30)
DOWNLOAD_SECONDS = 120
NETWORK_FAILURES = (AiogramError, ClientError, TimeoutError)


def _asked_wait(flood: BaseException) -> float:
    assert isinstance(flood, TelegramRetryAfter)
    return flood.retry_after


class Downloads:
    def __init__(self, door: Door) -> None:
        self._door, self.bell = door, Wakeup()

    async def step(self) -> None:
        await self._door.caught_up.wait()
        waiting = await self._door.read(_waiting)
        if not waiting:
            await self.bell.wait(60)
        for outcome in await asyncio.gather(*map(self._take, waiting), return_exceptions=True):
            if outcome is not None:
                raise outcome

    async def _take(self, attachment: Attachment) -> None:
        door = self._door
        fetched = await self._fetch(attachment)
        if isinstance(fetched, bytes):
            await door.write(
                record_download, attachment.id, await door.write_unlocked(store_blob, fetched)
            )
        else:
            await door.write(
                record_download_failure, attachment.id, await door.read(_in_words, fetched)
            )

    async def _fetch(self, attachment: Attachment) -> bytes | NoFile | str:
        """The content, or why there is none. Text is Telegram's own reason."""
        if (attachment.size or 0) > ATTACHMENT_BYTES:
            return TOO_BIG
        try:
            return await self._download(attachment.file_id)
        except NETWORK_FAILURES as failure:
            return self._door.api.cause(failure)

    @retry(
        retry=retry_if_exception_type(NETWORK_FAILURES),
        wait=wait_chain(*map(wait_fixed, PAUSES)),
        stop=stop_after_attempt(len(PAUSES) + 1),
        reraise=True,
    )
    # A wait that Telegram asks for uses up no try.
    @retry(retry=retry_if_exception_type(TelegramRetryAfter), wait=wait_exception(_asked_wait))
    async def _download(self, file_id: str) -> bytes | NoFile | str:
        api = self._door.api
        try:
            path = (await api.call(GetFile(file_id=file_id))).get("file_path")
        except TelegramBadRequest as refusal:
            return TOO_BIG if "too big" in refusal.message else refusal.message
        if path and path.startswith("/"):
            folder = self._door.settings.telegram_files
            return await asyncio.to_thread(read_local_file, folder, path)
        content = path and await api.bot.download_file(path, timeout=DOWNLOAD_SECONDS)
        return content.read() if content else "Telegram has no such file"


def _in_words(tx: Tx, reason: NoFile | str) -> str:
    return phrase(tx, reason.key, cause=reason.cause) if isinstance(reason, NoFile) else reason


def _waiting(tx: Tx) -> list[Attachment]:
    waiting = select(Attachment).filter_by(stage=Fetch.DOWNLOADING)
    return list(tx.scalars(waiting.order_by(Attachment.id).limit(AT_ONCE)))
