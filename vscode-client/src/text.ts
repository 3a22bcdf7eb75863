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
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const last = lines.at(-1);
    if (last === undefined || last.length + word.length >= width) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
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
