// What is shown is in the address, and the reader's place in the history, so Back restores both.
import { data } from "../parts/data.js";
import { isId, successorOf } from "./edits.js";

export function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const row = parseInt(given.get("document"));
  return {
    topics: given.getAll("topic").filter(isId),
    query: given.get("search") ?? "",
    document: row in data.texts ? row : null,
  };
}

function replaceTopics(replacementOf) {
  const given = new URLSearchParams(location.hash.slice(1));
  const before = given.getAll("topic");
  const ids = [...new Set(before.map(replacementOf).filter(isId))];
  if (String(ids) === String(before)) return;
  given.delete("topic");
  for (const id of ids) given.append("topic", id);
  history.replaceState(history.state, "", `#${given}`);
}

// After an edit, the address names the classes that have taken its topics' places.
export const followEdit = () => replaceTopics(successorOf);

// Back or a bookmark may lead to an address from before an edit, with a topic that is gone since.
export const replaceGoneTopics = () => replaceTopics((id) => (isId(id) ? id : successorOf(id)));

// The letters of one search are one step of the history.
export function record({ topics, query, document }, isTyped) {
  const parts = topics.map((id) => ["topic", id]);
  if (query) parts.push(["search", query]);
  if (document !== null) parts.push(["document", document]);
  const before = viewInAddress().query;
  const isSameSearch = query.startsWith(before) || (query && before.startsWith(query));
  const method = isTyped && history.state?.isTyped && isSameSearch ? "replaceState" : "pushState";
  history[method]({ isTyped }, "", `#${new URLSearchParams(parts)}`);
}

export const storedPlace = () => history.state?.place;
export const storePlace = (place) => history.replaceState({ ...history.state, place }, "");
history.scrollRestoration = "manual";
