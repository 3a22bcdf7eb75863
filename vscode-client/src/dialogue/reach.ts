/** One answer for several requirements. Each rewrite is shown before it is made. */
import type { FullQuestion, Rewrite, Scope } from "../protocol";
import type { Connection } from "../server/connection";
import { aroundChange, plain } from "../text";
import type { Answered } from "./answerBox";
import { type Choice, type Frame, type Move, pick, ROW_WIDTH, tick } from "./steps";

type Wider = keyof FullQuestion["asking"];

async function tickRewrites(
  connection: Connection,
  { label, ref, asking }: FullQuestion,
  { box }: Frame,
  answer: string,
  scope: Scope,
): Promise<Rewrite | Move> {
  const request = async (only?: number[]) => {
    const reply = await connection.request("answer", { ...ref, answer, scope, only });
    if (!reply.ok) throw new Error(reply.reason);
    return reply;
  };
  const { alike = [] } = await request();
  const unfit = scope === "requirement" ? 0 : asking[scope] - alike.length;
  const items = alike.map(({ requirement, label, text, rewrite, sure }) => ({
    label: plain(label),
    description: sure ? "" : "unsure: see that it is in the right place",
    detail: plain(aroundChange(text, rewrite, ROW_WIDTH)),
    picked: sure,
    requirement,
  }));
  const frame: Frame = { box, title: `${label}: Write “${answer}” into these?`, moves: ["back"] };
  const rest = unfit > 0 ? `. It does not fit ${unfit} more` : "";
  const ticked = await tick(frame, `Enter rewrites those that are ticked${rest}`, items);
  if (typeof ticked === "string") return ticked;
  if (!ticked.length) return "back";
  return request(ticked.map(({ requirement }) => requirement));
}

/** Where other requirements have the same question, asks if the answer is for them too. */
export async function pickReach(
  connection: Connection,
  question: FullQuestion,
  frame: Frame,
  { answer, rewrite }: Answered,
): Promise<Rewrite | Move> {
  const { asking, ref } = question;
  if (asking.file < 2 || frame.habits?.alone) return rewrite;
  if (ref.scope) return tickRewrites(connection, question, frame, answer, ref.scope);

  const which = question.missingDeadline ? "with no deadline" : `that say “${question.term}”`;
  const items: Choice<Wider | "alone" | "always">[] = [
    { label: "This requirement only", result: "alone" },
  ];
  if (frame.habits) {
    const description = "for the rest of this walk";
    items.push({ label: "This requirement only, and stop asking", description, result: "always" });
  }
  const offer = (scope: Wider) => {
    const label = plain(`The ${asking[scope]} requirements of this ${scope} ${which}…`);
    items.push({ label, result: scope });
  };
  if (asking.section > 1 && asking.section < asking.file) offer("section");
  offer("file");
  const title = `${question.label}: Where does “${answer}” apply?`;
  for (;;) {
    const reach = await pick({ ...frame, title, moves: ["back"] }, "Others ask the same", items);
    if (reach === "always" && frame.habits) frame.habits.alone = true;
    if (reach === "alone" || reach === "always") return rewrite;
    if (reach !== "section" && reach !== "file") return reach;
    const ticked = await tickRewrites(connection, question, frame, answer, reach);
    if (ticked !== "back") return ticked;
  }
}
