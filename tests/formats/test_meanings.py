"""No column changes a row's meaning unseen: it is honoured, asked about, or named as unused."""

import numpy as np
import pytest

from hustings.formats.comparisons.reading import Destination, read_comparisons
from hustings.formats.tables import TableError
from hustings.results.leaderboard_report import rank_file
from hustings.schemas.imports import Columns
from hustings.schemas.leaderboard import LeaderboardQuery
from tests.support.files import games, opened, read

TWO_ONE_TIE = {"P>Q": 2, "Q>P": 1, "P=Q": 1}


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("winner,loser,Draw?,N\nP,Q,,2\nQ,P,no,1\nQ,P,x,1\nQ,P,,0", {}),
        ("winner,loser,result,num_votes\nP,Q,win,2\nQ,P,win,1\nQ,P,draw,1", {}),
        ("winner,loser,k,level\nP,Q,2,0\nQ,P,1,0\nQ,P,1,1", {"count": "k", "tie": "level"}),
        ("left,right,winner,isTie,freq\nP,Q,P,0,2\nP,Q,Q,0,1\nP,Q,,1,1", {}),
        ("left,right,winner,tie,weight\nP,Q,left,0,2\nP,Q,right,0,1\nP,Q,left,1,1", {}),
        ("chosen_model,rejected_model,tied,count\nP,Q,0,2\nQ,P,0,1\nQ,P,1,1", {}),
        ("left,right,left_wins,right_wins,ties,n\nP,Q,2,1,1,4", {}),
        ("model_a,model_b,wins_a,wins_b,winner\nP,Q,2.5,1.5,model_a", {}),
        ("winner,loser,wins,losses,draws\nP,Q,2,1,1", {}),
        ("white,black,result\nP,Q,1-0\nQ,P,0-1\nQ,P,1-0\nP,Q,1/2-1/2", {}),
        ("system_a,system_b,verdict\nP,Q,[[A>>B]]\nQ,P,B is better\nQ,P,A > B\nP,Q,A=B", {}),
        ("item_0,item_1,label\nP,Q,0\nQ,P,1.0\nQ,P,0\nP,Q,-1", {"coding": "left=0,right=1,tie=-1"}),
        ("left,right,value\nP,Q,1\nP,Q,1\nP,Q,2\nP,Q,0", {"coding": "left=1, right=2, tie=0"}),
        ("left,right,x\nP,Q,1\nP,Q,2\nP,Q,5\nP,Q,3", {"value": "x", "coding": "left=1,left=2,tie=3,right=5"}),
        ("left,right,left_won\nP,Q,TRUE\nP,Q,TRUE\nP,Q,FALSE\nP,Q,tie", {"coding": "left=1,right=0"}),
        ("left,right,p\nP,Q,0.9\nQ,P,20%\nQ,P,1\nP,Q,0.5", {"winner": "p", "coding": "probability"}),
        ("left,right,p,n\nP,Q,0.625,4", {"winner": "p", "coding": "probability"}),
        (
            "left,right,vote\nP,Q,Links\nQ,P,rechts\nQ,P,links\nP,Q,egal",
            {"coding": "left=links,right=rechts,tie=egal"},
        ),
        ("left,right,winner_ab,winner_ba,n\nP,Q,P,P,2\nP,Q,Q,Q,1\nP,Q,P,Q,1", {}),
        ("left,right,winner,winner_swapped,n\nP,Q,A,B,2\nP,Q,B,A,1\nP,Q,A,A,1", {"swapped_sides": "shown"}),
        (
            "left,right,winner,again,n\nP,Q,A,A,2\nP,Q,B,B,1\nP,Q,A,tie,1",
            {"swapped": "again", "swapped_sides": "same"},
        ),
        ("ranking,voters\nP > Q,2\nQ>P,1\nP = Q,1", {}),
        ('{"order": ["P", "Q"], "n": 2}\n{"order": ["Q", "P"], "n": 1}\n{"order": [["P", "Q"]], "n": 1}', {}),
        ("beats;q;p;Total\nP;2,5;-;2,5\nQ;;1,5;1,5\nTotal;2,5;1,5;4", {}),
        ("Results\n\n,,P,Q,Wins\n,P,,2.5,2.5\n,Q,1.5,,1.5", {}),
        ("winner,loser,result,count_star()\nP,Q,W,2\nQ,P,W,1\nQ,P,D,1", {}),
        ("winner,loser,outcome,n_obs\nP,Q,1,2\nQ,P,1,1\nQ,P,0.5,1", {}),
        ("winner,loser,how,n\nP,Q,mate,2\nQ,P,time,1\nQ,P,draw,1", {"tie": "how"}),
        ("winner,loser,tie\nP,Q,\nP,Q,no\nQ,P,0\nQ,P,tie", {}),
        ("HomeTeam,AwayTeam,Result\nP,Q,H\nQ,P,A\nP,Q,A\nP,Q,D", {}),
        ("loser \\ winner,P,Q\nP,,1.5\nQ,2.5,", {}),
        ("ranking,n\nP;Q;,1\n\"['P', 'Q']\",1\n\"Q, P\",1\nP=Q,1", {}),
        ("left,right,winner,loser,n\nP,Q,left,right,2\nP,Q,Q,P,1\nP,Q,tie,tie,1", {"ignore": ["loser"]}),
        ("left,right,winner\nP,Q,left\n,,left\n,,right\n,,tie", {"fill_down": ["left", "right"]}),
        ("left,right,winner,value,n\nP,Q,left,0.9,2\nP,Q,right,0.8,1\nP,Q,tie,0.5,1", {}),
    ],
)
def test_the_same_games_in_every_guise(content, named):
    found = read(content, **named)
    assert games(found) == TWO_ONE_TIE
    assert np.isnan(found.records["value"]).all()


@pytest.mark.parametrize(
    ("content", "named", "asks"),
    [
        ("left,right,winner\nP,Q,1\nP,Q,0", {}, "--coding left=1,right=0"),
        ("left,right,winner\n1,2,1\n2,1,1", {}, "--coding id"),
        ("left,right,value\nP,Q,1\nP,Q,0", {}, "never negative"),
        ("left,right,value\nP,Q,0.2\nP,Q,0.3", {}, "--coding probability"),
        ("left,right,winner\nP,Q,3", {"coding": "left=1,right=2"}, "'3' is not in the coding"),
        ("left,right,winner\nP,Q,1.2", {"coding": "probability"}, "'1.2' is not in the coding"),
        ("left,right,winner\nP,Q,1", {"coding": "left=1,right=1"}, "is no coding"),
        ("winner,loser\nP,Q", {"coding": "probability"}, "A coding is for a column of verdicts"),
        ("left,right,winner,value\nP,Q,right,2", {"value": "value"}, "is not a difference in favour"),
        ("left,right,winner,winner_swapped\nP,Q,left,right", {}, "--swapped-sides shown"),
        ("winner,loser,count\nP,Q,1.5", {}, "'1.5' is not a whole number"),
        ("winner,loser,count\nP,Q,-1", {}, "'-1' is not an amount"),
        ("winner,loser,count\nP,Q,9e12", {}, "the limit is 5,000,000"),
        ("winner,loser,weight\nP,Q,-1", {}, "is negative"),
        ("winner,loser,count,votes\nP,Q,1,2", {}, "--count COLUMN"),
        ("n,winner,loser\n1,P,Q\n2,P,Q\n3,Q,P", {}, "only number the rows"),
        ("winner,loser,created_by\nP,Q,x\nQ,P,x", {}, "'created_by' may say who answered"),
        ("winner,loser,session,subject\nP,Q,1,x\nQ,P,2,x", {}, "--annotator COLUMN"),
        ("winner,loser,judge,user_id\nP,Q,1,x\nQ,P,2,x", {}, "Any of 'judge', 'user_id'"),
        ("winner,loser,kind\nP,Q,x", {"where": ["kind=y"]}, "No row has 'y' in 'kind', which holds 'x'"),
        ("item1,item2,item3,best,worst\nP,Q,R,P,P", {}, "is the row's best too"),
        ("item1,item2,item3,best,worst\nP,Q,R,S,P", {}, "'S' is not one of the row's items"),
        ("order\nP > Q > P", {}, "has a candidate twice"),
        (",P,Q\nP,0,0.7\nQ,0.3,0", {}, "is not a whole number"),
        (",P,Q,R\nP,0,1,1\nQ,1,0,1", {}, "the column 'R' has no row"),
        ("# DATA TYPE: wmd\n1,2,3", {}, "holds no orders"),
        ("# DATA TYPE: soc\n# NUMBER VOTERS: 5\n3: 1,2", {}, "it has 5 voters, but its orders have 3"),
        ("# DATA TYPE: soc\n3: 1,,2", {}, "Row 2.*is not a count and an order"),
        ("winner,loser,total\nP,Q,2\nQ,P,40", {}, "'total' may say how much each counts"),
        ("winner,loser,result\nP,Q,W\nP,Q,L", {}, "'L' may mean that 'winner' did not win"),
        ("left,right,winner,loser\nP,Q,P,Q\nP,Q,tie,tie", {}, "'tie' looks like a verdict"),
        ("white,black,white_rating,black_rating,res\nP,Q,1500,1400,0-1", {}, "No layout.*--left-score"),
        ("winner,loser,attention_check\nP,Q,1\nQ,P,0", {}, "whether a check was passed.*--where"),
        ("rater,winner,loser\nann,P,Q\n,P,Q\nbob,Q,P\n,Q,P", {}, "--fill-down COLUMN.*--independent"),
        ("winner,loser,ResponseId\nP,Q,x\nQ,P,x", {}, "'ResponseId' may say who answered"),
        ("winner,loser,annotator_1\nP,Q,x\nQ,P,x", {}, "'annotator_1' may say who answered"),
        ("order\nP|Q|R", {}, "--order COLUMN"),
        ("P,Q,left\nQ,P,tie", {}, "Row 1 has 'P', 'Q', 'left'.*If that row is an answer"),
    ],
)
def test_doubt_is_an_error_that_names_the_way_on(content, named, asks):
    with pytest.raises(TableError, match=asks):
        read(content, **named)


@pytest.mark.parametrize(
    "name",
    [
        "WorkerId",
        "ASSIGNMENT:worker_id",
        "_worker_id",
        "PROLIFIC_PID",
        "participant",
        "subject_id",
        "username",
        "Respondent_ID",
        "observer",
        "rater_name",
        "voter",
        "annotatorId",
        "hashed_user_id",
        "judge_hash",
        "Participant Private ID",
    ],
)
def test_a_person_beats_a_session(name):
    found = read(f"session_id,{name},winner,loser\n" + "".join(f"s{n},u{n % 2},P,Q\n" for n in range(6)))
    assert (found.annotators, found.reading.columns[name]) == (["u0", "u1"], "annotator")
    assert found.reading.unused_columns == ["session_id"]


def test_a_session_stands_in_for_a_column_of_people_that_is_empty():
    found = read("user_id,user_agent,session,winner,loser\n,x,s1,P,Q\nNA,x,s2,P,Q")
    assert found.annotators == ["s1", "s2"] and "several sessions" in found.reading.notes[-1]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("anony", "True", "False"),
        ("AssignmentStatus", "Submitted", "Rejected"),
        ("status", "AWAITING REVIEW", "TIMED-OUT"),
        ("_tainted", "false", "true"),
        ("rejected", "", "1"),
        ("Reject", "", "Too fast"),
        ("approved", "yes", "no"),
        ("passed_attention_check", "1", "0"),
        ("attention_check", "pass", "fail"),
        ("cant_decide", "false", "true"),
    ],
)
def test_void_rows_are_left_out_by_number_unless_the_user_overrules_that(column, good, bad):
    content = f"winner,loser,{column}\nP,Q,{good}\n\nQ,P,{bad}\nQ,P,{bad}"
    found = read(content)
    assert games(found) == {"P>Q": 1}
    assert [(each.count, each.rows) for each in found.reading.left_out] == [(2, [4, 5])]
    assert games(read(content, ignore=[column])) == {"P>Q": 1, "Q>P": 2}
    assert games(read(content, where=[f"{column}={bad}"])) == {"Q>P": 2}


def test_conditions_on_one_column_are_alternatives_and_on_two_both_hold():
    content = "winner,loser,INPUT:lang,turn\nP,Q,en,1\nP,R,DE,1.0\nP,S,fr,1\nP,T,en,2"
    assert games(read(content, where=["INPUT:lang=en", "lang:de", "turn!=2"])) == {"P>Q": 1, "P>R": 1}


@pytest.mark.parametrize(
    "content",
    [
        "item_1,item_2,item_3,item_4,most,least\nP,Q,R,S,Q,R",
        "option_a,option_b,option_c,option_d,option_e,best,worst\nP,Q,R,S,,b,option_c",
        "Item1,Item2,Item3,Item4,Best,Worst\nP,Q,R,S,2,3",
    ],
)
def test_a_best_and_a_worst_say_nothing_of_the_middle(content):
    found = read(content)
    assert games(found) == dict.fromkeys(["Q>P", "Q>R", "Q>S", "P>R", "S>R"], 1)
    assert len(found.annotators) == 1


def test_each_voter_of_an_order_is_one_person_and_another_files_voters_are_others():
    head = "# DATA TYPE: toi\n" + "".join(
        f"# ALTERNATIVE NAME {n}: {name}\n" for n, name in enumerate("PQR", 1)
    )
    found = read(head + "2: 1,{2, 3}\n1: 3,1\n4: 2\n")
    assert games(found) == {"P>Q": 2, "P>R": 2, "Q=R": 2, "R>P": 1}
    assert np.bincount(found.records["annotator"]).tolist() == [3, 3, 1]
    assert found.skipped == {"fewer than two candidates": 1}
    assert set(found.annotators).isdisjoint(read(head + "3: 1,2,3\n").annotators)
    assert games(read("1st choice,2nd choice,3rd choice\nQ,P,\nR,Q,P")) == {"Q>P": 2, "R>Q": 1, "R>P": 1}


def test_places_may_have_any_names_and_a_ballots_empty_ones_are_nobody():
    found = read("gold,silver,bronze\nQ,undervote,P\nR,Q,skipped", ranks=["gold", "silver", "bronze"])
    assert games(found) == {"Q>P": 1, "R>Q": 1}


@pytest.mark.parametrize(
    ("content", "named", "expected"),
    [
        ("winner,loser,darab\nP,Q,2\nQ,P,40", {}, "'darab' may say how much"),
        ('{"winner": "P", "loser": "Q", "k": 2}\n{"winner": "Q", "loser": "P", "k": 9}', {}, "'k' may say"),
        ("winner,loser,total\nP,Q,2\nP,Q,40", {}, None),
        ("winner,loser,indoors\nP,Q,1\nQ,P,0", {}, None),
        ("winner,loser,row,year\nP,Q,1,1990\nQ,P,2,1994", {}, None),
        ("rater,winner,loser,total\nann,P,Q,2\nbob,Q,P,40", {}, None),
        ("winner,loser,how\nP,Q,mate\nP,Q,Draw", {}, "holds 'Draw'. If it marks ties"),
        ("winner,loser,state\nP,Q,ok\nP,Q,REJECTED", {}, "holds 'REJECTED'"),
        ("model_a,model_b,score_a,score_b,human\nP,Q,5,4,model_b", {}, "If it says who won"),
        ("winner,loser\nP,Q\nNA,Q", {}, "'NA' counts as a candidate"),
        ("item,rank\nP,1\nQ,2", {"rating": "rank"}, "upside down"),
        ('[{"ranking": [2, 0, 1]}]', {}, "The numbers were read as the ids"),
        (",P,Q,R\nP,,5,9\nQ,5,,2\nR,9,2,", {}, "symmetric"),
        ("task,winner,loser\na,P,Q\n,P,Q\nb,Q,P\n,Q,P", {"where": ["task=a"]}, "--fill-down"),
    ],
)
def test_what_may_change_the_result_draws_a_warning(content, named, expected):
    assert [expected in each for each in read(content, **named).reading.warnings] == [True] * bool(expected)


def test_merged_cells_are_filled_down_across_blocks(monkeypatch):
    monkeypatch.setattr("hustings.formats.tables.delimited.BLOCK", 20)
    content = "rater,winner,loser\n" + "".join(f"{name},P,Q\n" + ",P,Q\n" * 19 for name in ("ann", "bob"))
    found = read(content, fill_down=["Rater"])
    assert found.annotators == ["ann", "bob"]
    assert found.records["annotator"].tolist() == [0] * 20 + [1] * 20


def first(content, **named):
    return rank_file(read(content, **named), LeaderboardQuery()).candidates[0]


def test_a_weight_moves_the_scores_as_a_count_does_but_adds_no_certainty():
    rows = "P,Q,{0}\n" * 10 + "Q,P,{1}\n" * 10
    counted = first("winner,loser,count\n" + rows.format(300, 100))
    for weights in (300, 100), (0.75, 0.25), (1.2345, 0.4115):
        weighted = first("winner,loser,weight\n" + rows.format(*weights))
        assert weighted.estimate == pytest.approx(counted.estimate, rel=0.01)
        assert weighted.standard_error > 10 * counted.standard_error


def test_a_study_takes_fractional_weights_only_at_a_stated_scale():
    content = "winner,loser,weight\nP,Q,1.5\nQ,P,0.5"
    with pytest.raises(TableError, match="`--weight-scale 2`"):
        read_comparisons(opened(content), Columns(), Destination())
    assert games(read_comparisons(opened(content), Columns(weight_scale=2), Destination())) == {
        "P>Q": 3,
        "Q>P": 1,
    }


def test_probabilities_can_count_as_shares_of_a_win():
    content, coding = "left,right,winner\nP,Q,1.49\nP,Q,1.49\nP,Q,1.99", "left=1,right=2,probability"
    assert games(read(content, coding=coding)) == {"P>Q": 2, "Q>P": 1}
    found = read(content, coding=coding, weight_scale=100)
    assert (games(found), len(found.annotators)) == ({"P>Q": 103, "Q>P": 197}, 3)


def test_names_that_look_alike_are_reported_together():
    names = ["GPT-4", "gpt 4", "Gpt4\u200b", "Café", "Cafe.", "7", "007", "v3.1", "v31", "C", "C++"]
    (warning,) = read("winner,loser\n" + "".join(f"{name},z\n" for name in names)).reading.warnings
    assert warning.endswith("'007' and '7'; 'Cafe.' and 'Café'; 'GPT-4' and 'Gpt4\\u200b' and 'gpt 4'.")
    (warning,) = read_comparisons(
        opened("winner,loser\ntea,z"), Columns(), Destination(ids=["Tea"])
    ).reading.warnings
    assert "'tea' and 'Tea'" in warning
    assert "'ann' and 'Ann'" in read("rater,winner,loser\nann,P,Q\nAnn,P,Q").reading.warnings[0]


@pytest.mark.parametrize(
    ("lefts", "rights", "expected"),
    [(19, 1, "first side won 19 of 20"), (0, 12, "second"), (14, 6, ""), (4, 0, "")],
)
def test_a_side_that_nearly_always_wins_is_reported(lefts, rights, expected):
    warnings = read("left,right,winner\n" + "P,Q,left\n" * lefts + "P,Q,right\n" * rights).reading.warnings
    assert [expected in each for each in warnings] == [True] * bool(expected)
