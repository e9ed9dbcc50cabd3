// Every form works without this file. It adds dropping, live progress and live what-ifs.
"use strict";

const UNREACHABLE = "reportgen is not answering. Start it again, and open the address that it prints.";

// Fetches a page and gives the element with this id from it.
async function fetchPart(url, id, options) {
  const response = await fetch(url, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { url: response.url, part: page.getElementById(id) };
}

function acceptDrops(form) {
  const input = form.elements.workbooks;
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
    await new Promise((resume) => setTimeout(resume, 250));
    try {
      const { url, part } = await fetchPart(address, shown.id);
      if (!part) return location.replace(url);
      if (!part.isEqualNode(shown)) shown.replaceChildren(...part.childNodes);
    } catch {
      shown.textContent = UNREACHABLE;
    }
  }
}

function answerWhatIfs(form) {
  const shown = document.getElementById("effect");
  let busy = false;
  const address = () => `${location.pathname}?${new URLSearchParams(new FormData(form))}`;
  // One request at a time, and only the answer to what the form now holds is shown.
  const update = async () => {
    shown.ariaBusy = "true";
    if (busy) return;
    busy = true;
    try {
      let asked, answer;
      while (asked !== address()) answer = await fetchPart((asked = address()), shown.id);
      history.replaceState(null, "", asked);
      if (!answer.part) return location.reload();
      shown.replaceChildren(...answer.part.childNodes);
    } catch {
      shown.textContent = UNREACHABLE;
    } finally {
      busy = false;
      shown.ariaBusy = "false";
    }
  };
  form.addEventListener("input", update);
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
document.querySelectorAll("form#what-if").forEach(answerWhatIfs);
document.querySelectorAll("iframe.report").forEach(fitToContent);
