#!/bin/sh
# Polars reads these when it is imported.
export POLARS_MAX_THREADS="$WORKERS"
export POLARS_OOC_MEMORY_BUDGET_MB=$((MEMORY / 1000000))
export POLARS_OOC_SPILL_DIR="$TMPDIR/polars-$$"
