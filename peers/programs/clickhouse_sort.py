"""ClickHouse, in process through chdb.

The files reach it as descriptors, because file() would take a name for a glob.
"""

import os

import chdb

job = os.environ

spill_at = int(job["MEMORY"]) // 2
settings: dict[str, int | str] = {
    "max_threads": int(job["WORKERS"]),
    "max_parsing_threads": int(job["WORKERS"]),
    "max_bytes_before_external_sort": spill_at,
    "max_bytes_before_external_group_by": spill_at,
    "max_bytes_ratio_before_external_sort": 0,
    "min_external_sort_block_bytes": spill_at // 8,
    "storage_file_read_method": "'pread'",  # as fast as mmap, in less memory
    "input_format_tsv_detect_header": 0,
    "input_format_null_as_default": 0,  # the id \N is an id like any other
    "engine_file_truncate_on_insert": 1,
}
key = "k String" if job["KEY_TYPE"] == "text" else "k Int64"
columns = f"{key}, v String" if job["KEY"] == "1" else f"v String, {key}"
order = "ORDER BY k DESC" if job["REVERSE"] else "ORDER BY k"

with open(job["IN"], "rb") as source, open(job["OUT"], "wb") as sink:
    rows = f"file('/dev/fd/{source.fileno()}', 'TSVRaw', '{columns}')"
    if job["REDUCE"] == "count":
        query = f"SELECT k, count() FROM {rows} GROUP BY k {order}"
    elif job["TIES"] == "any":
        query = f"SELECT k, v FROM {rows} {order}"
    else:
        # Blocks are numbered in input order only while they form one stream.
        settings["parallelize_output_from_storages"] = 0
        query = f"SELECT k, v FROM {rows} {order}, rowNumberInAllBlocks()"
    if job["LIMIT"]:
        query += f" LIMIT {int(job['LIMIT'])}"
    chdb.query(  # type: ignore[no-untyped-call, unused-ignore]
        f"INSERT INTO FUNCTION file('/dev/fd/{sink.fileno()}', 'TSVRaw') {query} SETTINGS "
        + ", ".join(f"{name} = {value}" for name, value in settings.items())
    )
