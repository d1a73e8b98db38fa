"""Polars on a CSV table, as one lazy query from scan to sink."""

import os
import shutil

import polars as pl
import table as t


def sort_as(whole: pl.DataType) -> None:
    known = {
        "int": whole,
        "date": pl.Date(),
        "instant": pl.String(),
        "text": pl.String(),
    }
    schema = {c: known.get(k) or pl.Decimal(18, int(k)) for c, k in t.types.items()}
    t.write_header()
    with open(t.job["IN"], "rb") as source, open(t.job["OUT"], "ab") as sink:
        rows = pl.scan_csv(source, schema=schema, has_header=False, skip_rows=1)
        if t.reduce == "count":
            rows = rows.group_by(t.group).agg(result=pl.len())
        elif t.reduce == "sum":
            addend = pl.col(t.value[0])
            addend = addend if t.sums_decimals else addend.cast(pl.Int64)
            rows = rows.group_by(t.group).agg(result=addend.sum())
        rows = rows.sort(
            [column for column, _ in t.order],
            descending=[falls for _, falls in t.order],
            maintain_order=t.stable,
        )
        if t.limit is not None and t.per:
            rows = rows.group_by(t.per, maintain_order=True).head(t.limit)
        elif t.limit is not None:
            rows = rows.head(t.limit)
        if t.sums_decimals:
            text = pl.col("result").cast(pl.String).str.strip_chars_end("0")
            rows = rows.with_columns(text.str.strip_suffix("."))
        rows.select(pl.col(c).alias(str(i)) for i, c in enumerate(t.output)).sink_csv(
            sink,
            include_header=False,
            separator=t.separator,
            quote_style="necessary" if t.writes_csv else "never",
            engine="streaming",
        )


try:
    sort_as(pl.Int32())  # narrow keys sort faster
except pl.exceptions.ComputeError:
    sort_as(pl.Int64())

shutil.rmtree(t.job["POLARS_OOC_SPILL_DIR"], ignore_errors=True)
os._exit(0)  # sooner than an orderly shutdown
