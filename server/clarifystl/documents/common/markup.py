"""How a format marks up the inside of a sentence: reading it away, and escaping new words."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import ClassVar

from clarifystl.documents.common.flow import as_meant
from clarifystl.documents.common.text import Text

Change = tuple[int, int, str]

_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]+")
_ACCENTED = re.compile(".[\u0300-\u036f]{1,8}")
_STROKED = re.compile("(?:.[\u0335\u0336])+")  # struck out in plain text
_ROLE_TEXT = {"sup": "^", "superscript": "^", "sub": "_", "subscript": "_"}
_STRIKING_ROLES = ("del", "deleted", "strike", "strikeout", "strikethrough", "strike-through")
_TICKS = re.compile(r"`+")


class Markup:
    """No markup at all, as in plain text."""

    line_break: ClassVar[str] = " "  # what a new line becomes inside a sentence or a cell
    always_escape: ClassVar[bool] = False  # else only if the words would be taken for markup

    def plain(self, raw: str) -> Text:
        """The words that a reader of the rendered text sees, single-spaced."""
        text = self.without_markup(self.unwrapped(raw))
        if "\u0336" in text.text or "\u0335" in text.text:
            text = text.sub(_STROKED, "")
        if "  " in text.text or not text.text.isprintable():
            text = text.sub(_INVISIBLE, "")
            text = text.replaced(
                (*match.span(), "\n" if "\n" in match[0] else " ")
                for match in _ODD_SPACE.finditer(text.text)
            )
        if not unicodedata.is_normalized("NFC", text.text):
            text = text.replaced(
                (*match.span(), unicodedata.normalize("NFC", match[0]))
                for match in _ACCENTED.finditer(text.text)
            )
        return text.strip()

    def unwrapped(self, raw: str) -> Text:
        text = Text.verbatim(raw)
        return text.sub(_ODD_SPACE, " ") if "\n" in raw or "\r" in raw else text

    def without_markup(self, text: Text) -> Text:
        return text

    def escape(self, words: str) -> str:
        return words

    def protect(self, source: str) -> str:
        """The escaping that even code needs, such as that of a bar in a table."""
        return source

    def code(self, words: str) -> str:
        return words


class MarkdownMarkup(Markup):
    _ANY = re.compile(r"[\\`*_~\[<&]|\{[-+]")
    _WRAP = re.compile(r"(?:\\|(?<![ \t])[ \t]*)(?:\r\n?|\n)[ \t]*")
    _TOKEN = re.compile(
        r"""
          \\(?P<escaped>[!-/:-@\[-`{-~])
        | (?P<ticks>`+)
        | (?P<delimiter>\*+|_+|~~+)
        | (?P<entity>&(?:\#[0-9]{1,7}|\#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});)
        | (?P<dropped><!--.{0,500}?-->|\[\^[\w-]{1,40}\]|\{\#[\w-]{1,80}\}
            |\{(?:del|strike)\}`[^`]{1,500}`|\{--.{1,500}?--\})  # MyST's and CriticMarkup's
        | \{(?:\+\+|~~.{1,500}?~>)(?P<inserted>.{1,500}?)(?:\+\+|~~)\}
        | \{(?P<role>su[bp](?:erscript|script)?)\}(?=`)
        | (?P<typed><u>(?:&[lg]t;|[<>+])</u>|<sup>[oO0]</sup>)
        | <(?P<address>(?:https?|mailto|ftp):[^\s<>]*)>
        | <(?P<closing>/?)(?P<tag>(?i:a|abbr|b|br|code|del|div|em|font|i|img|ins|kbd|li|mark|ol|p|s
            |small|span|strike|strong|sub|sup|tt|u|ul|var))
            (?:\s+[\w-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?>
        | (?P<opening>!?\[)
        | (?P<target>\](?:\((?:[^()]|\([^()]*\)){0,2000}+\)|\[[^\[\]]{0,100}\])?)
        """,
        re.VERBOSE,
    )
    _SPECIAL = re.compile(r"[\\`*~\[\]]|(?<![^\W_])_|_(?![^\W_])|<(?=[\w/!])|&(?=#?\w+;)")
    # Dropping these tags would turn 10<sup>3</sup> into 103.
    _TAG_TEXT: ClassVar = {"sup": "^", "sub": "_", "br": "\n", "li": "\n- ", "p": "\n"}

    def unwrapped(self, raw: str) -> Text:
        text = Text.verbatim(raw)
        return text.sub(self._WRAP, " ") if "\n" in raw or "\r" in raw else text

    def without_markup(self, text: Text) -> Text:
        if not self._ANY.search(text.text):
            return text
        return text.replaced(_outermost(self._changes(text.text)))

    def escape(self, words: str) -> str:
        return self._SPECIAL.sub(r"\\\g<0>", words)

    def code(self, words: str) -> str:
        ticks = "`" * (max(map(len, _TICKS.findall(words)), default=0) + 1)
        return f"{ticks} {words} {ticks}" if "`" in words else f"`{words}`"

    def _changes(self, raw: str) -> Iterator[Change]:
        tick_runs: defaultdict[str, deque[int]] = defaultdict(deque)
        for run in _TICKS.finditer(raw):
            tick_runs[run[0]].append(run.start())
        opened: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        tags: defaultdict[str, list[int | None]] = defaultdict(list)
        position = 0
        while match := self._TOKEN.search(raw, position):
            start, position = match.span()
            if match["escaped"]:
                yield start, start + 1, ""
            elif ticks := match["ticks"]:
                closers = tick_runs[ticks]
                while closers and closers[0] < position:
                    closers.popleft()
                if closers:
                    yield start, position, ""
                    position = closers[0] + len(ticks)
                    yield closers[0], position, ""
            elif match["delimiter"]:
                yield from _emphasis(raw, start, position, opened[raw[start]])
            elif match["entity"]:
                from html import unescape

                yield start, position, unescape(match[0])
            elif match["dropped"]:
                yield start, position, ""
            elif match["typed"]:
                yield start, position, _typed_sign(match["typed"])
            elif match["role"]:
                yield start, position, _ROLE_TEXT.get(match["role"], "")
            elif match["inserted"]:
                yield from (
                    (start, match.start("inserted"), ""),
                    (match.end("inserted"), position, ""),
                )
            elif match["address"]:
                yield from ((start, start + 1, ""), (position - 1, position, ""))
            elif match["tag"]:
                yield self._tag(match, tags)
            elif match["opening"]:
                opened["["].append((start, position))
            elif opened["["]:
                first, last = opened["["].pop()
                is_index = match[0][1:2] == "[" and raw[first - 1 : first].isalnum()
                if len(match[0]) > 1 and not is_index:
                    yield from ((first, last, ""), (start, position, ""))

    def _tag(self, match: re.Match[str], opened: defaultdict[str, list[int | None]]) -> Change:
        """`opened` has the open tags of each name, with the start of those that strike out."""
        tag = match["tag"].lower()
        if match["closing"]:
            start = opened[tag].pop() if opened[tag] else None
            return match.start() if start is None else start, match.end(), ""
        struck = tag in ("del", "s", "strike") or is_unseen(match[0])
        opened[tag].append(match.start() if struck else None)
        aligned = re.search(r"vertical-align:\s*(sup|sub)", match[0])
        return *match.span(), self._TAG_TEXT.get(aligned[1] if aligned else tag, "")


class MarkdownQuoteMarkup(MarkdownMarkup):
    _WRAP = re.compile(MarkdownMarkup._WRAP.pattern + r"[ \t>]*")


class MarkdownCellMarkup(MarkdownMarkup):
    line_break = "<br>"
    _ESCAPED_BAR = re.compile(r"\\(?=\|)")

    def unwrapped(self, raw: str) -> Text:
        return Text.verbatim(raw).sub(self._ESCAPED_BAR, "")

    def protect(self, source: str) -> str:
        return source.replace("|", "\\|")


class ExportedMarkup(MarkdownMarkup):
    """A spreadsheet's cell: plain, but for the HTML that requirement tools leave in exports."""

    # A lone "<a>" is more likely a blank to fill in, so it takes more than that.
    _ANY = re.compile(r"</[A-Za-z]+>|~~|<(?i:br) ?/?>|&(?:lt|gt|le|ge|amp|nbsp|deg|quot|#\d+);")

    def unwrapped(self, raw: str) -> Text:
        return PLAIN.unwrapped(raw)

    def _changes(self, raw: str) -> Iterator[Change]:
        from html import unescape

        tags: defaultdict[str, list[int | None]] = defaultdict(list)
        yield from ((*struck.span(), "") for struck in re.finditer(r"~~[^~\s][^~]*~~", raw))
        for sign in re.finditer("[<&]", raw):
            if match := self._TOKEN.match(raw, sign.start()):
                if match["entity"]:
                    yield *match.span(), unescape(match[0])
                elif match["tag"]:
                    yield self._tag(match, tags)
                elif match["dropped"]:
                    yield *match.span(), ""
                elif match["typed"]:
                    yield *match.span(), _typed_sign(match["typed"])


class HtmlMarkup(ExportedMarkup):
    """The cell of an HTML table."""

    line_break = "<br>"
    _ANY = re.compile("[<&]")
    _INNER_TABLE = re.compile(r"</?(?:table|t[rdh]|thead|tbody)\b[^<>]*>", re.IGNORECASE)

    def unwrapped(self, raw: str) -> Text:
        return PLAIN.unwrapped(raw).sub(self._INNER_TABLE, " ")

    def escape(self, words: str) -> str:
        return words

    def protect(self, source: str) -> str:
        return source.replace("&", "&amp;").replace("<", "&lt;")

    def code(self, words: str) -> str:
        return words


class RstMarkup(Markup):
    always_escape = True  # a lone `*word` is an error to docutils, though it reads the same
    _ANY = re.compile(r"[\\`*|]|_(?!\w)")
    _TOKEN = re.compile(
        r"""
          \\(?P<escaped>.)
        | (?<![\w`*])(?:
              ``(?P<literal>\S.{0,2000}?)``(?!`)
            | (?::(?P<role>[\w.+-]{1,40}(?::[\w.+-]{1,40})?):)?
              `(?P<interpreted>[^`\s][^`]*)`_{0,2}
            | \*\*(?P<strong>[^*\s][^*]*)(?<!\s)\*\*(?!\w)
            | \*(?P<emphasis>[^*\s][^*]*)(?<!\s)\*(?!\w)
            # Bars round another lower-case name may mean an absolute value, so they stay.
            | \|(?P<substitution>[A-Z][\w -]{1,60}|(?:product|project|system|device)\w{0,20})
              \|_{0,2}
            | \[(?:\d+|\#[\w-]*|\*|[A-Z][\w.-]*)\]_
            | (?P<reference>[A-Za-z][A-Za-z0-9]*)__?(?![\w|])
          )
        """,
        re.VERBOSE,
    )
    _SPECIAL = re.compile(r"[\\`]|(?<!\s)[*|]|[*|](?!\s)|_(?![^\W_])")
    _PART = re.compile(r"\([\w-]+\)\s*")  # the ID of a part of a need

    def without_markup(self, text: Text) -> Text:
        return text.replaced(self._changes(text.text)) if self._ANY.search(text.text) else text

    def escape(self, words: str) -> str:
        return self._SPECIAL.sub(r"\\\g<0>", words)

    def code(self, words: str) -> str:
        return f"``{words}``"

    def _changes(self, raw: str) -> Iterator[Change]:
        for match in self._TOKEN.finditer(raw):
            kind = match.lastgroup
            if kind is None or match["escaped"] == " " or match["role"] in _STRIKING_ROLES:
                yield *match.span(), ""
                continue
            start, end = match.span(kind)
            if kind == "interpreted" and match[kind].endswith(">") and " <" in match[kind]:
                end = start + match[kind].rindex(" <")
            if match["role"] in ("np", "need_part") and (name := self._PART.match(raw, start)):
                start = name.end()
            if match.start() < start:
                yield match.start(), start, _ROLE_TEXT.get(match["role"], "")
            if end < match.end():
                yield end, match.end(), ""


def is_unseen(style: str) -> bool:
    """Whether a tag, or its style, strikes its text out or hides it."""
    return re.search(r"line-through|display:\s*none", style, re.IGNORECASE) is not None


def is_struck_out(raw: str) -> bool:
    """Of a cell that shows no words: whether it had some."""
    return re.search(r"~~|<(?:del|s|strike)\b|line-through", raw, re.IGNORECASE) is not None


def _typed_sign(tagged: str) -> str:
    sign = re.sub("^<.+?>|</.+", "", tagged).replace("&lt;", "<").replace("&gt;", ">")
    return as_meant(sign, "raised" if "sup" in tagged else "", underlined=True)


def _emphasis(raw: str, start: int, end: int, opened: list[tuple[int, int]]) -> Iterator[Change]:
    """Stricter than CommonMark inside a word, where `2*x*y` is meant as a product."""
    before, after = raw[start - 1 : start] or " ", raw[end : end + 1] or " "
    if opened and not before.isspace() and (not after.isalnum() or end - start > 1):
        if raw[start] == "_" and after.isalnum():
            return
        if raw[start] == "~":
            yield opened.pop()[0], end, ""  # struck-out words are no longer required
            return
        while opened and start < end:
            first, last = opened.pop()
            used = min(last - first, end - start)
            yield from ((last - used, last, ""), (start, start + used, ""))
            start += used
            if first < last - used:
                opened.append((first, last - used))
    elif not after.isspace() and (not before.isalnum() or raw[start:end] in ("**", "~~")):
        opened.append((start, end))


def _outermost(changes: Iterator[Change]) -> Iterator[Change]:
    position = 0
    for change in sorted(changes, key=lambda change: (change[0], -change[1])):
        if change[0] >= position:
            position = change[1]
            yield change


PLAIN = Markup()
MARKDOWN = MarkdownMarkup()
MARKDOWN_QUOTE = MarkdownQuoteMarkup()
MARKDOWN_CELL = MarkdownCellMarkup()
EXPORTED = ExportedMarkup()
HTML = HtmlMarkup()
RST = RstMarkup()
