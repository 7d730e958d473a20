"""Made-up rows under the columns of public sets and platforms. `docs/reference/files.md` lists them."""

import json

import pytest

from hustings.formats.tables import TableError
from tests.support.files import games, options_in, parquet, read


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def battle(winner, anony=True):
    sides = {"model_a": "P", "model_b": "Q", "winner": winner, "judge": "arena_user_1", "turn": 1}
    return sides | {"conversation_a": [{"role": "user", "content": "Hi"}], "anony": anony, "tstamp": 1.5}


def judged(first, second):
    sides = {"question_id": 81, "model_1": "P", "model_2": "Q", "g1_winner": first, "g2_winner": second}
    return sides | {"judge": ["a-judge", "pair-v2"], "g1_judgment": "[[A]]", "turn": 1}


def annotated(preference):
    sides = {"instruction": "Hi", "output_1": "a", "generator_1": "P", "output_2": "b", "generator_2": "Q"}
    return sides | {"annotator": "a-judge", "preference": preference, "price_per_example": float("nan")}


# The content, the options that are needed, each of which the error without it names, and the annotators.
COMPARISONS = {
    "Chatbot Arena": (
        parquet([battle("model_a"), battle("tie (bothbad)"), battle("model_b", anony=False)]), {}, 1,
    ),
    "Chatbot Arena on Kaggle": (
        "id,model_a,model_b,prompt,response_a,response_b,winner_model_a,winner_model_b,winner_tie\n"
        '1,Q,P,"[""Hi""]","[""a""]","[""b""]",0,1,0\n2,P,Q,"[""Ho""]","[null]","[""b""]",0,0,1', {}, 0,
    ),
    "MT-Bench": (lines(judged("model_1", "model_1"), judged("model_1", "model_2")), {}, 1),
    "AlpacaEval": (
        json.dumps([annotated(1.0004), annotated(0), annotated(float("nan"))], indent=2),
        {"coding": "left=1,right=2,tie=0,probability", "skip_blank": True}, 1,
    ),
    "Mechanical Turk": (
        "HITId,Title,Reward,MaxAssignments,RequesterAnnotation,AssignmentId,WorkerId,AssignmentStatus,"
        "RequesterFeedback,LifetimeApprovalRate,Input.left,Input.right,Answer.choice,Approve,Reject\n"
        "h,Pick,$0.05,3,,a1,W1,Approved,,100%,P,Q,left,,\nh,Pick,$0.05,3,,a2,W2,Submitted,,90%,P,Q,tie,,\n"
        "h,Pick,$0.05,3,,a3,W3,Rejected,Too fast,10%,P,Q,right,,", {}, 2,
    ),
    "Toloka": (
        "INPUT:image_left\tINPUT:image_right\tOUTPUT:result\tGOLDEN:result\tHINT:text\tASSIGNMENT:assignment_id\t"
        "ASSIGNMENT:worker_id\tASSIGNMENT:status\nP\tQ\tLEFT\t\t\ta1\tw1\tAPPROVED\n"
        "P\tQ\tTIE\t\t\ta2\tw1\tAPPROVED\nP\tQ\tRIGHT\t\t\ta3\tw2\tREJECTED", {}, 1,
    ),
    "CrowdFlower": (
        "_unit_id,_golden,_id,_tainted,_channel,_trust,_worker_id,_ip,which_is_better,option_1,option_2\n"
        "1,false,1,false,x,1.0,7,a,option_1,P,Q\n1,false,2,false,x,0.9,8,b,same,P,Q\n"
        "1,false,3,true,x,0.2,9,c,option_2,P,Q\n2,true,4,false,x,1.0,7,a,option_2,P,Q",
        {"winner": "which_is_better"}, 2,
    ),
    "PrefLib": (
        "# FILE NAME: 00000-00000001.toc\n# TITLE: Made up\n# DESCRIPTION: \n# DATA TYPE: toc\n"
        "# NUMBER ALTERNATIVES: 2\n# NUMBER VOTERS: 2\n# NUMBER UNIQUE ORDERS: 2\n# ALTERNATIVE NAME 1: Q\n"
        "# ALTERNATIVE NAME 2: P\n1: 2, 1\n1: {1, 2}\n", {}, 2,
    ),
    "international football": (
        "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"
        "2001-01-01,Q,P,2,10,Friendly,X,Y,FALSE\n2001-01-02,P,Q,1,1,Friendly,X,Y,TRUE\n"
        "2031-01-01,P,Q,NA,NA,Friendly,X,Y,TRUE", {"skip_blank": True}, 0,
    ),
    "BradleyTerry2": (
        '"","journal1","journal2","win1","win2"\n"1","P","Q",1.5,0.5',
        {"left": "journal1", "right": "journal2"}, 0,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparisons_open_as_they_are_or_with_the_options_that_their_errors_name(name):
    content, named, annotators = COMPARISONS[name]
    for option in named:
        with pytest.raises(TableError, match=f"--{option.replace('_', '-')}"):
            read(content, **{other: value for other, value in named.items() if other != option})
    found = read(content, **named)
    assert (games(found), len(found.annotators)) == ({"P>Q": 1, "P=Q": 1}, annotators)


def test_tennis_matches():
    found = read(
        "tourney_id,draw_size,match_num,winner_id,winner_seed,winner_name,loser_id,loser_seed,loser_name,score,"
        "best_of,round,winner_rank\n2001-1,32,1,11,,P,12,3,Q,6-4 6-4,3,R32,40"
    )
    assert (games(found), found.texts) == ({"11>12": 1}, {"11": "P", "12": "Q"})


def test_polis_comments():
    entries, reading = options_in(
        "timestamp,datetime,comment-id,author-id,agrees,disagrees,moderated,comment-body\n"
        '1,Mon,0,5,3,1,1,"More buses"\n2,Mon,1,6,0,0,-1,"Spam"\n3,Tue,2,6,1,0,0,"Fewer cars"'
    )
    assert entries == [{"id": "0", "text": "More buses"}, {"id": "2", "text": "Fewer cars"}]
    assert reading.left_out[0].rows == [3]


def test_the_projects_of_pabulib_open_once_its_votes_are_cut_off():
    projects = "META\nkey;value\ndescription;Made up\nPROJECTS\n"
    projects += "project_id;cost;votes;name\n1;500;2;Park\n2;30;1;Path\n"
    assert options_in(projects)[0] == [
        {"id": "1", "text": "Park", "cost": 500},
        {"id": "2", "text": "Path", "cost": 30},
    ]
    with pytest.raises(TableError, match="Row 8"):
        options_in(projects + "VOTES\nvoter_id;vote\nv1;1,2\n")
