/** Accepting a proposal, and approving a formula. */
import * as vscode from "vscode";
import { highlighting } from "../editors";
import type { Proposal, Reference } from "../protocol";
import type { Connection } from "../server/connection";
import { withBox } from "./box";
import { type Frame, line, type Move, pick, rows } from "./steps";

const APPROVER = "approver";

export async function accept(
  connection: Connection,
  proposal: Reference & { stl: string },
): Promise<void> {
  await connection.apply((await connection.request("accept", proposal)).edit);
}

export async function offerProposal(
  connection: Connection,
  proposal: Proposal,
  frame: Frame,
): Promise<"edited" | Move> {
  const { ref, text, stl, readBack, parts, assumptions, setAside, doubts } = proposal;
  const picked = await highlighting(ref.uri, proposal.range, frame.box.isOpen, () =>
    pick<"accept" | "dismiss">(frame, "Compare the sentence with what it is taken to mean", [
      // First, so that an Enter that was meant for the step before accepts nothing unread.
      { label: "$(debug-step-over) Skip", result: "skip" },
      { label: "$(check) Accept", result: "accept" },
      { label: "$(edit) Correct it…", result: "correct" },
      { label: "$(circle-slash) This is not behaviour", result: "dismiss" },
      ...rows("It says", [text]),
      ...rows("It means", [readBack]),
      ...rows("Unsure", doubts),
      ...rows("STL", [stl]),
      ...rows(
        "Parts",
        parts.map((part) => `“${part.text}” is ${part.stl}`),
      ),
      ...rows("Assumed", assumptions),
      ...rows("Set aside", setAside),
    ]),
  );
  if (picked === "accept") await accept(connection, { ...ref, stl });
  else if (picked === "dismiss")
    await connection.apply((await connection.request("dismiss", ref)).edit);
  else return picked;
  return "edited";
}

export function approve(
  connection: Connection,
  memory: vscode.Memento,
  ref: Reference,
): Promise<void> {
  return withBox(async (box) => {
    const frame = { box, title: "Approve this formula", moves: [] };
    let by = "";
    while (!by) {
      const name = await line(frame, {
        prompt: "Who approves? The approval lapses when anything above it changes.",
        placeholder: "A name or a role",
        value: memory.get<string>(APPROVER),
      });
      if (typeof name === "string") return;
      by = name.typed.trim();
    }
    const reason = await line(frame, {
      prompt: "Why? This is noted with the approval, and may stay empty.",
      placeholder: "agreed with the customer",
    });
    if (typeof reason === "string") return;
    await memory.update(APPROVER, by);
    const { edit } = await connection.request("approve", { ...ref, by, reason: reason.typed });
    await connection.apply(edit);
  });
}
