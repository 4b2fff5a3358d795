
// The viewer. Text from the trace only ever goes into text nodes.

const byId = (id) => document.getElementById(id);
const { tokens, versions, stops } = JSON.parse(byId("data").textContent);
const listing = new Listing(versions);
const tokenKinds = Object.keys(tokens);
const tokenPattern = new RegExp(Object.values(tokens).map((each) => `(${each})`).join("|"), "g");
const isRewrite = (stop) => stop.kind === "pattern" || stop.kind === "change";
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const baseName = (token) => token.split("#")[0];
let current = 0;
let hovered = {};
const isLit = ({ dataset }) => dataset.name === hovered.name && dataset.scope === hovered.scope;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A list of any length, of which only the part in view is drawn. */
class Rows {
  items = [];
  #sheet = element("div", "");

  constructor(view, rowHeight, drawRow) {
    Object.assign(this, { view, rowHeight, drawRow });
    view.append(this.#sheet);
    view.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(view);
  }

  get first() {
    return Math.floor(this.view.scrollTop / this.rowHeight);
  }

  get capacity() {
    return Math.floor(this.view.clientHeight / this.rowHeight);
  }

  /** Scrolls only if the rows from `index` to `last` are not all in view. */
  show(items, index, last = index) {
    this.items = items;
    this.#sheet.style.paddingTop = 0;
    this.#sheet.style.height = `${(items.length + 0.5) * this.rowHeight}px`;
    if (index >= 0 && (index <= this.first || last >= this.first + this.capacity - 1)) {
      const margin = Math.max(2, (this.capacity - (last - index)) >> 1);
      this.view.scrollTop = (index - margin) * this.rowHeight;
    }
    this.draw();
  }

  draw() {
    const first = Math.max(0, this.first - 10);
    const shown = this.items.slice(first, first + this.capacity + 22);
    this.#sheet.style.paddingTop = `${first * this.rowHeight}px`;
    this.#sheet.replaceChildren(...shown.map((item, offset) => this.drawRow(item, first + offset)));
  }
}

function drawLine({ line, depth, scope, number, change, twin }) {
  const row = element("div", `line ${change}`, "  ".repeat(depth));
  const sign = { added: "+", removed: "-" }[change] ?? " ";
  row.dataset.margin = `${number} ${sign}`;
  const twinTokens = twin && new Set(twin.text.match(tokenPattern));
  let end = 0;
  for (const found of line.text.matchAll(tokenPattern)) {
    const kind = tokenKinds[found.findIndex((group, index) => index && group) - 1];
    const token = element("span", kind, found[0]);
    if (twinTokens && !twinTokens.has(found[0])) token.classList.add("differs");
    if (kind === "value" || kind === "block") {
      Object.assign(token.dataset, { name: baseName(found[0]), scope });
      if (defines(line, token.dataset.name)) token.classList.add("definition");
      token.classList.toggle("lit", isLit(token));
    }
    row.append(line.text.slice(end, found.index), token);
    end = found.index + found[0].length;
  }
  row.append(line.text.slice(end));
  return row;
}

function defines(line, name) {
  return line.defines.some((defined) => baseName(defined) === name);
}

/** Lights a value or block wherever it shows, and tells of what is out of view. */
function light({ name, scope }) {
  hovered = { name, scope };
  for (const token of code.view.querySelectorAll("[data-name]")) {
    token.classList.toggle("lit", isLit(token));
  }
  byId("status").textContent = name ? usage(name, Number(scope)) : "";
}

function usage(name, scope) {
  let [definition, uses] = [null, 0];
  for (const row of code.items) {
    const { line } = row;
    if (row.scope !== scope || row.change === "removed" || !line.text.includes(name)) continue;
    const count = line.text.match(tokenPattern).filter((token) => baseName(token) === name).length;
    if (count && defines(line, name)) definition = row;
    else uses += count;
  }
  if (!definition) return `${name} is gone`;
  return `${name} is defined on line ${definition.number} and has ${counted(uses, "use")}`;
}

function extent(stop) {
  if (stop.error) return "failed";
  return stop.to === stop.from ? "no changes" : counted(stop.to - stop.from, "step");
}

function drawStop(stop, index) {
  const note = stop.kind === "pass" ? extent(stop) : (stop.subject ?? "");
  const row = element("div", `stop ${stop.kind}`);
  row.append(element("span", "", stop.name), element("span", "", note));
  row.classList.toggle("current", index === current);
  row.classList.toggle("failed", Boolean(stop.error));
  row.style.setProperty("--depth", stop.depth);
  row.onclick = () => go(index);
  return row;
}

function drawTallies() {
  const counts = new Map();
  for (const { kind, name } of stops) {
    if (kind === "pattern") counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const sorted = [...counts].sort((one, other) => other[1] - one[1]);
  for (const [name, count] of sorted) {
    const row = element("div", "tally", element("span", "", name));
    row.append(element("span", "", count.toLocaleString("en")));
    row.style.setProperty("--share", `${(100 * count) / sorted[0][1]}%`);
    row.onclick = () => seek(1, (stop) => isRewrite(stop) && stop.name === name, true);
    byId("patterns").append(row);
  }
}

function detailOf(stop) {
  if (stop.kind === "input") return `The input: ${counted(code.items.length, "line")}`;
  if (stop.kind === "pass") return stop.error || `The whole pass: ${extent(stop)}`;
  const parts = [
    stop.subject && `on ${stop.subject}`,
    stop.position && `at ${stop.position}`,
    stop.source && `· defined at ${stop.source}`,
  ];
  return parts.filter(Boolean).join(" ") || "Changes made without a pattern";
}

function go(index) {
  current = Math.max(0, Math.min(stops.length - 1, index));
  const stop = stops[current];
  const rows = difference(listing.rows(stop.from), listing.rows(stop.to));
  const changed = (row) => row.change;
  code.show(rows, rows.findIndex(changed), rows.findLastIndex(changed));
  timeline.show(stops, current);
  byId("title").textContent = stop.name;
  byId("detail").textContent = detailOf(stop);
  byId("detail").classList.toggle("failed", Boolean(stop.error));
  light(hovered);
  byId("slider").value = current;
  byId("progress").textContent = `${current} / ${stops.length - 1}`;
  for (const row of byId("patterns").children) {
    row.classList.toggle("current", isRewrite(stop) && row.firstChild.textContent === stop.name);
  }
}

function seek(direction, accepts, wraps = false) {
  for (let distance = 1; distance < stops.length; distance++) {
    const index = wraps ? (current + distance) % stops.length : current + direction * distance;
    if (stops[index] && accepts(stops[index])) return go(index);
  }
}

function scrollToNextChange() {
  const rows = code.items;
  const unseen = code.first + code.capacity;
  const next = rows.findIndex((row, index) => row.change && index >= unseen);
  code.show(rows, next < 0 ? rows.findIndex((row) => row.change) : next);
}

function switchTheme() {
  const { style } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark;
  style.colorScheme = isDark ? "light" : "dark";
}

const isChapter = (stop) => !isRewrite(stop);
const isSamePattern = (stop) => stop.name === stops[current].name;
const keys = {
  ArrowRight: () => go(current + 1),
  ArrowLeft: () => go(current - 1),
  j: () => go(current + 1),
  k: () => go(current - 1),
  "]": () => seek(1, isChapter),
  "[": () => seek(-1, isChapter),
  n: () => seek(1, isSamePattern),
  p: () => seek(-1, isSamePattern),
  Home: () => go(0),
  End: () => go(stops.length - 1),
  c: scrollToNextChange,
  t: switchTheme,
};

const code = new Rows(byId("code"), 20, drawLine);
const timeline = new Rows(byId("stops"), 24, drawStop);
const goToLink = () => go(Number(location.hash.slice(1)) || 0);

addEventListener("keydown", (event) => {
  const isBrowsers = event.metaKey || event.ctrlKey !== event.altKey; // Both at once are AltGr.
  if (isBrowsers || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});
addEventListener("hashchange", goToLink);
code.view.addEventListener("mouseover", (event) => light(event.target.dataset));
code.view.addEventListener("mouseleave", () => light({}));
byId("back").onclick = keys.ArrowLeft;
byId("forward").onclick = keys.ArrowRight;
byId("slider").max = stops.length - 1;
byId("slider").oninput = (event) => go(event.target.valueAsNumber);
drawTallies();
goToLink();
