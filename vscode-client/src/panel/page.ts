/** The panel's page. It has no script: its buttons are links to the commands named here. */
import type { Explanation, Scenario, Segment } from "../protocol";
import { diagram } from "./diagram";
import { type Content, type Html, markup } from "./html";

export const PAGE_COMMANDS = ["clarifystl.ask", "clarifystl.insertFormulas"] as const;
const COLOURS = 6; // as in panel.css
const ORIGINS = {
  sentence: "",
  stored: "formula stored",
  person: "formula written or kept by a person",
  proposal: "a model's proposal: check it before you accept it",
};

function button(title: string, command: (typeof PAGE_COMMANDS)[number], argument: object): Html {
  const query = encodeURIComponent(JSON.stringify([argument]));
  return markup`<a class="button" title="${title}" href="command:${command}?${query}">${title}</a>`;
}

function section(title: string, content: Content, kind = ""): Html {
  return markup`<section class="${kind}"><h2>${title}</h2>${content}</section>`;
}

function list(title: string, items: string[]): Content {
  return (
    items.length > 0 &&
    section(title, markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`)
  );
}

/** Each part is titled with its counterpart, so that the match does not rest on colour alone. */
function coloured(segments: Segment[], counterparts: Segment[]): Content {
  return segments.map(({ text, part, setAside }) => {
    if (setAside) return markup`<span class="aside" title="Set aside">${text}</span>`;
    if (part === null) return text;
    const title = [
      ...new Set(counterparts.filter((other) => other.part === part).map((other) => other.text)),
    ].join(" … ");
    return markup`<span class="part part-${part % COLOURS}" tabindex="0" title="${title}">${text}</span>`;
  });
}

function formula(uri: string, shown: Explanation): Content {
  if (shown.stl === null) return null;
  const place = { uri, position: shown.range.start };
  return section(
    "Formula",
    markup`<p class="formula">${coloured(shown.stlSegments, shown.textSegments)}</p><p>${shown.readBack}</p>
      ${shown.origin === "sentence" && button("Insert STL", "clarifystl.insertFormulas", place)}`,
  );
}

function questions(shown: Explanation): Content {
  return shown.questions.map(({ question, kind, ref }) =>
    section(
      "Question",
      markup`<p>${question}</p>${button(kind === "vague" ? "Answer…" : "Pick a reading…", "clarifystl.ask", ref)}`,
    ),
  );
}

function readings({ readings, trace }: Explanation): Content {
  if (!readings.length) return null;
  const items = readings.map(
    ({ label, stl, readBack }) => markup`<li><strong>${label}</strong>
      ${stl !== null && markup`<p class="formula">${stl}</p>`}<p>${readBack}</p></li>`,
  );
  const numbers = (side: number[]) => side.map((index) => index + 1).join(" or ");
  return [
    section("Readings", markup`<ol>${items}</ol>`),
    trace &&
      section(
        "Is this acceptable?",
        markup`${diagram(trace.scenario)}<p>If it is, you mean reading ${numbers(trace.yes)}. If not, reading ${numbers(trace.no)}.</p>`,
      ),
  ];
}

function example(title: string, scenario: Scenario | null, kind: string): Content {
  return scenario && section(title, diagram(scenario), kind);
}

export function explanation(uri: string, shown: Explanation): Html {
  const notes = [shown.origin && ORIGINS[shown.origin], shown.coverage].filter(Boolean);
  const told = new Set([...shown.questions.map(({ question }) => question), shown.verdict]);
  const problems = shown.problems
    .map(({ message }) => message)
    .filter((message) => !told.has(message));
  // A person's formula did not come from reading the sentence.
  const ofTheReading = shown.origin !== "person" && [
    list("Assumed", shown.assumptions),
    list("Set aside", shown.setAside),
    list(shown.stl === null ? "No formula" : "Left out", shown.reasons),
  ];
  return markup`<header><h1>${shown.label}</h1>
      <span class="status ${shown.status}">${shown.status.replace("-", " ")}</span>
      <span class="note">${notes.join(" · ")}</span></header>
    <p class="sentence">${coloured(shown.textSegments, shown.stlSegments)}</p>
    ${[
      questions(shown),
      formula(uri, shown),
      shown.verdict !== null && section("On the log", markup`<p>${shown.verdict}</p>`),
      list("Problems", problems),
      ofTheReading,
      readings(shown),
      example("✓ A trace that passes", shown.passing, "passing"),
      example("✗ A trace that fails", shown.failing, "failing"),
    ]}`;
}

export function notice(text: string): Html {
  return markup`<p class="note">${text}</p>`;
}

export function page(body: Html, styleSource: string, stylesheet: string): string {
  return markup`<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${styleSource}; base-uri 'none'; form-action 'none'">
    <link rel="stylesheet" href="${stylesheet}"><title>ClarifySTL</title></head>
    <body><main>${body}</main></body></html>`.source;
}
