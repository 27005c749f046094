// Text that has been typed but not saved. It is kept in localStorage until the server has accepted it,
// and restored when its field is next rendered.

import { message, toast } from "./messages.js";
import { getSheetAddress, main, openSheet, sheet, unsaved } from "./page.js";

export const TEXT_FIELDS = "[data-auto] :is(.title, input.words, textarea)";
const KEY_PREFIX = "photoplay-draft ";
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;
const user = main.dataset.user;
const initializedFields = new WeakSet();

const getKey = (api, name) => `${KEY_PREFIX}${api} ${name}`;
const getFieldKey = (field) => getKey(field.form.dataset.api, field.name);

// Access throws where storage is disabled or full. Editing must still work there.
function accessStorage(operation) {
  try {
    return operation(localStorage);
  } catch {
    return null;
  }
}

const readDraft = (key) => accessStorage((storage) => JSON.parse(storage.getItem(key)));
const writeDraft = (key, draft) => accessStorage((storage) => storage.setItem(key, JSON.stringify(draft)));
const deleteDraft = (key) => accessStorage((storage) => storage.removeItem(key));
const listKeys = () => (accessStorage(Object.keys) ?? []).filter((key) => key.startsWith(KEY_PREFIX));

function deleteDrafts(predicate) {
  listKeys().filter((key) => predicate(readDraft(key))).forEach(deleteDraft);
}

function storeDraft(field) {
  writeDraft(getFieldKey(field), {
    user,
    value: field.value,
    baseValue: field.defaultValue, // the server's text that `value` replaces
    apiPath: field.form.dataset.api.split(" ")[1],
    pagePath: location.pathname,
    sheetAddress: sheet.contains(field) ? getSheetAddress() : null,
    storedAt: Date.now(),
  });
}

// Called after the request `api` has succeeded with `fields` in its body.
export function acknowledgeDrafts(api, fields) {
  const [method, path] = api.split(" ");
  if (method === "DELETE") deleteDrafts((draft) => `${draft?.apiPath}/`.startsWith(`${path}/`));
  for (const [name, value] of Object.entries(fields)) {
    const key = getKey(api, name);
    const draft = readDraft(key);
    if (draft?.value === value) deleteDraft(key);
    else if (draft) writeDraft(key, { ...draft, baseValue: value.trim() });
  }
}

let pendingOffer = Promise.resolve();

// Shows the text of a draft that cannot be restored, for copying. The draft is deleted once it has been seen.
function offerDraft(key, reason) {
  pendingOffer = pendingOffer.then(async () => {
    const value = readDraft(key)?.value;
    if (value) await message({ title: "This was not saved", text: reason, value, action: "Copy" });
    deleteDraft(key);
  });
}

// A restored field gets the focus, so that leaving it saves it.
function restoreFields() {
  for (const field of document.querySelectorAll(TEXT_FIELDS)) {
    if (initializedFields.has(field)) continue;
    initializedFields.add(field);
    const key = getFieldKey(field);
    const draft = readDraft(key);
    if (draft?.user !== user) continue;
    if (draft.value.trim() === field.defaultValue) deleteDraft(key);
    else if (draft.baseValue !== field.defaultValue) offerDraft(key, "The text was changed elsewhere meanwhile.");
    else {
      field.value = draft.value;
      unsaved.add(field);
      field.focus();
      toast("What you were typing is restored.", 4);
    }
  }
}

async function reopenSheet() {
  const key = listKeys().find((key) => readDraft(key).pagePath === location.pathname && readDraft(key).sheetAddress);
  if (!key) return;
  await openSheet(readDraft(key).sheetAddress);
  if (!sheet.open) offerDraft(key, "Its photo is no longer here.");
}

document.addEventListener("input", ({ target }) => target.matches(TEXT_FIELDS) && storeDraft(target));
document.addEventListener("submit", ({ target }) => target.matches("[action='/sign-out']") && deleteDrafts(() => true));
document.addEventListener("rendered", restoreFields);

deleteDrafts((draft) => draft?.user !== user || Date.now() - draft.storedAt > MAX_AGE_MS);
restoreFields();
reopenSheet().catch(() => {});
