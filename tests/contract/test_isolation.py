"""HQ uses nothing that the vendors' clients would find by themselves, and calls nobody else."""

import json
import re
from contextlib import ExitStack, closing

from tests.standins.model import KEY, hq, specify
from tests.standins.provider import KINDS, Provider

# Each of HQ's processes notes where it connects and which decoy it opens. Only loopback is let by.
WATCH = """
import os, sys

def watch(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host, port = arguments[1][:2]
    elif event == "socket.getaddrinfo":
        host, port = arguments[:2]
    elif event == "open" and "decoy" in str(arguments[0]):
        host, port = "file", arguments[0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if host == "0.0.0.0":  # the dashboard's server works out its default, and does not use it
        return
    with open(os.environ["CONTACTS"], "a") as contacts:
        print(host, port, file=contacts)
    if host != "127.0.0.1":
        raise PermissionError(host)

sys.addaudithook(watch)
"""
SECRETS = """ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_WORKSPACE_ID ANTHROPIC_PROFILE
    OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID GOOGLE_API_KEY GEMINI_API_KEY
    GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_GENAI_API_VERSION OPENROUTER_API_KEY
    PYDANTIC_AI_GATEWAY_API_KEY LOGFIRE_TOKEN"""
ADDRESSES = """ANTHROPIC_BASE_URL OPENAI_BASE_URL GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL
    GCE_METADATA_HOST PYDANTIC_AI_GATEWAY_BASE_URL OTEL_EXPORTER_OTLP_ENDPOINT"""


def lay_decoys(home, url):
    """Returns the variables."""
    files = {
        ".config/anthropic/active_config": "decoy",
        ".config/anthropic/configs/decoy.json": json.dumps({"base_url": url}),
        ".config/anthropic/credentials/decoy.json": json.dumps({"access_token": "decoy"}),
        "decoy-google.json": json.dumps({"type": "authorized_user", "token_uri": url}),
        ".netrc": "default login decoy password decoy",
    }
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content)
    return {
        **dict.fromkeys(SECRETS.split(), "decoy"),
        **dict.fromkeys(ADDRESSES.split(), url),
        **dict.fromkeys(("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"), "x-decoy: decoy"),
        "GOOGLE_APPLICATION_CREDENTIALS": str(home / "decoy-google.json"),
        "GOOGLE_GENAI_USE_VERTEXAI": "true",
    }


def test_only_the_providers_are_contacted_and_only_with_their_own_keys(world):
    roles = dict(zip(KINDS, ("producer", "coder", "writer", "researcher"), strict=True))

    def producer(talk):
        parts = specify("T1", surface=None).arguments
        del parts["task"]
        if talk.items == [("T1", "inbox")]:
            made = [hq("create_task", **parts | {"role": roles[kind]}) for kind in KINDS[1:]]
            yield [*made, hq("answer", task="T1", text="Under way.")]
        yield from ()

    def role(talk):
        yield hq("submit", task=talk.task, summary="Done.")

    contacts, hooks = world.folder / "contacts", world.folder / "hooks"
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(WATCH)
    with ExitStack() as stack:
        decoy = stack.enter_context(closing(Provider("messages")))
        providers = []
        for kind in KINDS:
            # A client with no key of its own is the keenest to look for one.
            key = "" if kind == "chat" else f"{KEY}-{kind}"
            providers.append(provider := stack.enter_context(closing(Provider(kind, key, kind))))
            provider.producer, provider.role = producer, role
            world.env |= provider.env
            world.hq("price", "set", provider.model, "--input", "1", "--output", "1")
            world.hq("role", "set", roles[kind], "--model", provider.model)
        world.env |= lay_decoys(world.folder, decoy.url)
        world.env |= {"PYTHONPATH": str(hooks), "CONTACTS": str(contacts)}
        world.up()
        world.chat.say("three things, please")
        world.wait(lambda: all(each.conversations for each in providers) or decoy.headers)
        world.stop()

    assert decoy.headers == []
    for provider in providers:
        assert provider.violations == []
        assert re.findall(".{60}decoy", json.dumps([provider.headers, provider.bodies])) == []
        others = [each.key for each in providers if each.key and each is not provider]
        assert not any(key in json.dumps(provider.headers) for key in others)
    ports = {server.url.rpartition(":")[2] for server in (*providers, world.chat)}
    own = {str(world.port)}
    seen = set(contacts.read_text().splitlines()) - {f"127.0.0.1 {port}" for port in own}
    assert seen == {f"127.0.0.1 {port}" for port in ports}
