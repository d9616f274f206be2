// The map, the shares and the overlap, as SVG and HTML, which a finger can scroll over.
const MAP_WIDTH = 500, MAP_HEIGHT = 430, MAP_MARGIN = 12;
const MOST_PANELS = 12, MOST_BARS = 15, MOST_PAIRS = 20;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function scaleOf(values, from, to) {
  const low = Math.min(...values), range = Math.max(...values) - low;
  return (value) => from + (to - from) * (range ? (value - low) / range : 0.5);
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;

// Returns a function that dims the points of the documents that are not listed.
function drawMap() {
  const x = scaleOf(data.map.map((point) => point[1]), MAP_MARGIN, MAP_WIDTH - MAP_MARGIN);
  const y = scaleOf(data.map.map((point) => point[2]), MAP_MARGIN, MAP_HEIGHT - MAP_MARGIN);
  const points = data.map.map(([row, ...place]) => {
    const path = strongestLeaf(row), [cx, cy] = [x(place[0]), y(place[1])];
    const circle = shape("circle", {
      class: "point", cx, cy, r: data.map.length > 500 ? 2.5 : 5,
      stroke: colour(path), fill: data.leaves[row].length > 1 ? "transparent" : colour(path),
    });
    return { row, path, cx, cy, circle };
  });
  const labels = groups.flatMap(({ path }) => {
    const own = points.filter((point) => isWithin(point.path, path));
    return own.length ? [shape("text", { x: median(own.map((p) => p.cx)), y: median(own.map((p) => p.cy)) }, path)] : [];
  });
  const ring = shape("circle", { r: 8, fill: "none", stroke: "#000", "stroke-width": 2, visibility: "hidden" });
  byId("map").setAttribute("viewBox", `0 0 ${MAP_WIDTH} ${MAP_HEIGHT}`);
  byId("map").append(...points.map((point) => point.circle), ...labels, ring);
  listenToMap(points, ring);
  return (rows) => {
    const listed = new Set(rows);
    for (const point of points) point.circle.setAttribute("opacity", listed.has(point.row) ? 0.85 : 0.08);
  };
}

function listenToMap(points, ring) {
  const map = byId("map");
  let pointed = null;

  function pointAtNearest(x, y, candidates = points) {
    const distance = (point) => Math.hypot(point.cx - x, point.cy - y);
    if (!candidates.length) return;
    pointed = candidates.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    for (const name of ["cx", "cy"]) ring.setAttribute(name, pointed[name]);
    ring.setAttribute("visibility", "visible");
    byId("pointed").textContent = `${label(pointed.path)}: ${data.texts[pointed.row].slice(0, 120)}`;
  }

  map.onmousemove = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
    pointAtNearest(x, y);
  };
  map.onclick = (event) => { map.onmousemove(event); go({ document: pointed.row }); };
  map.onfocus = () => pointed ?? pointAtNearest(MAP_WIDTH / 2, MAP_HEIGHT / 2);
  map.onkeydown = (event) => {
    if (event.key === "Enter") return go({ document: pointed.row });
    const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (dx === undefined) return;
    event.preventDefault();
    const { cx, cy } = pointed, step = event.shiftKey ? 50 : 0;
    const ahead = points.filter((point) => (point.cx - cx) * dx + (point.cy - cy) * dy > 0);
    pointAtNearest(cx + step * dx, cy + step * dy, ahead);
  };
}

const shareTitle = (i, [share, low, high]) =>
  shape("title", {}, `${data.shares.names[i]}: ${percent(share)} (${percent(low)} to ${percent(high)}) of ${number(data.shares.sizes[i])}`);

function overTime(values, shown, top, stroke) {
  const { names, days } = data.shares;
  const x = scaleOf(shown.map((i) => days[names[i]]), 32, 194), y = (share) => 84 - (78 * share) / top;
  const line = (subsets, part) => subsets.map((i) => `${x(days[names[i]])},${y(values[i][part])}`).join(" ");
  return shape("svg", { viewBox: "0 0 200 100", role: "img" },
    shape("path", { d: "M30,6V84H196", fill: "none", stroke: "#999" }),
    shape("polygon", { points: `${line(shown, 1)} ${line(shown.toReversed(), 2)}`, fill: stroke, opacity: 0.2 }),
    shape("polyline", { points: line(shown, 0), fill: "none", stroke, "stroke-width": 1.5 }),
    ...shown.map((i) => shape("circle",
      { cx: x(days[names[i]]), cy: y(values[i][0]), r: shown.length > 40 ? 0.8 : 2, fill: stroke }, shareTitle(i, values[i]))),
    shape("text", { x: 27, y: 10, "text-anchor": "end" }, percent(top)),
    shape("text", { x: 27, y: 86, "text-anchor": "end" }, "0"),
    shape("text", { x: 30, y: 97 }, names[shown[0]]),
    shape("text", { x: 196, y: 97, "text-anchor": "end" }, names[shown.at(-1)]));
}

function asBars(values, shown, top, fill) {
  const x = (share) => 100 + (68 * share) / top;
  return shape("svg", { viewBox: `0 0 200 ${14 * shown.length + 2}`, role: "img" }, ...shown.map((i, place) => {
    const [share, low, high] = values[i], name = data.shares.names[i];
    return shape("g", { transform: `translate(0 ${14 * place})` }, shareTitle(i, values[i]),
      shape("text", { x: 96, y: 11, "text-anchor": "end" }, name.length > 15 ? `${name.slice(0, 14)}…` : name),
      shape("rect", { x: x(0), y: 2, width: x(share) - x(0), height: 11, fill, opacity: 0.6 }),
      shape("path", { d: `M${x(low)},7.5H${x(high)}`, stroke: "#333" }),
      shape("text", { x: x(high) + 3, y: 11 }, percent(share)));
  }));
}

// For the groups of the chosen topics, or else for the largest.
function drawShares(paths) {
  if (!data.shares) return;
  const { column, per, names, days, sizes, values } = data.shares, all = [...names.keys()];
  const largest = all.toSorted((a, b) => sizes[b] - sizes[a]).slice(0, MOST_BARS);
  const shown = all.filter((i) => (per ? names[i] in days : largest.includes(i)));
  const chosen = groups.filter((group) => paths.some((path) => isWithin(path, group.path)));
  const panels = chosen.length ? chosen : groups.slice(0, MOST_PANELS);
  const top = Math.max(...panels.map(({ path }) => Math.max(0.01, ...shown.map((i) => values[path - 1][i][2]))));
  const about = ["With 95% intervals."];
  if (panels.length < groups.length && !chosen.length) about.push(`The ${panels.length} largest topics.`);
  if (shown.length < all.length) about.push(per ? "Without the undated." : `The ${shown.length} commonest values.`);
  byId("shares").replaceChildren(
    element("h2", "", `Shares by ${per ?? column} `, element("small", "", about.join(" "))),
    element("div", "panels", ...(shown.length ? panels : []).map(({ path }) => element("figure", "",
      element("figcaption", "", label(path)), (per ? overTime : asBars)(values[path - 1], shown, top, colour(path))))));
}

function drawOverlap() {
  const pairs = data.shared.flatMap((row, i) => row.flatMap((size, j) => (i < j && size ? [{ size, paths: [`${i + 1}`, `${j + 1}`] }] : [])));
  const rows = pairs.sort((a, b) => b.size - a.size).slice(0, MOST_PAIRS).map(({ size, paths }) => {
    const open = button("", number(size), () => go({ topics: paths }));
    open.ariaLabel = `${number(size)} documents in ${paths.map(label).join(" and ")}`;
    return element("tr", "", ...paths.map((path) => element("td", "", label(path))), element("td", "", open));
  });
  const header = rows.length ? ["Topic", "Topic", "Both"] : ["No document is in two topics."];
  byId("overlap").append(element("tr", "", ...header.map((name) => element("th", "", name))), ...rows);
}
