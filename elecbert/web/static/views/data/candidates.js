// The candidates, the words that name them, and how many posts those words find.

import { counted, number } from "../../lib/format.js";
import { Problem, Select } from "../../lib/ui.js";
import { html } from "../../vendor/preact.js";
import { Highlighted } from "../labeling/post.js";

const EXAMPLES = 2;
const NO_ELECTION = { election: null, candidates: [], date: null };

export function Candidates({ setup, settings, change, found, error }) {
  const { candidates, election, date } = settings;
  const elections = [
    [null, "I will name the candidates"],
    ...(election === "own" ? [["own", "This study’s own"]] : []),
    ...Object.entries(setup.elections).map(([key, { name }]) => [key, name]),
  ];
  function add(event) {
    event.preventDefault();
    const name = event.target.elements.candidate.value.trim();
    if (name) change({ candidates: [...candidates, [name, [name]]] });
    event.target.reset();
  }
  return html`<section class="card" aria-labelledby="candidates">
    <h2 id="candidates">The candidates</h2>
    <div class="fields wide">
      <${Select} label="Election" value=${election} options=${elections}
        onChange=${(key) => change(setup.elections[key]?.settings ?? NO_ELECTION)} />
      <label>Election day: later posts do not count
        <input type="date" value=${date ?? ""} onChange=${({ target }) => change({ date: target.value || null })} />
      </label>
    </div>
    <div class="candidates">
      ${candidates.map(([name, aliases], at) => html`<${Candidate} key=${at + name} name=${name} aliases=${aliases}
        colour=${setup.colours[at]} found=${found}
        onAliases=${(next) => change({ candidates: candidates.with(at, [name, [...new Set(next)]]) })}
        onRemove=${() => change({ candidates: candidates.toSpliced(at, 1) })} />`)}
    </div>
    <${Problem} error=${error} />
    ${candidates.length < setup.limits.max_candidates && html`<form class="inline" onSubmit=${add}>
      <label>
        Add a candidate <input name="candidate" maxlength="100" autocomplete="off"
          placeholder="Full name, or surname" />
      </label>
      <button>Add</button>
    </form>`}
    ${candidates.length < 2 && html`<p class="hint">A share needs two or more.</p>`}
    ${candidates.length > 1 && found && html`<p class="hint">
      Posts that name several candidates: ${number(found.naming_several)}. None: ${number(found.naming_nobody)}.
    </p>`}
  </section>`;
}

function Candidate({ name, aliases, colour, found, onAliases, onRemove }) {
  const uses = Object.entries(found?.aliases[name] ?? {});
  const postsOf = (alias) => uses.find(([own]) => own.toLowerCase() === alias.toLowerCase())?.[1].posts;
  const suggested = Object.entries(found?.suggested_posts[name] ?? {}).filter(([alias]) => !aliases.includes(alias));
  const examples = [...new Set(uses.flatMap(([, use]) => use.examples))].slice(0, EXAMPLES);
  const mentions = found?.mentions[name];
  function add(event) {
    event.preventDefault();
    const typed = event.target.elements.alias.value.split(/[,;]/).map((one) => one.trim());
    onAliases([...aliases, ...typed.filter(Boolean)]);
    event.target.reset();
  }
  return html`<section class="candidate" style=${{ "--colour": colour }} aria-label=${name}>
    <div class="heading">
      <h3>
        <bdi>${name}</bdi> <small role="status">${mentions === undefined ? "" : counted(mentions, "post")}</small>
      </h3>
      <button class="link" aria-label="Remove the candidate ${name}" onClick=${onRemove}>Remove</button>
    </div>
    ${mentions === 0 && html`<p class="caution">No post names this candidate. Check the spelling, or add an alias.</p>`}
    <ul class="chips" aria-label="Aliases">
      ${aliases.map((alias) => html`<li class="chip" key=${alias}>
        <bdi>${alias}</bdi> <small>${postsOf(alias) === undefined ? "" : number(postsOf(alias))}</small>
        <button aria-label="Remove the alias ${alias}"
          onClick=${() => onAliases(aliases.filter((one) => one !== alias))}>×</button>
      </li>`)}
      <li><form onSubmit=${add}>
        <input class="chip" name="alias" maxlength="100" autocomplete="off" aria-label="Add an alias of ${name}"
          placeholder="Add an alias ↵" />
      </form></li>
    </ul>
    ${suggested.length > 0 && html`<ul class="chips" aria-label="Suggested aliases">
      <li class="hint">Also them?</li>
      ${suggested.map(([alias, gain]) => html`<li key=${alias}>
        <button class="chip add" aria-label="Accept ${alias}, which adds ${counted(gain, "post")}"
          onClick=${() => onAliases([...aliases, alias])}>
          <bdi>${alias}</bdi> <small>+${number(gain)}</small>
        </button>
      </li>`)}
    </ul>`}
    ${examples.map((text) => html`<blockquote dir="auto">
      <${Highlighted} text=${text} aliases=${uses.map(([alias]) => alias)} />
    </blockquote>`)}
  </section>`;
}
