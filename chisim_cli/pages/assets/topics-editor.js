// Renaming, merging, splitting and dropping topics, and saving the result as a classes file.
function setUpEditor() {
  const classOf = (topic) => ({
    path: topic.path,
    name: topic.name || `topic ${topic.path}`,
    description: topic.description || topic.words.join(", "),
    parts: childrenOf(topic.path),
  });
  const nameOf = (one) => `${one.path}. ${one.name}`;
  const earlier = [];
  let classes = groups.map(classOf), isSaved = true;

  function change(changed) {
    earlier.push(classes);
    classes = changed;
    isSaved = false;
    draw();
    byId("undo").focus({ preventScroll: true });
  }

  function merge(one, into) {
    const both = {
      ...into,
      path: `${into.path} + ${one.path}`,
      description: [into.description, one.description].filter(Boolean).join(", "),
      parts: [],
    };
    change(classes.filter((other) => other !== one).map((other) => (other === into ? both : other)));
  }

  function field(one, key) {
    const input = Object.assign(element("input", key), { value: one[key], ariaLabel: `The ${key} of topic ${one.path}` });
    input.oninput = () => { one[key] = input.value; isSaved = false; };
    return input;
  }

  function mergeMenu(one) {
    const others = classes.filter((other) => other !== one);
    const options = ["Merge into…", ...others.map(nameOf)].map((text) => new Option(text));
    const menu = Object.assign(element("select", "", ...options), { ariaLabel: `Merge topic ${one.path} into` });
    menu.onfocus = () => others.forEach((other, i) => { options[i + 1].text = nameOf(other); }); // it may be new
    menu.onchange = () => merge(one, others[menu.selectedIndex - 1]);
    return menu;
  }

  function row(one) {
    const split = button("split", "Split", () => change(classes.flatMap((other) => (other === one ? one.parts.map(classOf) : other))));
    Object.assign(split, { disabled: !one.parts.length, title: "Take its sub-topics in its place" });
    const drop = button("drop", "Drop", () => change(classes.filter((other) => other !== one)));
    return element("div", "class", element("small", "", one.path), field(one, "name"), field(one, "description"), mergeMenu(one), split, drop);
  }

  function draw() {
    byId("classes").replaceChildren(...classes.map(row));
    byId("undo").disabled = !earlier.length;
  }

  function save() {
    const entries = classes.map(({ name, description }) => [name.trim(), description.trim()]);
    byId("problem").textContent = problemOf(entries.map(([name]) => name));
    if (byId("problem").textContent) return;
    const [download, content] = classesFile(entries);
    Object.assign(element("a", ""), { download, href: URL.createObjectURL(new Blob([content])) }).click();
    isSaved = true;
  }

  byId("edit").onclick = () => { draw(); byId("editor").showModal(); };
  byId("close").onclick = () => byId("editor").close();
  byId("undo").onclick = () => { classes = earlier.pop(); draw(); };
  byId("save").onclick = save;
  addEventListener("beforeunload", (event) => isSaved || event.preventDefault());
}

function problemOf(names) {
  const folded = names.map((name) => name.toLowerCase());
  const repeated = names.find((name, i) => folded.indexOf(folded[i]) < i);
  const formula = names.find((name) => /^[-=+@*•]/.test(name));
  if (!names.length) return "No topic is left.";
  if (names.includes("")) return "Every topic needs a name.";
  if (repeated) return `Two topics are named “${repeated}”: merge them, or rename one.`;
  return formula ? `Begin “${formula}” with another character: a spreadsheet would take it for a formula.` : "";
}

// Its name and content. A name with a colon needs the form of a table.
function classesFile(entries) {
  if (!entries.some(([name]) => /[:：]/.test(name))) {
    return ["classes.txt", entries.map((entry) => `${entry.filter(Boolean).join(": ")}\n`).join("")];
  }
  const cell = (text) => `"${text.replace(/^[-=+@]/, "'$&").replaceAll('"', '""')}"`;
  return ["classes.csv", [["name", "description"], ...entries].map((entry) => `${entry.map(cell)}\n`).join("")];
}
