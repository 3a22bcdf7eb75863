/** The server's extensions to LSP (docs/language-server.md). Every string is plain text. */
import type { Position, Range, WorkspaceEdit } from "vscode-languageclient";

export type Scope = "requirement" | "section" | "file";

/** Names a question in one version of a document. Its other keys are the server's own. */
export interface Reference {
  uri: string;
  version: number;
  scope?: Scope;
}

export interface Question {
  ref: Reference;
  label: string;
  text: string;
  range: Range;
  code: string;
  phrase: string;
  question: string;
  kind: "vague" | "ambiguous";
  missingDeadline: boolean;
  definable: boolean;
}

export interface Reading {
  label: string;
  stl: string | null;
  readBack: string | null;
}

export interface Rewrite {
  rewrite: string;
  stl: string | null;
  readBack: string | null;
  edit: WorkspaceEdit | null;
  count?: number;
  saved?: string | null;
}

export type Option = Reading & Rewrite;

export interface Lane {
  name: string;
  kind: "boolean" | "number" | "enum";
  unit: string | null;
  values: (boolean | string)[];
}

export interface Scenario {
  story: string;
  diagram: { times: string[]; lanes: Lane[]; parameters: Record<string, string> };
}

export interface Trace {
  question: string;
  scenario: Scenario;
  yes: number[];
  no: number[];
}

export type FullQuestion = Question & { options: Option[]; trace: Trace | null };

export interface Segment {
  text: string;
  part: number | null;
  setAside?: boolean;
}

export interface Explanation {
  label: string;
  range: Range;
  status: string;
  stl: string | null;
  readBack: string | null;
  coverage: string;
  origin: "sentence" | "stored" | "person" | "proposal" | null;
  textSegments: Segment[];
  stlSegments: Segment[];
  assumptions: string[];
  setAside: string[];
  reasons: string[];
  problems: { code: string; severity: string; message: string }[];
  questions: Question[];
  verdict: string | null;
  readings: Reading[];
  trace: Trace | null;
  passing: Scenario | null;
  failing: Scenario | null;
}

export interface Status {
  uri: string;
  engine: string;
  total: number;
  counts: Record<string, number>;
  open: number;
  busy: boolean;
}

export interface Place {
  uri: string;
  position?: Position;
}

export type Answer = Reference & { answer: string; define?: boolean; final?: boolean };

/** The parameters and the result of each `clarifystl/…` request. */
export interface Requests {
  questions: [Place, { version: number; questions: Question[]; insertable: number }];
  question: [Reference & { among?: number[] }, FullQuestion];
  answer: [Answer, { ok: false; reason: string } | ({ ok: true } & Rewrite)];
  waive: [Reference & { reason: string }, { edit: WorkspaceEdit | null }];
  insert: [Place, { count: number; edit: WorkspaceEdit | null }];
  explain: [Required<Place>, Explanation | null];
  export: [
    Place & { to: string },
    { text: string; count: number; omitted: { label: string; reason: string }[] },
  ];
  verify: [
    Place & { log: string | null },
    { requirements: { verdict: string }[]; summary: string },
  ];
}
