"""Polars on two tab columns, as one lazy query from scan to sink."""

import os
import shutil

import polars as pl

job = os.environ


def sort_as(key_type: pl.DataType) -> None:
    columns = [
        ("v", pl.String()),
        ("k", pl.Float64() if job["FLOAT_COUNTS"] else key_type),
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


if job["KEY_TYPE"] == "text":
    sort_as(pl.String())
elif not os.path.isfile(job["IN"]):
    sort_as(pl.Int64())
else:
    try:
        sort_as(pl.Int32())  # narrow keys sort faster
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):
        sort_as(pl.Int64())

shutil.rmtree(job["POLARS_OOC_SPILL_DIR"], ignore_errors=True)
os._exit(0)  # sooner than an orderly shutdown
