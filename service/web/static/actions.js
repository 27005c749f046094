// Forms and buttons that call the API, as their data attributes say:
//   api      the method and the path         body     JSON to send, beside a form's fields
//   confirm  ask first, with this text       then     go here afterwards; {id} is the answer's
//   done     say this afterwards             reveal   show the answer's link or secret under this title
//   auto     send a form when it changes     close    close the sheet
//   sheet    open this address in the sheet  least    how many boxes a submit button needs ticked
//   none     say this if the answer is an empty list
//   plain    it is no edit, so it names no revision       nullable  send a form's empty fields as null
//   download fetch this afterwards, if the answer's PDF is done

import { TEXT_FIELDS, acknowledgeDrafts } from "./drafts.js";
import { message, reveal, toast } from "./messages.js";
import { closeSheet, main, openSheet, refresh, sheet, unsaved } from "./page.js";

export const UNREACHABLE = "Photoplay cannot be reached, so that was not saved.";
let queue = Promise.resolve(true);
let queued = 0;

export async function call(method, path, body) {
  const isForm = body instanceof FormData;
  const headers = { "X-CSRFToken": main.dataset.csrf, ...(isForm || { "Content-Type": "application/json" }) };
  const response = await fetch(path, { method, headers, body: isForm ? body : body && JSON.stringify(body) }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.message ?? UNREACHABLE);
  return answer;
}

// One at a time, each on the revision that the last one left. After a failure those behind it are dropped:
// an approval must never land on a version that the user has not seen.
export function perform(method, path, body, after, isEdit = true) {
  const earlier = queued++ ? queue : Promise.resolve(true);
  queue = earlier.then((worked) => worked && attempt(method, path, body, after, isEdit)).finally(() => queued--);
  return queue;
}

async function attempt(method, path, body, after, isEdit) {
  const revision = isEdit && path.startsWith(main.dataset.story) ? { revision: main.dataset.revision } : {};
  let worked = true;
  try {
    const answer = await call(method, path, { ...body, ...revision });
    if (after?.(answer) === "leaving") return true;
  } catch (error) {
    toast(error.message, 8);
    worked = false;
  }
  await refresh().catch(() => {});
  return worked;
}

function fieldsOf(form) {
  const fields = {};
  for (const { name, type, value, checked } of form.elements) {
    if (name.endsWith("[]")) (fields[name.slice(0, -2)] ??= []).push(...(checked ? [value] : []));
    else if (name) fields[name] = type === "checkbox" ? checked : value || ("nullable" in form.dataset ? null : "");
  }
  return fields;
}

async function act(control) {
  const { api, body = "{}", confirm, then, done, close, auto, none, plain, download } = control.dataset;
  const isForm = control.matches("form");
  const label = (control.querySelector("button") ?? control).textContent.trim();
  if (confirm && !(await message({ title: `${label}?`, text: confirm, action: label }))) return;
  if (close !== undefined) closeSheet();
  if (auto === undefined) unsavedWords().forEach((field) => act(field.form)); // what is seen is what is approved
  const fields = isForm ? fieldsOf(control) : {};
  const revealing = control.dataset.reveal;
  control.ariaBusy = "true";
  const worked = await perform(...api.split(" "), { ...JSON.parse(body), ...fields }, (answer) => {
    acknowledgeDrafts(api, fields);
    if (answer.returns) return location.assign(answer.authorize), "leaving";
    if (answer.authorize) scrollTo(0, 0); // where the way to the service appears
    const told = answer.by_hand && message({ title: "One thing is left", text: answer.by_hand });
    if (told && then) return told.then(() => location.assign(then)), "leaving";
    if (download && answer.pdf.state === "done") location.assign(download);
    if (answer.said) message({ title: "Saved", text: answer.said });
    if (answer.found) message({ title: answer.works ? "The link works" : "The link does not work", text: answer.found.join("\n") });
    if (none && !answer.items.length) return toast(none);
    if (then) return location.assign(then.replace("{id}", answer.id)), "leaving";
    // A field that has changed again meanwhile is still the user's.
    if (isForm && JSON.stringify(fields) === JSON.stringify(fieldsOf(control))) {
      for (const field of control.elements) unsaved.delete(field);
      if (auto === undefined) control.reset();
    }
    if (revealing) reveal(revealing, answer);
    if (done) toast(done);
    control.dispatchEvent(new CustomEvent("answered", { bubbles: true, detail: { answer, fields } }));
  }, plain === undefined);
  control.ariaBusy = null;
  if (!worked && auto !== undefined) await recover(control);
}

function unsavedWords(container = main) {
  const fields = [...container.querySelectorAll(TEXT_FIELDS)];
  return fields.filter((field) => unsaved.has(field) && !field.form.ariaBusy && field.checkValidity());
}

// Words stay in their field, or are handed back if it has gone. Boxes and sliders spring back.
async function recover(form) {
  const words = form.querySelector(".title, input.words, textarea");
  if (words && !words.checkVisibility()) message({ title: "This was not saved", value: words.value, action: "Copy" });
  if (words) return;
  for (const field of form.elements) unsaved.delete(field);
  form.reset();
  await refresh().catch(() => {});
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button || button.ariaBusy) return;
  const { api, sheet: sheetAddress, link, close } = button.dataset;
  if (api) act(button);
  else if (sheetAddress) openSheet(sheetAddress).catch(() => toast(UNREACHABLE));
  else if (link) reveal(button.dataset.reveal, { link });
  else if (close !== undefined) closeSheet();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  const least = Number(event.submitter?.dataset.least ?? 0);
  if (form.querySelectorAll("input:checked").length < least) toast(`Tick at least ${least}.`);
  else if (form.dataset.auto === undefined && !form.ariaBusy) act(form);
});

// Leaving a field that could not be saved tries again.
for (const type of ["change", "focusout"]) {
  document.addEventListener(type, ({ target }) => {
    const form = target.form;
    const isDue = type === "change" || (unsaved.has(target) && !form?.ariaBusy);
    if (form?.dataset.auto !== undefined && isDue && form.reportValidity()) act(form);
  });
}

sheet.addEventListener("close", () => unsavedWords(sheet).forEach((field) => act(field.form)));

addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
