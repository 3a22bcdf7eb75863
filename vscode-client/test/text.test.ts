import assert from "node:assert/strict";
import { test } from "node:test";
import { aroundChange, difference, plain, toldApart, wrapped } from "../src/text";

test("links and icons are broken up, and look the same", () => {
  const text = "[run](command:x) $(alert) F[0,1](p)";
  assert.doesNotMatch(plain(text), /\]\(|\$\(/);
  assert.equal(plain(text).replaceAll("\u200b", ""), text);
});

test("a difference turns one text into the other", () => {
  const texts = ["", "a", "a\n", "a\na\n", "a\r\n🚗\r\nb", "a\r\n🚙\r\nb", "a\nb\nc\n", "a\nc\n"];
  for (const from of texts) {
    for (const to of texts) {
      const { start, end, text } = difference(from, to);
      assert.equal(from.slice(0, start) + text + from.slice(end), to);
    }
  }
  assert.deepEqual(difference("a\nb\nc\n", "a\nx\nc\n"), { start: 2, end: 4, text: "x\n" });
});

test("a change is shown with the words around it that fit", () => {
  const from = "one two three four five six seven eight";
  const to = from.replace("five", "NEW five");
  assert.equal(aroundChange(from, to, 80), to);
  assert.equal(aroundChange(from, to, 22), "… four NEW five six …");
  assert.equal(aroundChange(from, `${from} NEW`, 18), "… seven eight NEW");
});

test("long readings are shown where they differ, and short ones whole", () => {
  const opening = "one two three four five six seven eight";
  const readings = [`${opening} within 2 s`, `${opening} after 2 s`, `zero ${opening}`, opening];
  assert.deepEqual(toldApart(readings, 20), [
    "… eight within 2 s",
    "… eight after 2 s",
    "zero one two three …",
    "… six seven eight",
  ]);
  assert.deepEqual(toldApart(readings, 60), readings);
  assert.deepEqual(toldApart([opening], 20), [opening]);
});

test("a word that is longer than a line is broken", () => {
  assert.deepEqual(wrapped("a b cdefghi j", 5), ["a b", "cdefg", "hi j"]);
});
