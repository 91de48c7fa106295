// The one way in which the inspector puts anything on the page. Strings become text nodes, so
// captured content can never become markup.

/** An element such as "span.muted.small", with its children. Empty children are left out. */
export function element(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

export function button(description, onClick, ...children) {
  const node = element(description, ...children);
  node.addEventListener("click", () => onClick(node));
  return node;
}

/** Copies `text`, and says on `trigger` for a moment whether that worked. */
export async function copy(text, trigger) {
  trigger.dataset.label ??= trigger.textContent;
  trigger.textContent = await navigator.clipboard.writeText(text).then(
    () => "Copied",
    () => "Not allowed to copy",
  );
  setTimeout(() => (trigger.textContent = trigger.dataset.label), 1200);
}

export const timeOfDay = (millis) => new Date(millis).toLocaleTimeString([], { hourCycle: "h23" });
