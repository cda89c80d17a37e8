"""Content kept by its hash. It lives in the database, so every machine reaches it and one backup holds it."""

import hashlib
from collections.abc import Callable

from sqlalchemy import select

from store.query import Query, ours, p
from store.tables.common import blobs
from store.tx import Tx

_DATA = Query(select(blobs.c.data).where(ours(blobs), blobs.c.hash == p("hash")), bytes)
_HAS = Query(select(blobs.c.hash).where(ours(blobs), blobs.c.hash == p("hash")), str)


def put(tx: Tx, data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    tx.insert_new(blobs, hash=digest, data=data)
    return digest


def put_once(tx: Tx, recipe: str, make: Callable[[], bytes]) -> str:
    """For what is slow to make. It is kept by the hash of `recipe`, which must say all that it is made from."""
    digest = "made" + hashlib.sha256(recipe.encode()).hexdigest()[4:]
    if tx.first(_HAS, hash=digest) is None:
        tx.insert_new(blobs, hash=digest, data=make())
    return digest


def get(tx: Tx, digest: str) -> bytes:
    return tx.one(_DATA, hash=digest)


def find(tx: Tx, digest: str) -> bytes | None:
    """For a hash that someone typed."""
    return tx.first(_DATA, hash=digest) if digest.isalnum() else None


def remove(tx: Tx, digest: str) -> None:
    """Only for a caller that knows that nothing else refers to it."""
    tx.delete(blobs, hash=digest)
