"""Speech to text. `Refused` means that another try would end the same way."""

import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import httpx

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.limits import TRANSCRIPTION_SERVICE_SECONDS, WHISPER_SECONDS
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings

SERVICE_MODEL = "whisper-1"
LOCAL_MODEL = "openai/whisper-small"


def transcriber_for(settings: Settings) -> Callable[[Settings, Path], str] | None:
    if settings.transcription_api:
        return by_service
    return by_local_model if find_spec("faster_whisper") else None


def by_service(settings: Settings, audio: Path) -> str:
    key = settings.transcription_key.get_secret_value().strip()
    if not (key.isascii() and key.isprintable()):
        raise Refused("HQ_TRANSCRIPTION_KEY has a character that no key has: paste it again.")
    try:
        reply = httpx.post(
            f"{settings.transcription_api.rstrip('/')}/audio/transcriptions",
            headers={"authorization": f"Bearer {key}"} if key else {},
            data={"model": settings.transcription_model or SERVICE_MODEL},
            files={"file": (audio.name, audio.read_bytes())},
            timeout=TRANSCRIPTION_SERVICE_SECONDS,
        )
    except (httpx.HTTPError, httpx.InvalidURL) as failure:
        cause = type(failure).__name__
        raise Unavailable(f"HQ_TRANSCRIPTION_API cannot be reached ({cause}).") from None
    try:
        return str(reply.raise_for_status().json()["text"])
    except (httpx.HTTPStatusError, ValueError, LookupError, TypeError):
        said = one_line(reply.text.replace(key, "***") if key else reply.text)
        may_pass = reply.is_server_error or reply.status_code == 429
        error = Unavailable if may_pass else Refused
        raise error(f"HQ_TRANSCRIPTION_API answered {reply.status_code} ({said}).") from None


def by_local_model(settings: Settings, audio: Path) -> str:
    """Transcribes in a process of its own, so that the worker does not keep the model's memory."""
    model = settings.transcription_model or LOCAL_MODEL
    # -P: a folder named `workers` where HQ was started must not be imported.
    command = [sys.executable, "-P", "-m", "workers.speech.whisper", model, str(audio)]
    try:
        done = subprocess.run(command, capture_output=True, timeout=WHISPER_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise Refused(f"Whisper took over {WHISPER_SECONDS // 60} minutes.") from None
    if done.returncode:
        cause = one_line(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        raise Refused(f"Whisper ({model}) failed: {cause or f'exit {done.returncode}'}")
    return done.stdout.decode()
