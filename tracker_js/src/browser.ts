/** Whole milliseconds on the monotonic clock. */
export const now = (): number => Math.round(performance.now());

export const rectOf = (target: Element | Range): DOMRect => target.getBoundingClientRect();

/** Wraps an entry point, so that no error of ours reaches the page. */
export const guarded =
  <Args extends unknown[]>(action: (...args: Args) => void) =>
  (...args: Args): void => {
    try {
      action(...args);
    } catch {}
  };

/** Listens ahead of the page, which therefore cannot stop an event on its way. */
export const listen = (types: string, handler: (event: Event) => void): void => {
  for (const type of types.split(" ")) addEventListener(type, guarded(handler), true);
};
