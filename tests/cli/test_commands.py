"""The commands that talk to a service, as a user runs them."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from hustings.cli import app
from hustings.client import Client, additions
from tests.support.servers import ADMIN_KEY, launched, wait_until

HOSTILE = "[bold]x[/oops] \x1b]0;title\x07\x9b31m\u202e"


@pytest.fixture(autouse=True)
def surroundings(sqlite_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HUSTINGS_URL", sqlite_server)
    monkeypatch.setenv("HUSTINGS_ADMIN_KEY", ADMIN_KEY)
    monkeypatch.delenv("HUSTINGS_KEY", raising=False)


def run(*arguments, **options):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, color=True, **options)
    assert result.exit_code == 0, result.output
    return result.stdout


def document(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options))


def failure(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.output
    return result.stderr


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def texts(study):
    with Client() as client:
        return [each.text for each in client.list_candidates(study)]


@pytest.fixture
def study():
    return run("create", write("lunch.txt", "Tacos\nSoup\nPizza\nSalad\n"), "--id").strip()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff Café, to go \r\n\r\nTea"),
        ("a.csv", 'text\n"Café, to go"\nTea\n'),
        ("a.csv", "Drinks\n\nID;Text\nc;Café, to go\nt;Tea\n"),
        ("a.json", '[{"id": "c", "text": "Café, to go"}, {"id": "t", "text": "Tea"}]'),
        ("a.json", '{"candidates": [{"id": "c", "text": "Café, to go"}, {"id": "t", "text": "Tea"}]}'),
    ],
)
def test_create_takes_any_kind_of_list(name, content):
    created = document("create", write(name, content))
    assert (created["name"], texts(created["id"])) == ("a", ["Café, to go", "Tea"])


def test_options_override_the_settings_file():
    file = write("a.json", '{"name": "Old", "question": "Why?", "ballots_per_annotator": null, "margin": 1}')
    created = document("create", file, "--name", "New", "--set", "margin=0.5", "--set", "scale=graded")
    wanted = {
        "name": "New",
        "question": "Why?",
        "ballots_per_annotator": None,
        "margin": 0.5,
        "scale": "graded",
    }
    assert {name: created[name] for name in wanted} == wanted
    assert created["annotator_url"] in run("links", created["id"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Tea\n\nTea\n", "a.txt: Line 3 repeats line 1"),
        ("a.txt", "Café".encode("cp1252"), "not UTF-8"),
        ("a.txt", "\n", "lists nothing"),
        ("a.csv", "id,colour\na,red\n", "a.csv: The column 'colour'"),
        ("a.json", '{"name": "A",\nkind}', "a.json: Line 2"),
        ("a.json", '{"name": "A", "name": "B"}', "'name' is given twice"),
        ("a.json", '{"nmae": "A"}', "`nmae` is not a known field"),
        ("a.json", '{"margin": NaN}', "margin"),
        ("a.json", '{"margin": 1%s}' % ("0" * 5_000), "a.json"),
        ("a.json", "[" * 100_000, "a.json"),
        ("a.json", '{"kind": "directions"}', "needs `attributes`"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_creates_nothing(name, content, cause):
    before = document("studies")
    assert cause in failure("create", write(name, content))
    assert document("studies") == before


def test_failures_are_one_line(study, monkeypatch):
    assert "none.csv: No such file" in failure("create", "none.csv")
    assert "There is no study 'nope'" in failure("results", "nope")
    assert "size" in failure("results", study, "ranking", "--size", 2)
    assert "neither a folder" in failure("simulate", "--population", "crowd")
    assert "for a new study" in failure("simulate", study, "--questions", 2)
    assert "must look like" in failure("studies", "--url", "nowhere")
    monkeypatch.delenv("HUSTINGS_ADMIN_KEY")
    assert "HUSTINGS_ADMIN_KEY" in failure("studies")


def test_add_checks_the_whole_file_and_can_go_on(study, monkeypatch):
    monkeypatch.setattr(additions, "BATCH_ENTRIES", 1)
    assert "Line 3" in failure("add", study, "--candidates", write("more.txt", "Rice\nStew\nRice"))
    assert len(texts(study)) == 4
    write("more.txt", "Rice\nSoup\nStew")
    assert "The first 1 were stored" in failure("add", study, "--candidates", "more.txt")
    assert "Added 1." in run("add", study, "--candidates", "more.txt", "--skip-existing")
    assert texts(study)[4:] == ["Rice", "Stew"]


def test_add_refuses_a_file_that_numbers_other_prompts_from_the_start_again():
    header = "prompt_id,prompt,model,response\n"
    study = run(
        "create", write("a.csv", header + "1,Why?,a,So\n1,Why?,b,No\n"), "--name", "M", "--id"
    ).split()[0]
    later = write("b.csv", header + "1,How?,c,Thus\n")
    assert "'How?' in the file, but 'Why?' in the study" in failure("add", study, "--candidates", later)


def test_every_result_prints_users_text_harmlessly():
    candidates = [{"id": f"[red]{number}\x9b", "text": f"{HOSTILE}{number}"} for number in range(4)]
    created = run("create", write("a.json", json.dumps({"name": HOSTILE, "candidates": candidates})))
    study = re.search(r"Id: +(\w+)", created)[1]
    kinds = "ranking", "committee", "segments", "leaderboard", "moments", "quality"
    assert all("0 answers" in run("results", study, kind) for kind in kinds)
    outputs = [created, run("simulate", study, "--annotators", 100), run("studies"), run("close", study)]
    outputs += [run("results", study, kind) for kind in kinds[:-1] if kind != "segments"]
    outputs.append(run("results", study, "segments", "--count", 2))
    assert all("[bold]x[/oops]" in output for output in outputs)
    outputs += [run("studies", "--json"), failure("results", study, "committee", "--keep", "\x9b1m")]
    assert not re.search("[\x1b\x07\x9b\u202e]", "".join(outputs))
    assert re.search("100 +Ballots finished", run("results", study, "quality"))


def test_a_table_shows_what_the_json_holds(study):
    run("simulate", study, "--annotators", 50, "--size", 0)
    arguments = "results", study, "--objective", "risk_adjusted", "--bounds", "fixed"
    first = document(*arguments)["candidates"][0]
    rank, score, lower, _, upper, *_, name = run(*arguments).splitlines()[3].split()
    ends = math.floor(100 * first["lower"]), math.ceil(100 * first["upper"])
    assert (rank, int(score), name) == ("1", round(100 * first["estimate"]), first["id"])
    assert (int(lower), int(upper)) == ends


def test_the_headline_says_what_is_known_before_anything_is_decided(study):
    run("simulate", study, "--annotators", 8, "--size", 0)
    arguments = "results", study, "--top", 2, "--bounds", "pointwise"
    found, text = document(*arguments), run(*arguments)
    assert found["headline"]["title"] in text and "on its own" in text
    assert f"beats one of these by more than {math.ceil(100 * found['top']['regret_bound'])} points" in text


def test_simulate_makes_a_study_from_a_table():
    write("items.csv", "id,text\na,Apples\nb,Beans\nc,Corn\n")
    write("utilities.csv", "a,b,c\n1,0,0\n1,1,-1\n")
    found = document("simulate", "--population", ".", "--annotators", 40, "--size", 2)
    truth = {each["id"]: each["truth"] for each in found["rankings"][0]["candidates"]}
    assert truth == pytest.approx({"a": 0.5, "b": 0, "c": -0.5})
    assert found["committee"]["audited"] == 20
    assert "cannot answer made-up" in failure("simulate", "--population", ".", "--kind", "directions")


def test_import_export_restore_and_close(study):
    votes = "up,down\nTacos,Soup\nTacos,Curry\n"
    assert "Imported 2" in run("import", study, "-", "--winner", "up", "--loser", "down", input=votes)
    run("export", study, "-o", "backup.jsonl")
    backup = Path("backup.jsonl").read_bytes()
    failure("export", "nope", "-o", "backup.jsonl")
    assert Path("backup.jsonl").read_bytes() == backup
    assert sorted(path.name for path in Path().iterdir()) == ["backup.jsonl", "lunch.txt"]
    copy = run("restore", "backup.jsonl", "--id").strip()
    assert document("results", copy, "leaderboard") == document("results", study, "leaderboard")
    assert run("export", copy, "--format", "csv").count(",imported,,Tacos,") == 2
    assert [document("close", copy, *more)["status"] for more in ([], ["--reopen"])] == ["closed", "open"]


def test_an_import_is_listed_refused_when_repeated_and_undone(study):
    votes = write("pilot.csv", "winner,loser\nTacos,Soup\nTacos,Curry\n")
    run("import", study, votes)
    assert "--again" in failure("import", study, votes)
    run("import", study, votes, "--again", "--source", "second day")
    assert re.findall(r"(\d) +2 .* UTC +(.*)", run("imports", study)) == [
        ("1", "pilot.csv"),
        ("2", "second day"),
    ]
    assert [each["id"] for each in document("imports", study, "--undo", 1)["imports"]] == [2]
    assert document("results", study, "leaderboard")["answers"] == 2


def test_each_kind_of_wording_can_be_corrected():
    models = [{"id": name, "responses": {"p": f"{name} says"}} for name in "ab"]
    settings = {"name": "Models", "candidates": models, "contexts": [{"id": "p", "text": "Wy?"}]}
    study = run("create", write("models.json", json.dumps(settings)), "--ask", "rank", "--id").strip()
    run("correct", study, "Which is best?")
    run("correct", study, "Why?", "--context", "p")
    run("correct", study, "a replies", "--candidate", "a", "--context", "p")
    run("correct", study, "Model A", "--candidate", "a")
    with Client() as client:
        ballot = client.take_ballot(study, preview=True)
    assert (ballot.question, ballot.questions[0].context.text) == ("Which is best?", "Why?")
    assert {each.text for each in ballot.questions[0].options} == {"a replies", "b says"}
    assert texts(study) == ["Model A", None]


def test_help_loads_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "hustings", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "simulate" in result.stdout
    assert not {"pydantic", "httpx", "numpy", "rich"} & set(result.stderr.split())


def test_a_command_in_a_process_of_its_own_prints_the_same_and_loads_little():
    study = run("create", write("a.txt", "Tea\nCoffee\n"), "--id").strip()
    run("simulate", study, "--annotators", 20)
    command = [sys.executable, "-X", "importtime", "-m", "hustings", "results", study]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout == run("results", study)
    assert not {"numpy", "polars", "rich", "jinja2", "fastapi", "sqlalchemy"} & set(result.stderr.split())


def test_the_demo_serves_and_touches_no_data_of_the_users(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    output, database = tmp_path / "output", f"sqlite:///{tmp_path}/real.db"
    settings = {"TMPDIR": str(scratch), "HUSTINGS_PUBLIC_URL": "https://example.org"}
    with launched(database, "demo", "--annotators", 300, output=output, **settings) as process:
        wait_until(lambda: "Serving" in output.read_text() or process.poll() is not None)
        url, study, key = re.search(r"(http://127\S+)/answer/(\w+)#key=(\w+)", output.read_text()).groups()
        with Client(url, key) as client:
            assert "simulated" in client.take_ballot(study).name
        # Short commands do without the fields' descriptions, which a server must have.
        assert "Pass this as `after`" in httpx.get(f"{url}/openapi.json", timeout=60, trust_env=False).text
    assert process.returncode == 0
    assert all(words in output.read_text() for words in ("/dashboard/", "true best", "top by welfare"))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["output", "scratch"]
