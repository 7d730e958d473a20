"""An export's contexts, candidates, texts and translations, as rows of the tables."""

from dataclasses import dataclass, field

from hustings.designs import kinds
from hustings.formats.restore.lines import Rows, Run, damaged, naming_line
from hustings.questions.base import Json
from hustings.schemas import limits
from hustings.schemas.export import CandidateLine, ContextLine, StudyLine, TextLine, TranslationLine
from hustings.store import catalog, texts, translations
from hustings.store.texts import Words


@dataclass
class CatalogReader:
    """Two ids or options that are alike are taken as they are, since the first release allowed them."""

    head: StudyLine
    _candidates: dict[str, int] = field(default_factory=dict)
    _contexts: dict[str, int] = field(default_factory=dict)
    _next_candidate: int = 0
    _width: int | None = None
    _live: set[int] = field(default_factory=set)
    _last_turn: int = 0  # of the contexts
    _first_wordings: int = 0  # but for the responses of candidates that are not live, which may lack some
    _settings: dict[int, tuple[int, str | None]] = field(default_factory=dict)  # each one's latest wording

    def rows(self, run: Run) -> Rows:
        found: Rows = {"contexts": [], "candidates": [], "texts": [], "translations": []}
        for number, line in run:
            with naming_line(number):
                if isinstance(line, ContextLine):
                    self._context(line, found)
                elif isinstance(line, CandidateLine):
                    self._candidate(line, found)
                elif isinstance(line, TranslationLine):
                    found["translations"].append(
                        translations.row(line.language, line.original, line.text, line.since)
                    )
                else:
                    found["texts"].append(self._text(line))
        self._first_wordings += sum(
            each["since"] == 0 and self._is_due(each["subject"]) for each in found["texts"]
        )
        return found

    def _is_due(self, subject: int) -> bool:
        candidate, context = texts.split(subject)
        return subject >= texts.QUESTION and (min(candidate, context) < 0 or candidate in self._live)

    def _context(self, line: ContextLine, found: Rows) -> None:
        if line.id in self._contexts or len(self._contexts) >= limits.CONTEXTS:
            raise ValueError(f"the context {line.id!r} is repeated, or one too many.")
        if line.joined < self._last_turn or (line.joined and not self._contexts):
            raise ValueError(f"the context {line.id!r} has joined out of turn.")
        number = self._contexts[line.id] = len(self._contexts)
        self._last_turn = line.joined
        found["contexts"].append(catalog.context_row(line.id, number, line.joined, line.tags))
        found["texts"].append(texts.row(texts.subject(context=number), Words.of(line.text), line.since))

    def _candidate(self, line: CandidateLine, found: Rows) -> None:
        settings, rules = self.head.settings, kinds.rules_of(self.head.settings)
        number = self._next_candidate if line.number is None else line.number
        if (
            line.id in self._candidates
            or number < self._next_candidate
            or len(self._candidates) >= rules.most_candidates
        ):
            raise ValueError(f"the candidate {line.id!r} is repeated, out of order, or one too many.")
        if self._contexts and line.context is None and not rules.needs_responses:
            raise ValueError(f"the candidate {line.id!r} needs `context`, since the study has contexts.")
        self._width = kinds.check_candidate_fields(settings, [line], self._width)
        self._candidates[line.id], self._next_candidate = number, number + 1
        if line.asked and not line.retired:
            self._live.add(number)
        stored = "id", "retired", "withdrawn", "asked", "imported", *catalog.TERMS
        columns = {name: getattr(line, name) for name in stored} | {
            "features": rules.features(settings, line)
        }
        columns["joined"] = line.late * (line.joined or number + 1)
        context = -1 if line.context is None else self._contexts[line.context]
        found["candidates"].append(catalog.candidate_row(columns | {"number": number, "context": context}))
        found["texts"].append(
            texts.row(texts.subject(number), Words(line.text, line.image_url), line.since, line.id)
        )
        found["texts"] += [
            texts.row(texts.subject(number, self._contexts[name]), Words.of(text))
            for name, text in (line.responses or {}).items()
        ]

    def _text(self, line: TextLine) -> Json:
        candidate = -1 if line.candidate is None else self._candidates[line.candidate]
        context = -1 if line.context is None else self._contexts[line.context]
        if min(candidate, context) >= 0 and not kinds.rules_of(self.head.settings).needs_responses:
            raise ValueError("only a list has responses.")
        subject = texts.subject(candidate, context) or texts.SETTINGS[line.setting]
        words = Words.of(line.text, line.image_url)
        if subject <= texts.QUESTION and line.since >= self._settings.get(subject, (0,))[0]:
            self._settings[subject] = line.since, words.text
        otherwise = line.candidate if line.candidate and context < 0 else ""
        return texts.row(subject, words, line.since, otherwise)

    def finish(self) -> tuple[Rows, Json]:
        """Any rows that are still due, and the study's own columns."""
        settings, candidates, contexts = self.head.settings, len(self._candidates), len(self._contexts)
        kinds.check_settings(settings, contexts)
        due = (
            [] if texts.QUESTION in self._settings else [texts.row(texts.QUESTION, Words(settings.question))]
        )
        for name, subject in texts.SETTINGS.items():
            if subject != texts.QUESTION and self._settings.get(subject, (0, None))[1] != getattr(
                settings, name
            ):
                raise damaged(f"The setting `{name}` is not the same as its latest `text` line.")
        responses = len(self._live) * contexts * kinds.rules_of(settings).needs_responses
        if self._first_wordings + len(due) != 1 + candidates + contexts + responses:
            raise damaged("A response, or the first wording of a text, is missing.")
        counts: Json = {
            "candidate_count": candidates,
            "context_count": contexts,
            "next_candidate": self._next_candidate,
        }
        if (then := self.head.at_closing) and self.head.status == "closed":
            # The last numbers may have gone with an import that was undone, and will be used again.
            limit = self._next_candidate
            counts["at_closing"] = (
                min(then[0], limit),
                min(then[1], contexts),
                [each for each in then[2] if each < limit],
            )
        return {"texts": due}, counts | {
            "width": self._width,
            **self.head.model_dump(include={"wording", "languages"}),
        }
