"""Polars on two tab columns, as one lazy query from scan to sink."""

import os
import shutil

import polars as pl

job = os.environ


def sort_as(key_type: pl.DataType, id_type: pl.DataType) -> None:
    columns = [
        ("v", id_type),
        ("k", pl.Decimal(18, 1) if job["FLOAT_COUNTS"] else key_type),
    ]
    with open(job["IN"], "rb") as source, open(job["OUT"], "wb") as sink:
        rows = pl.scan_csv(
            source,
            schema=dict(reversed(columns) if job["KEY"] == "1" else columns),
            has_header=False,
            separator="\t",
            quote_char=None,
            empty_string_is_null=False,
            raise_if_empty=False,
        ).select(pl.col("k").cast(key_type), "v")
        if job["REDUCE"] == "count":
            rows = rows.group_by("k").len()
        rows = rows.sort(
            "k", descending=bool(job["REVERSE"]), maintain_order=job["TIES"] != "any"
        )
        if job["LIMIT"]:
            rows = rows.head(int(job["LIMIT"]))
        rows.sink_csv(
            sink,
            include_header=False,
            separator="\t",
            quote_style="never",
            engine="streaming",
        )


def sorts_narrow(id_type: pl.DataType) -> bool:
    """Try 32-bit keys, which sort faster."""
    try:
        sort_as(pl.Int32(), id_type)
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):
        return False
    return True


def sorts_numeric_ids() -> bool:
    """Try ids as numbers, which is faster still.

    An id such as 007 loses bytes that way, and the output's size shows it.
    """
    changes_size = job["REDUCE"] or job["LIMIT"] or job["FLOAT_COUNTS"]
    if (
        changes_size
        or job["KEY"] == "1"
        or job["OUT"].startswith("/dev/std")
        or job["OUT"] == os.devnull
    ):
        return False
    with open(job["IN"], "rb") as source:
        if not source.readline().partition(b"\t")[0].isdigit():
            return False
        size = source.seek(-1, os.SEEK_END) + 1
        size += source.read() != b"\n"
    return sorts_narrow(pl.Int32()) and os.path.getsize(job["OUT"]) == size


if job["KEY_TYPE"] == "text":
    sort_as(pl.String(), pl.String())
elif not os.path.isfile(job["IN"]) or not (
    sorts_numeric_ids() or sorts_narrow(pl.String())
):
    sort_as(pl.Int64(), pl.String())

shutil.rmtree(job["POLARS_OOC_SPILL_DIR"], ignore_errors=True)
os._exit(0)  # sooner than an orderly shutdown
