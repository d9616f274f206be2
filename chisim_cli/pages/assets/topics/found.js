// The topics as they were found. A path is such as 3, or 3.2 for a part of that.
import { data } from "../parts/data.js";

export const topicAt = new Map(data.topics.map((topic) => [topic.path, topic]));
export const isWithin = (path, other) => `${path}.`.startsWith(`${other}.`);
export const meets = (leaves, paths) => leaves.some((leaf) => paths.some((path) => isWithin(leaf, path)));
export const partsOf = (path) => data.topics.filter((topic) => topic.path.split(".").slice(0, -1).join(".") === path);
export const groups = partsOf("");
export const groupOf = (path) => path.split(".")[0];

// How many of all the documents have narrowest topics for which the test holds.
export function countOf(test) {
  return data.combinations.reduce((sum, [leaves, size]) => sum + (test(leaves) ? size : 0), 0);
}

// The same for each subset of --by.
export function countsBySubset(test) {
  const passes = data.combinations.map(([leaves]) => test(leaves));
  return data.shares.combinations.map((own) => own.reduce((sum, [i, size]) => sum + (passes[i] ? size : 0), 0));
}
