"""An SSH key that HQ makes for one repository, and keeps in the vault."""

import hashlib
import os
import shlex
import tempfile

from hq_core.base.settings import Settings
from hq_core.base.storage.named_secrets import find_secret, keep_secret, own_transaction
from hq_core.records.delivery.addresses import deploy_key_name


def public_half(settings: Settings, location: str) -> str:
    """Makes the key, if the repository has none."""
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    if not (private := find_secret(settings, name := deploy_key_name(location))):
        form = (forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())
        private = Ed25519PrivateKey.generate().private_bytes(*form).decode()
        with own_transaction(settings) as tx:
            keep_secret(tx, settings, name, private)
    public = forms.load_ssh_private_key(private.encode(), None).public_key()
    return f"{public.public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH).decode()} hq"


def ssh_access(settings: Settings, location: str) -> dict[str, str]:
    """The variable with which git uses the key. A server's own key is trusted when first seen."""
    if not (private := find_secret(settings, deploy_key_name(location))):
        return {}
    folder = settings.home.absolute() / "ssh"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = folder / hashlib.sha256(private.encode()).hexdigest()[:16]
    if not file.exists():  # ssh reads a key only from a file, which only this user may open
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as unfinished:
            unfinished.write(private)
        os.replace(unfinished.name, file)  # noqa: PTH105
    known = f'UserKnownHostsFile="{folder}/known_hosts" ~/.ssh/known_hosts'
    options = ("IdentitiesOnly=yes", "StrictHostKeyChecking=accept-new", known)
    words = ["-i", str(file), *(word for option in options for word in ("-o", option))]
    return {"GIT_SSH_COMMAND": f"{os.environ.get('GIT_SSH_COMMAND', 'ssh')} {shlex.join(words)}"}
