"""ClickHouse on two tab columns."""

import os

from clickhouse_run import input_order, insert, settings

job = os.environ
settings |= {
    "input_format_tsv_detect_header": 0,
    "input_format_null_as_default": 0,  # the id \N is an id like any other
    "engine_file_truncate_on_insert": 1,
}
key = "k String" if job["KEY_TYPE"] == "text" else "k Int64"
if job["FLOAT_COUNTS"]:
    key = "k Decimal64(0)"
columns = f"{key}, v String" if job["KEY"] == "1" else f"v String, {key}"
order = "ORDER BY k DESC" if job["REVERSE"] else "ORDER BY k"

with open(job["IN"], "rb") as source, open(job["OUT"], "wb") as sink:
    rows = f"file('/dev/fd/{source.fileno()}', 'TSVRaw', '{columns}')"
    if job["REDUCE"] == "count":
        query = f"SELECT k, count() FROM {rows} GROUP BY k {order}"
    elif job["TIES"] == "any":
        query = f"SELECT k, v FROM {rows} {order}"
    else:
        query = f"SELECT k, v FROM {rows} {order}, {input_order()}"
    if job["LIMIT"]:
        query += f" LIMIT {int(job['LIMIT'])}"
    insert(sink.fileno(), "TSVRaw", query)
