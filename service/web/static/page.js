// Keeping the page and its sheet in step with the server, which renders both.

export const main = document.querySelector("main");
export const sheet = document.querySelector("#sheet");
export const unsaved = new WeakSet(); // controls that the user has changed, which a refresh must leave alone
let sheetAddress = null;
let latest = 0;

document.addEventListener("input", ({ target }) => unsaved.add(target));
sheet.addEventListener("close", () => sheet.open || (sheetAddress = null));
sheet.addEventListener("mousedown", ({ target }) => target === sheet && sheet.close());

async function fetchPage(address) {
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const user = page.querySelector("main")?.dataset.user ?? main.dataset.user;
  if (response.redirected || user !== main.dataset.user) {
    location.reload(); // signing in then returns to this page, even if `address` is a sheet's
    throw new Error("The session has ended.");
  }
  return { page, ok: response.ok };
}

export const getSheetAddress = () => sheetAddress;

export async function refresh() {
  const turn = ++latest;
  const [{ page }] = await Promise.all([fetchPage(location.href), sheetAddress && showSheet(sheetAddress)]);
  if (turn !== latest) return;
  const focused = document.activeElement.id;
  document.title = page.title;
  morph(main, page.querySelector("main"));
  if (focused && document.activeElement.id !== focused) document.getElementById(focused)?.focus();
  document.dispatchEvent(new Event("rendered"));
}

export async function openSheet(address) {
  sheetAddress = address;
  if (!(await showSheet(address, true))) await refresh();
}

async function showSheet(address, fresh = false) {
  const { page, ok } = await fetchPage(address);
  if (address !== sheetAddress) return true;
  if (!ok) closeSheet();
  else if (!fresh) morphChildren(sheet.firstElementChild, page.body);
  else {
    sheet.firstElementChild.replaceChildren(...page.body.childNodes);
    if (sheet.open) sheet.querySelector("button").focus();
    else sheet.showModal();
    sheet.scrollTop = 0;
  }
  document.dispatchEvent(new Event("rendered"));
  return ok;
}

export function closeSheet() {
  sheetAddress = null;
  sheet.close();
}

// Changes only what differs, so that pictures do not flicker, and focus, scrolling and typing are kept.
function morph(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) return void (node.nodeValue = wanted.nodeValue);
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, wanted);
  if (node.matches("input:not([type=file]), textarea") && !unsaved.has(node)) {
    if (node.type === "checkbox") node.checked = node.defaultChecked;
    else if (node.value !== node.defaultValue) node.value = node.defaultValue;
  }
  if (node.matches("option") && !unsaved.has(node.parentNode) && node.defaultSelected) node.selected = true;
}

function morphChildren(parent, wanted) {
  const key = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? ""}`;
  const spare = Map.groupBy(parent.childNodes, key);
  const children = [...wanted.childNodes].map((child) => {
    const twin = spare.get(key(child))?.shift();
    if (twin) morph(twin, child);
    return twin ?? child;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving an element takes its focus, so only those that are out of order move.
  let next = parent.firstChild;
  for (const child of children) {
    while (child.nodeType === Node.ELEMENT_NODE && next?.nodeType === Node.TEXT_NODE) {
      next = next.nextSibling;
      (next?.previousSibling ?? parent.lastChild).remove();
    }
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}
