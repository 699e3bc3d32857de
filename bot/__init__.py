"""The Telegram bot. It meets the rest of HQ only in Postgres."""

from bot.telegram.lazy_types import import_aiogram

import_aiogram()
