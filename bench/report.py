"""Markdown tables, and a command line that names the parts of a script to run."""

import sys


def header(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def rounded(values, digits=1):
    return [f"{value:.{digits}f}" for value in values]


def run_parts(*parts):
    """Run the functions that the command line names, or all."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        raise SystemExit(f"{sorted(unknown)} are not among {list(by_name)}.")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
