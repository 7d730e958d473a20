"""List the benchmarks, or run one of them, or run all those of one subject."""

import argparse
import subprocess
import sys
from difflib import get_close_matches
from itertools import groupby

from benchmarks.catalog import describe_subject, find_benchmarks


def show(benchmarks):
    width = max(len(each.name) for each in benchmarks)
    for subject, members in groupby(benchmarks, lambda each: each.subject):
        print(f"{subject}: {describe_subject(subject)}")
        for each in members:
            print(f"  {each.name:{width}}  {each.summary}")
        print()
    print("Run a subject or one benchmark with: python -m benchmarks SUBJECT[.NAME] [arguments]")


def run(benchmark, arguments):
    """Returns its exit status. It has a process of its own, so that no other affects its time or memory."""
    return subprocess.run([sys.executable, "-m", benchmark.module, *arguments]).returncode


def obstacle(benchmark, arguments):
    """Why it cannot run, if it cannot."""
    if missing := benchmark.missing_packages:
        return f"{benchmark.name} needs packages that are not installed: {', '.join(missing)}."
    if benchmark.required_arguments and not arguments:
        return f"{benchmark.name} needs arguments: {benchmark.required_arguments}"
    return None


def run_all(benchmarks, arguments):
    """Runs those that can run, even after one fails, and returns the names of those that failed."""
    failed = []
    for each in benchmarks:
        print(f"\n## {each.name}: {each.summary}\n", flush=True)
        if reason := obstacle(each, arguments):
            print(f"Skipped. {reason}")
        elif run(each, arguments):
            failed.append(each.name)
    return failed


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", nargs="?", metavar="SUBJECT[.NAME]", help="leave it out for the list")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="given to each benchmark that runs")
    asked, benchmarks = parser.parse_args(), find_benchmarks()
    by_name = {each.name: each for each in benchmarks}
    if asked.name is None:
        show(benchmarks)
    elif benchmark := by_name.get(asked.name):
        sys.exit(obstacle(benchmark, asked.arguments) or run(benchmark, asked.arguments))
    elif members := [each for each in benchmarks if each.subject == asked.name]:
        if failed := run_all(members, asked.arguments):
            sys.exit(f"Failed: {', '.join(failed)}")
    else:
        close = get_close_matches(asked.name, {*by_name, *(each.subject for each in benchmarks)}, n=1)
        hint = f"Did you mean {close[0]}?" if close else "Leave the name out for the list."
        parser.error(f"There is no subject or benchmark {asked.name!r}. {hint}")


if __name__ == "__main__":
    main()
