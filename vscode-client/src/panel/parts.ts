/** What the panel's page and its form are both made of. */
import type { Scenario } from "../protocol";
import { diagram } from "./diagram";
import { type Content, type Html, markup } from "./html";

export function section(title: string, content: Content, kind = ""): Html {
  return markup`<section class="${kind}"><h2>${title}</h2>${content}</section>`;
}

export function list(title: string, items: string[]): Content {
  return (
    items.length > 0 &&
    section(title, markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`)
  );
}

export function examples({
  passing,
  failing,
}: Record<"passing" | "failing", Scenario | null>): Content {
  return [
    passing && section("✓ A trace that passes", diagram(passing), "passing"),
    failing && section("✗ A trace that fails", diagram(failing), "failing"),
  ];
}
