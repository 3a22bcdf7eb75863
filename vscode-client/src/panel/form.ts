/** The guided form, and what it would give. `media/form.js` carries the keys between the two. */
import type { Form, Tried } from "../protocol";
import { type Html, markup } from "./html";
import { examples, list, section } from "./parts";

export type Values = Record<string, string>;

/** One that the user has `asked` for can be cancelled. */
export function form({ fields, signals }: Form, draft: Values = {}, asked = false): Html {
  const inputs = fields.map(
    ({ name, opening, example, value }) => markup`<label for="${name}">${name}</label>
      <div class="field">${opening && markup`<span class="opening">${opening}</span>`}
      <textarea id="${name}" name="${name}" rows="1" placeholder="${example}">${draft[name] ?? value}</textarea></div>`,
  );
  const chips = signals.map(
    (name) => markup`<button type="button" class="signal">${name}</button>`,
  );
  return section(
    "Say it in parts",
    markup`<form><div class="fields">${inputs}</div>
      ${signals.length > 0 && markup`<div class="signals" role="group" aria-label="Signals">${chips}</div>`}
      <div id="result" aria-live="polite"></div>
      <button type="submit" class="button" disabled>Accept</button>
      ${asked && markup`<button type="button" class="button cancel">Cancel</button>`}
      <span class="note">It is written under the requirement, whose own text stays.</span>
      <div id="traces"></div></form>`,
  );
}

export function result(tried: Tried): Html {
  const wording = tried.wording !== null && markup`<p class="sentence">${tried.wording}</p>`;
  if (!tried.ok) return markup`${wording}<p class="warning">${tried.reason}</p>`;
  return markup`${wording}
    ${tried.stl !== null && markup`<p class="formula">${tried.stl}</p><p>${tried.readBack}</p>`}
    ${tried.difference !== null && markup`<p class="warning">Against the source, it ${tried.difference}.</p>`}
    ${[list("Still to answer", tried.questions), list("Assumed", tried.assumptions), list("Set aside", tried.setAside)]}`;
}

export function traces(tried: Tried): Html {
  return markup`${tried.ok && examples(tried)}`;
}
