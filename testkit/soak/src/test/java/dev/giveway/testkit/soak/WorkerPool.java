package dev.giveway.testkit.soak;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Four writers and two clustering jobs, which are killed, replaced, stopped and resumed. */
final class WorkerPool implements AutoCloseable {
  private static final List<Worker.Role> ROLES =
      List.of(
          Worker.Role.WRITER,
          Worker.Role.WRITER,
          Worker.Role.WRITER,
          Worker.Role.WRITER,
          Worker.Role.MERGER,
          Worker.Role.SORTER);

  /** Long enough to be taken for dead. The longest stops last twice this, and outlast the grace. */
  private static final Duration LONG_STOP = Trips.HEARTBEAT_TIMEOUT.plus(Trips.GRACE);

  private final String location;
  private final Map<String, String> variables;
  private final Path logs;
  private final CommitLog ledger;
  private final Random random;
  private final List<WorkerProcess> workers = new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService alarms = Executors.newSingleThreadScheduledExecutor();
  private final Thread killer = new Thread(() -> workers.forEach(WorkerProcess::kill));
  private int started;

  WorkerPool(
      String location, Map<String, String> variables, Path logs, CommitLog ledger, Random random) {
    this.location = location;
    this.variables = variables;
    this.logs = logs;
    this.ledger = ledger;
    this.random = random;
    // A stopped process cannot notice that its parent has gone.
    Runtime.getRuntime().addShutdownHook(killer);
  }

  void start() throws IOException {
    for (Worker.Role role : ROLES) {
      workers.add(start(role));
    }
  }

  private WorkerProcess start(Worker.Role role) throws IOException {
    String name = role.name().toLowerCase(Locale.ROOT) + started++;
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xmx512m",
            // A killed process leaves the native libraries that it unpacked.
            "-Djava.io.tmpdir=" + logs,
            "-cp",
            System.getProperty("java.class.path"),
            Worker.class.getName(),
            role.name(),
            location,
            name,
            Long.toString(random.nextLong()));
    command.redirectError(logs.resolve(name + ".log").toFile()).environment().putAll(variables);
    return new WorkerProcess(name, command, ledger);
  }

  /** Kills or stops one process, or does nothing if the one drawn is starting or stopped. */
  void injectFault() throws IOException {
    int index = random.nextInt(ROLES.size());
    int kind = random.nextInt(4);
    double length = random.nextDouble();
    WorkerProcess victim = workers.get(index);
    if (!victim.isWorking()) {
      return;
    }
    switch (kind) {
      case 0 -> {
        victim.kill();
        ledger.count("kills", 1);
        workers.set(index, start(ROLES.get(index)));
      }
      case 1 ->
          stop(
              victim, LONG_STOP.toMillis() * (1 + length), "stops past lease, heartbeat and grace");
      default -> stop(victim, Trips.LEASE.toMillis() * 2 * length, "stops of up to two leases");
    }
  }

  private void stop(WorkerProcess victim, double millis, String figure) {
    victim.stop();
    ledger.count(figure, 1);
    alarms.schedule(victim::resume, (long) millis, TimeUnit.MILLISECONDS);
  }

  /** Kills every process in the middle of its work. */
  @Override
  public void close() {
    workers.forEach(WorkerProcess::kill);
    alarms.shutdownNow();
    Runtime.getRuntime().removeShutdownHook(killer);
  }
}
