"use strict";
// The repository's text is only ever appended as text nodes. Nothing here parses HTML.

const data = JSON.parse(document.getElementById("data").textContent);
const [panel, canvas, legend, filter] = ["panel", "canvas", "legend", "filter"].map((id) => document.getElementById(id));
const MOST_LISTED = 60, CLEARANCE = 8;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const soft = (text) => html("p", { class: "soft" }, text);
const detail = (text) => text && html("code", { class: "detail" }, text);

function section(title, items, kind = "") {
  const more = items.length > MOST_LISTED && soft(`and ${items.length - MOST_LISTED} more`);
  const list = html("ul", {}, items.slice(0, MOST_LISTED).map((item) => html("li", {}, item)));
  return items.length > 0 && [html("h3", { class: kind }, `${title} (${items.length})`), list, more];
}

// ---- Drawing either graph

let view, chosen, showsAll = false;

const link = (number) => html("button", { class: "link", click: () => choose(number) }, view.titleOf(view.boxes[number]));

// The nearest place to `x` at which an arrow can cross that row without going behind a box.
function lane(x, top) {
  const inTheWay = view.boxes.find((box) => box.y === top && box.x - CLEARANCE < x && x < box.x + box.width + CLEARANCE);
  if (!inTheWay) return x;
  return x < inTheWay.x + inTheWay.width / 2 ? inTheWay.x - CLEARANCE : inTheWay.x + inTheWay.width + CLEARANCE;
}

function arrowShape(arrow, classes) {
  const [from, to, height] = [view.boxes[arrow.source], view.boxes[arrow.target], view.size.box_height];
  // Each end leans towards the other box, so that the arrows of a busy one do not meet in a point.
  const lean = (own, other) => own.x + own.width * (0.5 + 0.42 * Math.tanh((other.x + other.width / 2 - own.x - own.width / 2) / 260));
  const way = to.y > from.y ? 1 : -1, shift = way > 0 ? 0 : 9;
  let [x, y] = [lean(from, to) + shift, to.y >= from.y ? from.y + height : from.y];
  const [endX, endY] = [lean(to, from) + shift, way > 0 ? to.y : to.y + height];
  const rows = [...new Set(view.boxes.map((box) => box.y))].filter((top) => (top - from.y) * (top - to.y) < 0);
  let line = `M${x},${y}`;
  const curveTo = (nextX, nextY) => {
    const middle = to.y === from.y ? y + 26 : (y + nextY) / 2;
    line += ` C${x},${middle} ${nextX},${middle} ${nextX},${nextY}`;
    [x, y] = [nextX, nextY];
  };
  rows.sort((a, b) => (a - b) * way).forEach((top, crossed) => {
    curveTo(lane(x + (endX - x) / (rows.length - crossed + 1), top), way > 0 ? top : top + height);
    line += ` V${y += height * way}`;
  });
  curveTo(endX, endY - 7 * way);
  return svg("g", { class: `arrow ${classes}`, "stroke-width": Math.min(1 + Math.log10(arrow.weight) / 2, 2) + (arrow.kind === "violation") },
    svg("path", { d: line }),
    svg("path", { class: "head", d: `M${endX},${endY} l-4,${-8 * way} h8 z` }));
}

function boxShape(box, number) {
  const badge = ([kind, text], place) =>
    svg("g", { class: `badge ${kind}`, transform: `translate(${box.width - 8 - 20 * place},0)` },
      svg("circle", { r: 9 }), svg("text", { y: 4 }, text));
  return svg("g", {
      class: `box ${view.classOf(box, number)}`, transform: `translate(${box.x},${box.y})`,
      tabindex: 0, role: "button", "aria-label": view.nameOf(box),
      click: (event) => { event.stopPropagation(); choose(number === chosen ? null : number); },
      keydown: (event) => { if (event.key === "Enter") choose(number); },
      mouseenter: () => light(number), mouseleave: () => light(chosen),
    },
    svg("title", {}, view.nameOf(box)),
    svg("rect", { width: box.width, height: view.size.box_height }),
    svg("text", { class: "label", x: box.width / 2, y: 19 }, box.label),
    svg("text", { class: "caption", x: box.width / 2, y: 35 }, box.caption),
    view.badgesOf(number).map(badge));
}

function light(number) {
  const near = new Set([number]), wanted = filter.value.trim().toLowerCase();
  canvas.querySelectorAll(".arrow").forEach((shape, place) => {
    const arrow = view.arrows[place], isLit = arrow.source === number || arrow.target === number;
    if (isLit) near.add(arrow.source).add(arrow.target);
    shape.classList.toggle("lit", isLit);
    shape.classList.toggle("faded", number !== null && !isLit);
    shape.classList.toggle("hidden", !isLit && !arrow.is_main && !showsAll);
  });
  canvas.querySelectorAll(".box").forEach((shape, place) => {
    const isFound = view.nameOf(view.boxes[place]).toLowerCase().includes(wanted);
    shape.classList.toggle("chosen", place === chosen);
    shape.classList.toggle("faded", wanted ? !isFound : number !== null && !near.has(place));
  });
}

function choose(number) {
  chosen = number;
  panel.replaceChildren(html("div", {}, number === null ? view.summary() : view.details(view.boxes[number], number)));
  panel.scrollTop = 0;
  light(number);
}

function show(next) {
  view = next;
  document.querySelector("main").classList.toggle("with-source", view === packet);
  for (const tab of document.querySelectorAll("nav button")) tab.setAttribute("aria-pressed", tab.textContent === view.title);
  canvas.replaceChildren(svg("svg", { viewBox: `0 0 ${view.size.width} ${view.size.height}`, click: () => choose(null) },
    view.arrows.map((arrow) => arrowShape(arrow, `${arrow.kind} ${arrow.confidence ?? ""}`)),
    view.boxes.map(boxShape)));
  legend.replaceChildren(...view.legend());
  choose(null);
}

const key = (shape, text) => html("span", {}, svg("svg", {}, shape), text);
const lineKey = (kind, text) => key(svg("path", { class: `arrow ${kind}`, d: "M0,7 h26", "stroke-width": 2 }), text);
const boxKey = (kind, text) => key(svg("g", { class: `key ${kind}` }, svg("rect", { x: 1, y: 1, width: 24, height: 12 })), text);

// ---- The module map

const claimItem = (claim) => [
  html("code", {}, claim.target), ` held by ${claim.agent} until ${new Date(claim.expires_at).toLocaleTimeString()}`, detail(claim.purpose),
];

function violationItem(violation) {
  const steps = violation.chain.map((step) => detail(`${step.path}:${step.line} ${step.kind} ${step.target}`));
  return [link(violation.source), ` breaks ${violation.rule}`, violation.severity === "warning" && " (a warning)", steps];
}

function useItem(arrow, ends) {
  const rest = arrow.weight - arrow.examples.length;
  return html("details", {},
    html("summary", {}, ends, html("span", { class: "soft" }, ` ${counted(arrow.weight, "use")}`)),
    arrow.examples.map(detail), rest > 0 && detail(`and ${rest} more`));
}

const heaviest = (test) => view.arrows.filter(test).sort((a, b) => b.weight - a.weight);
const closing = (test) => heaviest((arrow) => arrow.closes_cycle && test(arrow))
  .map((arrow) => useItem(arrow, [link(arrow.source), " → ", link(arrow.target)]));

const modules = {
  ...data.map,
  title: "Modules",
  nameOf: (box) => box.path,
  titleOf: (box) => box.path,
  classOf: (box, number) => (box.is_test ? "test" : modules.cycles.flat().includes(number) ? "in-cycle" : ""),
  violationsOf: (number) => modules.violations.filter((violation) => violation.source === number),
  claimsOf: (number) => modules.claims.filter((claim) => claim.parts.includes(number)),
  badgesOf: (number) => [
    ...(modules.violationsOf(number).length ? [["violation", "!"]] : []),
    ...(modules.claimsOf(number).length ? [["claim", "C"]] : []),
  ],
  legend: () => [
    lineKey("", "uses"), lineKey("cycle", "closes a cycle"), lineKey("violation", "breaks a rule"),
    boxKey("in-cycle", "in a cycle"), boxKey("test", "tests"),
    key(svg("g", { class: "badge claim" }, svg("circle", { cx: 19, cy: 7, r: 6 })), "claimed"),
    html("label", {}, html("input", {
      type: "checkbox", ...(showsAll && { checked: "" }), change: (event) => { showsAll = event.target.checked; light(chosen); },
    }), `all ${counted(modules.arrows.length, "arrow")}`),
  ],
  summary() {
    const total = (field) => this.boxes.reduce((sum, box) => sum + box[field], 0);
    const inCycles = this.cycles.flat().length;
    return [
      html("h2", {}, `${counted(total("files"), "file")}, ${counted(total("lines"), "line")}`),
      soft("Each part is above those that it uses most. Click one for all its uses. A path that ends in * is the rest of that folder."),
      html("p", {}, `${inCycles ? `${counted(inCycles, "part")} in ${counted(this.cycles.length, "cycle")}` : "No cycle"}; ${counted(this.violations.length, "violation")}; ${counted(this.claims.length, "claim")}.`),
      section("Claims", this.claims.map(claimItem), "claim"),
      section("Broken rules", this.violations.map(violationItem), "violation"),
      section("Uses that close the cycles", closing(() => true), "cycle"),
    ];
  },
  details(box, number) {
    return [
      html("h2", {}, box.path),
      soft(`${counted(box.files, "file")}, ${counted(box.lines, "line")}`),
      box.doc && html("p", {}, box.doc),
      section("Broken rules", this.violationsOf(number).map(violationItem), "violation"),
      section("Claims", this.claimsOf(number).map(claimItem), "claim"),
      section("Most used", box.most_used.map((id) => html("code", {}, id))),
      section("Uses that close a cycle", closing((arrow) => arrow.source === number || arrow.target === number), "cycle"),
      section("Uses", heaviest((arrow) => arrow.source === number).map((arrow) => useItem(arrow, link(arrow.target)))),
      section("Used by", heaviest((arrow) => arrow.target === number).map((arrow) => useItem(arrow, link(arrow.source)))),
    ];
  },
};

// ---- The packet

function source(box) {
  const line = (each, place) => [
    place > 0 && each.number > box.lines[place - 1].number + 1 && html("span", { class: "line" }, "…"),
    html("span", { class: `line ${each.is_sent ? "sent" : ""} ${each.is_marked ? "marked" : ""}`, "data-number": each.number },
      each.pieces.map(([kind, text]) => (kind ? html("span", { class: kind }, text) : text))),
  ];
  return html("pre", {}, box.lines.map(line), box.lines.at(-1)?.number < box.end_line && html("span", { class: "line" }, "…"));
}

const terms = (rule) => ["from", "to", "layers", "no_cycles"].filter((key) => rule[key]).map((key) => `${key} ${[rule[key]].flat().join(", ")}`).join(" ");
const relation = (arrow, other) => [`${arrow.kind}${arrow.confidence === "exact" ? "" : ` (${arrow.confidence})`} `, other];

const packet = data.packet && {
  ...data.packet,
  title: "Packet",
  nameOf: (box) => box.id,
  titleOf: (box) => box.id.slice(box.path.length + 2) || box.path,
  classOf: (box) => (box.has_source ? "sent" : box.section === "tests" ? "test" : ""),
  badgesOf: () => [],
  legend: () => [
    boxKey("sent", "source in the packet"), boxKey("", "listed"), boxKey("test", "test to run"),
    lineKey("", "calls or uses"), lineKey("possible", "contains, or possibly calls"),
  ],
  summary() {
    const groups = Map.groupBy(this.boxes.keys(), (number) => this.boxes[number].group);
    const drawn = this.entities > this.boxes.length ? `, of which ${this.boxes.length} are drawn` : "";
    return [
      html("h2", {}, this.task.trim().split("\n")[0].slice(0, 300) || "The change"),
      soft(`${counted(this.tokens, "token")} for ${counted(this.entities, "symbol")}${drawn}. Click one for its source and why it is here.`),
      this.remarks.map((remark) => soft(remark)),
      section("Rules", this.notes.rules.map((rule) => [rule.id, detail(rule.description || terms(rule))])),
      section("Decisions", this.notes.adrs.map((adr) => [`${adr.title} (${adr.status})`, detail(adr.path)])),
      section("Episodes", this.notes.episodes.map((episode) => [episode.content, episode.stale && " (stale)"])),
      section("Claims", this.notes.claims.map(claimItem), "claim"),
      [...groups].map(([title, numbers]) => section(title, numbers.map((number) => [link(number), detail(this.boxes[number].why)]))),
      html("details", {}, html("summary", {}, "The packet as an agent reads it"), html("pre", {}, this.markdown)),
    ];
  },
  details(box, number) {
    return [
      html("h2", {}, this.titleOf(box)),
      soft(`${box.kind} in ${box.path}:${box.start_line}`),
      html("p", { class: "why" }, html("b", {}, "Why: "), box.why || box.group),
      source(box),
      soft(box.lines.some((line) => line.is_sent) ? "The agent gets the lines with a bar." : "The agent gets its name, place and signature."),
      section("From here", this.arrows.filter((arrow) => arrow.source === number).map((arrow) => relation(arrow, link(arrow.target)))),
      section("To here", this.arrows.filter((arrow) => arrow.target === number).map((arrow) => [link(arrow.source), " ", relation(arrow, "this")])),
    ];
  },
};

// ---- The page

document.title = `${data.name} · Synapses`;
document.querySelector("h1").append(data.name);
const views = [packet, modules].filter(Boolean);
document.querySelector("nav").append(...views.map((each) => html("button", { click: () => show(each) }, each.title)));
filter.addEventListener("input", () => light(chosen));
document.addEventListener("keydown", (event) => { if (event.key === "Escape") choose(null); });
document.getElementById("theme").addEventListener("click", () => {
  const theme = document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme === "dark" ? "light" : "dark";
});
show(views[0]);
