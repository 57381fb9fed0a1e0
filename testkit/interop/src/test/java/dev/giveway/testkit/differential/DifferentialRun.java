package dev.giveway.testkit.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.format.Settings;
import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Finding;
import dev.giveway.table.Table;
import dev.giveway.testkit.differential.ServiceProcess.Command;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;

/** One seed: the same operations on a plain table and on its adopted twin, and the same reads. */
final class DifferentialRun {
  /** Few enough that a sequence of twelve operations reaches cleaning and archival. */
  private static final int RETAINED_WRITES = 4;

  private final Scenario scenario;

  private final HudiTable plain;
  private final HudiTable twin;
  private final Random random;
  private final List<Version> versions = new ArrayList<>();
  private final Set<String> serviceEffects = new TreeSet<>();

  /** The commits that one operation made on the two tables. */
  private record Version(TableInstant plain, TableInstant twin) {}

  /** What the table services do before an operation, or during it. */
  private enum ServiceMode {
    COMPLETED_PLANS,
    PENDING_PLANS,
    CONCURRENT
  }

  DifferentialRun(SparkProcess spark, Scenario scenario, Path directory) {
    this.scenario = scenario;

    this.plain = new HudiTable(spark, scenario, directory, false);
    this.twin = new HudiTable(spark, scenario, directory, true);
    this.random = new Random(scenario.seed() * 1299709);
  }

  /** Returns which of clustering, abort, clean and archival the twin went through. */
  Set<String> run() {
    RowGenerator rows = new RowGenerator(random);
    applyToBoth(HudiTable::create);
    applyToBoth(UserOperation.SQL_INSERT.drawArguments(rows));
    twin.inspect(table -> {
      table.adopt(scenario.sparkZone());
      return table.configure(
          Map.of(
              "abort.grace",
              "0s",
              "housekeeping.min-age",
              "0",
              "retention",
              RETAINED_WRITES + "commits",
              "archive.keep",
              "8"));
    });
    try (ServiceProcess services = new ServiceProcess(twin.path, scenario.givewayZone())) {
      compareReads();
      for (UserOperation operation : UserOperation.drawSequence(scenario.seed())) {
        runStep(operation, operation.drawArguments(rows), services);
      }
    }
    assertThat(twin.inspect(Table::settings).origin()).isEqualTo(Settings.Origin.ADOPTED);
    List<Finding> findings = twin.inspect(table -> Doctor.on(table).examine());
    assertThat(findings)
        .filteredOn(finding -> finding.kind() != Finding.Kind.STARVED_PARTITION)
        .isEmpty();
    return serviceEffects;
  }

  private void runStep(
      UserOperation operation, Consumer<HudiTable> action, ServiceProcess services) {
    ServiceMode mode = ServiceMode.values()[random.nextInt(ServiceMode.values().length)];
    if (operation == UserOperation.ROLLBACK && mode == ServiceMode.CONCURRENT) {
      // A commit that has been clustered cannot be rolled back, on any table.
      mode = ServiceMode.PENDING_PLANS;
    }
    System.out.println("Seed " + scenario.seed() + ": " + operation + " with " + mode);
    if (scenario.isRewritable() || mode == ServiceMode.CONCURRENT) {
      services.execute(
          switch (mode) {
            case COMPLETED_PLANS -> Command.CLUSTER;
            case PENDING_PLANS -> Command.SCHEDULE;
            case CONCURRENT -> Command.START_LOOP;
          });
    } else if (!scenario.index().equals("BUCKET")) {
      clusterWithHudi(mode == ServiceMode.COMPLETED_PLANS);
    }
    applyToBoth(action);
    services.execute(Command.STOP_LOOP);
    recordServiceEffects();
    services.execute(Command.MAINTAIN);
    recordServiceEffects();
    if (operation == UserOperation.RESTORE || operation == UserOperation.ROLLBACK) {
      // The commits that were undone have moved the retention boundary for good.
      versions.clear();
    }
    if (!operation.name().startsWith("SQL_")) {
      // Spark does not notice other sessions' writes to a plain table.
      applyToBoth(table -> table.runSql("refresh table $t"));
    }
    compareReads();
  }

  private void clusterWithHudi(boolean execute) {
    twin.runSql("call run_clustering(table => '$t', order => 'fare', op => 'schedule')");
    if (execute) {
      for (TableInstant plan : twin.inspect(table -> table.timeline().pending())) {
        if (plan.action().equals(Action.CLUSTERING)
            && plan.state() == State.REQUESTED
            && !plan.cancelRequested()) {
          twin.runSql(
              "call run_clustering(table => '$t', op => 'execute', instants => '"
                  + plan.time()
                  + "')");
        }
      }
    }
  }

  private void recordServiceEffects() {
    twin.inspect(table -> {
      for (TableInstant instant : table.timeline().instants()) {
        if (instant.state() == State.ABORTED) {
          serviceEffects.add("abort");
        } else if (instant.action().equals(Action.CLEAN)) {
          serviceEffects.add("clean");
        } else if (instant.isCommit() && table.store().isPlan(instant)) {
          serviceEffects.add("clustering");
        }
      }
      return !table.storage().names(table.config().getLayout().getHistoryDirectory()).isEmpty()
          && serviceEffects.add("archival");
    });
  }

  private void compareReads() {
    String allRows = "select * from t";
    assertSameResult(
        "the session's rows", table -> table.runSql("select id, fare, ts, city from $t"));
    for (String enabled : List.of("true", "false")) {
      Map<String, String> options =
          Map.of("hoodie.metadata.enable", enabled, "hoodie.enable.data.skipping", enabled);
      String filter =
          enabled.equals("true") && random.nextBoolean()
              ? " where fare > " + random.nextInt(900)
              : "";
      assertSameResult(
          "a snapshot with " + options + filter, table -> read(table, options, allRows + filter));
    }
    plain
        .findLastWrite()
        .ifPresent(last -> versions.add(new Version(last, twin.findLastWrite().orElseThrow())));
    findOldestRetainedVersion().ifPresent(version -> comparePastReads(version, allRows));
  }

  private void comparePastReads(Version version, String query) {
    String metadataTable = Boolean.toString(random.nextBoolean());
    Function<HudiTable, TableInstant> commit =
        table -> table.twin ? version.twin() : version.plain();
    assertSameResult(
        "time travel to " + version,
        table ->
            read(
                table,
                Map.of(
                    "hoodie.metadata.enable",
                    metadataTable,
                    "as.of.instant",
                    commit.apply(table).time().value()),
                query));
    assertSameResult(
        "the changes since " + version,
        table ->
            read(
                table,
                Map.of(
                    "hoodie.metadata.enable",
                    metadataTable,
                    "hoodie.datasource.query.type",
                    "incremental",
                    "hoodie.datasource.read.begin.instanttime",
                    commit.apply(table).completionTime().orElseThrow().value()),
                query));
  }

  private Optional<Version> findOldestRetainedVersion() {
    List<TableInstant> commits =
        twin.inspect(table ->
            table.timeline().commits().stream()
                .filter(
                    commit -> !table.store().getInstantReader().readCommit(commit).isTableService())
                .toList());

    List<TableInstant> retained =
        commits.subList(Math.max(0, commits.size() - RETAINED_WRITES), commits.size());
    return versions.stream().filter(version -> retained.contains(version.twin())).findFirst();
  }

  /** Each row without Hudi's five meta columns, which name instants and files. */
  private static List<String> read(HudiTable table, Map<String, String> options, String query) {
    return table.spark.runQuery(table.path, options, query).stream()
        .map(row -> row.split("\\|", 6)[5])
        .sorted()
        .toList();
  }

  private void assertSameResult(String description, Function<HudiTable, List<String>> reader) {
    CompletableFuture<List<String>> expected =
        CompletableFuture.supplyAsync(() -> reader.apply(plain), task -> new Thread(task).start());
    CompletableFuture<List<String>> actual =
        CompletableFuture.supplyAsync(() -> reader.apply(twin), task -> new Thread(task).start());
    try {
      expected.join();
    } catch (CompletionException e) {
      throw new AssertionError("On the plain table, " + description + " failed", e.getCause());
    }
    assertThat(actual.join()).as(description).isEqualTo(expected.join());
  }

  private void applyToBoth(Consumer<HudiTable> action) {
    assertSameResult(
        "an operation",
        table -> {
          action.accept(table);
          return List.of();
        });
  }
}
