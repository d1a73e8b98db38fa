"""The default job in Python: python3 sorter.py INPUT OUTPUT."""

import sys


def main(source: str, target: str) -> None:
    # Bytes, because text mode would also end a row at a carriage return.
    with open(source, "rb") as lines:
        rows = [line.removesuffix(b"\n").split(b"\t") for line in lines]
    rows.sort(key=lambda row: int(row[1]))  # Python's sort is stable
    with open(target, "wb") as out:
        out.writelines(b"%s\t%s\n" % (key, name) for name, key in rows)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
