"""Voice and previews, through their jobs."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hq_core.model.inbox import Attachment, Fetch
from tests.host.processes import until
from tests.standins.model import bash, hq
from workers.base.job_context import JobContext
from workers.jobs import media


def transcribe(bot, **settings):
    scene = bot.scene
    until(lambda: bot.count(Attachment, Attachment.stage == Fetch.TRANSCRIBING))
    assert scene.tact() == (None, []), "the producer waits for the transcript"
    settings = type(scene.settings)(home=scene.settings.home, **settings)
    media.run(JobContext(scene.db, settings, scene.claim("media"), settings.home))
    assert scene.tact()[1] == ["T1"]


@pytest.fixture
def service():
    class Transcriptions(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            asked = self.path, self.headers["authorization"], b"the audio" in body
            is_right = asked == ("/v1/audio/transcriptions", "Bearer dummy", True)
            self.send_response(200 if is_right else 401)
            self.end_headers()
            self.wfile.write(b'{"text": "carts fail"}')

    with HTTPServer(("127.0.0.1", 0), Transcriptions) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def test_real_speech_is_transcribed_by_the_local_model(bot, chat, tmp_path):
    pytest.importorskip("faster_whisper", reason="the voice extra is not installed")
    import av

    speech, note = tmp_path / "speech.wav", tmp_path / "note.ogg"
    said = "Please send the report to the customer tomorrow morning"
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", speech, said], check=True)
    with av.open(speech) as source, av.open(note, "w") as target:
        opus = target.add_stream("libopus", rate=48000, layout="mono")
        for frame in (*source.decode(audio=0), None):
            target.mux(opus.encode(frame))
    chat.say(voice=chat.upload(note.read_bytes(), duration=4))
    transcribe(bot, transcription_model="openai/whisper-tiny")
    kind, text = bot.parts()[-1]
    assert kind == "transcript" and "tomorrow morning" in text.lower()
    assert list(bot.told().files) == ["voice.ogg"]


def test_a_service_transcribes_and_a_reply_corrects(bot, chat, scene, service):
    chat.say(video_note=chat.upload(b"the audio"))
    transcribe(bot, transcription_api=service, transcription_key="dummy")
    shown = bot.repliable("carts fail")
    chat.say("cards fail", reply_to=shown)
    owners = [(part.kind, part.text) for part in bot.told().parts if part.is_owners]
    assert owners == [("transcript", "carts fail"), ("correction", "cards fail")]


def test_with_no_transcriber_the_note_is_still_filed(bot, chat, monkeypatch):
    monkeypatch.setattr("workers.speech.transcribers.find_spec", lambda name: None)
    chat.say(voice=chat.upload(b"the audio"))
    transcribe(bot)
    bot.shown("HQ_TRANSCRIPTION_API")
    assert list(bot.told().files) == ["voice.ogg"]


def test_a_photo_reaches_the_role_and_a_preview_comes_with_the_details(world):
    def coder(talk):
        yield bash("cp $(find / -name photo.jpg -not -path '/proc/*' -not -path '/usr/*') seen.txt")
        yield hq("submit", task=talk.task, summary="Copied.")

    world.model.role = coder
    preview = "mkdir out; cp seen.txt out/page.png; ln -s seen.txt link.png"
    world.open_shop("--check", "true")
    world.hq("surface", "set", "shop", "--preview", preview)
    world.chat.say(photo=[world.chat.upload(b"the pixels")], caption="use this picture")
    world.tap("Details")
    (picture,) = world.wait(lambda: [s for s in world.chat.sent if s.method == "sendPhoto"])
    assert (picture.file_name, picture.content) == ("out-page.png", b"the pixels")
    assert "photo.jpg" in world.model.tacts[0].opening
