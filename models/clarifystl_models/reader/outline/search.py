"""Cuts a sentence into pieces, each a condition, a demand or a remark, at the least cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Chart, Costs, Features
from clarifystl_models.reader.grammar.clauses import verb_forms
from clarifystl_models.reader.grammar.syntax import Clause, Group, Mode, Noun, Opposite, Tests
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.outline.insets import Inset
from clarifystl_models.reader.outline.joints import Joint, joints_at
from clarifystl_models.reader.outline.open_clauses import open_clause

Role: TypeAlias = Literal["condition", "demand", "remark", "lost"]

_SYMBOLS = ("statement", "predicate", "phrase", "remainder", "noun")
_JOINING = frozenset(("LINK", "GUARD", "NOUN_GUARD", "SETTING"))
_STATES = frozenset(("name:ends_participle", "name:ends_state"))
_BEAM = 4


class Piece(NamedTuple):
    role: Role
    joint: Joint
    end: int
    span: Span
    shape: str = ""  # the clause's symbol, and whether it has a modal
    clause: Clause | None = None
    open: bool = False  # no rule parses it


class Outline(NamedTuple):
    cost: float
    pieces: tuple[Piece, ...] = ()
    features: Features = ()
    demands: bool = False
    depth: int = 0  # of brackets
    waiting: bool = False  # a subject stands before a condition, and its verb is yet to come


class Search:
    def __init__(self, chart: Chart, insets: Sequence[Inset], costs: Costs) -> None:
        self._chart, self._costs = chart, costs
        self._keys = [token.key for token in chart.tokens]
        self._times = {inset.at for inset in insets if inset.time}
        self._lengths = {
            inset.at
            for inset in insets
            if inset.time and (inset.time.high or inset.time.kind == "now")
        }
        self._insets: dict[int, list[str]] = {}
        for inset in insets:
            if not inset.detached or inset.mark == "etc":
                self._insets.setdefault(inset.at - inset.detached, []).append(
                    inset.time.kind if inset.time else inset.mark
                )
        self._modals = [at for at, here in enumerate(chart.marks) if "MODAL" in here]
        size = len(self._keys)
        self._unpunctuated = self._after_open_conditions()
        self._joints = {at: found for at in range(size) if (found := self._joints_at(at))}
        self._ends = [*(at for at in self._joints if at), size]
        self._closing = {at: js[0].closes for at, js in self._joints.items() if js[0].end == size}
        self._found: dict[int, list[tuple[Piece, float, Features]]] = {}
        self._steps: dict[int, list[tuple[int, str, Clause, float, Features]]] = {}

    def outlines(self, reach: float) -> list[Outline]:
        """The cheapest first, down to those that cost about `reach` more.

        The search is best-first, so a plain sentence never pays for its unlikely outlines.
        """
        size, order = len(self._keys), count()
        queue = [(0.0, next(order), 0, Outline(0))]
        grown_at: Counter[int] = Counter()
        found: list[Outline] = []
        limit = inf
        while queue:
            cost, _, at, outline = heappop(queue)
            if cost > limit:
                break
            if at == size:
                found.append(outline)
                limit = min(limit, cost + reach)
                continue
            grown_at[at] += 1
            for piece, cost, features in self._pieces_at(at) if grown_at[at] <= _BEAM else ():
                if outline.cost + cost < limit + 1 and (
                    grown := self._grown(outline, piece, cost, features)
                ):
                    end = piece.end
                    if closes := self._closing.get(end):
                        grown, end = grown._replace(depth=grown.depth - closes), size
                    grown = self._finished(grown) if end == size else grown
                    heappush(queue, (grown.cost, next(order), end, grown))
        return sorted(found, key=lambda outline: outline.cost)

    def _pieces_at(self, at: int) -> list[tuple[Piece, float, Features]]:
        if at not in self._found:
            joints = (joint for joint in self._joints.get(at, ()) if joint.end < len(self._keys))
            self._found[at] = [piece for joint in joints for piece in self._pieces(joint)]
        return self._found[at]

    def _joints_at(self, at: int) -> list[Joint]:
        if at and self._keys[at - 1] in ("the", "an", "of", "to", ",", "and", "or"):
            return []
        marked = self._chart.tokens[at].kind == "symbol" or not _JOINING.isdisjoint(
            self._chart.marks[at]
        )
        unmarked = not at or self._may_cut_unmarked(at)
        found = list(joints_at(self._chart, at)) if marked or unmarked else []
        if not unmarked:
            found = [joint for joint in found if joint.guard or joint.guard_at > at or joint.closes]
        return [joint for joint in found if joint.strength != "setting" or self._may_set(joint)]

    def _may_set(self, joint: Joint) -> bool:
        """Most prepositions are part of a name, so one is tried as a guard only on some sign."""
        if joint.start == 0 or joint.punctuation or joint.link or joint.start in self._times:
            return True
        ahead = self._chart.tokens[joint.end : joint.end + 7]
        cues = (
            "mode_noun",
            "surroundings",
            "plain_state",
            "numbered_state",
            "instant_noun",
            "graded",
        )
        if ahead[0].key in ("each", "every") and joint.guard and joint.guard.key == "at":
            return True
        return any(t.unit or is_in(t.key, *cues) or t.key.endswith(("ed", "ing")) for t in ahead)

    def _may_cut_unmarked(self, at: int) -> bool:
        """Where a main clause may start with no comma, or go on after a condition."""
        keys, marks = self._keys, self._chart.marks
        if "MODAL" in marks[at]:
            return any(not _JOINING.isdisjoint(here) for here in marks[:at])
        if keys[at] == "which":
            return True
        return (
            at in self._unpunctuated
            and "NAME_START" in marks[at]
            and not is_in(keys[at - 1], "determiner")
        )

    def _after_open_conditions(self) -> set[int]:
        """The places between an opening guard and the next modal, if no comma is there."""
        keys, marks, found = self._keys, self._chart.marks, set[int]()
        for at, here in enumerate(marks):
            opens = (
                not here.keys().isdisjoint(("GUARD", "NOUN_GUARD", "SETTING"))
                or self._opens_with_bound()
                if not at
                else "GUARD" in here and keys[at - 1] in (",", ";", "and", "but")
            )
            if opens:
                end = next((position for position in self._modals if position > at), len(keys))
                stops = [n for n in range(at, end) if keys[n] in (",", "then", ":", "->")]
                if not stops or (end < len(keys) and keys[stops[-1] + 1] in ("and", "or")):
                    found.update(range(stops[-1] + 3 if stops else at + 2, end))
        return found

    def _clauses(self, start: int) -> list[tuple[int, str, Clause, float, Features]]:
        if start not in self._steps:
            found = []
            for end in self._ends:
                if end <= start:
                    continue
                has_modal = any(start <= at < end for at in self._modals)
                for symbol in _SYMBOLS[:2] if has_modal else _SYMBOLS:
                    if parse := self._chart.parse(symbol, start, end):
                        modal = {"must": ":modal", "will": ":will", "may": ":may"}.get(
                            parse.value.modal, ""
                        )
                        found.append((end, symbol + modal, parse.value, parse.cost, parse.features))
                if sum(is_in(key, "hard_guard") for key in self._keys[start:end]) > 1:
                    break
            self._steps[start] = found
        return self._steps[start]

    def _pieces(self, joint: Joint) -> Iterator[tuple[Piece, float, Features]]:
        tokens, start = self._chart.tokens, joint.end
        roles: tuple[Role, ...] = ("condition",) if joint.guard else ("demand", "condition")
        opens = not joint.guard and not joint.start and not self._opens_with_bound()
        if opens and {":", "->", "-"}.isdisjoint(self._keys):
            roles = ("demand",)
        if joint.punctuation == "->" and not joint.guard and self._keys.count("->") == 1:
            roles = ("demand",)
        for end, shape, clause, cost, features in self._clauses(start):
            value = clause.test if shape == "remainder" and joint.guard else None
            if isinstance(value, Mode) and not value.preposition and value.noun.determiner:
                continue  # "while the pump runs" is a clause or a noun, and no value
            for role in roles:
                own: Features = (f"{role}:{shape}",)
                own += self._guard_features(joint, shape, clause) if joint.guard else ()
                if shape == "noun" and self._lacks_subject(joint, end):
                    is_state = not _STATES.isdisjoint(features) or self._keys[start] in (
                        "set",
                        "lit",
                    )
                    own += ("guard:state as a noun",) * is_state
                if role == "demand" and self._modals and ":" not in shape and shape == "statement":
                    own += ("demand:beside a modal",)
                own += tuple(f"{role} before {kind}" for kind in self._insets.get(end, ()))
                own += ("time inside",) * any(
                    start < at < end and self._is_mid_name(at, clause) for at in self._times
                )
                own += ("time before a link",) * any(
                    start < at < end and self._keys[at] in ("and", "or", "but", ",")
                    for at in self._lengths
                )
                piece = Piece(role, joint, end, clause.span, shape, clause)
                yield piece, cost + self._cost(own), features + own
        for end in [end for end in self._ends if end > start][:4]:
            said = tokens[start:end]
            span = Span(said[0].span.start, said[-1].span.end)
            vital = self._is_vital(joint, start, end)
            opener = (
                joint.guard.key
                if joint.guard
                else said[0].key
                if is_in(said[0].key, "closed")
                else "word"
            )
            if found := open_clause(self._chart, start, end):
                shape, clause = found
                for role in roles:
                    own = ("open", f"open:{role}", f"{role}:{shape}", *("open:word",) * len(said))
                    yield Piece(role, joint, end, span, shape, clause, True), self._cost(own), own
            own = ("lost", *("lost:word",) * len(said))
            if not vital:
                own = (
                    "remark",
                    f"remark:{joint.kind}",
                    f"remark:{opener}",
                    *("remark:word",) * len(said),
                )
            yield Piece("lost" if vital else "remark", joint, end, span), self._cost(own), own

    def _lacks_subject(self, joint: Joint, end: int) -> bool:
        """As in "once opened, the valve shall …", where it is the valve that is opened."""
        if joint.strength != "guard" or end != joint.end + 1 or not self._keys[joint.end].isalpha():
            return False
        once = joint.guard is not None and joint.guard.key == "once"
        return once or (self._keys[end : end + 1] == [","] and not joint.link)

    def _is_vital(self, joint: Joint, start: int, end: int) -> bool:
        """Whether the words may change the meaning, and so cannot be set aside as a remark."""
        said = self._chart.tokens[start:end]
        if joint.guard and (joint.strength == "guard" or joint.guard.value in ("until", "unless")):
            return True
        if said[0].key == "once" and "GUARD" in self._chart.marks[start]:
            return True
        if joint.link and joint.link.span.start == joint.link.span.end:
            return True  # an item of a list, whose link is only implied
        if any(start < at <= end for at in self._times) or "etc" in self._insets.get(end, ()):
            return True
        return any(
            token.unit
            or is_in(token.key, "hard_guard", "never_a_remark")
            or (is_in(token.key, "wall") and said[0].key != "which")
            for token in said
        )

    def _opens_with_bound(self) -> bool:
        """As in "above 52 Hz, the unit shall disconnect"."""
        tokens = self._chart.tokens
        return self._keys[0] in ("above", "below", "beyond") and any(t.unit for t in tokens[:2])

    def _is_mid_name(self, at: int, clause: Clause) -> bool:
        """A time seldom stands in the middle of a name."""
        position = self._chart.tokens[at].span.start
        nouns = (noun for noun in (clause.subject, clause.object) if noun is not None)
        return any(noun.span.start < position < noun.span.end for noun in nouns)

    def _guard_features(self, joint: Joint, shape: str, clause: Clause) -> Features:
        assert joint.guard is not None
        key = joint.guard.key
        strength = (
            "noun_guard"
            if is_in(key, "guard_of_nouns") and shape in ("noun", "remainder")
            else joint.strength
        )
        place = "front" if not joint.start or joint.punctuation else "back"
        found = [
            f"{strength}:{shape}",
            f"{strength}:{place}",
            f"guard:{key}:{place}",
            f"guard:{key}:{shape}",
        ]
        if strength != "guard":
            last = clause.subject.items[-1] if isinstance(clause.subject, Group) else clause.subject
            if kinds.is_numeric(clause.test):
                found.append(f"{strength}:numeric")
            elif isinstance(last, Noun) and shape == "noun":
                occasion = kinds.is_mode(last) or is_in(last.head, "surroundings")
                what = "mode" if occasion else "event" if kinds.is_event(last) else "thing"
                graded = len(last.words) > 1 and is_in(last.words[0].key, "graded")
                what = "graded" if graded and not last.determiner and not occasion else what
                found += [
                    f"{strength}:{what}",
                    f"guard:{key}:{what}:{place}",
                    f"guard:{key}:{last.determiner}",
                ]
        return tuple(found)

    def _grown(
        self, outline: Outline, piece: Piece, cost: float, features: Features
    ) -> Outline | None:
        joint, role = piece.joint, piece.role
        depth = outline.depth - joint.closes
        if depth < 0:
            return None
        last = next((p for p in reversed(outline.pieces) if p.clause), None)
        own: Features = ()
        waiting, demands = outline.waiting, outline.demands
        if piece.clause:
            before = f"{last.role if last else 'start'}{'' if demands or not last else ' (front)'}"
            own = (f"{before} [{joint.kind}] {role}",)
            if not joint.guard:
                own += (
                    f"{before} [{joint.kind}] {role}:{piece.shape}",
                    *_leaning(last, piece, outline),
                )
            if role == "demand":
                own += ("acronym with no comma",) * (
                    joint.kind == "none" and _is_acronym(piece.clause)
                )
                waiting = piece.shape == "noun" and (not demands or joint.kind != "link")
                demands = demands or not waiting
        return Outline(
            outline.cost + cost + self._cost(own),
            (*outline.pieces, piece),
            outline.features + features + own,
            demands,
            depth + joint.opens,
            waiting,
        )

    def _finished(self, outline: Outline) -> Outline:
        own = ("no demand",) * (not outline.demands) + ("unfinished",) * (
            outline.waiting or outline.depth != 0
        )
        return outline._replace(
            cost=outline.cost + self._cost(own), features=outline.features + own
        )

    def _cost(self, features: Features) -> float:
        costs = self._costs
        return sum([costs.get(feature, 0.0) for feature in features])


def _is_acronym(clause: Clause) -> bool:
    """The subject of "upon power-on LC shall …"."""
    words = clause.subject.words if isinstance(clause.subject, Noun) else ()
    return (
        bool(clause.modal)
        and len(words) == 1
        and words[0].text.isalpha()
        and words[0].text.isupper()
    )


def _leaning(last: Piece | None, piece: Piece, outline: Outline) -> Features:
    """A clause with no subject needs one to lean on, and its verb must match that one's."""
    clause = piece.clause
    assert clause is not None
    if piece.role == "demand" and outline.waiting:
        return (
            "subject:resumed"
            if piece.shape.startswith("predicate") and piece.joint.kind not in (":", "-", "->")
            else "subject:dropped",
        )
    if piece.shape.startswith(("statement", "phrase")):
        return ()
    same_role = [p for p in outline.pieces if p.role == piece.role and p.clause]
    donor = (
        same_role[-1].clause
        if same_role and (piece.role == "demand" or last is same_role[-1])
        else None
    )
    if not piece.shape.startswith("predicate"):
        if donor is None:
            value = isinstance(clause.test, Mode) and not clause.test.preposition
            return (f"alone:{piece.shape}", *("alone:value",) * value)
        alike = type(donor.test) is type(clause.test) or (
            kinds.is_numeric(donor.test) and kinds.is_numeric(clause.test)
        )
        named = isinstance(donor.test, Mode) and piece.shape == "noun"
        if (named or isinstance(donor.test, Opposite | Tests)) and not kinds.is_numeric(
            clause.test
        ):
            noun = clause.subject if isinstance(clause.subject, Noun) else None
            if noun is None or (len(noun.words) == 1 and noun.words[0].text.isupper()):
                return ("leans:out of a list",)
        word = clause.subject.words if isinstance(clause.subject, Noun) else ()
        lone = len(word) == 1 and clause.span == word[0].span and word[0].text.isalpha()
        return (
            *("leans:lone word",) * (lone and donor.test is not None),
            f"leans:{piece.shape}:{same_role[-1].shape.partition(':')[0]}",
            f"leans:{piece.shape}:alike:{alike}",
        )
    if clause.auxiliary and clause.modal:
        return ("leans:modal" if donor else "alone:modal",)
    forms = verb_forms(clause)
    if donor is None:
        return ("alone:order" if "base" in forms else "alone:verb",)
    wanted = frozenset(("base",)) if donor.modal else verb_forms(donor)
    matches = (
        not wanted.isdisjoint(forms)
        or clause.auxiliary is not None
        or (clause.verb is not None and clause.verb.key == "be")
    )
    bare = clause.object is None and clause.span == (clause.verb.span if clause.verb else None)
    return (f"leans:verb:{matches}", *("leans:bare verb",) * bare)
