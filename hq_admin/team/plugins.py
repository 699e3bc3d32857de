"""Installing a plugin. Files are read and stored before the write lock is taken."""

import hashlib
import shutil

from hq_admin.connect import database
from hq_core.base.settings import load_settings
from hq_core.model.skills import Plugin
from hq_core.rules.skills.library import require_same_source, store_files
from hq_core.rules.skills.plugin_files import read_plugin
from hq_core.rules.skills.plugins import put_plugin
from workers.skills.sources import Source, opened

PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"


def add_plugin(location: str, path: str, *, replace: bool) -> list[str]:
    with opened(location, path) as source:
        return _install_plugin(source, replace=replace)


def _install_plugin(source: Source, *, replace: bool) -> list[str]:
    found = read_plugin(source.folder, load_settings())
    # A server may be a script among the plugin's files, which must then outlast a git clone.
    copy = load_settings().home / "plugins" / found.name
    needs_files = any(PLUGIN_ROOT in each.references for each in found.servers.values())
    found.servers = {
        name: each.mapped(lambda text: text.replace(f"${{{PLUGIN_ROOT}}}", str(copy)))
        for name, each in found.servers.items()
    }
    digest = hashlib.sha256(
        repr((found.briefs, [s.digest for s in found.skills.values()])).encode()
    )
    pin = source.commit or f"sha256:{digest.hexdigest()[:16]}"
    with database() as (settings, db):
        with db.write_unlocked() as tx:
            files = {name: store_files(tx, skill) for name, skill in found.skills.items()}
        with db.write() as tx:
            if not replace and (known := tx.get(Plugin, found.name)):
                require_same_source(f"The plugin {found.name}", known.source, source.address)
            left_out = put_plugin(tx, settings, found, files, source.address, pin)
    if needs_files and copy.resolve() != source.folder.resolve():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(source.folder, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    return [
        f"{found.name} is installed, at {pin[:19]}. Switch it on: hq plugin on {found.name}",
        f"Roles: {', '.join(found.briefs) or 'none'}",
        f"Skills: {', '.join(f'{found.name}:{name}' for name in found.skills) or 'none'}",
        *(
            f"It offers the MCP server {name}: {each.offered}\n"
            f"  Nothing runs until you add it: hq mcp add --plugin {found.name} --only {name}"
            for name, each in found.servers.items()
        ),
        *(f"Left out: {what}" for what in left_out),
    ]
