/** The panel's page. Only the form has a script; the other buttons are links to these commands. */
import type { Explanation, Segment } from "../protocol";
import { diagram } from "./diagram";
import { form, type Values } from "./form";
import { type Content, type Html, markup } from "./html";
import { stateMachine } from "./machine";
import { examples, list, section } from "./parts";

export const PAGE_COMMANDS = [
  "clarifystl.ask",
  "clarifystl.insertFormulas",
  "clarifystl.accept",
  "clarifystl.showForm",
  "clarifystl.showPanel",
  "clarifystl.approve",
  "clarifystl.apply",
] as const;
const COLOURS = 6; // as in panel.css
const ORIGINS = {
  sentence: "",
  stored: "formula stored",
  person: "formula written or kept by a person",
  proposal: "check it before you accept it",
};

type Command = (typeof PAGE_COMMANDS)[number];

function link(command: Command, argument: object): string {
  return `command:${command}?${encodeURIComponent(JSON.stringify([argument]))}`;
}

function button(title: string, command: Command, argument: object): Html {
  return markup`<a class="button" title="${title}" href="${link(command, argument)}">${title}</a>`;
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
  const { stl, origin, ref } = shown;
  const place = { uri, position: shown.range.start };
  if (stl === null) {
    const inParts = shown.form && button("Say it in parts…", "clarifystl.showForm", place);
    return markup`<p>${[inParts, consult(shown)]}</p>`;
  }
  const buttons = [
    origin === "proposal" && button("Accept", "clarifystl.accept", { ...ref, stl }),
    origin === "sentence" && button("Insert STL", "clarifystl.insertFormulas", place),
    (origin === "proposal" || origin === "sentence") &&
      button("Correct…", "clarifystl.showForm", place),
    shown.approvable && button("Approve…", "clarifystl.approve", ref),
    origin === "proposal" && consult(shown),
  ];
  return section(
    origin === "proposal" ? "Is this what it means?" : "Formula",
    markup`<p class="formula">${coloured(shown.stlSegments, shown.textSegments)}</p><p>${shown.readBack}</p>
      ${buttons}`,
  );
}

function consult({ consult }: Explanation): Content {
  return consult && button("Ask the model", "clarifystl.apply", consult);
}

/** What is settled is not called unread or proposed any more. */
function state({ status, standing, approval, approvable }: Explanation): string {
  if (standing === "stale" || standing === "off") return standing;
  if (standing !== "done") return status;
  return approval !== null && !approvable ? "approved" : status === "clear" ? status : "done";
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

/** With `filling`, the form takes the place of the formula. */
export function explanation(
  uri: string,
  shown: Explanation,
  filling?: { draft?: Values; asked?: boolean },
): Html {
  const origin = shown.accepted ? "proposal accepted" : shown.origin && ORIGINS[shown.origin];
  const notes = [origin, shown.coverage, shown.approval].filter(Boolean);
  const head = markup`<header><h1>${shown.label}</h1>
      <span class="status ${state(shown)}">${state(shown).replace("-", " ")}</span>
      <span class="note">${notes.join(" · ")}</span></header>
    ${shown.source !== null && markup`<p class="source" title="The source">${shown.source}</p>`}
    <p class="sentence">${coloured(shown.textSegments, shown.stlSegments)}</p>`;
  if (filling && shown.form) {
    const why = shown.reasons.map((reason) => markup`<p class="note">${reason}</p>`);
    return markup`${[head, why, consult(shown), form(shown.form, filling.draft, filling.asked)]}`;
  }
  const told = new Set([...shown.questions.map(({ question }) => question), shown.verdict]);
  const problems = shown.problems
    .filter(({ code, message }) => code !== "proposed" && !told.has(message))
    .map(({ message }) => message);
  // A person's formula did not come from reading the sentence.
  const ofTheReading = (shown.origin !== "person" || shown.accepted) && [
    list("Unsure", shown.doubts),
    list("Assumed", shown.assumptions),
    list("Set aside", shown.setAside),
    list(shown.stl === null ? "No formula" : "Left out", shown.reasons),
  ];
  return markup`${[
    head,
    questions(shown),
    formula(uri, shown),
    shown.verdict !== null && section("On the log", markup`<p>${shown.verdict}</p>`),
    list("Problems", problems),
    ofTheReading,
    readings(shown),
    shown.machines?.map((one) => stateMachine(one, (to) => link("clarifystl.showPanel", to))),
    examples(shown),
    list("Undecided", shown.undecided ?? []),
  ]}`;
}

export function notice(text: string): Html {
  return markup`<p class="note">${text}</p>`;
}

/** `source` is where the stylesheet and the script may come from. */
export function page(body: Html, source: string, stylesheet: string, script?: string): string {
  return markup`<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${source}; script-src ${script ? source : "'none'"}; base-uri 'none'; form-action 'none'">
    <link rel="stylesheet" href="${stylesheet}"><title>ClarifySTL</title>
    ${script && markup`<script defer src="${script}"></script>`}</head>
    <body><main>${body}</main></body></html>`.source;
}
