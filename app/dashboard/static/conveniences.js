// Small helps: copying, keyboard shortcuts, closing menus, tidy URLs, the local time zone.

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", async ({ target }) => {
  closeMenus(target);
  if (!target.dataset.copy) return;
  const source = document.getElementById(target.dataset.copy);
  getSelection().selectAllChildren(source);
  // There is no clipboard over plain HTTP; the selection is then ready for the user's own keys.
  await navigator.clipboard?.writeText(source.textContent);
  target.textContent = navigator.clipboard ? "Copied" : "Selected: press Ctrl+C";
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return closeMenus(null);
  const isTyping = event.target.matches("textarea, select, input:not([type=radio])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

for (const form of document.querySelectorAll("[data-drop-empty]")) {
  form.addEventListener("formdata", ({ formData }) => {
    const filled = [...formData].filter(([, value]) => value);
    for (const name of new Set(formData.keys())) formData.delete(name);
    for (const [name, value] of filled) formData.append(name, value);
  });
}

for (const field of document.querySelectorAll("[data-local-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
