// Keeps parts of a page up to date: `data-refresh` gives the seconds between two updates.

/** Replace the elements that match with their counterparts, by id, in a page from the server. */
export async function replaceFrom(response, selector) {
  if (response.redirected) return location.assign(response.url); // The session has ended.
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const old of document.querySelectorAll(selector)) {
    const counterpart = fresh.getElementById(old.id);
    if (!counterpart) throw new Error(fresh.querySelector("[role=alert]")?.textContent);
    if (counterpart.innerHTML !== old.innerHTML) old.replaceChildren(...counterpart.childNodes);
  }
}

const region = document.querySelector("[data-refresh]");
const staleNotice = Object.assign(document.createElement("p"), {
  className: "notice bad",
  role: "status",
  textContent: "The server does not answer, so these figures are not current. Trying again.",
});

let shownState;

async function refresh() {
  const headers = shownState ? { "If-None-Match": shownState } : {};
  const response = await fetch(location.href, { headers, signal: AbortSignal.timeout(20_000) });
  if (response.status === 304) return;
  await replaceFrom(response, "[data-refresh]");
  shownState = response.headers.get("ETag");
}

/** Someone who is tabbing through it, or has unfolded or selected something, would lose that. */
function isInUse() {
  const selection = getSelection();
  if (!selection.isCollapsed && region.contains(selection.anchorNode)) return true;
  return region.querySelector(":focus-visible, details[open], [aria-busy=true]");
}

function scheduleRefresh() {
  setTimeout(async () => {
    if (!document.hidden && !isInUse()) {
      try {
        await refresh();
        staleNotice.remove();
      } catch {
        region.before(staleNotice);
      }
    }
    scheduleRefresh();
  }, 1000 * region.dataset.refresh);
}

if (region) scheduleRefresh();
