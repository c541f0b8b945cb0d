"""A table `t` in each real database. The two servers are those that tools/with-databases starts."""

import os
import sqlite3
from urllib.parse import urlparse

import duckdb
import psycopg
import pymysql
import pytest
from sqlglot import exp

ERRORS = (sqlite3.Error, duckdb.Error, psycopg.Error, pymysql.Error)
_SERVERS = {"postgres": "MINTREE_POSTGRES", "mysql": "MINTREE_MARIADB"}


def _connect(dialect):
    if dialect == "sqlite":
        return sqlite3.connect(":memory:")
    if dialect == "duckdb":
        return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    if not (url := os.environ.get(_SERVERS[dialect])):
        pytest.skip("needs a database server: run the tests with tools/with-databases")
    if dialect == "postgres":
        return psycopg.connect(url, autocommit=True)
    url = urlparse(url)
    return pymysql.connect(
        host=url.hostname, port=url.port, user=url.username, password=url.password, database=url.path[1:]
    )


class Database:
    def __init__(self, dialect):
        self.dialect, self.connection = dialect, _connect(dialect)
        self.cursor = self.connection.cursor()

    def close(self):
        self.connection.close()

    def set_zone(self, hours):
        if self.dialect == "mysql":
            self.cursor.execute(f"SET time_zone = '{hours:+03}:00'")
        elif self.dialect != "sqlite":
            self.cursor.execute(f"SET timezone = 'Etc/GMT{-hours:+}'")

    def fill(self, types, rows):
        """`types` has the SQL type of each column. The table is temporary, so tests can run side by side."""
        names = [exp.to_identifier(name, quoted=True).sql(self.dialect) for name in types]
        columns = ", ".join(f"{name} {kind}" for name, kind in zip(names, types.values(), strict=True))
        self.cursor.execute("DROP TABLE IF EXISTS t")
        self.cursor.execute(f"CREATE TEMPORARY TABLE t (place INTEGER, {columns})")
        marks = ", ".join(["%s" if self.dialect in _SERVERS else "?"] * (len(names) + 1))
        values = ", ".join([f"({marks})"] * len(rows))
        cells = [cell for place, row in enumerate(rows) for cell in (place, *row)]
        self.cursor.execute(f"INSERT INTO t VALUES {values}", cells)

    def select(self, expression):
        self.cursor.execute(f"SELECT {expression} FROM t ORDER BY place")
        return [value for (value,) in self.cursor.fetchall()]

    def classes(self, tree, kind, cells):
        """The classes for a table with only the tree's first column."""
        self.fill({tree.features[0].column: kind}, [[cell] for cell in cells])
        return self.select(tree.to_sql(self.dialect))
