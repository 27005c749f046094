"""The identities that tie a database to its stored files and its secret key."""

import hashlib

from sqlite_utils import Database


def add_access_control(database: Database) -> None:
    # An older copy of the database assigns a user id again, so `id` does not identify the owner of a file.
    database.execute("alter table users add column uid text not null default ''")
    # Derived from the salted password hash, so that two copies of one database migrate to the same `uid`.
    for user_id, password_hash in database.execute("select id, password_hash from users").fetchall():
        uid = hashlib.sha256(f"{user_id} {password_hash}".encode()).hexdigest()[:32]
        database.execute("update users set uid = ? where id = ?", [uid, user_id])
    # Like `_sqlite_migrations`, it describes the database itself and holds no user's data.
    database.execute("""create table _secret_key (
        id integer primary key check (id = 1),
        fingerprint text not null
    )""")
