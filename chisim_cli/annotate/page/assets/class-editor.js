// Adding, renaming, describing, merging and deleting a class. Undo takes back each of them.
import { field, menuWithButton, openDialog } from "./parts/dialog.js";
import { button, counted, element, withClass } from "./parts/elements.js";
import { messageBox, say } from "./parts/message.js";
import { toText } from "./question.js";
import { change, now } from "./session.js";

const MOST_OFFERED = 5; // classes, in place of a new one

// Stray keys must not make a class, so this takes a step of its own.
// Resolves to the name, to one of the `similar` names, or to "" if the user goes back.
export function confirmNewClass(name, similar) {
  const add = withClass("primary", button(() => dialog.close(name), "Add the class"));
  const offers = similar.slice(0, MOST_OFFERED).map((other) => button(() => dialog.close(other), "Take ", element("q", other)));
  const about = element("p", "There is no class ", element("q", name), " yet. Press Enter to add it, or Escape to go back.");
  const dialog = openDialog("A new class?", about, element("div.actions", ...offers, add));
  add.id = "add-new-class";
  add.addEventListener("keydown", (event) => event.repeat && event.preventDefault()); // Enter may still be held
  add.focus();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue)));
}

// Without a class, it adds one.
export function editClass(own) {
  const message = messageBox();
  const [nameField, name] = field("Name", { id: "class-name", value: own?.name ?? "", required: true, maxLength: 200 });
  const [descriptionField, description] = field("Description", { value: own?.description ?? "", maxLength: 2000 });
  const form = element("form", nameField, descriptionField, element("button.primary", "Save"));

  async function send(kind, body) {
    if (await change(kind, body, now.question?.row, (error) => say(message, error.message, true))) dialog.close();
  }

  function removal() {
    const others = now.status.classes.map((other) => other.name).filter((other) => other !== own.name);
    const merge = menuWithButton("Merge into…", others, "Merge", (i) => send("merge", { name: own.name, into: others[i] }));
    const remove = withClass("delete", button(() => send("delete", { name: own.name }), "Delete"));
    const about = `It has ${counted(own.documents, "document")}. If you delete it, those with no other label become unlabelled.`;
    return [element("p.about", about), element("div.actions", merge, remove)];
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    send("class", { name: name.value, description: description.value, old_name: own?.name });
  };
  const dialog = openDialog(own ? `The class “${own.name}”` : "A new class", form, ...(own ? removal() : []), message);
  dialog.addEventListener("close", toText);
  name.focus();
}
