const NOT_A_SPECIFICATION = /(^|[\\/])(readme|licen[cs]e|copying|notice|changelog)[^\\/]*$/i;

/**
 * Whether a document is reason enough for a download, or for an error about Python. Only the
 * server can tell what a requirement is, and this is asked when there is no server yet.
 */
export function warrantsSetup(fileName: string, text: string): boolean {
  return !NOT_A_SPECIFICATION.test(fileName) && /\bshall\b/i.test(text);
}
