"""Schema 0001 stored each snapshot as one git bundle."""

from alembic import command
from alembic.config import Config
from sqlalchemy import text

from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Database
from hq_core.base.storage.migrate import FOLDER, migrate
from hq_core.model.delivery import Snapshot
from hq_core.records.delivery.snapshots import work_of
from tests.git.shop import FIX, Shop, inside

OLD_ROW = text(
    "INSERT INTO snapshots (task_id, author, base, head, tip, bundle, at)"
    " VALUES (1, 'coder-1', :base, :tip, :tip, :bundle, now())"
)


def test_a_bundle_of_the_first_schema_opens_and_is_built_on(databases, tmp_path):
    shop = Shop(tmp_path)
    base = shop.mirror.fetch()
    tip = shop.sh(f"git switch -qc work; {FIX}; git rev-parse HEAD")
    large = shop.sh("git mktree </dev/null")
    shop.sh(f"git update-ref refs/large-files {large}")
    shop.sh("git bundle create -q ../bundle work refs/large-files ^main; git switch -q main")
    db = Database(databases.fresh("template0"))
    with db.write() as tx:
        config = Config(attributes={"connection": tx.connection()})
        config.set_main_option("script_location", str(FOLDER))
        command.upgrade(config, "0001")
        tx.execute(text("ALTER TABLE snapshots DROP CONSTRAINT snapshots_task_id_reference"))
        for commit, bundle in ((tip, (tmp_path / "bundle").read_bytes()), (base, b"")):
            tx.execute(OLD_ROW, {"base": base, "tip": commit, "bundle": store_blob(tx, bundle)})

    migrate(db)

    with db.read() as tx:
        work, nothing = (work_of(tx, tx.get_one(Snapshot, number)) for number in (1, 2))
    assert (work.refs, nothing.refs, nothing.packs) == ({"refs/large-files": large}, {}, ())
    clone = shop.clone(work)
    assert inside(clone, "cat pay.conf; touch new") == "accepted"
    later = clone.snapshot("More")
    assert later.packs[0] == work.packs[0]
    assert shop.changed(later) == ["new", "pay.conf"]
    db.engine.dispose()
