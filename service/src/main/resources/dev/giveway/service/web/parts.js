// DOM and formatting helpers. Strings are inserted only as text nodes, so table content is never parsed as HTML.

function populateNode(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, value);
  }
  node.append(...flattenChildren(children));
  return node;
}

const flattenChildren = children => children.flat(Infinity).filter(child => child != null && child !== false);

export const el = (tag, attributes = {}, ...children) => populateNode(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  populateNode(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
export const byId = id => document.getElementById(id);

const shown = new WeakMap();

/** Replaces an element's content, unless it is the same: that would lose focus and selection. */
export function setContent(id, ...children) {
  const rendered = el('div', {}, children);
  const target = byId(id);
  if (shown.get(target) !== rendered.innerHTML) {
    shown.set(target, rendered.innerHTML);
    target.replaceChildren(...rendered.childNodes);
  }
}

/** The selection is stored in the URL fragment, so that it can be shared. */
export const getRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const buildHref = changes => '#' + new URLSearchParams({...getRoute(), ...changes});
export const renderInstantLink = time => el('a', {class: 'time', href: buildHref({instant: time})}, time);

export const renderNote = text => el('p', {class: 'quiet'}, text);
export const renderError = text => el('p', {class: 'problem'}, text);
export const renderClipped = text => el('span', {class: 'clip', title: text ?? ''}, text);
export const formatNumber = value => value.toLocaleString('en-US');
export const formatCount = (value, noun) => `${formatNumber(value)} ${noun}${value === 1 ? '' : 's'}`;
export const formatPartition = name => name || '(no partition)';

const BADGE_CLASSES = {
  COMPLETED: 'good', REQUESTED: 'warn', INFLIGHT: 'warn', RUNNING: 'warn', GAVE_WAY: 'warn', BACKING_OFF: 'warn', WARNING: 'warn',
  ABORTED: 'bad', FAILED: 'bad', LOST: 'bad', TIMED_OUT: 'bad', ABANDONED: 'bad', ERROR: 'bad',
};
export const renderBadge = (text, tone = BADGE_CLASSES[text]) =>
  el('span', {class: `badge ${tone ?? ''}`}, text.toLowerCase().replaceAll('_', ' '));

export function formatSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Math.round(bytes / 1024 ** power * 10) / 10} ${['B', 'KB', 'MB', 'GB', 'TB'][power]}`;
}

export function formatDuration(millis) {
  const [length, unit] = [[864e5, 'd'], [36e5, 'h'], [6e4, 'm'], [1e3, 's']].find(([length]) => millis >= 2 * length) ?? [1, 'ms'];
  return Math.floor(millis / length) + unit;
}

/** The server's time, and the offset of the table's zone. Both are in milliseconds. */
export const clock = {now: Date.now(), offset: 0};
export const toLocalIso = timestamp => new Date(new Date(timestamp).getTime() + clock.offset).toISOString();
export const formatZone = () =>
  clock.offset ? `UTC${clock.offset < 0 ? '-' : '+'}${new Date(Math.abs(clock.offset)).toISOString().slice(11, 16)}` : 'UTC';
export const formatTime = timestamp => timestamp == null ? '' : `${toLocalIso(timestamp).slice(0, 19).replace('T', ' ')} ${formatZone()}`;

const MAX_ROWS = 200;
const renderOverflow = items => items.length > MAX_ROWS && renderNote(`And ${formatNumber(items.length - MAX_ROWS)} more.`);

export const renderTable = (headings, items, cells, isChosen = () => false) => [
  el('table', {},
    el('thead', {}, el('tr', {}, headings.map(heading => el('th', {scope: 'col'}, heading)))),
    el('tbody', {}, items.slice(0, MAX_ROWS).map(item =>
      el('tr', isChosen(item) ? {class: 'chosen'} : {}, cells(item).map(cell => el('td', {}, cell)))))),
  renderOverflow(items),
];

export const renderProperties = pairs =>
  el('dl', {}, Object.entries(pairs).filter(([, value]) => value).map(([name, value]) => [el('dt', {}, name), el('dd', {}, value)]));

export const renderCollapsible = (title, items) => items?.length > 0 &&
  el('details', {}, el('summary', {}, title), el('ul', {}, items.slice(0, MAX_ROWS).map(item => el('li', {}, item))), renderOverflow(items));
