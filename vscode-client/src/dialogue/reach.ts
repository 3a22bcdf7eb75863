/** One answer for several requirements. Each rewrite is shown before it is made. */
import type { Alike, Question, Rewrite, Scope } from "../protocol";
import type { Connection } from "../server/connection";
import { aroundChange, plain } from "../text";
import type { Answered } from "./answerBox";
import { type Choice, type Frame, type Move, pick, ROW_WIDTH, tick } from "./steps";

interface Reach {
  scope: Scope;
  alike: Alike[];
}

async function tickRewrites(
  connection: Connection,
  { label, ref }: Question,
  { box }: Frame,
  answer: string,
  { scope, alike }: Reach,
): Promise<Rewrite | Move> {
  const items = alike.map(({ requirement, label, text, rewrite, sure }) => ({
    label: plain(label),
    description: sure ? "" : "unsure: see that it is in the right place",
    detail: plain(aroundChange(text, rewrite, ROW_WIDTH)),
    picked: sure,
    requirement,
  }));
  const frame: Frame = { box, title: `${label}: Write “${answer}” into these?`, moves: ["back"] };
  const ticked = await tick(frame, "Enter rewrites those that are ticked", items);
  if (typeof ticked === "string") return ticked;
  if (!ticked.length) return "back";
  const only = ticked.map(({ requirement }) => requirement);
  const reply = await connection.request("answer", { ...ref, answer, scope, only });
  if (!reply.ok) throw new Error(reply.reason);
  return reply;
}

/** Where an answer would settle other requirements too, asks if it should. */
export async function pickReach(
  connection: Connection,
  question: Question,
  frame: Frame,
  { answer, rewrite }: Answered,
): Promise<Rewrite | Move> {
  if (!question.missingDeadline && !question.definable) return rewrite;
  const reaches: Reach[] = [];
  for (const scope of question.ref.scope ? [question.ref.scope] : (["section", "file"] as const)) {
    const reply = await connection.request("answer", { ...question.ref, answer, scope });
    const alike = (reply.ok && reply.alike) || [];
    if (alike.length > (reaches.at(-1)?.alike.length ?? 1)) reaches.push({ scope, alike });
  }
  if (!reaches[0]) return rewrite;
  if (question.ref.scope) return tickRewrites(connection, question, frame, answer, reaches[0]);

  const which = question.missingDeadline ? "with no deadline" : `that say “${question.term}”`;
  const items: Choice<Reach | "alone">[] = [
    { label: "This requirement only", result: "alone" },
    ...reaches.map((reach) => ({
      label: plain(`The ${reach.alike.length} requirements of this ${reach.scope} ${which}…`),
      result: reach,
    })),
  ];
  const title = `${question.label}: Where does “${answer}” apply?`;
  for (;;) {
    const reach = await pick({ ...frame, title, moves: ["back"] }, "Others ask the same", items);
    if (typeof reach === "string") return reach === "alone" ? rewrite : reach;
    const ticked = await tickRewrites(connection, question, frame, answer, reach);
    if (ticked !== "back") return ticked;
  }
}
