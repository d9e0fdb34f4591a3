"""Prints every figure of docs/speed.md: `python -m tests.benchmarks [SECTION …]`."""

import argparse
import subprocess
import sys

SECTIONS = [
    *["pages", "sliders", "running", "examples", "builds"],
    *["library", "scaling", "tables", "images", "training", "digits", "grading"],
]

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
chosen = parser.parse_args().sections or SECTIONS
if unknown := set(chosen) - set(SECTIONS):
    parser.error(f"unknown section {', '.join(sorted(unknown))}")
for section in chosen:
    print(f"\n# {section}", flush=True)
    # A process each, so that no section inherits another's threads or heap.
    subprocess.run([sys.executable, "-m", f"{__package__}.{section}"], check=True)
