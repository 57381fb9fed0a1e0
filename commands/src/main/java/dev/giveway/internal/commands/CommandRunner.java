package dev.giveway.internal.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.internal.commands.output.ConsoleLogging;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.util.Json;
import dev.giveway.timeline.InstantTime;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses a command line, runs the command, and maps a failure to a message and an exit code. */
@Command(
    name = "giveway",
    description = "Makes table maintenance give way to ingestion on Apache Hudi tables.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Start with `giveway demo`. `giveway COMMAND --help` describes one command.",
      "Exit codes: 0 done, 1 failed, 2 bad usage or input, 3 conflict, 4 unknown."
    })
public final class CommandRunner {
  /** The commands on a table's data and timeline, in the order of the help. */
  public static final List<Class<? extends Subcommand>> TABLE_COMMANDS =
      List.of(
          CreateCommand.class,
          AdoptCommand.class,
          ReleaseCommand.class,
          IngestCommand.class,
          DropPartitionCommand.class,
          ReadCommand.class,
          TimelineCommand.class,
          ShowCommand.class,
          CommitStatusCommand.class,
          FilesCommand.class,
          ClusterCommand.class,
          CancelCommand.class,
          AbortCommand.class,
          MaintainCommand.class,
          DoctorCommand.class);

  private final List<Class<? extends Subcommand>> commands;
  private final ExecutionEngine engine;

  // --json and --verbose are declared for the parser and the help, but are read before parsing,
  // which can fail.
  @Option(
      names = "--json",
      arity = "0",
      scope = ScopeType.INHERIT,
      description = "Print one JSON value.")
  boolean json;

  @Option(
      names = "--verbose",
      arity = "0",
      scope = ScopeType.INHERIT,
      description = "Show stack traces and libraries' logs.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  /** The help lists {@code commands} in order, followed by config and completion. */
  public CommandRunner(List<Class<? extends Subcommand>> commands, ExecutionEngine engine) {
    this.commands = new ArrayList<>(commands);
    this.commands.addAll(List.of(ConfigCommand.class, CompletionCommand.class));
    this.engine = engine;
  }

  /** Runs one command line with this process's streams and signals, and returns its exit code. */
  public int run(List<String> arguments) {
    // Output from libraries must stay out of the result, and is shown only with --verbose.
    System.setOut(
        arguments.contains("--verbose")
            ? System.err
            : new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    // Java cannot detect whether standard error is a terminal, so the launcher sets this property.
    boolean terminal = Boolean.getBoolean("giveway.terminal");
    // Ansi.AUTO checks standard output and NO_COLOR.
    Console console =
        new Console(
            new FileOutputStream(FileDescriptor.err), terminal, terminal && Ansi.AUTO.enabled());
    return run(
        arguments,
        new FileOutputStream(FileDescriptor.out),
        console,
        SignalHandler.forProcess(console));
  }

  /** Runs one command line and returns its exit code. */
  public int run(
      List<String> arguments, OutputStream stdout, Console console, SignalHandler signals) {
    List<String> options =
        arguments.stream().takeWhile(argument -> !argument.equals("--")).toList();
    boolean verbose = options.contains("--verbose");
    Output output = new Output(stdout, console, options.contains("--json"));
    ConsoleLogging.configure(console::printLine, console::printStackTrace, verbose);
    int exitCode;
    try {
      exitCode = dispatch(arguments, new CommandContext(output, console, signals, engine));
    } catch (RuntimeException | Error thrown) {
      GivewayException failure = FailureTranslator.translate(thrown);
      exitCode =
          failure instanceof SignalHandler.StoppedException stopped
              ? stopped.getExitCode()
              : ExitCodes.of(failure.code());
      if (signals.getFinalExitCode().isPresent()) {
        console.printWarning("The commit stands, but a later step failed: " + failure.getMessage());
      } else {
        output.printFailure(failure, exitCode);
        console.printError(failure);
      }
      if (verbose) {
        console.printStackTrace(thrown);
      }
    }
    output.flush();
    if (output.failure().isPresent()) {
      console.printLine(
          "error: Standard output could not be written: "
              + output.failure().get().getMessage()
              + ". Any change that the command made to the table remains committed.");
      exitCode = exitCode == ExitCodes.SUCCESS ? ExitCodes.FAILED : exitCode;
    }
    return signals.getFinalExitCode().orElse(exitCode);
  }

  private int dispatch(List<String> arguments, CommandContext context) {
    List<String> parserArguments = new ArrayList<>(arguments);
    if (!parserArguments.isEmpty() && parserArguments.get(0).equals("help")) {
      parserArguments.remove(0);
      parserArguments.add("--help");
    }
    ParseResult parsed =
        createParser(parserArguments).parseArgs(parserArguments.toArray(String[]::new));
    ParseResult last = parsed.hasSubcommand() ? parsed.subcommand() : parsed;
    Output output = context.output();
    if (!parsed.unmatched().isEmpty()) {
      // Picocli accepts unmatched arguments when help is requested.
      throw new UnmatchedArgumentException(parsed.commandSpec().commandLine(), parsed.unmatched());
    } else if (parsed.isUsageHelpRequested() || last.isUsageHelpRequested()) {
      String usage =
          last.commandSpec().commandLine().getUsageMessage(Ansi.OFF)
              + Examples.formatExamples(last.commandSpec().name());
      output.printResult(
          Json.object("help", usage), () -> usage.lines().forEach(output::printLine));
    } else if (parsed.isVersionHelpRequested()) {
      String version =
          Objects.requireNonNullElse(
              CommandRunner.class.getPackage().getImplementationVersion(), "(unpackaged)");
      output.printResult(
          Json.object("version", version), () -> output.printLine("giveway " + version));
    } else if (last.commandSpec().userObject() instanceof Subcommand command) {
      return command.run(context);
    } else {
      parsed
          .commandSpec()
          .commandLine()
          .getUsageMessage(Ansi.OFF)
          .lines()
          .forEach(context.console()::printLine);
      throw GivewayException.refused("Missing required argument COMMAND.");
    }
    return ExitCodes.SUCCESS;
  }

  /** Registers only the command in {@code arguments}, if any, since reflection slows startup. */
  public CommandLine createParser(List<String> arguments) {
    String commandName =
        arguments.stream().filter(argument -> !argument.startsWith("-")).findFirst().orElse("");
    // Skip the class path search for Groovy, and the converters that no option uses.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    CommandLine parser = new CommandLine(this);
    commands.stream()
        .filter(type -> type.getAnnotation(Command.class).name().equals(commandName))
        .findFirst()
        .ifPresentOrElse(parser::addSubcommand, () -> commands.forEach(parser::addSubcommand));
    return parser
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(InstantTime.class, text -> convertArgument(InstantTime::of, text))
        .registerConverter(ColumnList.class, text -> convertArgument(ColumnList::parse, text))
        .registerConverter(Path.class, text -> convertArgument(LocalPaths::parseFilePath, text))
        .registerConverter(ByteSize.class, text -> convertArgument(ByteSize::parse, text));
  }

  private static <T> T convertArgument(Function<String, T> parser, String text) {
    try {
      return parser.apply(text);
    } catch (GivewayException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }
}
