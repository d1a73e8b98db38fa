"""The job on a CSV table, as the three query engines need to know it.

A person who tunes a query gives it the table's schema. Here the first rows stand
in for that knowledge. A column gets a type only if all its values there are
written as that type prints them, so that the output keeps the input's text.
"""

import csv
import itertools
import os
import re
import sys

job = os.environ
with open(job["IN"], newline="", encoding="utf-8") as table:
    names, *sample = itertools.islice(csv.reader(table), 1000)


def find_type(column: int) -> str:
    """Return int, date, instant, text, or a decimal's number of places."""
    values = [row[column] for row in sample]
    places = len(values[0].partition(".")[2]) if values else 0
    patterns = {
        "int": r"0|-?[1-9]\d*",
        str(places): rf"-?(0|[1-9]\d*)\.\d{{{places}}}",
        "date": r"\d{4}-\d\d-\d\d",
        "instant": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ",  # is in order as text
    }
    for name, pattern in patterns.items():
        if all(map(re.compile(pattern).fullmatch, values)):
            return name
    return "text"


def find_column(name: str) -> str:
    return f"c{names.index(name) if name in names else int(name) - 1}"


def read_key(key: str, reverse: bool) -> tuple[str, bool]:
    """Return the column of COL[:TYPE][:desc], and whether it falls."""
    name, *words = [key] if key in names else key.split(":")
    column = find_column(name)
    stated = next((word for word in words if word != "desc"), job["KEY_TYPE"])
    if stated == "text":
        types[column] = "text"
    elif types[column] == "text" and (stated != "int" or "int" in words):
        sys.exit(f"the values of {name} are not written in one plain way")
    return column, ("desc" in words) != reverse


# Columns are called c0, c1 and so on, whatever the header calls them.
types = {f"c{i}": find_type(i) for i in range(len(names))}
titles = dict(zip(types, names))
reduce, ranked, reverse = job["REDUCE"], bool(job["RANK"]), bool(job["REVERSE"])
stable = job["TIES"] != "any" and not reduce
limit = int(job["LIMIT"]) if job["LIMIT"] else None

per_key = [read_key(job["PER"], False)] if job["PER"] else []
keys = [read_key(k, reverse and not ranked) for k in (job["KEY"] or "2").split("\n")]
per = [column for column, _ in per_key]
group = [column for column, _ in per_key + keys]
order = per_key + [("result", reverse)] * ranked + keys
others = [column for column in types if column not in group]
value = [find_column(job["VALUE"])] if job["VALUE"] else others[:1]

if job["OUTPUT_COLUMNS"]:
    output = [find_column(name) for name in job["OUTPUT_COLUMNS"].split(",")]
elif ranked:
    output = [column for column, _ in order]
else:
    output = group + (["result"] if reduce else value)
titles["result"] = f"sum_{titles[value[0]]}" if reduce == "sum" else "count"
sums_decimals = reduce == "sum" and types[value[0]].isdigit()

writes_csv = (job["OUTPUT_FORMAT"] or job["OUT"].rpartition(".")[2]) == "csv"
writes_header = writes_csv or bool(job["OUTPUT_COLUMNS"])
separator = "," if writes_csv else "\t"


def write_header() -> None:
    """Start the output. The rows are appended to it."""
    with open(job["OUT"], "w", newline="", encoding="utf-8") as out:
        if writes_header:
            writer = csv.writer(out, delimiter=separator, lineterminator="\n")
            writer.writerow(titles[column] for column in output)


def sql_order(prefix: str = "") -> str:
    return ", ".join(prefix + column + " DESC" * falls for column, falls in order)


def sql_reduce(rows: str) -> str:
    if not reduce:
        return rows
    result = f"sum({value[0]})" if reduce == "sum" else "count(*)"
    columns = ", ".join(group)
    return f"(SELECT {columns}, {result} AS result FROM {rows} GROUP BY {columns})"
