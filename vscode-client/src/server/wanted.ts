const NOT_A_SPECIFICATION = /(^|[\\/])(readme|licen[cs]e|copying|notice|changelog)[^\\/]*$/i;
// Notes say "must" too, but mostly of people.
const DEMAND = /(?<!\b(?:i|we|you)\s+)\bmust\b/gi;
const SPECIFICATION = /requirement|spec|\bsrs\b/i;
const WITH_ID = /^\W{0,6}[A-Z][\w.-]{0,30}\d\b.*\b(?:must|MUST)\b/m;

/**
 * Whether a document is reason enough for a download, or for an error about Python. Only the
 * server can tell what a requirement is, and this is asked when there is no server yet.
 */
export function warrantsSetup(fileName: string, text: string): boolean {
  if (NOT_A_SPECIFICATION.test(fileName)) return false;
  const musts = text.match(DEMAND)?.length ?? 0;
  const isNamedSo = SPECIFICATION.test(
    `${fileName.split(/[\\/]/).at(-1) ?? ""} ${text.slice(0, 200)}`,
  );
  return (
    /\bshall\b/i.test(text) || musts >= (isNamedSo ? 1 : 2) || (musts > 0 && WITH_ID.test(text))
  );
}
