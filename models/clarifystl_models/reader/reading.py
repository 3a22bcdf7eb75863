"""One sentence, from its tokens to its likeliest frames."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clarifystl_models.analysis import Span, Waiver
from clarifystl_models.reader import account, fitted
from clarifystl_models.reader.frame import Doubt, Frame
from clarifystl_models.reader.framing.clauses import read_fact
from clarifystl_models.reader.framing.conditions import condition
from clarifystl_models.reader.framing.context import Context, Memory, NoReadingError
from clarifystl_models.reader.framing.items import LOST, Item, items_of
from clarifystl_models.reader.framing.rules import frame_of
from clarifystl_models.reader.grammar import chart_of
from clarifystl_models.reader.grammar.chart import Costs, Features
from clarifystl_models.reader.grammar.stretches import Hints
from clarifystl_models.reader.lower import lower, lower_part
from clarifystl_models.reader.oddities import oddities
from clarifystl_models.reader.oddities.formulas import absurdities
from clarifystl_models.reader.outline.asides import clear_away
from clarifystl_models.reader.outline.insets import Inset, front_conditions, lift_insets
from clarifystl_models.reader.outline.search import Outline, Search
from clarifystl_models.reader.text.tokens import Token, tokenize
from clarifystl_models.reader.vocabulary import Vocabulary
from stl_grammar.tree import Formula

FAR_AHEAD = 2.5  # of a rival, in cost: it no longer matters by how much


class Reading(NamedTuple):
    """One outline with its frame, or with what kept it from having one."""

    outline: Outline
    context: Context
    items: Sequence[Item] = ()
    frame: Frame | None = None
    formula: Formula | None = None  # with a stand-in for each hole
    failure: NoReadingError | None = None

    @property
    def features(self) -> Features:
        """What the frame has against the outline."""
        if self.frame is None:
            return ("frame:none",)
        doubts = (
            f"frame:{doubt.kind}"
            for doubt in self.frame.doubts
            if not doubt.kind.startswith("name holds")
        )
        return (
            *doubts,
            *(
                f"frame:{hole.code}"
                for hole in self.frame.holes
                if not hole.missing_deadline and not hole.code.endswith("numerical")
            ),
        )


class Outlined:
    """The outlines of a sentence, which become readings as they are asked for."""

    def __init__(
        self,
        tokens: list[Token],
        vocabulary: Vocabulary,
        costs: Costs | None = None,
        reach: float = FAR_AHEAD,
    ) -> None:
        costs = self.costs = fitted.costs() if costs is None else costs
        self.tokens, self._vocabulary = tokens, vocabulary
        cleared = clear_away(vocabulary.substitute(tokens))
        self._asides, self._doubts = cleared.asides, cleared.doubts
        self._insets: list[Inset]
        core, self._insets = lift_insets(front_conditions(cleared.tokens), costs)
        declared = vocabulary.declares if vocabulary.glossary.signals else None
        chart = chart_of(core, costs, Hints(declared))
        self._core, self._closed = core, chart.closed_words()
        self.outlines = Search(chart, self._insets, costs).outlines(reach) if core else []

    def readings(self, text: str, waivers: Sequence[Waiver], memory: Memory) -> Iterator[Reading]:
        for outline in self.outlines:
            context = Context(text, self._vocabulary, waivers, memory.carried_over(), read_term)
            context.asides += self._asides
            context.doubts += self._doubts
            items: list[Item] = []
            try:
                items = items_of(context, outline.pieces, self._insets)
                frame = frame_of(context, items)
                formula = lower(frame)
                doubts: tuple[Doubt, ...] = (
                    *frame.doubts,
                    *absurdities(frame, formula, items),
                    *account.unaccounted(context, self._core, self._closed),
                    *oddities(context, items),
                    *account.loaded_names(context),
                    *_unused_times(context, items),
                )
                yield Reading(outline, context, items, frame._replace(doubts=doubts), formula)
            except NoReadingError as failure:
                yield Reading(outline, context, items, failure=failure)

    def as_condition(self, context: Context, span: Span) -> Formula:
        if not self.outlines:
            raise NoReadingError(span, LOST)
        items = items_of(context, self.outlines[0].pieces, self._insets)
        for item in items:
            item.demanded = False
            read_fact(context, item, None)
        return lower_part(condition(context, items))


def read_term(context: Context, meaning: str, span: Span) -> Formula:
    """The meaning of a term is read as it stands, so that no term can refer to itself."""
    tokens = [token._replace(span=span) for token in tokenize(meaning)]
    return Outlined(tokens, context.vocabulary.without_terms()).as_condition(context, span)


def _unused_times(context: Context, items: Sequence[Item]) -> list[Doubt]:
    lengths = (
        time
        for item in items
        for time in item.times
        if time.high and time.span.start < time.span.end
    )
    spells = (time for item in items for time in item.times if not time.high)
    return [
        *(Doubt("unused quantity", time.span) for time in lengths if time.span not in context.used),
        *(Doubt("only", time.span) for time in spells if context.words(time.span) == "at a time"),
    ]
