// Requests to the server. A failure has the server's own words, and a `status` unless the server is out of reach.

const RETRY_MILLISECONDS = 1000;
const PATIENCE_MILLISECONDS = 10_000;

async function send(method, path, body, options) {
  const sent = body instanceof FormData ? body : JSON.stringify(body);
  const response = await fetch(`/api/${path}`, { method, body: sent, ...options }).catch(() => {
    throw new Error("The app does not answer. It may have been stopped.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: "The app could not take this request." }));
  if (response.status === 401 && path !== "session") dispatchEvent(new CustomEvent("signedout", { detail: error }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const ask = async (...request) => (await send(...request)).json();

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Sends `body` until the server has answered. Each try has the same key, so the server acts on only one.
export async function insist(path, body, onDelay) {
  const request = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (;;) {
    try {
      return await ask("POST", path, { ...body, request }, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
    } catch (error) {
      if (error.status < 500) throw error;
      onDelay?.();
      await pause(RETRY_MILLISECONDS);
    }
  }
}

export function upload(path, files, limits, fields = {}) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  if (files.reduce((sum, file) => sum + file.size, 0) > 1e6 * limits.max_upload_mb) {
    const what = files.length > 1 ? "Together, these files are" : `${files[0].name} is`;
    throw new Error(`${what} over the limit of ${limits.max_upload_mb} MB. Send smaller parts, one at a time.`);
  }
  return ask("POST", path, form);
}

export async function save(name, ...request) {
  const href = URL.createObjectURL(await (await send(...request)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE_MILLISECONDS);
}
