"""ClickHouse on a CSV table."""

import table as t
from clickhouse_run import input_order, insert, settings

settings |= {
    "input_format_csv_skip_first_lines": 1,
    "input_format_csv_detect_header": 0,
    "input_format_csv_trim_whitespaces": 0,
    "output_format_decimal_trailing_zeros": 1,
    "format_custom_escaping_rule": "'Raw'",
    "format_custom_field_delimiter": repr(t.separator),
}


def printed(column: str) -> str:
    if column == "result":
        return (
            r"replaceRegexpOne(toString(result), '\\.0*$|(\\.\\d*?)0+$', '\\1')"
            if t.sums_decimals
            else column
        )
    if t.writes_csv and any(
        c in row[int(column[1:])] for row in t.sample for c in ',"\n'
    ):
        # ClickHouse's own CSV would quote every string and date.
        quoted = f"""concat('"', replaceAll({column}, '"', '""'), '"')"""
        return (
            f"""if(multiSearchAny({column}, [',', '"', '\\n']), {quoted}, {column})"""
        )
    return column


known = {"int": "Int64", "date": "Date32", "instant": "String", "text": "String"}
schema = ", ".join(f"{c} {known.get(k, f'Decimal64({k})')}" for c, k in t.types.items())
order = t.sql_order()
if t.stable:
    order += ", " + input_order()
if t.limit is not None:
    order += f" LIMIT {t.limit}" + "".join(f" BY {column}" for column in t.per)

t.write_header()
with open(t.job["IN"], "rb") as source, open(t.job["OUT"], "ab") as sink:
    rows = t.sql_reduce(f"file('/dev/fd/{source.fileno()}', 'CSV', '{schema}')")
    output = ", ".join(map(printed, t.output))
    insert(
        sink.fileno(),
        "CustomSeparated",
        f"SELECT {output} FROM {rows} ORDER BY {order}",
    )
