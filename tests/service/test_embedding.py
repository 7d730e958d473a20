"""Text through the real embedding model, which is downloaded on first use."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from platformdirs import user_cache_dir

from benchmarks.worlds.truth import win_rates
from hustings.runtime.embedding import DEFAULT_MODELS, SLICE, check_model, embed
from hustings.schemas.problem import Problem
from tests.support.driving import by_scores, ok, refused
from tests.support.servers import wait_until

MODEL = DEFAULT_MODELS[0]
OPENINGS = ["The council should", "I think we ought to", "It is high time to"]
PROPOSALS = {
    "nature": [
        "plant more trees along the river",
        "turn the old depot into a wildflower meadow",
        "protect the wetlands where herons nest",
        "open a community garden in every park",
        "replant the oak woods on the hill",
        "clean up the lake so that fish and frogs return",
    ],
    "schools": [
        "hire more teachers for the primary schools",
        "buy new textbooks for every classroom",
        "offer free tutoring to pupils after lessons",
        "build a science laboratory at the high school",
        "give students grants to go to college",
        "make kindergarten classes smaller",
    ],
    "cars": [
        "build a parking garage downtown",
        "add two lanes to the highway",
        "raise the speed limit on the ring road",
        "abolish parking meters for drivers",
        "open another petrol station by the motorway",
        "retime the traffic lights to favour cars",
    ],
}
TASTES = np.array([[2, 1, -1], [1, 0, -2], [0, 1, -1], [2, 0, 1]])  # of four camps, for the three topics


def test_statements_are_embedded_asked_about_and_used_to_judge_new_ones(sqlite_study):
    topics, texts = zip(
        *[
            (topic, f"{opening} {proposal}.")
            for topic, proposals in enumerate(PROPOSALS.values())
            for opening, proposal in product(OPENINGS, proposals)
        ],
        strict=True,
    )
    candidates = [{"id": text, "text": text} for text in texts]
    study = sqlite_study(kind="features", embedding=MODEL, dimension=12, candidates=candidates)
    camps = [by_scores(dict(zip(texts, row, strict=True))) for row in TASTES[:, topics]]
    study.play(
        {
            f"a{number}": camps[camp]
            for number, camp in enumerate(np.random.default_rng(0).integers(4, size=1000))
        }
    )

    result, truth = (
        study.get("/ranking"),
        dict(zip(texts, win_rates(TASTES[:, topics]).mean(axis=0), strict=True)),
    )
    assert all(row["lower"] <= truth[row["id"]] <= row["upper"] for row in result["candidates"])
    assert result["fit"]["explained"] > 0.7

    new = {
        "cars": "Motorists need cheaper places to park.",
        "nature": "Let the riverbank grow wild for birds and bees.",
        "schools": "Children deserve a better education.",
    }
    body = {"candidates": [{"id": topic, "text": text} for topic, text in new.items()]}
    ranked = ok(study.request("POST", "/ranking", body))["candidates"]
    assert [row["id"] for row in ranked] == ["nature", "schools", "cars"]


def test_long_embedding_shows_progress_and_blocks_no_other_study(sqlite_study):
    long, other = (sqlite_study(kind="features", embedding=MODEL) for _ in range(2))
    candidates = [{"id": str(number), "text": f"Statement {number}"} for number in range(10 * SLICE)]
    with ThreadPoolExecutor() as threads:
        adding = threads.submit(long.request, "POST", "/candidates", {"candidates": candidates})
        wait_until(lambda: long.get()["embedded"])
        ok(other.request("POST", "/candidates", {"candidates": candidates[:3]}))
        assert ok(other.take())["questions"]
        assert 0 < long.get()["embedded"] < len(candidates)
        ok(adding.result())
    assert (long.get()["embedded"], long.get()["candidate_count"]) == (None, len(candidates))


def copy_of_the_model(folder, **settings):
    """With more files of settings, by their names without `.json`."""
    embed(MODEL, ["This downloads it."], DEFAULT_MODELS)
    downloaded = next(Path(user_cache_dir("hustings")).glob("*all-MiniLM-L6-v2/snapshots/*"))
    shutil.copytree(downloaded, folder)
    for name, values in settings.items():
        (folder / f"{name}.json").write_text(json.dumps(values))
    return str(folder)


def reads_word(model, place):
    """Whether the word at that place, counting from 1, changes the vector. Each word here is one token."""
    one, other = embed(model, ["the " * (place - 1) + word for word in ("cat", "law")], [model])
    return not np.allclose(one, other, atol=1e-6)


def test_a_model_loads_from_a_folder(tmp_path):
    texts = ["A much longer sentence about a kitten.", "Tax law", "A cat"]
    by_name = embed(MODEL, texts, DEFAULT_MODELS)
    assert by_name[2] @ by_name[0] > by_name[2] @ by_name[1]
    folder = copy_of_the_model(tmp_path / "model")
    np.testing.assert_allclose(embed(folder, texts, [folder]), by_name, atol=1e-6)


def test_a_text_is_cut_where_the_named_model_cuts_it(tmp_path):
    folder = copy_of_the_model(tmp_path / "model", sentence_bert_config={"max_seq_length": 20})
    for model, limit in (MODEL, 256), (folder, 20), ("Xenova/all-MiniLM-L6-v2", 512):
        assert reads_word(model, limit - 2)  # two tokens mark the start and the end
        assert not reads_word(model, limit - 1)


@pytest.mark.parametrize(
    ("name", "settings", "prefix"),
    [
        ("multilingual-e5-large", {}, "query: "),
        ("nomic-embed-text-v1.5", {}, "classification: "),
        ("own", {"prompts": {"a": "Topic: ", "b": "Other: "}, "default_prompt_name": "a"}, "Topic: "),
        ("for-search", {"prompts": {"query": "Find: "}, "default_prompt_name": None}, ""),
    ],
)
def test_a_model_gets_the_prefix_that_it_was_trained_with(tmp_path, name, settings, prefix):
    """The weights are the default model's under another name, so that the right vector is known."""
    folder = copy_of_the_model(tmp_path / name, config_sentence_transformers=settings)
    expected = embed(MODEL, [f"{prefix}A cat"], DEFAULT_MODELS)
    np.testing.assert_allclose(embed(folder, ["A cat"], [folder]), expected, atol=1e-6)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(Problem, match="could not be loaded") as caught:
        embed(str(tmp_path), ["Hello"], [str(tmp_path)])
    assert caught.value.code == "embedding_unavailable"


def test_only_the_operators_models_are_loaded(api):
    response = api.post("/studies", json={"name": "A study", "kind": "features", "embedding": "some/other"})
    assert "HUSTINGS_EMBEDDING_MODELS" in refused(response, 422, "embedding_not_allowed")


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(Problem, match=r'pip install "\.\[embeddings\]"'):
        check_model(MODEL, DEFAULT_MODELS)
