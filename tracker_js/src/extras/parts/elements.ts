// Builds elements without HTML strings or style sheets, which a strict CSP would refuse.

export type Style = Partial<CSSStyleDeclaration>;

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  style: Style,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element.style, style);
  element.append(...children);
  return element;
}

/** Shows `content` out of the page's flow and out of reach of its styles. Returns the holder. */
export function float(name: string, ...content: Node[]): HTMLElement {
  const holder = document.createElement(name);
  Object.assign(holder.style, { all: "initial", position: "fixed", zIndex: "2147483647" });
  holder.attachShadow({ mode: "open" }).append(...content);
  document.body.append(holder);
  return holder;
}

/** A small card in the corner of the screen. */
export const PANEL: Style = {
  position: "fixed",
  right: "12px",
  bottom: "12px",
  boxSizing: "border-box",
  width: "min(340px, 100vw - 24px)",
  padding: "14px 16px",
  border: "1px solid #767676",
  borderRadius: "10px",
  boxShadow: "0 4px 18px #0003",
  background: "#fff",
  color: "#1a1a1a",
  font: "15px/1.35 system-ui, sans-serif",
};

export function closeButton(label: string, close: () => void): HTMLButtonElement {
  const button = make(
    "button",
    {
      position: "absolute",
      top: "2px",
      insetInlineEnd: "2px",
      width: "40px",
      height: "40px",
      border: "0",
      background: "none",
      color: "inherit",
      font: "22px/1 system-ui, sans-serif",
      cursor: "pointer",
    },
    "×",
  );
  button.setAttribute("aria-label", label);
  button.onclick = close;
  return button;
}
