import assert from "node:assert/strict";
import { test } from "node:test";
import { diagram } from "../src/panel/diagram";
import { result } from "../src/panel/form";
import { explanation } from "../src/panel/page";
import type { Explanation, Machine, Scenario } from "../src/protocol";

const RANGE = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };

function scenario(text: string): Scenario {
  const lanes = [{ name: text, kind: "enum" as const, unit: text, values: [text] }];
  return { story: text, diagram: { times: [text], lanes, parameters: { [text]: text } } };
}

function machine(text: string): Machine {
  const [first, second] = [`${text} 1`, "constructor"];
  const transition = { guard: text, label: text, proposed: true, current: true };
  const place = (line: number) => ({ uri: text, position: { line, character: 0 } });
  return {
    name: text,
    aliases: [text],
    states: [first, second].map((name) => ({ name, initial: name === first, current: true })),
    transitions: [
      { ...transition, from: [first], to: second, place: place(3) },
      { ...transition, from: [first], to: second, place: place(5) },
      { ...transition, from: null, to: first, place: place(7) },
    ],
  };
}

function sayingEverywhere(text: string): Explanation {
  const segments = [
    { text, part: 0 },
    { text, part: null },
    { text, part: null, setAside: true },
  ];
  const ref = { uri: text, version: 1, requirement: 0 };
  const question = {
    ref,
    label: text,
    text,
    range: RANGE,
    code: text,
    phrase: text,
    question: text,
    kind: "vague" as const,
    missingDeadline: false,
    definable: false,
    term: text,
  };
  return {
    ref,
    standing: "open",
    text,
    source: text,
    approval: text,
    approvable: true,
    accepted: false,
    doubts: [text],
    form: { fields: [{ name: text, opening: text, example: text, value: text }], signals: [text] },
    consult: ref,
    label: text,
    range: RANGE,
    status: text,
    stl: text,
    readBack: text,
    coverage: text,
    origin: "sentence",
    textSegments: segments,
    stlSegments: segments,
    assumptions: [text],
    setAside: [text],
    reasons: [text],
    problems: [{ code: text, severity: text, message: `${text}.` }],
    questions: [question],
    verdict: text,
    readings: [{ label: text, stl: text, readBack: text }],
    trace: { question: text, scenario: scenario(text), yes: [0], no: [1] },
    passing: scenario(text),
    failing: scenario(text),
    undecided: [text],
    machines: [machine(text)],
  };
}

test("no text from the server can add a tag or an attribute", () => {
  const skeleton = (text: string) =>
    [
      explanation(text, sayingEverywhere(text)),
      explanation(text, sayingEverywhere(text), { draft: { [text]: text } }),
      result({ ok: false, reason: text, wording: text }),
      result({
        ...sayingEverywhere(text),
        ok: true,
        wording: text,
        questions: [text],
        difference: text,
        edit: {},
      }),
    ]
      .map(({ source }) => source.replace(/[^<>"]/g, ""))
      .join();
  assert.equal(skeleton(`"><script>alert(1)</script><a href="command:x">`), skeleton("words"));
});

test("each transition is an arrow and a line, and both lead to its requirement", () => {
  const { source } = explanation("", sayingEverywhere("words"));
  const lines = [...source.matchAll(/href="command:clarifystl\.showPanel\?([^"]*)"/g)].map(
    ([, query]) => /"line":(\d+)/.exec(decodeURIComponent(query ?? ""))?.[1],
  );
  assert.deepEqual(lines, ["3", "5", "7", "3", "5", "7"]);
  assert.equal(source.match(/<path d="M[\d.]+ [\d.]+Q/g)?.length, 3);
  assert.match(source, /any state → words 1 when words \(proposed\)/);
  assert.doesNotMatch(source, /NaN|undefined/);
});

test("a person's formula is not shown with the reader's assumptions", () => {
  const shown = sayingEverywhere("words");
  assert.match(explanation("", shown).source, /Assumed/);
  assert.doesNotMatch(explanation("", { ...shown, origin: "person" }).source, /Assumed|Insert/);
});

test("a flag is drawn high while it is true, and a value once for as long as it holds", () => {
  const lanes = [
    { name: "open", kind: "boolean" as const, unit: null, values: [false, true, true, false] },
    { name: "speed", kind: "number" as const, unit: "km/h", values: ["4", "4", "6", "4"] },
  ];
  const { source } = diagram({
    story: "",
    diagram: { times: ["0", "1", "2", "9"], lanes, parameters: {} },
  });
  assert.match(source, /class="wave" d="M0 39V39H85V21H170V21H255V39H340"/);
  const values = [...source.matchAll(/<text x="(\d+)" y="\d+">(\d)</g)].map(([, x, value]) => [
    x,
    value,
  ]);
  assert.deepEqual(values, [
    ["9", "4"],
    ["179", "6"],
    ["264", "4"],
  ]);
});
