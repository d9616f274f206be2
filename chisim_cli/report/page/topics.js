// Plotly's labels take users' text only through `plain`.
const PAGE = 30, EXCERPT = 300;
const PLOT = { responsive: true, displayModeBar: false };
const state = { groups: [], one: null, shown: PAGE };

const colour = (g) => `hsl(${Math.round(g * 137.5 + 210) % 360}, 65%, ${[42, 58, 32][g % 3]}%)`;
const label = (g) => `${g + 1}. ${data.groups[g].name}`;
const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const fold = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();
const query = () => fold(byId("search").value).split(/\s+/).filter(Boolean);
const searchable = (d) => (d.folded ??= fold([d.text, d.name, ...d.others].join("\n")));

function choose(groups, one = null) {
  Object.assign(state, { groups, one, shown: PAGE });
  if (one) byId("search").value = "";
  byId("reader").scrollTop = 0;
  show();
}

function groupButton(g, className, ...children) {
  const button = element("button", className, ...children);
  button.style.borderColor = colour(g);
  button.onclick = () => choose(String(state.groups) === String(g) ? [] : [g]);
  return button;
}

function found() {
  if (state.one) return [state.one];
  const words = query(), [first] = state.groups;
  const rows = data.documents.filter((d) =>
    state.groups.every((g) => d.groups.includes(g)) && words.every((w) => searchable(d).includes(w)));
  if (first === undefined) return rows;
  const typical = data.groups[first].typical;
  const rank = (d) => typical.includes(d.row) ? typical.indexOf(d.row) - 9 : -d.strengths[d.groups.indexOf(first)];
  return rows.sort((a, b) => rank(a) - rank(b));
}

function marked(text, words) {
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((part) =>
    words.some((w) => fold(part).includes(w)) ? element("mark", "", part) : part);
}

function card(d) {
  const words = query(), whole = state.one || d.text.length <= EXCERPT;
  const start = whole || !words.length ? 0 : Math.max(0, fold(d.text).indexOf(words[0]) - EXCERPT / 3);
  const excerpt = whole ? d.text : `${start ? "…" : ""}${d.text.slice(start, start + EXCERPT).replace(/\s+/g, " ")}…`;
  const text = element("p", "text", ...marked(excerpt, words));
  text.dir = "auto";
  const tags = d.groups.map((g, i) =>
    Object.assign(groupButton(g, "tag", `group ${g + 1}: ${d.strengths[i].toFixed(2)}`), { title: label(g) }));
  const typical = state.groups.length === 1 && data.groups[state.groups[0]].typical.includes(d.row);
  const about = data.columns.map((name, i) => d.others[i] && `${name}: ${d.others[i]}`).filter(Boolean);
  const article = element("article", "", element("b", "", d.name), ...tags,
    element("small", "", typical ? " typical" : ""), text, element("p", "about", about.join(" · ")));
  if (!whole) {
    const open = element("button", "open", "Read all");
    open.onclick = () => { text.textContent = d.text; open.remove(); };
    article.append(open);
  }
  return article;
}

function drawMap(rows) {
  const chosen = new Set(rows), mapped = data.documents.filter((d) => d.place);
  const main = (d) => d.groups[d.strengths.indexOf(Math.max(...d.strengths))];
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const points = {
    x: mapped.map((d) => d.place[0]), y: mapped.map((d) => d.place[1]), mode: "markers", hoverinfo: "text",
    hovertext: mapped.map((d) => `${plain(label(main(d)))}<br>${plain(d.text.slice(0, 70).replace(/\s+/g, " "))}`),
    marker: {
      size: mapped.length > 500 ? 6 : 10, color: mapped.map((d) => colour(main(d))),
      symbol: mapped.map((d) => (d.groups.length > 1 ? "circle-open" : "circle")),
      opacity: mapped.map((d) => (chosen.has(d) ? 0.85 : 0.08)),
    },
  };
  const annotations = data.groups.flatMap((_, g) => {
    const own = mapped.filter((d) => main(d) === g), [x, y] = [0, 1].map((i) => median(own.map((d) => d.place[i])));
    return own.length ? [{ x, y, text: `<b>${g + 1}</b>`, showarrow: false, bgcolor: "rgba(255,255,255,0.8)" }] : [];
  });
  const axis = () => ({ visible: false });
  const layout = { xaxis: axis(), yaxis: axis(), annotations, margin: { l: 0, r: 0, t: 0, b: 0 }, uirevision: 1 };
  Plotly.react("map", [points], layout, PLOT);
  return mapped;
}

function drawOverlap() {
  const ticks = data.groups.map((_, g) => String(g + 1));
  const cells = {
    type: "heatmap", x: ticks, y: ticks, z: data.shared.map((row, i) => row.map((n, j) => (i === j ? null : n))),
    text: data.shared.map((row, i) => row.map((n, j) => `${plain(label(i))}<br>${plain(label(j))}<br>${number(n)} in both`)),
    hoverinfo: "text", hoverongaps: false, colorscale: [[0, "#f2f5fa"], [1, "#1f4e9c"]], zmin: 0,
    zmax: Math.max(1, ...data.shared.map((row, i) => Math.max(0, ...row.slice(0, i)))),
    xgap: 1, ygap: 1, texttemplate: ticks.length <= 12 ? "%{z}" : "",
  };
  const axis = { type: "category", showgrid: false, fixedrange: true, title: { text: "group" } };
  const layout = { xaxis: { ...axis }, yaxis: { ...axis, autorange: "reversed" }, margin: { l: 45, r: 0, t: 5, b: 45 } };
  Plotly.newPlot("overlap", [cells], layout, PLOT);
  byId("overlap").on("plotly_click", ({ points: [cell] }) => choose([cell.y - 1, cell.x - 1]));
}

function show() {
  const rows = found(), within = state.groups.map(label).join(" and ");
  byId("count").textContent = `${number(rows.length)} document${rows.length === 1 ? "" : "s"}${within && ` in ${within}`}`;
  byId("words").textContent = state.groups.length === 1 ? `Telling words: ${data.groups[state.groups[0]].words.join(", ")}` : "";
  byId("all").hidden = rows.length === data.documents.length;
  byId("more").hidden = rows.length <= state.shown;
  byId("documents").replaceChildren(...rows.slice(0, state.shown).map(card));
  [...byId("groups").children].forEach((button, g) => button.setAttribute("aria-pressed", state.groups.includes(g)));
  return drawMap(rows);
}

byId("notes").textContent = data.notes;
byId("groups").append(...data.groups.map((_, g) =>
  groupButton(g, "group", element("span", "", label(g)), element("small", "", number(data.shared[g][g])))));
let typing;
byId("search").oninput = () => { clearTimeout(typing); typing = setTimeout(() => choose(state.groups), 150); };
byId("all").onclick = () => { byId("search").value = ""; choose([]); };
byId("more").onclick = () => { state.shown += PAGE; show(); };
const onMap = show();
byId("map").on("plotly_click", ({ points: [point] }) => choose([], onMap[point.pointIndex]));
drawOverlap();
