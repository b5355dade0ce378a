// Small things that every view does. Text always goes in as text, never as markup.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setOptions(select, pairs, chosen) {
  select.replaceChildren(...pairs.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

export function show(view) {
  if (!$(`#${view}`).hidden) return;
  const isFirst = $$(".view").every((one) => one.hidden);
  for (const one of $$(".view")) one.hidden = one.id !== view;
  for (const step of $$("#steps li")) step.ariaCurrent = step.dataset.view.split(" ").includes(view) ? "step" : null;
  scrollTo(0, 0);
  if (!isFirst) $(`#${view} h1`).focus({ preventScroll: true });
}

export function complain(place, message) {
  $(place).textContent = message;
  if (message) $(place).scrollIntoView({ block: "nearest" });
}

// An event handler whose failure is shown in `place`.
export const reporting = (place, action) => async (event) => {
  event?.preventDefault();
  complain(place, "");
  try {
    await action(event);
  } catch (error) {
    complain(place, error.message);
  }
};

// A failure has the server's own words, and a `status` unless the server is out of reach.
export async function ask(method, path, body, headers) {
  const sent = body instanceof FormData ? body : JSON.stringify(body);
  const response = await fetch(`/api/${path}`, { method, body: sent, headers }).catch(() => {
    throw new Error("The app does not answer. It may have been stopped.");
  });
  const answer = await response.json().catch(() => ({ error: "The app could not take this request." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export const modelChoices = (models) => models.map(({ name, judges }) => [name, `${name} (${judges})`]);
