"""ClickHouse, in process through chdb.

The files reach it as descriptors, because file() would take a name for a glob.
"""

import os

import chdb

spill_at = int(os.environ["MEMORY"]) // 2
settings: dict[str, int | str] = {
    "max_threads": int(os.environ["WORKERS"]),
    "max_parsing_threads": int(os.environ["WORKERS"]),
    "max_bytes_before_external_sort": spill_at,
    "max_bytes_before_external_group_by": spill_at,
    "max_bytes_ratio_before_external_sort": 0,
    "min_external_sort_block_bytes": spill_at // 8,
    "storage_file_read_method": "'pread'",  # as fast as mmap, in less memory
}


def input_order() -> str:
    """Return the last key of a stable sort."""
    # Blocks are numbered in input order only while they form one stream.
    settings["parallelize_output_from_storages"] = 0
    return "rowNumberInAllBlocks()"


def insert(descriptor: int, output_format: str, query: str) -> None:
    chdb.query(  # type: ignore[no-untyped-call, unused-ignore]
        f"INSERT INTO FUNCTION file('/dev/fd/{descriptor}', '{output_format}') {query} SETTINGS "
        + ", ".join(f"{name} = {value}" for name, value in settings.items())
    )
