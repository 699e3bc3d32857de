"""The Bot API, through aiogram, with its results left as JSON."""

import re
import ssl
from typing import Any
from urllib.parse import urlsplit

from aiogram import Bot
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.exceptions import (
    AiogramError,
    TelegramNotFound,
    TelegramUnauthorizedError,
)
from aiogram.methods import GetMe, Response, TelegramMethod
from aiogram.utils.token import TokenValidationError
from aiohttp import ClientSession, TCPConnector

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.plain_text import one_line
from hq_core.base.proxy import proxy_for
from hq_core.base.settings import Settings

Json = dict[str, Any]

CALL_SECONDS = 20
WRONG_TOKEN = (
    "Telegram does not accept the bot token: "
    "copy it again from @BotFather, and give it as HQ_TELEGRAM_TOKEN."
)


class _AnyMethod(TelegramMethod[Any]):
    __returning__ = object
    __api_method__ = "any"


class _RawSession(AiohttpSession):
    def __init__(self, address: str) -> None:
        super().__init__(api=TelegramAPIServer.from_base(address))
        url = urlsplit(address)
        self.way_out = proxy_for(url.scheme, url.hostname or "", url.port)

    async def create_session(self) -> ClientSession:
        """aiogram's own session ignores the proxy variables, and a proxy's certificate."""
        if self._session is None or self._session.closed:
            trusted: ssl.SSLContext = self._connector_init["ssl"]
            trusted.load_default_certs()
            self._session = ClientSession(
                connector=TCPConnector(**self._connector_init),
                proxy=self.way_out.geturl() if self.way_out else None,
            )
        return self._session

    def check_response(
        self, bot: Bot, method: TelegramMethod[Any], status_code: int, content: str
    ) -> Response[Any]:
        """Keeps the reply as JSON.

        In aiogram's types one unknown block fails a batch, and nested styles take seconds.
        """
        return super().check_response(bot, _AnyMethod(), status_code, content)


class Api:
    def __init__(self, settings: Settings) -> None:
        self._address = settings.telegram_api
        session = _RawSession(self._address)
        self._by_proxy = session.way_out is not None
        try:
            self.bot = Bot(settings.telegram_token.get_secret_value(), session)
        except TokenValidationError:
            raise Refused(WRONG_TOKEN) from None

    async def call(self, method: TelegramMethod[Any], seconds: int = CALL_SECONDS) -> Any:
        return await self.bot(method, request_timeout=seconds)

    async def check_token(self) -> None:
        try:
            await self.call(GetMe())
        except (TelegramUnauthorizedError, TelegramNotFound):
            raise Refused(WRONG_TOKEN) from None
        except AiogramError as failure:
            raise Unavailable(
                f"Cannot reach {self._address} ({self.cause(failure)}): "
                f"check {'the proxy' if self._by_proxy else 'the network'}, and HQ_TELEGRAM_API."
            ) from None

    def cause(self, failure: BaseException) -> str:
        """An error's text without secrets.

        The failed address can hold the token, or a proxy's password.
        """
        said = str(getattr(failure, "message", "") or failure) or type(failure).__name__
        said = re.sub(r"(?<=://)[^\s/]*@", "", said)
        return one_line(said.replace(self.bot.token.partition(":")[2], "***"))
