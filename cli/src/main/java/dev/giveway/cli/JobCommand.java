package dev.giveway.cli;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.commands.Assignments;
import dev.giveway.internal.commands.CommandContext;
import dev.giveway.internal.commands.ExitCodes;
import dev.giveway.internal.commands.Subcommand;
import dev.giveway.internal.text.ShellCommands;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Json;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "job",
    sortOptions = false,
    description = {
      "Manage the clustering and maintenance jobs that `giveway serve` runs.",
      "`job show` lists every setting with its meaning."
    })
@Internal
final class JobCommand implements Subcommand {
  private enum Verb {
    CREATE,
    ALTER,
    SHOW,
    LIST,
    ATTEMPTS,
    PAUSE,
    RESUME,
    RUN,
    DROP
  }

  /** The candidates for shell completion. */
  static final class Verbs implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Stream.of(Verb.values()).map(Texts::formatEnum).iterator();
    }
  }

  @Parameters(
      index = "0",
      paramLabel = "ACTION",
      completionCandidates = Verbs.class,
      description = "create, alter, show, list, attempts, pause, resume, run or drop.")
  private String action;

  @Parameters(index = "1", paramLabel = "TABLE", description = "The table's path or URI.")
  private String location;

  @Parameters(index = "2", arity = "0..1", paramLabel = "NAME", description = "The job's name.")
  private String name = "";

  @Parameters(
      index = "3..*",
      paramLabel = "KEY=VALUE",
      description = "Settings, for create and alter. An empty value is the default.")
  private List<String> assignments = new ArrayList<>();

  @Option(
      names = "--command",
      description = "With show, print only the command that recreates the job.")
  private boolean command;

  @Override
  public int run(CommandContext context) {
    Verb verb =
        Stream.of(Verb.values())
            .filter(known -> Texts.formatEnum(known).equalsIgnoreCase(action))
            .findFirst()
            .orElseThrow(() ->
                Texts.createUnknownNameException(
                    "job action",
                    action,
                    Stream.of(Verb.values()).map(Texts::formatEnum).toList()));
    checkArguments(verb);
    Map<String, String> settings = Assignments.parse(assignments);
    return context.runOnTable(location, table -> run(verb, settings, table, context));
  }

  private int run(Verb verb, Map<String, String> settings, Table table, CommandContext context) {
    Jobs jobs = Jobs.on(table);
    JobPrinter printer = new JobPrinter(location, context, table.environment().now());
    switch (verb) {
      case CREATE ->
          printer.printChange(
              jobs.create(name, settings),
              "Created the job "
                  + name
                  + ". It runs under `"
                  + ShellCommands.formatGivewayCommand("serve", location)
                  + "`.");
      case ALTER ->
          printer.printChange(
              jobs.alter(name, settings),
              "Altered the job " + name + ", from its next attempt on.");
      case PAUSE -> printer.printChange(jobs.pause(name), "The job " + name + " is paused.");
      case RESUME -> printer.printChange(jobs.resume(name), "The job " + name + " is active.");
      case RUN -> {
        Job job = jobs.requestRun(name);
        printer.printChange(
            job,
            "The job "
                + name
                + (job.paused()
                    ? " will be due once it is resumed."
                    : " is due, for a server to run."));
      }
      case DROP -> {
        jobs.drop(name);
        context
            .output()
            .printResult(
                Json.object("name", name, "dropped", true), "Dropped the job " + name + ".");
      }
      case SHOW -> printer.printJob(jobs.get(name), command);
      case ATTEMPTS -> printer.printAttempts(jobs.attempts(name));
      case LIST ->
          printer.printJobs(
              jobs
                  .list(corrupt ->
                      context.console().printWarning(String.valueOf(corrupt.getMessage())))
                  .stream()
                  .map(jobs::withValidSort)
                  .toList());
    }
    return ExitCodes.SUCCESS;
  }

  private void checkArguments(Verb verb) {
    String problem = "";
    if (name.isEmpty() != (verb == Verb.LIST)) {
      problem = verb == Verb.LIST ? "takes no NAME" : "needs a NAME";
    } else if (verb == Verb.ALTER && assignments.isEmpty()) {
      problem = "needs a NAME and a KEY=VALUE";
    } else if (verb != Verb.CREATE && verb != Verb.ALTER && !assignments.isEmpty()) {
      problem = "takes no settings";
    } else if (command && verb != Verb.SHOW) {
      problem = "takes no --command";
    }
    if (!problem.isEmpty()) {
      throw GivewayException.refused(
          "`job " + Texts.formatEnum(verb) + "` " + problem + ". See `giveway job --help`.");
    }
  }
}
