// Runs once, as the js_on_load of a gr.HTML, whose `trigger` raises an event in Python.
// A button of the templates has its action as `name`, and the arguments as JSON in `value`.

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const shell = find("#shell");
const selected = new Set();
let opener = null; // The button that opened the abstract, which gets the focus back.
let awaited = null; // What to bring into view once the server has replaced it.
let zoom = 1;

function afterReplacing(selector, then) {
  awaited = { selector, then, old: find(selector) };
}

function showView(view) {
  findAll("#views [role=tab]").find((tab) => tab.textContent.trim() === view)?.click();
  if (view === "Chat") setTimeout(() => find("#question textarea")?.focus(), 50);
}

function setSidebar(open) {
  shell.classList.toggle("sidebar-open", open);
  find("#menu button").setAttribute("aria-expanded", open);
}

function readerCovers() {
  return getComputedStyle(find("#reader")).position === "fixed";
}

function closeReader() {
  shell.classList.remove("reading");
  opener?.focus();
}

function backToChat() {
  if (readerCovers()) shell.classList.remove("reading");
  setSidebar(false);
  showView("Chat");
}

function revealAbstract(article) {
  find("#reader").scrollTop = 0;
  article.focus({ preventScroll: true });
  article.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

function revealHeading(heading) {
  heading.focus({ preventScroll: true });
  heading.closest(".listing").scrollIntoView({ block: "start" });
}

function showSelection() {
  for (const box of findAll("#papers [role=checkbox]")) {
    box.setAttribute("aria-checked", selected.has(JSON.parse(box.value).paper));
  }
  const bar = find("#papers .selection");
  if (!bar) return;
  const label = `${selected.size} selected`;
  bar.hidden = selected.size === 0;
  if (bar.firstElementChild.textContent !== label) bar.firstElementChild.textContent = label;
}

// Where labels would overlap, the larger topic keeps its own. Zooming in shows more of them.
function thinLabels() {
  const weight = (label) => (label.matches(".chosen") ? Infinity : Number(label.dataset.size));
  const kept = [];
  for (const label of findAll(".plot button").sort((a, b) => weight(b) - weight(a))) {
    const a = label.getBoundingClientRect();
    const hit = kept.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
    label.style.visibility = hit ? "hidden" : "";
    if (!hit) kept.push(a);
  }
}

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A lab server on plain HTTP is not given the clipboard API.
  const area = Object.assign(document.createElement("textarea"), { value: text });
  document.body.append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  if (!copied) throw new Error("The browser refused to copy.");
}

async function fetchText(file) {
  const response = await fetch(new URL(file, location.origin + location.pathname));
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

function confirmRemoval(count) {
  return confirm(`Remove ${count} ${count === 1 ? "paper" : "papers"} from the library? Your files are not touched.`);
}

const actions = {
  toggle_sidebar: () => setSidebar(!shell.classList.contains("sidebar-open")),
  show_view: ({ view }) => showView(view),
  close_reader: closeReader,
  clear_filters: () => trigger("clear_filters"),

  open_paper(values, button) {
    opener = button;
    shell.classList.add("reading");
    if (find("#reader article")) revealAbstract(find("#reader article"));
    afterReplacing("#reader article", revealAbstract);
    trigger("open_paper", values);
  },
  open_chat(values) {
    trigger("open_chat", values);
    backToChat();
  },
  delete_chat(values) {
    if (confirm("Delete this chat?")) trigger("delete_chat", values);
  },
  limit_chat(values) {
    trigger("limit_chat", values);
    backToChat();
  },
  ask_question({ text }) {
    backToChat();
    const box = find("#question textarea");
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    setTimeout(() => find("#ask").click(), 60);
  },

  async copy_text({ files }, button) {
    const label = (button.dataset.label ??= button.textContent);
    try {
      await copy((await Promise.all(files.map(fetchText))).join("\n"));
      button.textContent = "Copied";
    } catch {
      button.textContent = "Could not copy: save it instead";
    }
    button.focus();
    setTimeout(() => (button.textContent = label), 2000);
  },
  save_file({ file }) {
    Object.assign(document.createElement("a"), { href: file, download: "" }).click();
  },

  library_page(values) {
    afterReplacing("#papers h2", revealHeading);
    trigger("library_page", values);
  },
  select_paper({ paper }) {
    if (!selected.delete(paper)) selected.add(paper);
  },
  select_page() {
    for (const box of findAll("#papers [role=checkbox]")) selected.add(JSON.parse(box.value).paper);
  },
  select_none: () => selected.clear(),
  ask_selected() {
    actions.limit_chat({ papers: [...selected] });
    selected.clear();
  },
  remove_selected({ page }) {
    if (!confirmRemoval(selected.size)) return;
    trigger("remove_papers", { papers: [...selected], page });
    selected.clear();
  },
  remove_filtered({ count }) {
    if (confirmRemoval(count)) trigger("remove_papers", { filtered: true });
  },

  choose_topic(values) {
    find(".plot").classList.add("has-choice");
    for (const part of findAll("#map [data-topic]")) {
      const chosen = Number(part.dataset.topic) === values.topic;
      part.classList.toggle("chosen", chosen);
      if (part.hasAttribute("aria-pressed")) part.setAttribute("aria-pressed", chosen);
    }
    thinLabels();
    afterReplacing("#topic-papers h2", revealHeading);
    trigger("choose_topic", values);
  },
  zoom_map({ by }) {
    const frame = find(".plot-frame");
    const before = zoom;
    zoom = Math.min(8, Math.max(1, zoom * by));
    const left = ((frame.scrollLeft + frame.clientWidth / 2) * zoom) / before - frame.clientWidth / 2;
    const top = ((frame.scrollTop + frame.clientHeight / 2) * zoom) / before - frame.clientHeight / 2;
    shell.style.setProperty("--zoom", zoom);
    frame.scrollTo(left, top);
  },
};

shell.addEventListener("click", ({ target }) => {
  const button = target.closest("button[name]");
  if (button && Object.hasOwn(actions, button.name)) {
    actions[button.name](JSON.parse(button.value), button);
    showSelection();
  } else if (target.matches("circle[data-paper]")) {
    actions.open_paper({ paper: target.dataset.paper }, find(".plot-frame"));
  } else if (target.matches(".scrim")) {
    setSidebar(false);
    closeReader();
  }
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea");
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    backToChat();
  } else if (event.key === "Escape" && event.target.getAttribute("role") !== "combobox") {
    if (shell.classList.contains("sidebar-open")) {
      setSidebar(false);
      find("#menu button").focus();
    } else if (event.target.closest("#composer") && find("#stop")) find("#stop").click();
    else if (shell.classList.contains("reading")) closeReader();
  }
});

// A new question goes to the top and stays there, so that a long answer is read from its start.
let latestTurn = null;

function showLatestTurn() {
  const question = findAll(".question").at(-1);
  if (!question?.offsetParent || question.id === latestTurn) return;
  latestTurn = question.id;
  const scroll = () => question.closest(".message-row")?.scrollIntoView({ block: "start" });
  scroll();
  setTimeout(scroll, 250); // Earlier answers grow as their maths is typeset.
}

function mendLabels() {
  // Gradio's sanitiser drops every aria-* attribute, so the templates write `label`.
  for (const part of findAll("#shell [label]:not([aria-label])")) part.ariaLabel = part.getAttribute("label");
  // Gradio labels a message with its source, so a screen reader would read out the HTML.
  for (const message of findAll("#messages .message > [aria-label]")) message.removeAttribute("aria-label");
}

mendLabels();
const plotSize = new ResizeObserver(thinLabels);
let plot = null;

new MutationObserver(() => {
  showSelection();
  showLatestTurn();
  mendLabels();
  if (find(".plot") !== plot) {
    plotSize.disconnect();
    plot = find(".plot");
    if (plot) plotSize.observe(plot);
  }
  const fresh = awaited && find(awaited.selector);
  if (fresh && fresh !== awaited.old) {
    const { then } = awaited;
    awaited = null;
    then(fresh);
  }
}).observe(shell, { childList: true, subtree: true });
