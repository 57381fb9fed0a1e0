// Renders the server's JSON responses as DOM nodes.
import {
  buildHref, clock, el, formatCount, formatDuration, formatNumber, formatPartition, formatSize, formatTime,
  renderBadge, renderClipped, renderCollapsible, renderError, renderInstantLink, renderNote, renderProperties,
  renderTable, svg,
} from './parts.js';

export const getTableName = location => location.split('/').findLast(Boolean);

export function renderHealth({problems, health}) {
  const errors = problems.length + (health?.errors ?? 0);
  return errors ? renderBadge(formatCount(errors, 'error'), 'bad')
    : !health ? renderBadge('checking')
    : health.failure ? renderBadge('unreadable', 'bad')
    : health.warnings ? renderBadge(formatCount(health.warnings, 'warning'), 'warn')
    : renderBadge('healthy', 'good');
}

export const renderFindings = list => list.length === 0 ? renderNote('Nothing is stuck or corrupt.') : list.map(finding =>
  el('div', {class: 'finding'},
    el('p', {}, renderBadge(finding.severity), ' ', finding.problem), renderNote(finding.effect), el('code', {}, finding.fix)));

export const renderInstants = (bars, chosen) => bars.length === 0 ? renderNote('No instant is in view.') : renderTable(
  ['Instant', 'Action', 'State', 'Took', 'Details'], [...bars].reverse(),
  bar => [renderInstantLink(bar.time), bar.action, renderBadge(bar.erased ? 'rolled back' : bar.state),
    bar.end && formatDuration(bar.end - bar.start), renderClipped(bar.summary)],
  bar => bar.time === chosen);

const formatFileGroup = group => [group.partition, group.fileId].filter(Boolean).join('/');
const renderSection = (title, ...content) => [el('h3', {}, title), content];

export function renderDetails(instant) {
  const {cancellation, conflict, abort, plan, commit, heartbeat, overlaps} = instant;
  const deletion = instant.rollback ?? instant.clean;
  return [
    el('h3', {}, `${instant.action} ${instant.time} `, renderBadge(instant.state), ' ', instant.archived && renderBadge('archived'),
      instant.cancelRequested && renderBadge('cancel requested', 'bad')),
    instant.damaged.map(path => renderError(`${path} is corrupt.`)),
    renderProperties({
      'Summary': !cancellation && !conflict && instant.summary,
      'Requested': formatTime(instant.requestedAt),
      'Inflight': formatTime(instant.inflightAt),
      'Completed': formatTime(instant.completedAt),
      'Owner': instant.owner,
      'Heartbeat': heartbeat && `${formatDuration(heartbeat.ageMillis)} ago${heartbeat.alive ? '' : ', expired'}`,
      'Rolls back': deletion?.targets.length && deletion.targets.map(time => [renderInstantLink(time), ' ']),
    }),
    conflict && renderSection('Conflict',
     renderProperties({'Lost to': conflict.rival && renderInstantLink(conflict.rival), 'Reason': conflict.reason})),
    cancellation && !conflict && renderSection('Cancellation', renderProperties({
      'Requested by': [overlaps.some(other => other.time === cancellation.requestedBy) && [renderInstantLink(cancellation.requestedBy), ' '], cancellation.owner],
      'Reason': cancellation.reason,
      'Rollback': abort && renderInstantLink(abort.rollback),
      'Wasted': abort && `${formatSize(abort.deletedBytes)} in ${formatCount(abort.deletedFiles.length, 'file')}`,
    })),
    overlaps.length > 0 && renderSection('Overlaps', renderTable(['Instant', 'Action', 'State', 'Shared groups'], overlaps,
      other => [renderInstantLink(other.time), other.action, renderBadge(other.state),
      renderClipped(other.fileGroups.map(formatFileGroup).join(', '))])),
    plan && renderSection('Plan',
      renderProperties({
        'Order': `${plan.order.toLowerCase()} ${plan.sortColumns.join(', ')}`,
        'Target size': formatSize(plan.targetFileBytes),
        'Cancellable': plan.cancellable ? 'yes' : 'no',
      }),
      plan.groups.slice(0, 100).map((group, i) => renderCollapsible(
        `Group ${i + 1}: ${formatCount(group.inputs.length, 'file')} into ${group.outputFiles}${group.overlaps.length ? ', overlapped' : ''}`, group.inputs)),
      plan.groups.length > 100 && renderNote(`And ${formatCount(plan.groups.length - 100, 'more group')}.`),
      renderSizeComparison(plan)),
    commit && renderSection('Files written', renderTable(['Records', 'Updated', 'Size', 'File'], commit.files,
      file => [formatNumber(file.rows), formatNumber(file.updated), formatSize(file.bytes), renderClipped(file.path)])),
    renderCollapsible('Declared file groups', instant.declared?.map(formatFileGroup)),
    renderCollapsible('Files deleted', (deletion ?? abort)?.deletedFiles),
    renderCollapsible('Files to delete', deletion?.filesToDelete),
  ];
}

export const renderSizeComparison = plan => renderHistogram([['Before', 'upkeep', plan.before], ['After', 'service', plan.after]]);

/** Each series is [name, CSS class, file size statistics]. A bucket spans from its label to twice that size. */
export function renderHistogram(candidates) {
  const series = candidates.filter(([, , sizes]) => sizes?.files);
  if (series.length === 0) {
    return null;
  }
  const buckets = series.flatMap(([, , sizes]) => sizes.histogram);
  const powers = buckets.map(bucket => Math.log2(bucket.from));
  const first = Math.max(0, Math.min(...powers) - 1);
  const columns = Math.max(7, Math.max(...powers) + 2 - first);
  const [pitch, floor, maxFileCount] = [480 / columns, 100, Math.max(...buckets.map(bucket => bucket.files))];
  const width = (pitch - 6) / series.length;
  return el('div', {class: 'sizes'},
    svg('svg', {viewBox: '0 0 480 120', role: 'img', 'aria-label': 'Files by size'},
      svg('line', {class: 'tick', x1: 0, x2: 480, y1: floor, y2: floor}),
      Array.from({length: columns}, (_, i) => i % Math.ceil(columns / 8) === 0 && [
        svg('line', {class: 'tick', x1: i * pitch, x2: i * pitch, y1: floor, y2: floor + 16}),
        svg('text', {x: i * pitch + 4, y: floor + 15}, formatSize(2 ** (first + i)))]),
      series.map(([, look, sizes], i) => sizes.histogram.map(({from, files}) => {
        const [x, height] = [(Math.log2(from) - first) * pitch + 3 + i * width, Math.max(2, files / maxFileCount * 80)];
        return [
          svg('rect', {class: look, x, y: floor - height, width, height, rx: 2},
            svg('title', {}, `${formatCount(files, 'file')} from ${formatSize(from)} to ${formatSize(2 * from)}`)),
          width > 7 * formatNumber(files).length && svg('text', {x: x + width / 2, y: floor - height - 4, 'text-anchor': 'middle'}, formatNumber(files))];
      }))),
    el('p', {class: 'legend'}, series.map(([name, look, sizes]) =>
      el('span', {class: look}, `${name}: ${formatCount(sizes.files, 'file')}, ${formatSize(sizes.bytes)}, median ${formatSize(sizes.p50)}`))));
}

export const renderPartitions = list => list.length > 0 && renderTable(
  ['Partition Path', 'NumFiles', 'Min', '10th', '50th', 'avg', '95th', 'Max', 'Total'], [...list].sort((a, b) => b.files - a.files),
  row => [formatPartition(row.partition), formatNumber(row.files),
    ...[row.min, row.p10, row.p50, row.mean, row.p95, row.max, row.bytes].map(formatSize)]);

export const renderJobs = (list, chosen) => list.length === 0 ? renderNote('The table has no job.') : renderTable(
  ['Job', 'Kind', 'State', 'Next', 'Last run', 'Notes'], list,
  job => [
    el('a', {href: buildHref({job: job.name})}, job.name), job.settings.kind, renderBadge(job.state), formatTime(job.retryAt ?? job.nextDue),
    job.lastRun && [renderBadge(job.lastRun.fault ? 'FAILED' : 'COMPLETED'), ' ', formatTime(job.lastRun.ended)],
    renderClipped([job.lastRun?.error, ...job.problems, ...job.notes].filter(Boolean).join(' '))],
  job => job.name === chosen);

export const renderAttempts = (list, job) => renderSection(`Attempts of ${job}`, list.length === 0 ? renderNote('None yet.') : renderTable(
  ['#', 'Started', 'Plan', 'Waited', 'Ran', 'Size', 'Outcome', 'Server', 'Error'], [...list].reverse(),
  attempt => [
    attempt.number, formatTime(attempt.started), attempt.plan && renderInstantLink(attempt.plan), formatDuration(attempt.waitMillis),
    formatDuration(attempt.runMillis), formatSize(attempt.bytes), renderBadge(attempt.outcome), attempt.server, renderClipped(attempt.error)]));

export const renderQueue = ({name, enabled, limit, holders, waiters}) => el('div', {class: 'scroll'},
  el('h3', {}, `${name}: ${holders.length}${enabled ? ` of ${limit}` : ''} running, ${waiters.length} waiting`),
  holders.length + waiters.length === 0 ? renderNote('Empty.') : renderTable(['State', 'Table', 'Job', 'Size', 'For'], [...holders, ...waiters], entry => [
    renderBadge(holders.includes(entry) ? 'RUNNING' : entry.retry ? 'retry' : 'waiting'), getTableName(entry.table),
    entry.job, formatSize(entry.bytes),
    formatDuration(Math.max(0, clock.now - Date.parse(entry.since)))]));
