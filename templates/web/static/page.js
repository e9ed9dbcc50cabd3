// Every form works without this file. It adds dropping, answers that follow at once, and the grid's keys.
"use strict";

const UNREACHABLE = "reportgen is not answering. Start it again, and open the address that it prints.";
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// Fetches a page and gives the element with this id from it, or else the page's own words for what went wrong.
async function fetchPart(url, id, options) {
  const response = await fetch(url, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { url: response.url, part: page.getElementById(id), fault: page.getElementById("fault")?.textContent };
}

// Makes `shown` like `wanted` in place, so that focus, scrolling, open folds and the text being typed all stay.
function morph(shown, wanted) {
  if (shown.nodeName !== wanted.nodeName || shown.id !== wanted.id) return shown.replaceWith(wanted);
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (!shown.isEqualNode(wanted)) shown.replaceWith(wanted);
    return;
  }
  const value = wanted.value;
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const [olds, news] = [[...shown.childNodes], [...wanted.childNodes]];
  news.forEach((child, at) => (olds[at] ? morph(olds[at], child) : shown.append(child)));
  olds.slice(news.length).forEach((child) => child.remove());
  const isBeingTyped = shown.matches("input:not([type=hidden])") && shown === document.activeElement;
  if (shown.matches("input:not([type=file]), select") && !isBeingTyped) shown.value = value;
}

// A field that the change moves elsewhere on the page keeps the keyboard, and what was typed in it.
function keepingFocus(change) {
  const field = document.activeElement;
  change();
  const successor = !field.isConnected && document.getElementById(field.id);
  if (!successor) return;
  successor.value = field.value;
  successor.focus();
}

function acceptDrops(form) {
  const input = form.elements.files;
  const alert = form.querySelector("[role=alert]");
  const send = () => {
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    alert.textContent = bytes > Number(form.dataset.limit) ? form.dataset.tooLarge : "";
    if (input.files.length && !alert.textContent) form.requestSubmit();
  };
  input.addEventListener("change", send);
  // Otherwise choosing the same file again, once corrected, would change nothing.
  input.addEventListener("click", () => (input.value = ""));
  // The button is needed only after the period was corrected, or without scripts.
  const button = form.querySelector("[type=submit]");
  button.hidden = true;
  form.addEventListener("invalid", () => (button.hidden = !input.files.length), true);

  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    form.classList.remove("over");
    input.files = event.dataTransfer.files;
    send();
  });
}

async function followProgress(shown) {
  const address = location.href;
  while (shown.querySelector("progress")) {
    await pause(Number(shown.dataset.every));
    try {
      const { url, part } = await fetchPart(address, shown.id);
      if (!part) return location.replace(url);
      morph(shown, part);
    } catch {
      shown.textContent = UNREACHABLE;
    }
  }
}

// A live form is sent at every change, and shows the answer in place. Buttons with a formaction leave the page.
function keepLive(form) {
  const alert = document.getElementById("live-fault");
  const fields = () => new URLSearchParams(new FormData(form));
  const presses = [];
  let busy = false;
  let timer;

  // One request at a time, and only the answer to what the form now holds is shown.
  const ask = async (press) => {
    let asked, answer;
    while (asked !== String(fields())) {
      const body = fields();
      asked = String(body);
      if (press) body.append(...press);
      answer = await fetchPart(form.getAttribute("action"), form.id, { method: "POST", body });
    }
    alert.textContent = answer.part ? "" : (answer.fault ?? UNREACHABLE);
    if (answer.part) keepingFocus(() => morph(form, answer.part));
    form.dispatchEvent(new Event("answered"));
  };
  const update = async (press) => {
    clearTimeout(timer);
    form.ariaBusy = "true";
    if (press) presses.push(press);
    if (busy) return;
    busy = true;
    try {
      do await ask(presses.shift());
      while (presses.length && (form.ariaBusy = "true"));
    } catch {
      alert.textContent = UNREACHABLE;
    }
    busy = false;
    form.ariaBusy = "false";
  };

  // An answer takes its question away, so one that is typed must be whole first.
  const isAnswer = (field) => field.matches(".question [type=text]");
  form.addEventListener("change", ({ target }) => isAnswer(target) && update());
  form.addEventListener("input", ({ target }) => {
    if (isAnswer(target)) return;
    if (target.type === "range") {
      const field = document.getElementById(target.dataset.for);
      field.value = target.value.replace(".", target.dataset.mark);
    }
    form.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(update, target.type === "text" ? Number(form.dataset.wait) : 0);
  });
  form.addEventListener("submit", (event) => {
    const button = event.submitter;
    if (button?.hasAttribute("formaction")) return;
    event.preventDefault();
    update(button?.name && [button.name, button.value]);
  });
}

// Each grid is one stop for Tab, and the arrows move within it.
function steerGrids(form) {
  const menu = document.getElementById("menu");
  const cell = (id) => form.querySelector(`.grid [name=cell][value="${id}"]`);
  let current;

  const giveTabStops = () => {
    for (const grid of form.querySelectorAll(".grid")) {
      const buttons = [...grid.querySelectorAll("button")];
      const stop = buttons.find((each) => each.value === current) ?? grid.querySelector("button:has(.tag)") ?? buttons[0];
      buttons.forEach((each) => (each.tabIndex = each === stop ? 0 : -1));
    }
  };
  const neighbour = (button, key) => {
    const [td, tr] = [button.closest("td, th"), button.closest("tr")];
    const inRow = [...tr.querySelectorAll("button")];
    if (key === "Home" || key === "End") return inRow.at(key === "Home" ? 0 : -1);
    if (key === "ArrowLeft" || key === "ArrowRight") return inRow[inRow.indexOf(button) + (key === "ArrowLeft" ? -1 : 1)];
    const row = button.closest("table").rows[tr.rowIndex + ({ ArrowUp: -1, ArrowDown: 1 }[key] ?? NaN)];
    return row?.cells[td.cellIndex]?.querySelector("button") ?? row?.querySelector("button");
  };
  const showMenu = () => {
    const at = cell(menu.dataset.cell)?.getBoundingClientRect();
    menu.togglePopover(Boolean(at));
    if (!at) return;
    const { width, height } = menu.getBoundingClientRect();
    const fitsBeside = at.right + width + 12 < innerWidth;
    menu.style.left = `${fitsBeside ? at.right + 4 : Math.max(8, at.left - width - 4)}px`;
    menu.style.top = `${Math.max(8, Math.min(at.top, innerHeight - height - 8))}px`;
    (menu.querySelector("button") ?? menu).focus({ preventScroll: true });
  };

  form.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const choices = [...menu.querySelectorAll("button")];
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    const next = target.closest(".grid")
      ? neighbour(target, key)
      : step && choices.includes(target) && choices.at((choices.indexOf(target) + step) % choices.length);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  form.addEventListener("focusin", ({ target }) => {
    if (!target.closest(".grid")) return;
    current = target.value;
    giveTabStops();
  });
  // As in a spreadsheet, a click on a cell goes into a formula that waits for one.
  form.addEventListener("pointerdown", (event) => {
    const [field, pointed] = [document.activeElement, event.target.closest("[name=cell]")];
    const sheet = pointed?.closest("[data-reference]")?.dataset.reference;
    if (!sheet || !field.matches(".amount input") || !/^=(.*[-+*/(,^])?\s*$/.test(field.value)) return;
    event.preventDefault();
    pointed.addEventListener("click", (click) => click.preventDefault(), { once: true });
    field.value += sheet + pointed.dataset.address;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
  menu.addEventListener("beforetoggle", ({ newState }) => {
    if (newState === "closed" && menu.contains(document.activeElement)) cell(current)?.focus({ preventScroll: true });
  });
  menu.addEventListener("click", ({ target }) => target.closest("button") && menu.hidePopover());
  form.addEventListener("answered", () => {
    giveTabStops();
    showMenu();
    // An answered question takes its buttons away, and the keyboard goes on to the next step.
    if (document.activeElement === document.body) form.querySelector(".option, .make")?.focus({ preventScroll: true });
  });
  giveTabStops();
}

function fitToContent(frame) {
  const fit = () => {
    const page = frame.contentDocument.documentElement;
    new ResizeObserver(() => (frame.style.height = `${page.offsetHeight + 2}px`)).observe(page);
  };
  frame.addEventListener("load", fit);
  if (frame.contentDocument.readyState === "complete") fit();
}

document.querySelectorAll("form.drop").forEach(acceptDrops);
document.querySelectorAll("#progress").forEach(followProgress);
document.querySelectorAll("form.live").forEach(keepLive);
document.querySelectorAll("form#reading").forEach(steerGrids);
document.querySelectorAll("iframe.report").forEach(fitToContent);
