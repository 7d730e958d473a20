"""Each kind of file that is easily misread, through the command line and through the API."""

import json

import pytest
from typer.testing import CliRunner

from hustings.cli import app
from hustings.client import Client
from tests.support.driving import Study, ok, refused
from tests.support.files import opened, parquet, read, workbook
from tests.support.servers import ADMIN_KEY

BATTLES = {
    "model_a": ["P", "Q", "P"],
    "model_b": ["Q", "P", "Q"],
    "winner": ["model_a", "model_b", "model_b"],
}
CRITERIA = "rater,criterion,left,right,winner\nx,taste,P,Q,left\ny,taste,P,Q,left\nx,price,P,Q,right\n"
LONG = "Should the council, having heard everyone, " * 6

# The content, its options, P's wins, losses and ties, the annotators, and something that the reading says.
COMPARISONS = {
    "counts": ("winner,loser,count\nP,Q,30\nQ,P,1\nQ,P,2", {}, (30, 3, 0), 33, "count from 'count'"),
    "tie flags": ("winner,loser,is_tie\nQ,P,true\nP,Q,false", {}, (1, 0, 1), 2, "tie from 'is_tie'"),
    "coded": (
        json.dumps([{"generator_1": "Q", "generator_2": "P", "preference": each} for each in (2, 2, 1, 0)]),
        {"coding": "left=1,right=2,tie=0"},
        (2, 1, 1),
        4,
        "winner from 'preference'",
    ),
    "sessions": (
        "session,user,winner,loser\n1,u,P,Q\n2,u,P,Q\n3,v,Q,P",
        {},
        (2, 1, 0),
        2,
        "annotator from 'user'",
    ),
    "spellings": ("winner,loser\nP,a b\nP,a\u00a0 b\nA b,P", {}, (2, 1, 0), 3, "'A b' and 'a b'"),
    "blank": (
        "left,right,winner\nP,Q,left\nP,Q,",
        {"skip_blank": True},
        (1, 0, 0),
        1,
        "1 row (3): no verdict",
    ),
    "one side": (
        "left,right,winner\n" + "P,Q,left\nQ,P,left\n" * 6,
        {},
        (6, 6, 0),
        12,
        "first side won 12 of 12",
    ),
    "pooled": (CRITERIA, {}, (2, 1, 0), 2, "not used: 'criterion'"),
    "filtered": (CRITERIA, {"where": "criterion=price"}, (0, 1, 0), 1, "'criterion' is not 'price'"),
    "two orders": (
        "model_1,model_2,g1_winner,g2_winner\nQ,P,model_2,model_2\nQ,P,model_1,model_2",
        {},
        (1, 0, 1),
        2,
        "disagree in 1 of 2",
    ),
    "orders": (
        "# ALTERNATIVE NAME 1: Q\n# ALTERNATIVE NAME 2: P\n# ALTERNATIVE NAME 3: R\n4: 2,1,3\n1: 3,2,1",
        {},
        (9, 1, 0),
        5,
        "5 orders",
    ),
    "best-worst": (
        "Item1,Item2,Item3,BestItem,WorstItem\nP,Q,R,Q,R",
        {},
        (1, 1, 0),
        1,
        "1 best-worst answer",
    ),
    "matrix": (",P,Q\nP,0,5\nQ,2,0", {}, (5, 2, 0), 7, "its row beat its column"),
    "workbook": (
        workbook(Votes=[list(BATTLES), *zip(*BATTLES.values(), strict=True)]),
        {},
        (2, 1, 0),
        3,
        "3 rows",
    ),
    "Parquet": (parquet(BATTLES), {}, (2, 1, 0), 3, "3 rows"),
}
# The name of a file, its content, its options, and the ids, texts and images of what it lists.
OPTIONS = {
    "images.csv": (
        "id,image\na,http://x.org/a\nb,http://x.org/b",
        {},
        [("a", None, "http://x.org/a"), ("b", None, "http://x.org/b")],
    ),
    "ideas.csv": (
        "Idea ID,Idea Text,Active\n1,Tea,TRUE\n2,Old,FALSE\n3,Pie,TRUE",
        {},
        [("1", "Tea", None), ("3", "Pie", None)],
    ),
    "named.csv": ("Nr,Was\n1,Tea\n2,Pie", {"text": "Was"}, [("Tea", "Tea", None), ("Pie", "Pie", None)]),
    "long.csv": ("prompt,model,response\nHi,m,a\nHi,n,b", {}, [("m", None, None), ("n", None, None)]),
    "sheet.xlsx": (workbook(List=[["Tea"], ["Pie"]]), {}, [("Tea", "Tea", None), ("Pie", "Pie", None)]),
    "tabs.txt": ("id\ttext\na\tTea\nb\tPie", {}, [("a", "Tea", None), ("b", "Pie", None)]),
}


@pytest.fixture
def client(sqlite_server):
    with Client(sqlite_server, ADMIN_KEY) as client:
        yield client


@pytest.fixture
def run(sqlite_server, tmp_path):
    """Runs a command whose last argument is a file with this content."""

    def run(*arguments, content, name="file.csv", status=0, **named):
        (path := tmp_path / name).write_bytes(opened(content).read())
        options = [
            f"--{key.replace('_', '-')}" + ("" if each is True else f"={each}") for key, each in named.items()
        ]
        environment = {"HUSTINGS_URL": sqlite_server, "HUSTINGS_KEY": ADMIN_KEY}
        result = CliRunner().invoke(
            app, [*arguments, str(path), *options], env=environment, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run


def record(board):
    (own,) = (each for each in board["candidates"] if each["id"] == "P")
    return (own["wins"], own["losses"], own["ties"]), board["annotators"]


@pytest.mark.parametrize("kind", COMPARISONS)
def test_comparisons_are_ranked_and_imported_alike(kind, run, sqlite_study):
    content, named, expected, annotators, says = COMPARISONS[kind]
    ranked, study = (
        json.loads(run("rank", "--json", content=content, **named).stdout),
        sqlite_study(candidates=[]),
    )
    assert says in run("import", study.id, content=content, **named).stderr
    assert record(ranked) == record(study.get("/leaderboard", fresh=True)) == (expected, annotators)
    assert says in " ".join(ranked["reading"]["notes"] + ranked["reading"]["warnings"])


@pytest.mark.parametrize("separator", ["comma", "semicolon"])
def test_both_bad_is_a_tie_that_exports_and_restoring_keep_apart(run, sqlite_study, separator):
    study = sqlite_study(candidates=[])
    run(
        "import",
        study.id,
        content="left,right,winner,value\nP,Q,tie (bothbad),\nP,Q,both_bad,\nP,Q,tie,\nP,Q,,1.25",
    )
    whole = study.request("GET", "/export").content
    for each in study, Study(study.client, ok(study.client.post("/studies/import", content=whole))):
        assert record(each.get("/leaderboard", fresh=True))[0] == (1, 0, 3)
        exported = each.request("GET", "/export", format="csv", separator=separator).content
        assert read(exported).both_bad.tolist() == [True, True, False, False]
        assert (b";1,25;" if separator == "semicolon" else b",1.25,") in exported


def test_an_order_file_is_not_imported_twice(client, sqlite_study):
    study, content = sqlite_study(), COMPARISONS["orders"][0]
    assert client.import_comparisons(study.id, opened(content)).reading.layout == "orders"
    refused(study.client.post(f"/studies/{study.id}/comparisons", content=content), 409, "already_imported")


def test_a_refusal_lists_the_columns_and_the_parameters_that_mend_it(sqlite_study):
    study = sqlite_study()
    reply = study.client.post(f"/studies/{study.id}/comparisons", content=COMPARISONS["blank"][0])
    assert refused(reply, 422, "invalid_file").endswith("In the API: `skip_blank`.")
    assert (reply.json()["columns"], reply.json()["parameters"]) == (
        ["left", "right", "winner"],
        ["skip_blank"],
    )


def test_a_file_is_split_by_a_column(run):
    groups = json.loads(run("rank", "--json", content=CRITERIA, split="criterion").stdout)["groups"]
    assert {name: record(each) for name, each in groups.items()} == {
        "taste": ((2, 0, 0), 2),
        "price": ((0, 1, 0), 1),
    }
    shown = run("rank", content=CRITERIA, split="criterion")
    assert "Where criterion is “price”: “Q” tops" in shown.stdout and "pooled" not in shown.stderr
    rows = run("rank", content=CRITERIA, split="criterion", format="csv").stdout.splitlines()
    assert [row.split(",")[::3][:2] for row in rows[:4]] == [
        ["group", "id"],
        ["taste", "P"],
        ["taste", "Q"],
        ["price", "Q"],
    ]


def test_independent_rows_are_not_said_to_lack_an_annotator(run):
    result = run("rank", content=CRITERIA, independent=True)
    assert "by 3 people" in result.stdout and "without an annotator" not in result.stderr


def test_a_ranking_can_speak_for_just_those_who_answered(run):
    content = "rater,winner,loser\n" + "x,P,Q\nx,P,Q\nx,Q,P\ny,P,Q\n" * 50
    sample, panel = (
        json.loads(run("rank", "--json", content=content, speaks_for=each).stdout)
        for each in ("population", "panel")
    )
    assert (sample["speaks_for"], panel["speaks_for"]) == ("population", "panel")
    assert sample["candidates"][0]["lower"] < 0 < panel["candidates"][0]["lower"]
    weighted = run("rank", content="winner,loser,weight\nP,Q,3\nQ,P,1", speaks_for="panel", status=1)
    assert "would undo the weights" in weighted.stderr


@pytest.mark.parametrize("name", OPTIONS)
def test_options_are_created_and_read_alike(name, run, client):
    content, named, expected = OPTIONS[name]
    created = run("create", "--id", content=content, name=name, **named)
    found = client.inspect_candidate_file(opened(content), **named)
    for candidates in client.list_candidates(created.stdout.strip()), found.candidates:
        assert [(each.id, each.text, each.image_url) for each in candidates] == expected
    assert found.reading.notes[0] in created.stderr


def test_long_lines_that_differ_late_are_two_options_and_equal_texts_are_refused(run, client):
    content = f"{LONG}plant trees?\n{LONG}heat the pool?\n"
    study = run("create", "--id", content=content, name="a.txt").stdout.strip()
    for candidates in client.list_candidates(study), client.read_candidate_file(opened(content)):
        assert [each.text for each in candidates] == content.splitlines()
    assert "Row 3 repeats row 2" in run("create", content="id,text\na,Tea\nb,Tea", status=1).stderr


def test_costs_reach_the_study(run, client):
    study = run("create", "--id", content='title,cost,exclusive\nTea,"£1,200",x\nPie,5k,x').stdout.strip()
    assert [(each.cost, each.exclusive) for each in client.list_candidates(study)] == [
        (1200, "x"),
        (5000, "x"),
    ]


def test_a_long_file_that_has_grown_adds_its_new_models_and_prompts(run, sqlite_study):
    def rows(models, prompts):
        return "prompt,model,response\n" + "".join(f"{p},{m},{m} on {p}\n" for m in models for p in prompts)

    study = run("create", "--id", content=rows("mn", "p")).stdout.strip()
    run("add", study, "--candidates", content=rows("mno", "pq"))
    names = [f"person{number}" for number in range(20)]
    ballots = ok(sqlite_study().client.post(f"/studies/{study}/ballots/batch", json={"annotators": names}))
    shown = {
        (each["left"]["text"], each["context"]["text"])
        for one in ballots["ballots"]
        for each in one["questions"]
    }
    assert shown == {(f"{model} on {prompt}", prompt) for model in "mno" for prompt in "pq"}
