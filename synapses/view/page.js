"use strict";
// The repository's text is only ever appended as text nodes. Nothing here parses HTML.

const data = JSON.parse(document.getElementById("data").textContent);
const [panel, canvas, legend, filter] = ["panel", "canvas", "legend", "filter"].map((id) => document.getElementById(id));
const MAX_LISTED_ITEMS = 60, CLEARANCE_PX = 8;

function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => populate(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const mutedText = (text) => html("p", { class: "soft" }, text);
const detailText = (text) => text && html("code", { class: "detail" }, text);

function listSection(title, items, kind = "") {
  const more = items.length > MAX_LISTED_ITEMS && mutedText(`and ${items.length - MAX_LISTED_ITEMS} more`);
  const list = html("ul", {}, items.slice(0, MAX_LISTED_ITEMS).map((item) => html("li", {}, item)));
  return items.length > 0 && [html("h3", { class: kind }, `${title} (${items.length})`), list, more];
}

// ---- Drawing either graph

let view, selected, showsAllArrows = false;

const boxLink = (number) => html("button", { class: "link", click: () => selectBox(number) }, view.titleOf(view.boxes[number]));

// Return the position nearest to `x` at which an arrow can cross a row without passing behind a box.
function freeLaneX(x, top) {
  const obstacle = view.boxes.find((box) => box.y === top && box.x - CLEARANCE_PX < x && x < box.x + box.width + CLEARANCE_PX);
  if (!obstacle) return x;
  return x < obstacle.x + obstacle.width / 2 ? obstacle.x - CLEARANCE_PX : obstacle.x + obstacle.width + CLEARANCE_PX;
}

function arrowShape(arrow, classes) {
  const [from, to, height] = [view.boxes[arrow.source], view.boxes[arrow.target], view.size.box_height];
  // Each end leans towards the other box, so that the arrows of a busy box do not meet in one point.
  const anchorX = (own, other) => own.x + own.width * (0.5 + 0.42 * Math.tanh((other.x + other.width / 2 - own.x - own.width / 2) / 260));
  const direction = to.y > from.y ? 1 : -1, shift = direction > 0 ? 0 : 9;
  let [x, y] = [anchorX(from, to) + shift, to.y >= from.y ? from.y + height : from.y];
  const [endX, endY] = [anchorX(to, from) + shift, direction > 0 ? to.y : to.y + height];
  const rows = [...new Set(view.boxes.map((box) => box.y))].filter((top) => (top - from.y) * (top - to.y) < 0);
  let line = `M${x},${y}`;
  const curveTo = (nextX, nextY) => {
    const middle = to.y === from.y ? y + 26 : (y + nextY) / 2;
    line += ` C${x},${middle} ${nextX},${middle} ${nextX},${nextY}`;
    [x, y] = [nextX, nextY];
  };
  rows.sort((a, b) => (a - b) * direction).forEach((top, crossed) => {
    curveTo(freeLaneX(x + (endX - x) / (rows.length - crossed + 1), top), direction > 0 ? top : top + height);
    line += ` V${y += height * direction}`;
  });
  curveTo(endX, endY - 7 * direction);
  return svg("g", { class: `arrow ${classes}`, "stroke-width": Math.min(1 + Math.log10(arrow.weight) / 2, 2) + (arrow.kind === "violation") },
    svg("path", { d: line }),
    svg("path", { class: "head", d: `M${endX},${endY} l-4,${-8 * direction} h8 z` }));
}

function boxShape(box, number) {
  const badge = ([kind, text], index) =>
    svg("g", { class: `badge ${kind}`, transform: `translate(${box.width - 8 - 20 * index},0)` },
      svg("circle", { r: 9 }), svg("text", { y: 4 }, text));
  return svg("g", {
      class: `box ${view.classOf(box, number)}`, transform: `translate(${box.x},${box.y})`,
      tabindex: 0, role: "button", "aria-label": view.nameOf(box),
      click: (event) => { event.stopPropagation(); selectBox(number === selected ? null : number); },
      keydown: (event) => { if (event.key === "Enter") selectBox(number); },
      mouseenter: () => highlight(number), mouseleave: () => highlight(selected),
    },
    svg("title", {}, view.nameOf(box)),
    svg("rect", { width: box.width, height: view.size.box_height }),
    svg("text", { class: "label", x: box.width / 2, y: 19 }, box.label),
    svg("text", { class: "caption", x: box.width / 2, y: 35 }, box.caption),
    view.badgesOf(number).map(badge));
}

function highlight(number) {
  const neighbours = new Set([number]), query = filter.value.trim().toLowerCase();
  canvas.querySelectorAll(".arrow").forEach((shape, index) => {
    const arrow = view.arrows[index], isLit = arrow.source === number || arrow.target === number;
    if (isLit) neighbours.add(arrow.source).add(arrow.target);
    shape.classList.toggle("lit", isLit);
    shape.classList.toggle("faded", number !== null && !isLit);
    shape.classList.toggle("hidden", !isLit && !arrow.is_main && !showsAllArrows);
  });
  canvas.querySelectorAll(".box").forEach((shape, index) => {
    const matchesQuery = view.nameOf(view.boxes[index]).toLowerCase().includes(query);
    shape.classList.toggle("chosen", index === selected);
    shape.classList.toggle("faded", query ? !matchesQuery : number !== null && !neighbours.has(index));
  });
}

function selectBox(number) {
  selected = number;
  panel.replaceChildren(html("div", {}, number === null ? view.summary() : view.details(view.boxes[number], number)));
  panel.scrollTop = 0;
  highlight(number);
}

function showView(next) {
  view = next;
  document.querySelector("main").classList.toggle("with-source", view === packet);
  for (const tab of document.querySelectorAll("nav button")) tab.setAttribute("aria-pressed", tab.textContent === view.title);
  canvas.replaceChildren(svg("svg", { viewBox: `0 0 ${view.size.width} ${view.size.height}`, click: () => selectBox(null) },
    view.arrows.map((arrow) => arrowShape(arrow, `${arrow.kind} ${arrow.confidence ?? ""}`)),
    view.boxes.map(boxShape)));
  legend.replaceChildren(...view.legend());
  selectBox(null);
}

const legendEntry = (shape, text) => html("span", {}, svg("svg", {}, shape), text);
const lineLegend = (kind, text) => legendEntry(svg("path", { class: `arrow ${kind}`, d: "M0,7 h26", "stroke-width": 2 }), text);
const boxLegend = (kind, text) => legendEntry(svg("g", { class: `key ${kind}` }, svg("rect", { x: 1, y: 1, width: 24, height: 12 })), text);

// ---- The module map

const claimItem = (claim) => [
  html("code", {}, claim.target), ` held by ${claim.agent} until ${new Date(claim.expires_at).toLocaleTimeString()}`, detailText(claim.purpose),
];

function violationItem(violation) {
  const steps = violation.chain.map((step) => detailText(`${step.path}:${step.line} ${step.kind} ${step.target}`));
  return [boxLink(violation.source), ` breaks ${violation.rule}`, violation.severity === "warning" && " (a warning)", steps];
}

function useItem(arrow, ends) {
  const rest = arrow.weight - arrow.examples.length;
  return html("details", {},
    html("summary", {}, ends, html("span", { class: "soft" }, ` ${counted(arrow.weight, "use")}`)),
    arrow.examples.map(detailText), rest > 0 && detailText(`and ${rest} more`));
}

const arrowsByWeight = (test) => view.arrows.filter(test).sort((a, b) => b.weight - a.weight);
const cycleItems = (test) => arrowsByWeight((arrow) => arrow.closes_cycle && test(arrow))
  .map((arrow) => useItem(arrow, [boxLink(arrow.source), " → ", boxLink(arrow.target)]));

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
    lineLegend("", "uses"), lineLegend("cycle", "closes a cycle"), lineLegend("violation", "breaks a rule"),
    boxLegend("in-cycle", "in a cycle"), boxLegend("test", "tests"),
    legendEntry(svg("g", { class: "badge claim" }, svg("circle", { cx: 19, cy: 7, r: 6 })), "claimed"),
    html("label", {}, html("input", {
      type: "checkbox", ...(showsAllArrows && { checked: "" }), change: (event) => { showsAllArrows = event.target.checked; highlight(selected); },
    }), `all ${counted(modules.arrows.length, "arrow")}`),
  ],
  summary() {
    const total = (field) => this.boxes.reduce((sum, box) => sum + box[field], 0);
    const inCycles = this.cycles.flat().length;
    return [
      html("h2", {}, `${counted(total("files"), "file")}, ${counted(total("lines"), "line")}`),
      mutedText("Each part is above those that it uses most. Click one for all its uses. A path that ends in * is the rest of that folder."),
      html("p", {}, `${inCycles ? `${counted(inCycles, "part")} in ${counted(this.cycles.length, "cycle")}` : "No cycle"}; ${counted(this.violations.length, "violation")}; ${counted(this.claims.length, "claim")}.`),
      listSection("Claims", this.claims.map(claimItem), "claim"),
      listSection("Broken rules", this.violations.map(violationItem), "violation"),
      listSection("Uses that close the cycles", cycleItems(() => true), "cycle"),
    ];
  },
  details(box, number) {
    return [
      html("h2", {}, box.path),
      mutedText(`${counted(box.files, "file")}, ${counted(box.lines, "line")}`),
      box.doc && html("p", {}, box.doc),
      listSection("Broken rules", this.violationsOf(number).map(violationItem), "violation"),
      listSection("Claims", this.claimsOf(number).map(claimItem), "claim"),
      listSection("Most used", box.most_used.map((id) => html("code", {}, id))),
      listSection("Uses that close a cycle", cycleItems((arrow) => arrow.source === number || arrow.target === number), "cycle"),
      listSection("Uses", arrowsByWeight((arrow) => arrow.source === number).map((arrow) => useItem(arrow, boxLink(arrow.target)))),
      listSection("Used by", arrowsByWeight((arrow) => arrow.target === number).map((arrow) => useItem(arrow, boxLink(arrow.source)))),
    ];
  },
};

// ---- The packet

function sourceListing(box) {
  const renderLine = (line, index) => [
    index > 0 && line.number > box.lines[index - 1].number + 1 && html("span", { class: "line" }, "…"),
    html("span", { class: `line ${line.is_sent ? "sent" : ""} ${line.is_marked ? "marked" : ""}`, "data-number": line.label },
      line.pieces.map(([kind, text]) => (kind ? html("span", { class: kind }, text) : text))),
  ];
  return html("pre", {}, box.lines.map(renderLine), box.lines.at(-1)?.number < box.end_line && html("span", { class: "line" }, "…"));
}

const ruleSummary = (rule) => ["from", "to", "layers", "no_cycles"].filter((key) => rule[key]).map((key) => `${key} ${[rule[key]].flat().join(", ")}`).join(" ");
const relationItem = (arrow, other) => [`${arrow.kind}${arrow.confidence === "exact" ? "" : ` (${arrow.confidence})`} `, other];

const packet = data.packet && {
  ...data.packet,
  title: "Packet",
  nameOf: (box) => box.id,
  titleOf: (box) => box.id.slice(box.path.length + 2) || box.path,
  classOf: (box) => (box.has_source ? "sent" : box.section === "tests" ? "test" : ""),
  badgesOf: () => [],
  legend: () => [
    boxLegend("sent", "source in the packet"), boxLegend("", "listed"), boxLegend("test", "test to run"),
    lineLegend("", "calls or uses"), lineLegend("possible", "contains, or possibly calls"),
  ],
  summary() {
    const groups = Map.groupBy(this.boxes.keys(), (number) => this.boxes[number].group);
    const drawn = this.entities > this.boxes.length ? `, of which ${this.boxes.length} are drawn` : "";
    return [
      html("h2", {}, this.task.trim().split("\n")[0].slice(0, 300) || "The change"),
      mutedText(`${counted(this.tokens, "token")} for ${counted(this.entities, "symbol")}${drawn}. Click one for its source and why it is here.`),
      this.remarks.map((remark) => mutedText(remark)),
      listSection("Rules", this.notes.rules.map((rule) => [rule.id, detailText(rule.description || ruleSummary(rule))])),
      listSection("Decisions", this.notes.adrs.map((adr) => [`${adr.title} (${adr.status})`, detailText(adr.path)])),
      listSection("Episodes", this.notes.episodes.map((episode) => [episode.content, episode.stale && " (stale)"])),
      listSection("Claims", this.notes.claims.map(claimItem), "claim"),
      [...groups].map(([title, numbers]) => listSection(title, numbers.map((number) => [boxLink(number), detailText(this.boxes[number].why)]))),
      html("details", {}, html("summary", {}, "The packet as an agent reads it"), html("pre", {}, this.markdown)),
    ];
  },
  details(box, number) {
    return [
      html("h2", {}, this.titleOf(box)),
      mutedText(`${box.kind} in ${box.path}:${box.start_line}`),
      html("p", { class: "why" }, html("b", {}, "Why: "), box.why || box.group),
      sourceListing(box),
      mutedText(box.lines.some((line) => line.is_sent) ? "The agent gets the lines with a bar." : "The agent gets its name, place and signature."),
      listSection("From here", this.arrows.filter((arrow) => arrow.source === number).map((arrow) => relationItem(arrow, boxLink(arrow.target)))),
      listSection("To here", this.arrows.filter((arrow) => arrow.target === number).map((arrow) => [boxLink(arrow.source), " ", relationItem(arrow, "this")])),
    ];
  },
};

// ---- The page

document.title = `${data.name} · Synapses`;
document.querySelector("h1").append(data.name);
const views = [packet, modules].filter(Boolean);
document.querySelector("nav").append(...views.map((tab) => html("button", { click: () => showView(tab) }, tab.title)));
filter.addEventListener("input", () => highlight(selected));
document.addEventListener("keydown", (event) => { if (event.key === "Escape") selectBox(null); });
document.getElementById("theme").addEventListener("click", () => {
  const theme = document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme === "dark" ? "light" : "dark";
});
showView(views[0]);
