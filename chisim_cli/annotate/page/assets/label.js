// Each of the page's regions listens to the session, which then shows the first document.
import "./keys.js";
import "./notices.js";
import "./panel.js";
import { open } from "./session.js";

open();
