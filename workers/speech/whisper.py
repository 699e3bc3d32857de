"""`python -m workers.speech.whisper MODEL AUDIO` prints a transcript. It needs the voice extra."""

import fcntl
import hashlib
import sys
import tempfile
from pathlib import Path

import platformdirs
from faster_whisper import WhisperModel
from huggingface_hub import snapshot_download

from workers.speech.weights import convert

FILES = ["model.safetensors", "model.bin", "*config.json", "tokenizer.json", "vocabulary.*"]


def model_folder(model: str) -> Path:
    """`model` is a folder or a name on Hugging Face, in its own format or CTranslate2's."""
    cache = platformdirs.user_cache_path("hq", ensure_exists=True)
    converted = cache / f"whisper-{hashlib.sha256(model.encode()).hexdigest()[:12]}"
    with (cache / "whisper.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if converted.exists():
            return converted
        source = Path(model).expanduser()
        if not source.is_dir():
            source = Path(snapshot_download(model, allow_patterns=FILES))
        if (source / "model.bin").exists():
            return source
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            convert(source, Path(scratch, "model"))
            return Path(scratch, "model").rename(converted)


def transcribe(model: str, audio: str) -> str:
    whisper = WhisperModel(str(model_folder(model)), device="cpu", compute_type="int8")
    # Without the voice filter, Whisper makes up words for silence.
    segments, _ = whisper.transcribe(audio, vad_filter=True)
    return "".join(segment.text for segment in segments).strip()


if __name__ == "__main__":
    sys.stdout.buffer.write(transcribe(*sys.argv[1:]).encode())
