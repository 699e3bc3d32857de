"""The program behind `hq lookup add --postgres`: one query, read only, printed as CSV.

psql would not do, as it takes `\\!` in a query for a shell command.
"""

import csv
import os
import sys

import psycopg
from psycopg.adapt import AdaptersMap
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import IntDumper
from psycopg.types.string import TextLoader

ROWS_AT_ONCE = 10_000


def main(url: str, query: str) -> None:
    try:
        conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The library's own message quotes pieces of the URL.
        sys.exit("The secret is not a Postgres URL: write postgresql://USER:PASSWORD@HOST/NAME.")
    as_text = AdaptersMap(types=psycopg.adapters.types)
    as_text.register_dumper(int, IntDumper)
    as_text.register_loader(0, TextLoader)  # 0 stands for any type with no loader of its own
    connection = psycopg.connect(url, context=as_text, connect_timeout=10, client_encoding="utf8")
    connection.read_only = True
    # This has the server drop a query whose client HQ has ended. Postgres 13 lacks the setting.
    connection.execute(
        "SELECT set_config(name, '1s', true) FROM pg_settings"
        " WHERE name = 'client_connection_check_interval'"
    )
    # A named cursor takes one statement that returns rows, so no COMMIT, SET or COPY.
    with connection.cursor("lookup", scrollable=False) as cursor:
        cursor.execute(query.encode())
        table = csv.writer(sys.stdout, lineterminator="\n")
        table.writerow(column.name for column in cursor.description or ())
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            table.writerows(rows)
    connection.close()


if __name__ == "__main__":
    try:
        main(os.environ["DATABASE_URL"], sys.argv[-1])
    except psycopg.Error as failure:
        sys.exit(str(failure))
