"""The command that lists and runs the benchmarks."""

import subprocess
import sys
from importlib import import_module

import pytest

from benchmarks.__main__ import run_all
from benchmarks.catalog import ROOT, describe_subject, find_benchmarks

BENCHMARKS = find_benchmarks()


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "benchmarks", *arguments], cwd=ROOT.parent, capture_output=True, text=True
    )


def test_the_list_has_every_module_that_can_be_run_and_describes_it_in_a_sentence():
    lines = [line.split(maxsplit=1) for line in command().stdout.splitlines() if line.startswith("  ")]
    runnable = [path for path in ROOT.glob("*/**/*.py") if '== "__main__"' in path.read_text("utf-8")]
    assert {name for name, _ in lines} == {f"{path.parent.name}.{path.stem}" for path in runnable}
    assert "lists.coverage" in dict(lines)
    assert [name for name, summary in lines if not summary.endswith(".")] == []
    assert all(describe_subject(each.subject).endswith(".") for each in BENCHMARKS)


@pytest.mark.parametrize("benchmark", BENCHMARKS, ids=lambda each: each.name)
def test_a_benchmark_imports(benchmark):
    if missing := benchmark.missing_packages:
        assert set(missing) <= {"arena_rank", "evalica", "pandas"}  # the peers, which no lock file has
    else:
        assert import_module(benchmark.module).__doc__.startswith(benchmark.summary)


def test_a_benchmark_is_given_its_arguments():
    done = command("lists.coverage", "--studies", "1", "one question")
    assert done.returncode == 0, done.stderr
    assert [line.split("|")[1].strip() for line in done.stdout.splitlines()[2:]] == ["one question"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lists.coverge", "There is no subject or benchmark 'lists.coverge'. Did you mean lists.coverage?"),
        ("zzz", "Leave the name out for the list."),
        ("features.polis", "features.polis needs arguments: FOLDER"),
    ],
)
def test_what_cannot_run_is_refused_with_the_reason(name, message):
    done = command(name)
    assert done.returncode != 0 and message in done.stderr


def test_a_subject_goes_on_after_a_failure_and_skips_what_cannot_run(tmp_path, monkeypatch, capfd):
    (subject := tmp_path / "benchmarks" / "toy").mkdir(parents=True)
    (subject.parent / "__init__.py").touch()
    for name, head, action in [
        ("a_broken", "", "raise SystemExit(3)"),
        ("b_peer", "import no_such_peer", "print('b ran')"),
        ("c_file", '"""python -m benchmarks.toy.c_file FILE [--more]"""', "print('c ran')"),
        ("d_sound", '"""python -m benchmarks.toy.d_sound [FILE]"""', "print('d ran')"),
    ]:
        (subject / f"{name}.py").write_text(f'{head}\nif __name__ == "__main__":\n    {action}\n')
    monkeypatch.chdir(tmp_path)
    assert run_all(find_benchmarks(subject.parent), []) == ["toy.a_broken"]
    printed = capfd.readouterr().out
    assert "not installed: no_such_peer." in printed and "needs arguments: FILE\n" in printed
    assert [line for line in printed.splitlines() if line.endswith(" ran")] == ["d ran"]
