"""Polars, as one lazy query from scan to sink."""

import os
import shutil

job = os.environ
# Polars reads these when it is imported.
job["POLARS_MAX_THREADS"] = job["WORKERS"]
job["POLARS_OOC_MEMORY_BUDGET_MB"] = str(int(job["MEMORY"]) // 10**6)
job["POLARS_OOC_SPILL_DIR"] = os.path.join(job["TMPDIR"], f"polars-{os.getpid()}")

import polars as pl


def sort_as(key_type: pl.DataType) -> None:
    columns = [("v", pl.String()), ("k", key_type)]
    with open(job["IN"], "rb") as source, open(job["OUT"], "wb") as sink:
        rows = pl.scan_csv(
            source,
            schema=dict(reversed(columns) if job["KEY"] == "1" else columns),
            has_header=False,
            separator="\t",
            quote_char=None,
            empty_string_is_null=False,
            raise_if_empty=False,
        ).select("k", "v")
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
    except pl.exceptions.ComputeError:
        sort_as(pl.Int64())

shutil.rmtree(job["POLARS_OOC_SPILL_DIR"], ignore_errors=True)
os._exit(0)  # sooner than an orderly shutdown
