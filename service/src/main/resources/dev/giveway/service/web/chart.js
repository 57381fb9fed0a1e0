// The timeline as bars over time. It draws the visible range, with at most one bar of a class per pixel.
import {clock, formatDuration, svg, toLocalIso} from './parts.js';

const GUTTER = 96, AXIS = 24, ROW = 28, BAR = 22, PAD = 7, GAP = 24, MIN_BAR_WIDTH = 3, MAX_ROWS = 6, LATEST_BAR_COUNT = 40;
const LANES = {write: 'Writes', service: 'Services', upkeep: 'Upkeep'};
const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1e3, 6e4].flatMap(unit => [1, 2, 5, 10, 15, 30].map(n => n * unit)),
  ...[1, 2, 3, 6, 12].map(n => n * 36e5),
  ...[1, 2, 7, 14, 30, 90, 365, 3650].map(n => n * 864e5),
];

export const isPending = bar => bar.state === 'REQUESTED' || bar.state === 'INFLIGHT';
const getEndTime = bar => Math.max(bar.start, bar.end ?? (isPending(bar) ? clock.now : 0));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const getLane = bar => /commit$/.test(bar.action) ? 'write' : /clustering|compaction|indexing/.test(bar.action) ? 'service' : 'upkeep';
const getStyleClass = bar => isPending(bar) ? 'pending' : 'lostTo' in bar ? 'lost' : bar.state === 'ABORTED' ? 'aborted' : getLane(bar);

export class Chart {
  #node;
  #listener;
  #bars = [];
  #byTime = new Map();
  #selectedTime;
  /** The visible [from, to] in milliseconds. If undefined, the view follows the latest instants. */
  #range;
  #frame;

  /** The listener has onSelect(time), for a click, and onDraw(bars), after each drawing. */
  constructor(node, listener) {
    this.#node = node;
    this.#listener = listener;
    new ResizeObserver(() => this.redraw()).observe(node.parentNode);
    node.addEventListener('pointerdown', event => this.#startDrag(event));
    node.addEventListener('wheel', event => {
      if (event.ctrlKey || event.metaKey) {
        event.preventDefault();
        this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 150), (event.clientX - node.getBoundingClientRect().left - GUTTER) / this.#getWidth());
      }
    }, {passive: false});
  }

  setBars(bars) {
    this.#bars = bars.filter(bar => bar.start != null);
    this.#byTime = new Map(this.#bars.filter(bar => bar.action !== 'savepoint').map(bar => [bar.time, bar]));
    this.redraw();
  }

  /** Selects the instant `time`, and scrolls to it if it is outside the visible range. */
  select(time) {
    this.#selectedTime = time;
    const bar = this.#byTime.get(time);
    const [from, to] = this.#getRange();
    if (bar && (getEndTime(bar) < from || bar.start > to)) {
      this.focus(bar);
    }
    this.redraw();
  }

  focus(bar) {
    const both = [bar, this.#byTime.get(bar.cancelledBy) ?? bar];
    this.#setRange(Chart.#addMargin(Math.min(...both.map(one => one.start)), Math.max(...both.map(getEndTime)), 0.3));
  }

  zoom(factor, pivot = 0.5) {
    const [from, to] = this.#getRange();
    const span = clamp((to - from) * factor, 20, 2e12);
    const at = from + (to - from) * pivot;
    this.#setRange([at - span * pivot, at + span * (1 - pivot)]);
  }

  showAll() {
    this.#setRange(Chart.#getEnclosingRange(this.#bars));
  }

  showLatest() {
    this.#setRange(undefined);
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      this.#draw();
    });
  }

  #setRange(range) {
    this.#range = range;
    this.redraw();
  }

  #getRange() {
    return this.#range ?? Chart.#getEnclosingRange(this.#bars.slice(-LATEST_BAR_COUNT));
  }

  #getWidth() {
    return Math.max(1, this.#node.clientWidth - GUTTER);
  }

  /** The range of `bars`. A long-pending instant extends it only slightly, so that the others stay legible. */
  static #getEnclosingRange(bars) {
    const from = bars[0]?.start ?? clock.now;
    const last = bars.reduce((latest, bar) => Math.max(latest, bar.end ?? bar.start), from);
    const tail = bars.some(isPending) ? clamp(clock.now - last, 0, Math.max(1000, (last - from) / 4)) : 0;
    return Chart.#addMargin(from, last + tail, 0.02);
  }

  static #addMargin(from, to, share) {
    const margin = Math.max(10, (to - from) * share);
    return [from - margin, to + margin];
  }

  #startDrag(down) {
    const [from, to] = this.#getRange();
    const done = new AbortController();
    let moved = false;
    addEventListener('pointermove', event => {
      moved ||= Math.abs(event.clientX - down.clientX) > 4;
      if (moved) {
        const shift = (down.clientX - event.clientX) / this.#getWidth() * (to - from);
        this.#setRange([from + shift, to + shift]);
      }
    }, {signal: done.signal});
    addEventListener('pointercancel', () => done.abort(), {signal: done.signal});
    addEventListener('pointerup', () => {
      done.abort();
      if (!moved && down.target.dataset.time) {
        this.#listener.onSelect(down.target.dataset.time);
      }
    }, {signal: done.signal});
  }

  #draw() {
    const [from, to] = this.#getRange();
    const width = this.#getWidth();
    const x = timestamp => GUTTER + clamp((timestamp - from) / (to - from), 0, 1) * width;
    const visible = this.#bars.filter(bar => bar.start <= to && getEndTime(bar) >= from);
    const cancellers = new Set(visible.map(bar => bar.cancelledBy));
    const boxes = new Map();
    const bands = [];
    let top = AXIS;
    for (const [lane, name] of Object.entries(LANES)) {
      const inLane = visible.filter(bar => getLane(bar) === lane);
      let rows = 0;
      // Writers that cancel a plan get the lowest rows, so that their arrows cross no other bar.
      for (const part of [inLane.filter(bar => !cancellers.has(bar.time)), inLane.filter(bar => cancellers.has(bar.time))]) {
        rows += layOutBars(part, x, top + PAD + rows * ROW, boxes);
      }
      const height = 2 * PAD + BAR + Math.max(0, rows - 1) * ROW;
      bands.push(svg('rect', {class: 'band', x: GUTTER, y: top, width, height, rx: 4}), svg('text', {x: 4, y: top + PAD + 15}, name));
      top += height + (lane === 'write' ? GAP : PAD);
    }
    this.#node.setAttribute('height', top);
    this.#node.replaceChildren(
      svg('g', {}, bands), svg('g', {}, renderAxis(from, to, x, width, top - PAD)),
      svg('g', {}, this.#renderBars(boxes)), svg('g', {}, this.#renderArrows(boxes, x)));
    this.#listener.onDraw(visible);
  }

  /** Pending and aborted bars come last, so that dense commits cannot cover them. */
  #renderBars(boxes) {
    const drawnUntil = new Map();
    const [plain, notable] = [[], []];
    for (const [bar, box] of boxes) {
      const chosen = bar.time === this.#selectedTime;
      const key = getStyleClass(bar) + box.y;
      if (chosen || box.x + box.width >= (drawnUntil.get(key) ?? 0) + 2) {
        drawnUntil.set(key, box.x + box.width);
        (chosen || bar.state !== 'COMPLETED' ? notable : plain).push(
          svg('rect', {
            x: box.x, y: box.y, width: box.width, height: BAR, rx: Math.min(4, box.width / 4),
            class: `bar ${getStyleClass(bar)}${chosen ? ' chosen' : ''}`, 'data-time': bar.time,
          }, svg('title', {}, `${bar.action} ${bar.time}, ${bar.state}, ${formatDuration(getEndTime(bar) - bar.start)}\n${bar.summary ?? ''}`)),
          renderLabel(bar, box));
      }
    }
    return [plain, notable];
  }

  /** An arrow goes from a writer to the plan that it cancelled, or to the selected write that conflicted with it. */
  #renderArrows(boxes, x) {
    const arrows = new Map();
    for (const [bar, box] of boxes) {
      const source = boxes.get(this.#byTime.get(bar.cancelledBy ?? (bar.time === this.#selectedTime && bar.lostTo)));
      if (source || bar.cancelledBy) {
        const middle = source ? source.x + source.width / 2 : x(bar.cancelledAt);
        const tipX = clamp(middle, box.x, box.x + box.width);
        const down = !source || source.y <= box.y;
        const tipY = down ? box.y - 1 : box.y + BAR + 1;
        const start = source ? [middle, down ? source.y + BAR : source.y] : [tipX, tipY - 16];
        arrows.set(`${Math.round(tipX / MIN_BAR_WIDTH)} ${tipY}`, {bar, start, tipX, tipY, back: down ? -6 : 6, source});
      }
    }
    let written = -Infinity;
    return [...arrows.values()].sort((a, b) => a.tipX - b.tipX).map(({bar, start, tipX, tipY, back, source}) => {
      const hasSpace = !bar.lostTo && getLane(bar) === 'service' && arrows.size <= 8 && tipX > written + 80 && tipX < this.#node.clientWidth - 80;
      written = hasSpace ? tipX : written;
      return [
        svg('path', {
          class: bar.lostTo ? 'arrow conflict' : 'arrow', 'data-from': bar.cancelledBy ?? bar.lostTo, 'data-to': bar.time,
          d: `M${start}L${tipX},${tipY + back}M${tipX},${tipY}l-3.5,${back}h7z`,
        }),
        source && svg('circle', {class: 'origin', cx: start[0], cy: start[1], r: 3.5}),
        hasSpace && svg('text', {class: 'note', x: tipX + 8, y: tipY - 14}, source ? 'cancels' : 'cancelled'),
      ];
    });
  }
}

/** Assigns each bar a box in the first free row, with the free width to its right. Returns the number of rows. */
function layOutBars(bars, x, top, boxes) {
  const busyUntil = [];
  const last = [];
  for (const bar of bars) {
    const free = busyUntil.findIndex(timestamp => timestamp <= bar.start);
    const row = free >= 0 ? free : busyUntil.length < MAX_ROWS ? busyUntil.length : busyUntil.indexOf(Math.min(...busyUntil));
    const box = {x: x(bar.start), y: top + row * ROW, width: Math.max(MIN_BAR_WIDTH, x(getEndTime(bar)) - x(bar.start) - 1)};
    box.room = x(Infinity) - box.x - box.width;
    if (last[row]) {
      last[row].room = box.x - last[row].x - last[row].width;
    }
    [busyUntil[row], last[row]] = [getEndTime(bar), box];
    boxes.set(bar, box);
  }
  return last.length;
}

/** The bar's name: inside it or beside it, wherever it fits. */
function renderLabel(bar, box) {
  const name = 'lostTo' in bar ? 'conflict' : bar.action === 'clustering' ? bar.action : bar.operation ?? bar.action;
  const texts = bar.state === 'COMPLETED' || 'lostTo' in bar ? [name] : [`${name}, ${bar.state.toLowerCase()}`, name];
  const [inside, beside] = [box.width, box.room].map(room => texts.find(text => text.length * 7.4 + 12 < room));
  return inside ? svg('text', {class: `label ${getStyleClass(bar)}`, x: box.x + 7, y: box.y + 15}, inside)
    : beside && svg('text', {x: box.x + box.width + 5, y: box.y + 15}, beside);
}

function renderAxis(from, to, x, width, bottom) {
  const step = STEPS.find(step => step / (to - from) * width > 110) ?? STEPS.at(-1);
  const time = timestamp => {
    const iso = toLocalIso(timestamp);
    return step >= 864e5 ? iso.slice(0, 10) : to - from > 432e5 ? iso.slice(5, 16).replace('T', ' ') : iso.slice(11, step >= 6e4 ? 16 : step >= 1e3 ? 19 : 23);
  };
  const marks = [svg('text', {x: 4, y: 15}, toLocalIso(from).slice(0, 10))];
  for (let at = Math.ceil((from + clock.offset) / step) * step - clock.offset; at <= to; at += step) {
    marks.push(svg('line', {class: 'tick', x1: x(at), x2: x(at), y1: 4, y2: bottom}),
      x(at) < GUTTER + width - 88 && svg('text', {x: x(at) + 5, y: 15}, time(at)));
  }
  return marks;
}
