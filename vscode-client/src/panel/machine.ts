/** A state machine. Each transition, in the picture and in the list, links to its requirement. */
import { type EdgeLabel, Graph, layout, type NodeLabel } from "@dagrejs/dagre";
import type { Machine, Place, Transition } from "../protocol";
import { type Content, type Html, markup } from "./html";
import { section } from "./parts";

const CHARACTER_WIDTH = 7;
const [STATE_HEIGHT, LABEL_HEIGHT] = [26, 14];
const MOST_ARROWS = 80; // more cannot be followed by eye, and take long to lay out
const ANY = "any state";

type Link = (place: Place) => string;
interface Point {
  x: number;
  y: number;
}

const at = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** Straight at both ends, so that the arrowhead points at the state. */
function curve(points: Point[]): string {
  const steps = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index ? "L" : "M"}${at(point)}`;
    return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
  });
  return steps.join("");
}

function words({ from, to, guard, proposed }: Transition): string {
  const way = `${from?.join(", ") ?? ANY} → ${to}`;
  return `${way}${guard === null ? "" : ` when ${guard}`}${proposed ? " (proposed)" : ""}`;
}

function picture({ states, transitions }: Machine, link: Link): Content {
  const arrows = transitions.flatMap((transition) =>
    (transition.from ?? [null]).map((from) => ({ transition, from })),
  );
  if (arrows.length > MOST_ARROWS) return null;
  const nodes: { name: string | null; kind: string }[] = states.map(
    ({ name, initial, current }) => ({
      name,
      kind: `${initial ? " initial" : ""}${current ? " current" : ""}`,
    }),
  );
  if (arrows.some(({ from }) => from === null)) nodes.push({ name: null, kind: " any" });
  // By number, since a state may have any name, such as "constructor".
  const id = (name: string | null) => `n${nodes.findIndex((node) => node.name === name)}`;

  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 14, ranksep: 44, marginx: 4, marginy: 4 });
  const boxes = nodes.map(({ name }): NodeLabel => {
    const box = { width: (name ?? ANY).length * CHARACTER_WIDTH + 28, height: STATE_HEIGHT };
    graph.setNode(id(name), box);
    return box;
  });
  const routes = arrows.map(({ transition, from }, index): EdgeLabel => {
    const width = transition.label.length * CHARACTER_WIDTH;
    const route = { width, height: LABEL_HEIGHT, labelpos: "c" as const };
    graph.setEdge(id(from), id(transition.to), route, `e${index}`);
    return route;
  });
  layout(graph);

  const drawnArrows = arrows.map(({ transition }, index) => {
    const { points = [], x = 0, y = 0 } = routes[index] ?? {};
    const kind = `${transition.current ? " current" : ""}${transition.proposed ? " proposed" : ""}`;
    return markup`<a class="arrow${kind}" href="${link(transition.place)}" tabindex="-1">
      <title>${words(transition)}</title><path d="${curve(points)}" marker-end="url(#head)"/>
      <text class="name" x="${x}" y="${y + 4}">${transition.label}</text></a>`;
  });
  const drawnStates = nodes.map(({ name, kind }, index) => {
    const { x = 0, y = 0, width = 0 } = boxes[index] ?? {};
    return markup`<g class="state${kind}">
      <rect x="${x - width / 2}" y="${y - STATE_HEIGHT / 2}" width="${width}" height="${STATE_HEIGHT}" rx="8"/>
      <text x="${x}" y="${y + 4}">${kind.includes("initial") && "▸"}${name ?? ANY}</text></g>`;
  });
  const { width, height } = graph.graph() as { width: number; height: number };
  // The list says all that the picture does.
  return markup`<div class="scroll"><svg class="machine" aria-hidden="true" width="${width}" height="${height}">
    <marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8"
      markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8Z"/></marker>
    ${drawnArrows}${drawnStates}</svg></div>`;
}

export function stateMachine(machine: Machine, link: Link): Html {
  const { name, aliases, states, transitions } = machine;
  const first = states.filter(({ initial }) => initial).map((state) => state.name);
  const items = transitions.map(
    (transition) => markup`<li class="${transition.current && "current"}">
      <a href="${link(transition.place)}">${transition.label}</a> ${words(transition)}</li>`,
  );
  return section(
    "State machine",
    markup`<p class="note">Of ${name}.${first.length > 0 && ` It starts in ${first.join(" or ")}.`}
      ${aliases.length > 0 && `It is taken to be what is also called ${aliases.join(" and ")}.`}</p>
      ${picture(machine, link)}<ul class="transitions">${items}</ul>`,
  );
}
