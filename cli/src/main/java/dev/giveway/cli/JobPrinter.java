package dev.giveway.cli;

import dev.giveway.internal.commands.Assignments;
import dev.giveway.internal.commands.CommandContext;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.TextTable;
import dev.giveway.internal.text.ShellCommands;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Durations;
import dev.giveway.service.internal.json.ServiceJson;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Fault;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.JobSetting;
import dev.giveway.service.jobs.RunSummary;
import dev.giveway.timeline.InstantTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints jobs and attempts. */
record JobPrinter(String location, CommandContext context, Instant now) {
  void printChange(Job job, String message) {
    job.settings().problems().forEach(context.console()::printWarning);
    context.output().printResult(toJson(job), message);
  }

  void printJob(Job job, boolean onlyCommand) {
    job.settings().problems().forEach(context.console()::printWarning);
    Output output = context.output();
    output.printResult(
        toJson(job),
        () -> {
          if (onlyCommand) {
            output.printLine(formatCreateCommand(job));
            return;
          }
          output.printLine("Job:      " + job.name() + ", " + Texts.formatEnum(job.phase(now)));
          output.printLine("Next:     " + formatNextRun(job));
          output.printLine(
              "Last run: "
                  + formatLastRun(job)
                  + job.lastRun().flatMap(RunSummary::error).map(error -> ": " + error).orElse(""));
          job.notes().forEach(note -> output.printLine("Left:     " + note));
          output.printLine("");
          Assignments.printSettings(JobSetting.ALL, job.settings().texts(), output);
        });
  }

  void printJobs(List<Job> jobs) {
    if (jobs.isEmpty()) {
      context
          .output()
          .printResult(
              jobs,
              "The table has no job. Make one with `"
                  + formatJobCommand("create", Stream.of("NAME"))
                  + "`.");
      return;
    }
    TextTable textTable = new TextTable("JOB", "KIND", "STATE", "NEXT", "LAST RUN");
    for (Job job : jobs) {
      job.settings()
          .problems()
          .forEach(problem -> context.console().printWarning(job.name() + ": " + problem));
      textTable.addRow(
          List.of(
              job.name(),
              Texts.formatEnum(job.settings().kind()),
              Texts.formatEnum(job.phase(now)),
              formatNextRun(job),
              formatLastRun(job)));
    }
    context
        .output()
        .printResult(
            jobs.stream().map(this::toJson).toList(), () -> textTable.print(context.output()));
  }

  void printAttempts(List<Attempt> attempts) {
    if (attempts.isEmpty()) {
      context.output().printResult(attempts, "The job has made no attempt yet.");
      return;
    }
    TextTable textTable =
        new TextTable(
            "#", "RUN", "STARTED", "PLAN", "SERVER", "WAITED", "RAN", "SIZE", "OUTCOME", "ERROR");
    for (Attempt attempt : attempts) {
      textTable.addRow(
          List.of(
              attempt.number(),
              attempt.run(),
              formatTimestamp(attempt.started()),
              attempt.plan().map(InstantTime::value).orElse("-"),
              attempt.server(),
              Durations.formatDuration(attempt.waited()),
              Durations.formatDuration(attempt.ran()),
              new ByteSize(attempt.bytes()),
              attempt.outcome()
                  + attempt
                      .fault()
                      .filter(fault -> fault != Fault.GAVE_WAY)
                      .map(fault -> " (" + Texts.formatEnum(fault) + ")")
                      .orElse(""),
              attempt.error().orElse("")));
    }
    context
        .output()
        .printResult(
            attempts.stream().map(ServiceJson::attempt).toList(),
            () -> textTable.print(context.output()));
  }

  private Map<String, Object> toJson(Job job) {
    Map<String, Object> json = ServiceJson.job(job, now);
    json.put("command", formatCreateCommand(job));
    return json;
  }

  private String formatNextRun(Job job) {
    if (job.paused()) {
      return "-";
    } else if (job.phase(now) == Job.Phase.BACKING_OFF) {
      return "retry at " + formatTimestamp(job.readyAt().orElseThrow());
    } else if (job.readyAt().isPresent()) {
      return job.tasks().isEmpty()
          ? "planning"
          : TextFormatter.formatCount(job.tasks().size(), "task") + " left";
    }
    String next =
        Stream.concat(
                job
                    .nextDue()
                    .map(due -> due.isAfter(now) ? formatTimestamp(due) : "due now")
                    .stream(),
                job
                    .smallFiles()
                    .map(files -> "at " + TextFormatter.formatCount(files, "small file"))
                    .stream())
            .collect(Collectors.joining(", or "));
    return next.isEmpty() ? "on `job run`" : next;
  }

  private static String formatLastRun(Job job) {
    return job.lastRun()
        .map(run ->
            (run.fault().isEmpty() ? "completed " : "failed ") + formatTimestamp(run.ended()))
        .orElse("none");
  }

  private static String formatTimestamp(Instant timestamp) {
    return timestamp.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private String formatCreateCommand(Job job) {
    return formatJobCommand(
        "create",
        Stream.concat(
            Stream.of(job.name()),
            job.settings().texts().entrySet().stream().map(Object::toString)));
  }

  private String formatJobCommand(String action, Stream<String> arguments) {
    return ShellCommands.formatGivewayCommand(
        "job", action, Stream.concat(Stream.of(location), arguments).toArray());
  }
}
