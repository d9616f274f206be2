// The server has all the state. The page shows it, and moves on only when a change is saved.
import { byId } from "./parts/elements.js";
import { say } from "./parts/message.js";

const TRIES = 3;
const PATIENCE_MS = 20_000;
const POLL_MS = 400;
const TAB = crypto.randomUUID();
const NO_REPLY = "chisim label does not reply. If it has stopped, run the same command again and use its new address.";
const UNKNOWN = `It is not known whether this was saved: ${NO_REPLY}`;

export const now = { status: null, question: null, renamed: null, isSaving: false };
const listeners = { state: [], status: [] };
let revision = 0; // of the state in which the question was shown
let poll = null;

// A "state" is a question with the status. While the model learns, the status comes alone too.
export const listen = (kind, listener) => listeners[kind].push(listener);
export const tell = (text) => say(byId("message"), text);
export const complain = (error) => say(byId("message"), error.message, true);

// Null if no whole reply comes. Sending a change again is safe: the server makes it once.
async function exchange(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" }, keepalive: path === "remark" };
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      const signal = path === "model" ? undefined : AbortSignal.timeout(PATIENCE_MS);
      const response = await fetch(path, { ...options, signal });
      return { code: response.status, content: await response.json() };
    } catch {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS * tries));
    }
  }
  return null;
}

export async function ask(path, body) {
  const reply = await exchange(path, body);
  if (!reply) throw new Error(body ? UNKNOWN : NO_REPLY);
  if (reply.code === 409) showState(await ask("state"));
  if (reply.code !== 200) throw new Error(reply.content.error);
  return reply.content;
}

function showStatus(status) {
  now.status = status;
  for (const listener of listeners.status) listener();
  clearTimeout(poll);
  // A poll that fails is no news: the next change will tell.
  if (status.isBusy || status.problems.length) poll = setTimeout(() => ask("status").then(showStatus, () => {}), POLL_MS);
}

function showState({ status, question, renamed }) {
  now.renamed = renamed;
  now.question = question;
  revision = status.revision;
  showStatus(status);
  for (const listener of listeners.state) listener();
}

// Without a row, the next document. So too if the one on the screen is no longer the one that is drawn.
const showing = (row) => `row=${row}&was_check=${row === now.question?.row && now.question?.isCheck}`;
export const open = (row) => ask(`state?${showing(row)}`).then(showState).catch(complain);

// The user may be back from a spreadsheet, having saved the labelled file there.
addEventListener("focus", async () => {
  const seen = now.status;
  const state = await ask(`state?${showing(now.question?.row)}`).catch(() => null);
  const hasNews = seen && state && state.status.notices.length > seen.notices.length;
  if (hasNews && !now.isSaving && state.status.revision === revision) showState(state);
});

// Resolves to whether it was saved. `row` is of the document to show then, if not the next.
export async function change(kind, body, row, onProblem = complain) {
  if (now.isSaving) return false; // or a second key would answer a document that nobody has seen
  now.isSaving = true;
  try {
    const state = await ask(`${kind}?${showing(row)}`, { revision, tab: TAB, ...body });
    tell(state.message);
    showState(state);
    return true;
  } catch (error) {
    onProblem(error);
    return false;
  } finally {
    now.isSaving = false;
  }
}
