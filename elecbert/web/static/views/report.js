// The report as a part of this page. A frame would be cut off in print, and a shadow root keeps its styles apart too.

import { useLoaded } from "../lib/hooks.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";

export function Report({ url, version }) {
  const host = useRef();
  const load = () => fetch(url).then((response) => (response.ok ? response.text() : Promise.reject(response)));
  const { value: page } = useLoaded(load, [version]);
  useLayoutEffect(() => {
    if (!page) return;
    const report = new DOMParser().parseFromString(page, "text/html");
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    report.querySelector("main").role = "none"; // the page has its own
    root.replaceChildren(...report.querySelectorAll("style"), report.body);
  }, [page]);

  // The address names the study, so the report's own links must not change it.
  function follow(event) {
    const link = event.composedPath().find((element) => element.matches?.("a[href^='#']"));
    if (!link) return;
    event.preventDefault();
    const section = host.current.shadowRoot.getElementById(link.hash.slice(1));
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }
  return html`<article class="report" aria-label="The report" ref=${host} onClick=${follow} />`;
}
