// The frame around every view. The address after the # is a study's id and a step, so a link leads back to it.

import { ask } from "./lib/api.js";
import { useListener, useLoaded } from "./lib/hooks.js";
import { Problem } from "./lib/ui.js";
import { html, render, useState } from "./vendor/preact.js";
import { Home } from "./views/home.js";
import { SignIn } from "./views/sign-in.js";
import { Study } from "./views/study.js";

function App() {
  const [hash, setHash] = useState(location.hash);
  const [refusal, setRefusal] = useState(null);
  const { value: setup, error, reload } = useLoaded(() => ask("GET", "setup"), []);
  const [id, step] = hash.slice(1).split("/");
  useListener("hashchange", () => setHash(location.hash));
  useListener("signedout", ({ detail }) => setRefusal(detail));
  // The browser would leave the page to show a file that is dropped on it.
  for (const name of ["dragover", "drop"]) {
    useListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  }

  const signOut = async () => (await ask("DELETE", "session"), setRefusal("You have signed out."));
  let view = html`<main><${Problem} error=${error} /></main>`;
  if (refusal) view = html`<${SignIn} reason=${refusal} onDone=${() => (setRefusal(null), reload())} />`;
  else if (setup && id) view = html`<${Study} key=${id} id=${encodeURIComponent(id)} step=${step} setup=${setup} />`;
  else if (setup) view = html`<${Home} setup=${setup} />`;

  return html`<header>
      <a class="brand" href="#"><img src="/static/icon.svg" alt="" width="26" height="26" />elecbert</a>
      <div class="actions">
        ${id && !refusal && html`<a href="#">All studies</a>`}
        ${setup?.has_token && !refusal && html`<button class="link" onClick=${signOut}>Sign out</button>`}
      </div>
    </header>
    ${view}
    <footer>Support among people who post is not a forecast of the vote.</footer>`;
}

render(html`<${App} />`, document.querySelector("#app"));
