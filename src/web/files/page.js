// Keeps the page current, says when it can't, and copies commands. The page works without it.
'use strict';

const interval = Number(document.currentScript.dataset.refresh);
const banner = document.getElementById('stale');

/**
 * What tells a node from its siblings: a row is known by its link.
 * @param {Node} node
 * @returns {string}
 */
function keyOf(node) {
  const link = node.nodeName === 'TBODY' ? node.querySelector('th a')?.getAttribute('href') : '';
  return `${node.nodeName} ${node.id ?? ''} ${link}`;
}

/**
 * Changes only what differs, so that the scroll position, the focus and a selection stay.
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh) || shown.nodeName === 'FORM') return;
  if (!(shown instanceof Element)) {
    // Output grows at its end, and a selection in the rest survives an addition.
    if (fresh.data.startsWith(shown.data)) shown.appendData(fresh.data.slice(shown.length));
    else shown.data = fresh.data;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const {name, value} of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const spare = new Map();
  for (const child of shown.childNodes) {
    const key = keyOf(child);
    if (!spare.has(key)) spare.set(key, []);
    spare.get(key).push(child);
  }
  const wanted = [...fresh.childNodes].map(child => {
    const old = spare.get(keyOf(child))?.shift();
    if (old) update(old, child);
    return old ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = shown.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else shown.insertBefore(child, next);
  }
}

/** @param {string} cause Empty if the page is current. */
function setStale(cause) {
  const time = document.getElementById('now')?.textContent;
  const text = cause && `Stale${time ? `: last read at ${time}` : ''}. ${cause}`;
  if (banner.textContent !== text) banner.textContent = text;
}

/** @returns {Promise<string>} Why it failed, or nothing. */
async function refresh() {
  // A relative address would bring the name and password of a wall screen's bookmark, which fetch refuses.
  const response = await fetch(location.origin + location.pathname + location.search,
                               {signal: AbortSignal.timeout(30000)});
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  const page = fresh.getElementById('page');
  if (!page) return `The server answers with HTTP ${response.status}, and not with the page.`;
  if (!response.ok && !document.getElementById('problem'))
    return `${fresh.querySelector('h1').textContent}: ${fresh.getElementById('problem').textContent}`;
  const focused = document.activeElement;
  update(document.getElementById('page'), page);
  if (document.activeElement !== focused) focused.focus({preventScroll: true});
  document.title = fresh.title;
  return '';
}

let timer = setTimeout(tick, interval);

async function tick() {
  clearTimeout(timer);
  timer = null;
  // A hidden tab asks for nothing, and catches up when it is shown.
  if (!document.hidden) {
    const slow = setTimeout(() => banner.textContent || setStale('The server is slow to answer.'), 5000);
    setStale(await refresh().catch(() => "The server can't be reached."));
    clearTimeout(slow);
  }
  timer = setTimeout(tick, interval);
}

document.addEventListener('visibilitychange', () => timer !== null && tick());

document.addEventListener('click', async event => {
  const button = event.target.closest('.command button');
  if (!button) return;
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  // Without TLS, only localhost has navigator.clipboard.
  const copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  button.textContent = copied || document.execCommand('copy') ? 'Copied' : 'Selected';
});
