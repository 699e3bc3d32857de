"""Git packs, in pieces, so that no process holds a large one whole."""

import hashlib
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Self

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from hq_core.base.limits import KIB, MIB
from hq_core.base.storage.blobs import load_blob, store_blob
from hq_core.base.storage.database import Database, Tx, unreachable
from hq_core.base.storage.tables import Blob

PIECE_BYTES = 2 * MIB
IN_MEMORY_BYTES = 256 * KIB
# A pack is this mark, the number of its objects, the objects, and the SHA-1 of all that.
MARK = b"PACK\0\0\0\2"
HEADER_BYTES = 12
CHECKSUM_BYTES = 20


@dataclass(frozen=True)
class Pack:
    size: int
    pieces: tuple[str, ...]  # the digest of each
    read: Callable[[str], bytes] = field(compare=False, repr=False)

    @classmethod
    def copied_from(cls, source: IO[bytes], folder: Path) -> Self:
        """The copy has no name on the disk of `folder`, and lasts as long as the pack."""
        copy = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(folder))  # noqa: SIM115
        starts: dict[str, int] = {}
        pieces = []
        while piece := source.read(PIECE_BYTES):
            pieces.append(hashlib.sha256(piece).hexdigest())
            starts[pieces[-1]] = copy.tell()
            copy.write(piece)

        def read(digest: str) -> bytes:
            copy.seek(starts[digest])
            return copy.read(PIECE_BYTES)

        weakref.finalize(read, copy.close)
        return cls(copy.tell(), tuple(pieces), read)

    @classmethod
    def stored(cls, tx: Tx, entry: dict[str, Any]) -> Self:
        """A pack that is read from Postgres on first use, which is after `tx` has ended."""
        engine = tx.get_bind()

        def read(digest: str) -> bytes:
            try:
                with Tx(engine) as later:
                    return load_blob(later, digest)
            except DBAPIError as failure:
                raise unreachable(failure.orig or failure) from failure

        return cls(entry["size"], tuple(entry["pieces"]), read)

    @property
    def entry(self) -> dict[str, Any]:
        return {"size": self.size, "pieces": list(self.pieces)}

    def __iter__(self) -> Iterator[bytes]:
        for number, piece in enumerate(map(self.read, self.pieces)):
            # Schema 0001 stored bundles, in which a list of refs comes before the pack.
            is_bundle = number == 0 and piece.startswith(b"# v")
            yield piece.partition(b"\n\n")[2] if is_bundle else piece


def store_packs(tx: Tx, packs: Sequence[Pack]) -> None:
    holders = {digest: pack for pack in packs for digest in pack.pieces}
    if holders:
        stored = set(tx.scalars(select(Blob.digest).where(Blob.digest.in_(holders))))
        for digest in holders.keys() - stored:
            store_blob(tx, holders[digest].read(digest), digest)


def store_packs_ahead(db: Database, packs: Sequence[Pack]) -> None:
    """Stores packs before the write that adds their snapshot, so none holds the write lock."""
    if packs:
        with db.write_unlocked() as tx:
            store_packs(tx, packs)


def write_joined(packs: Sequence[Pack], file: IO[bytes]) -> None:
    """Fills an empty file with one pack of all their objects, and rewinds it."""
    if len(packs) == 1:
        file.writelines(packs[0])
        file.seek(0)
        return
    count = 0
    file.write(bytes(HEADER_BYTES))
    for pack in packs:
        pieces = iter(pack)
        first = next(pieces)
        count += int.from_bytes(first[len(MARK) : HEADER_BYTES])
        file.write(first[HEADER_BYTES:])
        file.writelines(pieces)
        file.truncate(file.seek(-CHECKSUM_BYTES, 1))
    file.seek(0)
    file.write(MARK + count.to_bytes(4))
    file.seek(0)
    checksum = hashlib.sha1(usedforsecurity=False)
    while piece := file.read(PIECE_BYTES):
        checksum.update(piece)
    file.write(checksum.digest())
    file.seek(0)
