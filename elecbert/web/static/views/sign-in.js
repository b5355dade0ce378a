import { ask } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { Heading, Problem } from "../lib/ui.js";
import { html } from "../vendor/preact.js";

export function SignIn({ reason, onDone }) {
  const signIn = useAction(async ({ target }) => {
    const token = target.elements.token.value.trim();
    if (/[^!-~]/.test(token)) throw new Error("A token has no spaces, accents or curly quotes. Copy it again.");
    await ask("POST", "session", {}, { headers: { Authorization: `Bearer ${token}` } });
    await ask("POST", "session").catch(() => {
      throw new Error("The token is right, but this browser did not keep the cookie. Allow cookies for this site.");
    });
    onDone();
  });
  return html`<main class="narrow">
    <form class="card" onSubmit=${signIn.run}>
      <${Heading} title="Sign in" lead=${reason} />
      <label>Token <input name="token" type="password" autocomplete="current-password" required /></label>
      <${Problem} error=${signIn.error} />
      <button class="primary">Sign in</button>
    </form>
  </main>`;
}
