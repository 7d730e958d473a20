"""A failure harms only its own request: not the others in its commit, nor those that come after."""

import asyncio
from contextlib import nullcontext
from threading import Event

import pytest

from hustings.auth import access
from hustings.auth.keys import Role
from hustings.runtime.config import Config
from hustings.runtime.service import Service
from hustings.schemas.ballot import Answer, BallotRequest
from hustings.studies import answering, issuing
from hustings.studies.answering import BallotAnswers
from tests.support.databases import running_pgbouncer
from tests.support.driving import Study, ok, options
from tests.support.servers import ADMIN_KEY, admin_client, serving


def test_a_commit_that_is_tried_again_repeats_no_question_and_counts_each_answer_once(new_database):
    with serving(address := new_database()) as url, admin_client(url) as client:
        study = Study.create(
            client, candidates=options(25), ballots_per_annotator=None, questions_per_ballot=20
        )
        first = ok(study.take("ann"))

    def fail(connection, locked):
        raise InterruptedError

    async def beside_a_failure(service, record, work):
        """Hold the writer until both wait for it, so that they share a transaction."""
        held, free = Event(), Event()
        holding = asyncio.create_task(service.writer.run(lambda _: held.set() or free.wait(60)))
        await asyncio.to_thread(held.wait)
        tasks = asyncio.gather(work, service.writer.change(record, fail), holding, return_exceptions=True)
        while service.writer._waiting.qsize() < 2 and not tasks.done():
            await asyncio.sleep(0.001)
        free.set()
        outcome, failure, _ = await tasks
        assert isinstance(failure, InterruptedError) and not isinstance(outcome, Exception)
        return outcome

    async def answer_everything():
        service, asked, ballot = Service(Config(database_url=address, admin_key=ADMIN_KEY)), [], first
        try:
            record = await service.directory.fresh(study.id)
            visit = await access.admit(service, ADMIN_KEY, record, [Role.ADMIN])
            while True:
                asked += [
                    frozenset((each["left"]["id"], each["right"]["id"])) for each in ballot["questions"]
                ]
                given = BallotAnswers(ballot["id"], [Answer(choice="left")] * len(ballot["questions"]), False)
                [receipt] = await beside_a_failure(service, record, answering.answer(visit, [given]))
                if receipt["done"]:
                    return asked, await service.directory.fresh(study.id)
                taking = issuing.take(visit, BallotRequest(annotator="ann"), "")
                ballot = await beside_a_failure(service, record, taking)
        finally:
            await service.close()

    asked, after = asyncio.run(answer_everything())
    assert len(asked) == len(set(asked)) == after.answers == 25 * 24 // 2
    assert (after.position, after.annotators) == (15, 1)


@pytest.mark.parametrize("pooled", [False, True], ids=["direct", "pooled"])
def test_no_request_fails_because_its_connection_died_while_idle(postgres, pooled):
    address = postgres.new_database()
    name = address.rpartition("/")[2]

    def end_sessions():
        sessions = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
        assert postgres.query(sessions)

    with (
        running_pgbouncer(postgres) if pooled else nullcontext(postgres.port) as port,
        serving(address.replace(f":{postgres.port}/", f":{port}/")) as url,
        admin_client(url) as client,
    ):
        study = Study.create(client)
        ballot = ok(study.take("ann"))
        study.get()
        end_sessions()
        ok(study.answer(ballot, [{"choice": "left"}]))
        assert study.get()["answers"] == 1
        end_sessions()
        ok(study.take("bob"))
        assert study.get("/ranking")["annotators"] == 1
