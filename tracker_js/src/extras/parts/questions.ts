// The survey's card: one five-point question at a time.
import { closeButton, float, make, PANEL, type Style } from "./elements";

const THANKS_MS = 2500;

/** Each answer's name, the tag's attribute that rewords it, and "question|lowest|highest". */
const QUESTIONS = [
  ["after_read", "surveyAfterRead", "How much did you like this article?|Not at all|Very much"],
  ["perceived_quality", "surveyPerceivedQuality", "How would you rate its quality?|Poor|Excellent"],
  [
    "title_consistency",
    "surveyTitleConsistency",
    "How well did the headline match it?|Not at all|Fully",
  ],
] as const;

const CHOICE: Style = {
  flex: "1",
  height: "44px",
  border: "1px solid #767676",
  borderRadius: "6px",
  background: "#f4f4f4",
  color: "inherit",
  font: "inherit",
  cursor: "pointer",
};

/** Shows the survey without taking the focus, and returns the function that removes it. */
export function ask(
  texts: DOMStringMap,
  onAnswer: (name: string, value: number) => void,
  onDismiss: () => void,
): () => void {
  let step = 0;
  let focusedBefore: EventTarget | null = null;
  const question = make("div", { minHeight: "2.7em", paddingInlineEnd: "28px", fontWeight: "600" });
  const ends = [make("span", {}), make("span", {})];
  const choices = [1, 2, 3, 4, 5].map((value) => {
    const button = make("button", CHOICE, `${value}`);
    // The second half of a double click is no answer to the next question.
    button.onclick = (event) => event.detail > 1 || answer(value);
    return button;
  });
  const scale = make(
    "div",
    {},
    make("div", { display: "flex", gap: "6px", margin: "4px 0" }, ...choices),
    make("div", { display: "flex", justifyContent: "space-between", fontSize: "13px" }, ...ends),
  );
  const closer = closeButton(texts.surveyClose || "Close", dismiss);
  const panel = make("section", PANEL, question, scale, closer);
  question.id = "question";
  question.setAttribute("aria-live", "polite");
  scale.setAttribute("role", "group");
  scale.setAttribute("aria-labelledby", question.id);
  panel.setAttribute("aria-label", texts.surveyLabel || "Reader survey");
  panel.dir = "auto";
  const holder = float("readgauge-survey", panel);

  function show([, attribute, wording]: (typeof QUESTIONS)[number]): void {
    const [text = "", lowest = "", highest = ""] = (texts[attribute] || wording).split("|");
    question.textContent = text;
    [lowest, highest].forEach((label, end) => {
      ends[end]?.replaceChildren(label);
      choices[end * 4]?.setAttribute("aria-label", `${end * 4 + 1} ${label}`);
    });
  }

  function answer(value: number): void {
    const answered = QUESTIONS[step++];
    const next = QUESTIONS[step];
    if (answered) onAnswer(answered[0], value);
    if (next) {
      show(next);
    } else {
      question.textContent = texts.surveyThanks || "Thank you.";
      closer.focus();
      scale.style.visibility = "hidden";
      setTimeout(remove, THANKS_MS);
    }
  }

  function onKey(event: KeyboardEvent): void {
    if (event.key === "Escape") dismiss();
  }

  function dismiss(): void {
    remove();
    onDismiss();
  }

  function remove(): void {
    if (document.activeElement === holder && focusedBefore instanceof HTMLElement) {
      focusedBefore.focus({ preventScroll: true });
    }
    removeEventListener("keydown", onKey);
    holder.remove();
  }

  holder.addEventListener("focusin", (event) => {
    focusedBefore = event.relatedTarget;
  });
  addEventListener("keydown", onKey);
  show(QUESTIONS[0]);
  return remove;
}
