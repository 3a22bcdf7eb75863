/** The server's extensions to LSP (docs/language-server.md). Every string is plain text. */
import type { Position, Range, WorkspaceEdit } from "vscode-languageclient";

export type Scope = "requirement" | "section" | "file";

/** Names a requirement or its question in one version of a document. Its other keys are the server's own. */
export interface Reference {
  uri: string;
  version: number;
  requirement: number; // they count in the order of the document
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
  term: string;
}

export interface Reading {
  label: string;
  stl: string | null;
  readBack: string | null;
}

/** A requirement that has the same question, with the answer in it. */
export interface Alike {
  requirement: number;
  label: string;
  text: string;
  rewrite: string;
  sure: boolean; // that the answer is in the right place
}

export interface Rewrite {
  rewrite: string;
  stl: string | null;
  readBack: string | null;
  proposed: boolean; // the formula will wait to be accepted
  edit: WorkspaceEdit | null;
  alike?: Alike[];
  saved?: string | null;
  file?: string;
  affected?: { path: string; label: string; text: string; stl: string | null }[];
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
  diagram: { times: string[]; lanes: Lane[]; parameters: Record<string, string>; counts?: string };
}

export interface Trace {
  question: string;
  scenario: Scenario;
  yes: number[];
  no: number[];
}

export type FullQuestion = Question & {
  options: Option[];
  trace: Trace | null;
  /** How many requirements have this question, with this one. */
  asking: Record<"section" | "file", number>;
};

export interface Segment {
  text: string;
  part: number | null;
  setAside?: boolean;
}

export interface Waiting {
  ref: Reference;
  label: string;
  text: string;
  range: Range;
}

export interface Proposal extends Waiting {
  stl: string;
  readBack: string;
  parts: { text: string; stl: string }[];
  assumptions: string[];
  setAside: string[];
  doubts: string[];
}

export interface Agenda {
  version: number;
  questions: Question[];
  insertable: number;
  proposals: Proposal[];
  unread: Waiting[];
  stale: Waiting[];
}

export interface Form {
  fields: { name: string; opening: string; example: string; value: string }[];
  signals: string[];
}

export type Tried =
  | { ok: false; reason: string; wording: string | null }
  | {
      ok: true;
      wording: string;
      stl: string | null;
      readBack: string | null;
      questions: string[];
      assumptions: string[];
      setAside: string[];
      difference: string | null;
      passing: Scenario | null;
      failing: Scenario | null;
      edit: WorkspaceEdit;
    };

export type Standing =
  "done" | "open" | "proposed" | "unread" | "stale" | "waived" | "not-temporal" | "off";

export interface ChatRequest {
  model: string;
  messages: { role: string; content: string }[];
}

export type ChatReply =
  { text: string } | { fault: "refused" | "unavailable" | "failed"; message: string };

/** The code of an error that the server has already reported, as `clarifystl/needsExtra`. */
export const NEEDS_EXTRA = 1;

export interface Transition {
  from: string[] | null; // null is any state
  to: string;
  guard: string | null;
  label: string;
  place: Place;
  proposed: boolean;
  current: boolean;
}

export interface Machine {
  name: string;
  aliases: string[];
  states: { name: string; initial: boolean; current: boolean }[];
  transitions: Transition[];
}

export interface Explanation {
  ref: Reference;
  standing: Standing;
  text: string;
  source: string | null;
  approval: string | null;
  approvable: boolean;
  accepted: boolean;
  doubts: string[];
  form: Form | null;
  consult: object | null;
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
  undecided?: string[];
  machines?: Machine[];
}

export interface Status {
  uri: string;
  engine: string;
  total: number;
  counts: Record<string, number>;
  standings: Partial<Record<Standing, number>>;
  busy: boolean;
}

export interface Choice {
  setting: "channel" | "time" | "time_unit" | "dbc";
  question: string;
  options: string[];
  signal: string;
}

export interface Verified {
  requirements: { verdict: string; proposed: boolean }[];
  summary: string;
  text?: string;
  errors?: string[];
  choices?: Choice[];
}

export interface Place {
  uri: string;
  position?: Position;
}

export type Answer = Reference & {
  answer: string;
  only?: number[];
  define?: boolean;
  reach?: boolean;
  final?: boolean;
};

/** The parameters and the result of each `clarifystl/…` request. */
export interface Requests {
  questions: [Place, Agenda];
  question: [Reference & { among?: number[] }, FullQuestion];
  answer: [Answer, { ok: false; reason: string } | ({ ok: true } & Rewrite)];
  waive: [Reference & { reason: string }, { edit: WorkspaceEdit | null }];
  undefine: [Place & { term: string }, { file: string }];
  accept: [Reference & { stl: string }, { edit: WorkspaceEdit }];
  dismiss: [Reference, { edit: WorkspaceEdit }];
  form: [
    Required<Place> & { text: string; values: Record<string, string>; traces: boolean },
    Tried,
  ];
  approve: [Reference & { by: string; reason: string }, { edit: WorkspaceEdit }];
  insert: [Place, { count: number; edit: WorkspaceEdit | null }];
  explain: [Required<Place>, Explanation | null];
  import: [{ path: string }, { companion: string; summary: string[] }];
  export: [
    Place & { to: string },
    { text: string; count: number; omitted: { label: string; reason: string }[] },
  ];
  verify: [Place & { log: string[] | null; offer?: boolean }, Verified];
  bind: [Place & Pick<Choice, "setting" | "signal"> & { value: string }, { file: string }];
  report: [Place & { log: string[]; output: string }, { summary: string; errors: string[] }];
}
