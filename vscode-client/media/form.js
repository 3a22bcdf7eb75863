/* global acquireVsCodeApi, document, window, FormData */
// Sends the form's values to the extension, and shows the markup that it has made and escaped.
const extension = acquireVsCodeApi();
const form = document.querySelector("form");
const accept = form.querySelector("[type=submit]");
let field = form.elements.response;
let turn = 0;

function send(type) {
  accept.disabled = true;
  extension.postMessage({ type, turn: ++turn, values: Object.fromEntries(new FormData(form)) });
}

form.addEventListener("input", () => send("change"));
form.addEventListener("focusin", ({ target }) => {
  if (target.name) field = target;
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.name || event.isComposing) return;
  event.preventDefault();
  accept.focus();
});
form.addEventListener("click", ({ target }) => {
  if (target.classList.contains("cancel")) send("cancel");
  if (!target.classList.contains("signal")) return;
  const { selectionStart: start, selectionEnd: end, value } = field;
  const gap = /\S$/.test(value.slice(0, start)) ? " " : "";
  field.setRangeText(`${gap}${target.textContent} `, start, end, "end");
  field.focus();
  send("change");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send("accept");
});
window.addEventListener("message", ({ data }) => {
  if (data.turn !== turn) return;
  document.getElementById("result").innerHTML = data.result;
  document.getElementById("traces").innerHTML = data.traces;
  accept.disabled = !data.ok;
});
function takeKeys() {
  if (document.hasFocus() && document.activeElement === document.body) field.focus();
}

window.addEventListener("focus", takeKeys);
takeKeys();
send("change");
