// Builds the page from nodes, never from markup, so that users' text stays text.

// h("a.button", {href}, "Open") makes an element. Children may be nested in arrays, or be false to leave them out.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.includes("-")) node.setAttribute(name, value);
      else node[name] = value;
    }
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// put changes a node's text only if it differs, so that a selection in it survives.
export function put(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// keyed returns a function that shows a list in parent. make(item) gives {node, update}, once
// for each key, so that a list which changes every second keeps its focus.
export function keyed(parent, keyOf, make) {
  let rows = new Map();
  return (items) => {
    const before = rows;
    rows = new Map(items.map((item) => [keyOf(item), before.get(keyOf(item)) ?? make(item)]));
    for (const [key, row] of before) if (!rows.has(key)) row.node.remove();
    for (const item of items) rows.get(keyOf(item)).update?.(item);
    [...rows.values()].forEach(({ node }, at) => {
      if (parent.children[at] !== node) parent.insertBefore(node, parent.children[at] ?? null);
    });
  };
}
