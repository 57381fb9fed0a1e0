package dev.giveway.service.internal.json;

import dev.giveway.internal.util.Json;
import dev.giveway.service.admission.QueueEntry;
import dev.giveway.service.admission.QueueView;
import dev.giveway.service.admission.Request;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Job;
import java.time.Instant;
import java.util.Map;

/** The JSON of jobs, attempts and queues, which scripts rely on. */
public final class ServiceJson {
  private ServiceJson() {}

  public static Map<String, Object> job(Job job, Instant now) {
    return Json.object(
        "name",
        job.name(),
        "state",
        job.phase(now),
        "paused",
        job.paused(),
        "settings",
        job.settings().texts(),
        "problems",
        job.settings().problems(),
        "nextDue",
        job.nextDue(),
        "retryAt",
        job.readyAt().filter(any -> job.isRetrying()),
        "tasksLeft",
        job.tasks().size(),
        "notes",
        job.notes(),
        "lastRun",
        job.lastRun()
            .map(run ->
                Json.object(
                    "number",
                    run.number(),
                    "opened",
                    run.opened(),
                    "ended",
                    run.ended(),
                    "fault",
                    run.fault(),
                    "error",
                    run.error())));
  }

  public static Map<String, Object> attempt(Attempt attempt) {
    return Json.object(
        "number",
        attempt.number(),
        "run",
        attempt.run(),
        "plan",
        attempt.plan(),
        "server",
        attempt.server(),
        "started",
        attempt.started(),
        "waitMillis",
        attempt.waited().toMillis(),
        "runMillis",
        attempt.ran().toMillis(),
        "bytes",
        attempt.bytes(),
        "outcome",
        attempt.outcome(),
        "fault",
        attempt.fault(),
        "error",
        attempt.error());
  }

  public static Map<String, Object> queue(QueueView view) {
    return Json.object(
        "name",
        view.lane().word(),
        "enabled",
        view.enabled(),
        "limit",
        view.limit(),
        "timeoutMillis",
        view.timeout().toMillis(),
        "holders",
        view.holders().stream().map(ServiceJson::entry).toList(),
        "waiters",
        view.waiters().stream().map(ServiceJson::entry).toList());
  }

  private static Map<String, Object> entry(QueueEntry entry) {
    Request request = entry.request();
    return Json.object(
        "table",
        request.table(),
        "job",
        request.job(),
        "bytes",
        request.cost(),
        "priority",
        request.priority(),
        "retry",
        request.retry(),
        "server",
        entry.server(),
        "since",
        entry.at(),
        "memoryBytes",
        entry.memoryBytes());
  }
}
