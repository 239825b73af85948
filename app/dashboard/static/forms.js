// Sends forms to the REST API, so that the dashboard needs no routes of its own for changes.
//
// data-api, data-method  Where to. `{name}` in the address takes the field of that name.
// data-confirm           A question to ask first.
// data-done              What to say afterwards; without it the page is loaded again.
// data-reveal            A field of the reply to show with that.
// data-next              A page to go to afterwards.
// data-replaces          Instead: post the form as it is, and take this part of the page it gives.
import { replaceFrom } from "./live.js";

function valueOf(field, submitter) {
  if (field.type === "submit" && field !== submitter) return undefined;
  if (field.type === "radio" && !field.checked) return undefined;
  if (field.type === "checkbox") return field.checked;
  if (field.type === "file") return field.files[0];
  if ("list" in field.dataset) return field.value.split(/[\s,]+/).filter(Boolean);
  if (field.type === "number" || "number" in field.dataset) {
    return field.value === "" ? null : Number(field.value);
  }
  return field.value;
}

function requestOf(form, submitter) {
  const values = {};
  for (const field of form.elements) {
    const value = field.name ? valueOf(field, submitter) : undefined;
    if (value !== undefined) values[field.name] = value;
  }
  const address = form.dataset.api.replace(/(?:\{|%7B)(\w+)(?:\}|%7D)/g, (_, name) => {
    const value = values[name];
    delete values[name];
    return encodeURIComponent(value);
  });
  const url = new URL(address, location.href);
  const { method } = form.dataset;
  const { file, ...options } = values;
  if (!file && !["GET", "DELETE"].includes(method)) {
    const headers = { "Content-Type": "application/json" };
    return new Request(url, { method, headers, body: JSON.stringify(values) });
  }
  for (const [name, value] of Object.entries(options)) if (value) url.searchParams.set(name, value);
  return new Request(url, { method, body: file });
}

function say(form, className, text, detail) {
  const notice = Object.assign(document.createElement("div"), { className, textContent: text });
  if (detail) notice.append(Object.assign(document.createElement("pre"), { textContent: detail }));
  form.querySelector("output").replaceChildren(notice);
}

async function sendToApi(form, submitter) {
  const response = await fetch(requestOf(form, submitter));
  const reply = await response.json().catch(() => null);
  if (!response.ok) throw new Error(reply?.detail ?? `The server answered ${response.status}.`);
  const { done, reveal, next } = form.dataset;
  if (next) return location.assign(next);
  if (!done) return location.reload();
  const shown = reveal === "*" ? describe(reply) : reply?.[reveal];
  if (document.querySelector("[data-after-change]")) {
    await replaceFrom(await fetch(location.href), "[data-after-change]");
  }
  say(form, "notice good", done, shown);
}

function describe(reply) {
  const lines = Object.entries(reply).map(([name, value]) => {
    return `${name.replaceAll("_", " ")}: ${typeof value === "object" ? JSON.stringify(value) : value}`;
  });
  return lines.filter((line) => !line.endsWith("[]")).join("\n");
}

async function postAndReplace(form) {
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
  await replaceFrom(response, form.dataset.replaces);
  form.querySelector("output").replaceChildren();
  document.querySelector(form.dataset.replaces).focus();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const { api, replaces, confirm: question } = form.dataset;
  if (!api && !replaces) return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  try {
    await (api ? sendToApi(form, event.submitter) : postAndReplace(form));
  } catch (error) {
    say(form, "notice bad", error.message);
  } finally {
    form.ariaBusy = "false";
  }
});
