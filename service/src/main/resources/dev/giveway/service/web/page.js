// Loads what the URL fragment selects, and polls for changes while the tab is visible.
import {Chart, isPending} from './chart.js';
import {
  buildHref, byId, clock, el, formatCount, formatTime, formatZone, getRoute, renderError, renderInstantLink,
  renderNote, setContent,
} from './parts.js';
import * as views from './views.js';

const POLL_INTERVAL_MILLIS = 2000;
const chart = new Chart(byId('chart'), {
  onSelect: time => location.assign(buildHref({instant: time})),
  onDraw: visible => setContent('instants', views.renderInstants(visible, getRoute().instant)),
});
let tables = [];
let bars = [];
let shown = {};

/** Each panel's last URL, whether its request is pending, and the response's ETag. */
const panels = new Map();

/** Loads the panel `id`. A response is discarded if the panel has since requested another URL. */
async function loadPanel(id, name, query, use, {once = false, failed = message => setContent(id, renderError(message))} = {}) {
  const url = `api/${name}?${new URLSearchParams(query)}`;
  if (panels.get(id)?.url !== url) {
    panels.set(id, {url});
  }
  const panel = panels.get(id);
  if (panel.busy || (once && panel.tag)) {
    return;
  }
  panel.busy = true;
  try {
    const response = await fetch(url, {headers: panel.tag ? {'If-None-Match': panel.tag} : {}});
    const text = await response.text();
    if (response.status >= 400) {
      throw new Error(text);
    } else if (response.status === 200 && panels.get(id) === panel) {
      panel.tag = response.headers.get('ETag');
      use(JSON.parse(text));
    }
  } catch (error) {
    panel.tag = undefined;
    if (panels.get(id) === panel) {
      failed(error.message);
    }
  } finally {
    panel.busy = false;
  }
}

function clearPanel(id, ...content) {
  panels.delete(id);
  setContent(id, content);
}

const getCurrentTable = () => getRoute().table ?? tables[0]?.location;

function showTables() {
  const filter = byId('search').value.toLowerCase();
  byId('search').hidden = tables.length < 10;
  setContent('tables', tables.filter(table => table.location.toLowerCase().includes(filter)).map(table =>
    el('a', {href: '#' + new URLSearchParams({table: table.location}), title: table.location, 'aria-current': table.location === getCurrentTable()},
      el('span', {class: 'name'}, views.getTableName(table.location)), views.renderHealth(table))));
}

function showOverview(overview) {
  clock.now = overview.now;
  tables = overview.tables;
  const table = tables.find(table => table.location === getCurrentTable());
  showTables();
  setContent('problems', [...overview.problems, ...table?.problems ?? []].map(renderError),
    tables.length === 0 && renderNote('No table has been found yet.'));
  setContent('examined', table?.health && `as of ${formatTime(table.health.at)}`);
  setContent('queues', overview.queues.map(views.renderQueue));
  document.querySelectorAll('.served').forEach(section => section.hidden &&= overview.queues.length === 0);
  if (bars.some(isPending)) {
    chart.redraw();
  }
  showTable();
}

function showTimeline(timeline) {
  const first = bars.length === 0;
  const chosen = bars.find(bar => bar.time === getRoute().instant);
  clock.offset = timeline.offsetSeconds * 1000;
  bars = timeline.bars;
  chart.setBars(bars);
  const cancelled = bars.filter(bar => bar.cancelledBy).length;
  const pending = bars.filter(isPending).length;
  const total = formatCount(bars.filter(bar => !bar.erased).length, 'instant');
  setContent('count', `${timeline.truncated ? 'the newest ' : ''}${total}, ${pending} pending, ${cancelled} cancelled; times in ${formatZone()}`);
  byId('earlier').disabled = byId('later').disabled = cancelled === 0;
  if (first) {
    chart.select(getRoute().instant);
  }
  if (!chosen || isPending(chosen)) {
    panels.delete('details');
  }
  showInstants();
}

/** Shows the selected instant and the last clustering. A completed or aborted instant is loaded only once. */
function showInstants() {
  const table = getCurrentTable();
  const {instant} = getRoute();
  if (instant) {
    loadPanel('details', 'instant', {table, time: instant}, found => setContent('details', views.renderDetails(found)), {once: true});
  } else {
    clearPanel('details', renderNote('Click a bar or an instant.'));
  }
  const last = bars.findLast(bar => bar.action === 'clustering' && bar.state === 'COMPLETED');
  if (last) {
    loadPanel('clustered', 'instant', {table, time: last.time}, found =>
      setContent('clustered', el('h3', {}, 'Last clustering ', renderInstantLink(last.time)),
        found.plan && views.renderSizeComparison(found.plan)), {once: true});
  } else {
    clearPanel('clustered', el('h3', {}, 'Last clustering'), renderNote('None is on the timeline.'));
  }
}

function showJobs(table, jobs) {
  const job = getRoute().job ?? jobs[0]?.name;
  setContent('jobs', views.renderJobs(jobs, job));
  if (job) {
    panels.delete('attempts');
    loadPanel('attempts', 'attempts', {table, job}, attempts => setContent('attempts', views.renderAttempts(attempts, job)));
  }
}

function showTable() {
  const table = getCurrentTable();
  if (!table) {
    return;
  }
  if (table !== shown.table) {
    shown = {table};
    bars = [];
    chart.setBars(bars);
    chart.showLatest();
    ['count', 'findings', 'live'].forEach(id => clearPanel(id, renderNote('Reading...')));
    ['partitions', 'jobs', 'attempts'].forEach(id => clearPanel(id));
    setContent('name', views.getTableName(table));
    setContent('location', table);
    document.title = `${views.getTableName(table)} - Giveway`;
  }
  loadPanel('count', 'timeline', byId('history').checked ? {table, history: 'on'} : {table}, showTimeline);
  loadPanel('findings', 'findings', {table}, findings => setContent('findings', views.renderFindings(findings)));
  loadPanel('live', 'sizes', {table}, sizes => {
    setContent('live', el('h3', {}, 'Live files'), views.renderHistogram([['Now', 'write', sizes.table]]) ?? renderNote('There are none.'));
    setContent('partitions', views.renderPartitions(sizes.partitions));
  });
  loadPanel('jobs', 'jobs', {table}, jobs => showJobs(table, jobs));
  showInstants();
}

function refresh() {
  if (!document.hidden) {
    loadPanel('problems', 'overview', {}, showOverview,
      {failed: message => setContent('problems', renderError(`The server does not answer, so this page is out of date. ${message}`))});
  }
}

/** Selects the cancellation before or after the selected instant, wrapping around at the ends. */
function stepCancellation(forward) {
  const cancelled = bars.filter(bar => bar.cancelledBy);
  const {instant} = getRoute();
  const next = forward ? cancelled.find(bar => bar.time > instant) ?? cancelled[0] : cancelled.findLast(bar => bar.time < instant) ?? cancelled.at(-1);
  chart.focus(next);
  location.assign(buildHref({instant: next.time}));
}

byId('earlier').onclick = () => stepCancellation(false);
byId('later').onclick = () => stepCancellation(true);
byId('in').onclick = () => chart.zoom(0.5);
byId('out').onclick = () => chart.zoom(2);
byId('all').onclick = () => chart.showAll();
byId('latest').onclick = () => chart.showLatest();
byId('history').onchange = showTable;
byId('search').oninput = showTables;
addEventListener('hashchange', () => {
  // The links in these panels include the rest of the URL fragment.
  ['jobs', 'clustered'].forEach(id => panels.delete(id));
  showTables();
  showTable();
  chart.select(getRoute().instant);
});
document.addEventListener('visibilitychange', refresh);
setInterval(refresh, POLL_INTERVAL_MILLIS);
refresh();
