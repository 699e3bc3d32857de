"""aiogram builds a validator for each of its types on import, though the bot uses a dozen.

That is most of its import time and memory. Here each is built on first use instead.
"""

import sys
from typing import Any

from pydantic import BaseModel


def import_aiogram() -> None:
    if "aiogram" in sys.modules:
        return
    own, names = vars(BaseModel)["model_rebuild"], dict[str, Any]()

    def postpone(cls: type[BaseModel], /, **options: Any) -> Any:
        if "_types_namespace" not in options:
            return own.__func__(cls, **options)
        names.update(options["_types_namespace"])
        return None

    def build(cls: type[BaseModel], /, **options: Any) -> Any:
        return own.__func__(cls, **options | {"_types_namespace": names})

    BaseModel.model_rebuild = classmethod(postpone)  # type: ignore[assignment,method-assign]
    try:
        from aiogram.client.context_controller import BotContextController
    finally:
        BaseModel.model_rebuild = own  # type: ignore[method-assign]
    BotContextController.model_rebuild = classmethod(build)  # type: ignore[assignment,method-assign]
