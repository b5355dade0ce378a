import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { pause } from "./api.js";

// Loads again when `keys` change, and after as many milliseconds as `again(value, error)` returns, if any.
// The last value stays meanwhile. `set` replaces it, and wins over any load that is under way.
export function useLoaded(load, keys, { delay = 0, again } = {}) {
  const [state, setState] = useState({ isLoading: true });
  const [restarts, setRestarts] = useState(0);
  const turn = useRef(0);
  useEffect(() => {
    const own = ++turn.current;
    (async () => {
      setState((earlier) => ({ ...earlier, isLoading: true }));
      for (let wait = delay; wait !== undefined; ) {
        await pause(wait);
        if (own !== turn.current) return;
        const loaded = await load().then((value) => ({ value }), (error) => ({ error }));
        if (own !== turn.current) return;
        setState(({ value }) => ({ value, ...loaded }));
        wait = again?.(loaded.value, loaded.error) || undefined;
      }
    })();
    return () => turn.current++;
  }, [...keys, restarts]);
  const reload = () => (turn.current++, setRestarts((count) => count + 1));
  return { ...state, reload, set: (value) => (setState({ value }), reload()) };
}

// `run` is an event handler that does one `action` at a time, and keeps its failure to show.
export function useAction(action) {
  const [state, setState] = useState({});
  const isBusy = useRef(false);
  async function run(...values) {
    values[0]?.preventDefault?.();
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ isBusy: true });
    try {
      setState({ result: await action(...values) });
    } catch (error) {
      setState({ error });
    }
    isBusy.current = false;
  }
  return { ...state, run };
}

// State that this browser keeps across reloads.
export function useStored(key, initial) {
  const [value, setValue] = useState(() => JSON.parse(localStorage.getItem(key)) ?? initial);
  return [value, (next) => (localStorage.setItem(key, JSON.stringify(next)), setValue(next))];
}

export function useListener(name, handle) {
  const latest = useRef();
  latest.current = handle;
  useLayoutEffect(() => {
    const listener = (event) => latest.current(event);
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  }, [name]);
}

// Files may be dropped anywhere on the page. Returns whether some are being held over it.
export function useDrop(onFiles) {
  const [isOver, setOver] = useState(false);
  const ifFiles = (handle) => (event) => event.dataTransfer.types.includes("Files") && handle(event);
  useListener("dragover", ifFiles(() => setOver(true)));
  useListener("dragleave", () => setOver(false));
  useListener("drop", ifFiles(({ dataTransfer }) => (setOver(false), onFiles([...dataTransfer.files]))));
  return isOver;
}
