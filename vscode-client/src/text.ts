/**
 * VS Code turns `[text](command:…)` into a link and `$(name)` into an icon, in notifications and
 * quick inputs alike, and has no escape for the first. A zero-width space breaks up both.
 */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function wrapped(text: string, width: number): string[] {
  const lines: string[] = [];
  // A signal's name may be longer than a line.
  for (const word of text.match(new RegExp(`\\S{1,${width}}`, "gu")) ?? []) {
    const last = lines.at(-1);
    if (last === undefined || last.length + word.length >= width) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
}

function wordsInCommon(one: string, other: string): number {
  const [a, b] = [one.split(/\s+/), other.split(/\s+/)];
  const index = a.findIndex((word, n) => word !== b[n]);
  return index < 0 ? a.length : index;
}

/** Each text, cut down to where it parts from the one that it follows the longest. */
export function toldApart(texts: string[], width: number): string[] {
  return texts.map((text) => {
    const [nearest] = texts
      .filter((other) => other !== text)
      .sort((a, b) => wordsInCommon(text, b) - wordsInCommon(text, a));
    return nearest === undefined ? text : aroundChange(nearest, text, width);
  });
}

/** The part of `to` in which it first differs from `from`, with the words around it that fit. */
export function aroundChange(from: string, to: string, width: number): string {
  const words = to.split(/\s+/);
  if (to.length <= width) return words.join(" ");
  let start = Math.min(wordsInCommon(to, from), words.length - 1);
  let end = start + 1;
  const shown = (first: number, last: number) =>
    [first > 0 && "…", ...words.slice(first, last), last < words.length && "…"]
      .filter(Boolean)
      .join(" ");
  for (let grown = true; grown;) {
    const size = end - start;
    if (end < words.length && shown(start, end + 1).length <= width) end++;
    if (start > 0 && shown(start - 1, end).length <= width) start--;
    grown = end - start > size;
  }
  return shown(start, end);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The one replacement, in offsets of `from`, that turns it into `to`. */
export function difference(from: string, to: string): { start: number; end: number; text: string } {
  // By lines, so that no surrogate pair or CRLF is cut in two.
  const [a, b] = [from.split(/(?<=\n)/), to.split(/(?<=\n)/)];
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return {
    start: a.slice(0, head).join("").length,
    end: a.slice(0, a.length - tail).join("").length,
    text: b.slice(head, b.length - tail).join(""),
  };
}
