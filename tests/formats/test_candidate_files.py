import io

import pytest

from hustings.formats.candidates import read_candidates
from hustings.formats.options.reading import OptionFile
from hustings.formats.tables import TableError
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.files import CandidateFileQuery


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content.encode())
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "content",
    [
        'id,context,text,features\n7,p,"Hi, you","[0.5, -1]"\nb,p,Ho,"[2,3e2]"\n',
        'id,context,text,feature_10,feature_2\n7,p,"Hi, you",-1,0.5\nb,p,Ho,300,2\n',
        "\ufeffDraft\r\n\r\nID;Context;Text;Feature 1;Feature 2;\r\n7;p;Hi, you;0,5;-1;\r\nb;p;Ho;2;300;\r\n",
        '{"id": 7, "context": "p", "text": "Hi, you", "features": [0.5, -1]}\n'
        '{"id": "b", "context": "p", "text": "Ho", "image_url": null, "remarks": 3, "features": [2, 300]}\n',
    ],
)
def test_candidates_read_alike_in_every_form(saved, content):
    assert list(read_candidates(saved(content))) == [
        Candidate(id="7", context="p", text="Hi, you", features=[0.5, -1]),
        Candidate(id="b", context="p", text="Ho", features=[2, 300]),
    ]


@pytest.mark.parametrize(
    "content",
    [
        'id,text,response.meta/Llama 3.1,response.b\np,Why?,"So.\nThere.",No\n',
        '{"id": "p", "text": "Why?", "responses": {"meta/Llama 3.1": "So.\\nThere.", "b": "No"}}\n',
    ],
)
def test_contexts_bring_their_responses(content):
    assert list(OptionFile(io.BytesIO(content.encode()), CandidateFileQuery(), Context).entries()) == [
        Context(id="p", text="Why?", responses={"meta/Llama 3.1": "So.\nThere.", "b": "No"})
    ]


def test_without_ids_candidates_are_named_by_their_text(saved):
    found = read_candidates(saved('Text\nPlant trees\n"Heat  the\npool, soon"\n'))
    assert [each.id for each in found] == ["Plant trees", "Heat the pool, soon"]


def test_a_response_keeps_its_indentation(saved):
    (candidate,) = read_candidates(saved('{"id": "a", "text": "    return 1\\n"}\n'))
    assert candidate.text == "    return 1\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sort,words\na,b\n", "needs a column called 'id'"),
        ("id,txet\na,b\n", "'txet' is not a field of a candidate"),
        ("id,text,context id\na,b,p\n", "'context id' is not a field"),
        ("id,text\na,x\nTotal,\n", "Row 3 has no text or image, though row 2 has"),
        ("id,text\na,x\nb,y\na,z\n", "Rows 2 and 4 both have the id 'a'"),
        ("id,text\n,x\n", "Row 2: `id` is missing"),
        ("id,feature_1,feature_2\na,1,\n", "Row 2, column 'feature_2': '' is not a number"),
        ("id,feature_1\na,nan\n", "is not a finite number"),
        ("id,features\na,1 2\n", "Row 2, column 'features': '1 2' is not JSON like"),
        ('{"id": "a", "features": [NaN]}\n', "Row 1: Entry 1 of `features`"),
        ("id,feature_1,feature 01\na,1,2\n", "repeats what another holds"),
        ("id,features,feature_1\na,[1],2\n", "repeats what another holds"),
    ],
)
def test_a_bad_file_is_refused_by_name(saved, content, message):
    with pytest.raises(TableError, match=message):
        list(read_candidates(saved(content)))
