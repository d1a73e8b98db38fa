"""DuckDB's own command, on a CSV table."""

import os
import sys

import table as t


def query(whole: str, digits: int) -> str:
    known = {"int": whole, "date": "DATE", "instant": "VARCHAR", "text": "VARCHAR"}
    schema = {c: known.get(k, f"DECIMAL({digits}, {k})") for c, k in t.types.items()}
    rows = f"""read_csv('/dev/fd/3', auto_detect = false, header = true, delim = ',',
        quote = '"', escape = '"', columns = {schema}, buffer_size = 4000000)"""
    load, order = "SET preserve_insertion_order = false;", t.sql_order("r.")
    if t.stable:
        # A table loads in parallel, where row_number() would take one thread.
        columns = ", ".join(dict.fromkeys(t.group + t.output))
        load = f"CREATE TABLE loaded AS SELECT {columns} FROM {rows};"
        rows, order = "loaded", order + ", r.rowid"
    trimmed = "rtrim(rtrim(result::VARCHAR, '0'), '.')" if t.sums_decimals else "result"
    names = {c: '"' + title.replace('"', '""') + '"' for c, title in t.titles.items()}
    output = ", ".join(
        f"{trimmed if c == 'result' else c} AS {names[c]}" for c in t.output
    )
    select = f"SELECT {output} FROM {t.sql_reduce(rows)} r"
    if t.limit is not None and t.per:
        select += f" QUALIFY row_number() OVER (PARTITION BY r.{t.per[0]} ORDER BY {order}) <= {t.limit}"
    select += f" ORDER BY {order}"
    if t.limit is not None and not t.per:
        select += f" LIMIT {t.limit}"
    quoting = "" if t.writes_csv else ", quote '', escape ''"
    return f"""
        SET threads = {t.job["WORKERS"]};
        SET memory_limit = '{t.job["MEMORY"]}B';
        SET temp_directory = getenv('TMPDIR') || '/duckdb-{os.getpid()}';
        {load}
        COPY ({select}) TO '/dev/stdout' (FORMAT csv, header {t.writes_header}, delim '{t.separator}'{quoting})"""


# Narrow numbers sort faster. A wider one fails the first try.
for sql in query("INTEGER", 9), query("BIGINT", 18):
    command = '"$PROGRAM" -no-init -no-agent -bail -c "$0" 3<"$IN" >"$OUT"'
    if os.spawnvp(os.P_WAIT, "sh", ["sh", "-c", command, sql]) == 0:
        sys.exit(0)
sys.exit(1)
