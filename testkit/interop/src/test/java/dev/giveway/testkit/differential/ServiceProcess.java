package dev.giveway.testkit.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.format.ClusteringExecutor;
import dev.giveway.format.Setting;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Giveway's table services, in a JVM with a time zone of its own that keeps the table open. */
final class ServiceProcess implements AutoCloseable {
  enum Command {
    SCHEDULE,
    CLUSTER,
    MAINTAIN,
    /** Clusters and maintains without a pause, until {@link #STOP_LOOP}. */
    START_LOOP,
    STOP_LOOP
  }

  private final ChildJvm jvm;

  ServiceProcess(String path, ZoneId zone) {
    jvm = ChildJvm.start(Map.of("TZ", zone.getId()), Main.class, path);
  }

  void execute(Command command) {
    jvm.writeLine(command.name());
    assertThat(jvm.readLine()).as("The failure of " + command).isEmpty();
  }

  @Override
  public void close() {
    jvm.close();
  }

  /** Answers each command with one line: empty, or a stack trace. */
  public static final class Main {
    private final Table table;
    private final AtomicBoolean looping = new AtomicBoolean();
    private CompletableFuture<Void> loop = CompletableFuture.completedFuture(null);

    private Main(Table table) {
      this.table = table;
    }

    public static void main(String[] arguments) throws IOException {
      PrintStream replies = System.out;
      System.setOut(System.err);
      Main main = new Main(Table.builder(arguments[0]).housekeeping(Housekeeping.NONE).open());
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = commands.readLine(); line != null; line = commands.readLine()) {
        StringWriter trace = new StringWriter();
        try {
          main.execute(Command.valueOf(line));
        } catch (RuntimeException e) {
          e.printStackTrace(new PrintWriter(trace));
        }
        replies.println(trace.toString().replace('\n', ' '));
      }
    }

    private void execute(Command command) {
      switch (command) {
        case SCHEDULE -> buildPlan().ifPresent(PlanBuilder::scheduleAll);
        case CLUSTER -> buildPlan().ifPresent(PlanBuilder::run);
        case MAINTAIN -> Maintenance.on(table).run();
        case START_LOOP -> {
          looping.set(true);
          loop = CompletableFuture.runAsync(this::runLoop, task -> new Thread(task).start());
        }
        case STOP_LOOP -> {
          looping.set(false);
          loop.join();
        }
      }
    }

    /** Sorting makes every written file worth a plan. */
    private Optional<PlanBuilder> buildPlan() {
      return table.settings().get(Setting.CLUSTERING_EXECUTOR) == ClusteringExecutor.GIVEWAY
          ? Optional.of(Clustering.on(table).newPlan().sortBy("fare"))
          : Optional.empty();
    }

    private void runLoop() {
      while (looping.get()) {
        try {
          execute(Command.CLUSTER);
          execute(Command.MAINTAIN);
        } catch (GivewayException e) {
          // As a server does, during a restore or while Hudi replaces the table.
          System.err.println("Retrying after " + e);
        }
        Environment.system().sleep(Duration.ofMillis(500));
      }
    }
  }
}
