/** A timing diagram. Every step is equally wide, since 50 ms and 10 min may be in one trace. */
import type { Lane, Scenario } from "../protocol";
import { type Html, markup } from "./html";

const LANE_HEIGHT = 44;
const [HIGH, LOW] = [21, 39]; // within a lane, below its name
const AXIS_HEIGHT = 18;
const CHARACTER_WIDTH = 7;
const LEAST_WIDTH = 340;

function flagLane(lane: Lane, step: number): Html {
  const levels = lane.values.map((value) => (value ? HIGH : LOW));
  const edges = levels.map((y, index) => `V${y}H${(index + 1) * step}`).join("");
  return markup`<path class="fill" d="M0 ${LOW}${edges}V${LOW}Z"/>
    <path class="wave" d="M0 ${levels[0]}${edges}"/>`;
}

/** As a bus in a logic analyser: one cell, with its value, for as long as the value holds. */
function valueLane(lane: Lane, step: number): Html {
  const starts = [...lane.values.keys()].filter(
    (i) => i === 0 || lane.values[i] !== lane.values[i - 1],
  );
  const middle = (HIGH + LOW) / 2;
  const cells = starts.map((start, index) => {
    const [left, right] = [start * step, (starts[index + 1] ?? lane.values.length) * step];
    return markup`<path class="wave cell" d="M${left} ${middle}L${left + 4} ${HIGH}H${right - 4}L${right} ${middle}L${right - 4} ${LOW}H${left + 4}Z"/>
      <text x="${left + 9}" y="${middle + 4}">${String(lane.values[start])}</text>`;
  });
  return markup`${cells}`;
}

export function diagram({ story, diagram: drawn }: Scenario): Html {
  const { times, lanes, parameters, counts = "s" } = drawn;
  const names = lanes.map(({ name, unit }) => (unit ? `${name} (${unit})` : name));
  const ticks = times.map((time) => `${time} ${counts}`);
  const texts = [
    ...ticks,
    ...lanes.flatMap((lane) => (lane.kind === "boolean" ? [] : lane.values.map(String))),
  ];
  const widest = (all: string[]) =>
    Math.max(0, ...all.map((text) => text.length)) * CHARACTER_WIDTH;
  const step = Math.ceil(
    Math.max(widest(texts) + 18, Math.max(LEAST_WIDTH, widest(names)) / times.length),
  );
  const [width, bottom] = [step * times.length + 2, lanes.length * LANE_HEIGHT + 4];
  const grid = ticks.map(
    (tick, index) => markup`<path class="grid" d="M${index * step} ${HIGH}V${bottom + 12}"/>
      <text class="tick" x="${index * step + 4}" y="${bottom + 12}">${tick}</text>`,
  );
  const rows = lanes.map(
    (lane, index) => markup`<g transform="translate(0 ${index * LANE_HEIGHT})">
      <text class="name" x="0" y="15">${names[index]}</text>
      ${lane.kind === "boolean" ? flagLane(lane, step) : valueLane(lane, step)}</g>`,
  );
  const given = Object.entries(parameters).map(
    ([name, value]) => ` With ${name} = ${value} ${counts}.`,
  );
  // The caption says all that the picture does.
  return markup`<figure><div class="scroll"><svg aria-hidden="true" width="${width}" height="${bottom + AXIS_HEIGHT}"
    viewBox="-1 0 ${width} ${bottom + AXIS_HEIGHT}">${grid}${rows}</svg></div>
    <figcaption>${story}${given}</figcaption></figure>`;
}
