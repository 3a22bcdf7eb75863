/** Markup in which whatever is interpolated is escaped, unless it is markup itself. */
export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | null | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markup(literals: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(literals.map((literal, index) => literal + render(values[index])).join(""));
}
