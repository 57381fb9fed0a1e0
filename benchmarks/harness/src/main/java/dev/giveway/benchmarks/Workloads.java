package dev.giveway.benchmarks;

import dev.giveway.benchmarks.adapters.ClusteringLoad;
import dev.giveway.benchmarks.adapters.DuckDb;
import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.benchmarks.trial.Meter;
import dev.giveway.benchmarks.trial.Rewrites.Task;
import dev.giveway.benchmarks.trial.S3Relay;
import dev.giveway.benchmarks.trial.Trial;
import dev.giveway.testkit.s3.SeaweedFs;
import dev.giveway.testkit.stock.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Each piece of work, for one variant. A result is reported only once it has been checked. */
record Workloads(Size size, DuckDb duck, Path cache, BenchmarkVariant variant, Report report) {
  private static final int WARM_UP_SHARE = 10;
  private static final int S3_COMMITS = 100;

  private static final int SPILL_COPIES = 10;
  private static final int STARTS = 9;

  void run(WorkloadType work) throws Exception {
    switch (work) {
      case COMMIT -> commit();
      case REQUESTS -> measureRequests();
      case HISTORY -> measureHistory();
      case OPEN -> open();
      case CLUSTER -> measureRewrite(DatasetSchema.TRIPS, Task.SORT, Task.MERGE);
      case UPSERT -> measureRewrite(DatasetSchema.TRIPS, Task.UPSERT);
      case BUSY -> measureBusyTable();
      case LATENCY -> measureLatency();
      case SKIPPING -> measureDataSkipping();
      case SHAPES -> shapes();
      case SPILL -> measureSpill();
      case STARTUP -> measureStartup();
    }
  }

  private Path table(String name) {
    return variant.directory().resolve(name.toLowerCase(Locale.ROOT));
  }

  private void commit() throws Exception {
    variant.run(List.of(commitStep("warm", 1), commitStep("one", 1), commitStep("four", 4)));
    report.addMeasurements("Commit, one writer", variant.getLabel(), Measurements.of(table("one")));
    report.addMeasurements(
        "Commit, four writers", variant.getLabel(), Measurements.of(table("four")));
  }

  private String commitStep(String name, int writers) {
    return BenchmarkVariant.formatStep(
        "commit", table(name), size.commits(), writers, size.commitTime());
  }

  private void measureRequests() throws Exception {
    try (SeaweedFs server = SeaweedFs.start(table("server"))) {
      Map<String, String> aws = server.getEnvironmentVariables();
      variant
          .with("-D" + Meter.PROPERTY + "=true")
          .with("-D" + S3Relay.SERVER + "=" + aws.get("AWS_ENDPOINT_URL"))
          .with("-Daws.region=" + aws.get("AWS_REGION"))
          .with("-Daws.accessKeyId=" + aws.get("AWS_ACCESS_KEY_ID"))
          .with("-Daws.secretAccessKey=" + aws.get("AWS_SECRET_ACCESS_KEY"))
          .with("-Daws.disableEc2Metadata=true")
          .run(List.of(BenchmarkVariant.formatStep("meter", table("t"), S3_COMMITS)));
    }
    report.addMeasurements(
        "Requests to S3 and lock time for each commit",
        variant.getLabel(),
        Measurements.of(table("t")));
  }

  private void measureHistory() throws Exception {
    variant
        .with("-D" + Meter.PROPERTY + "=true")
        .run(
            List.of(
                commitStep("warm", 1),
                BenchmarkVariant.formatStep("meter", table("t"), size.history())));
    report.addMeasurements(
        "Storage calls and lock time as history grows",
        variant.getLabel(),
        Measurements.of(table("t")));
  }

  private void open() throws Exception {
    new BenchmarkVariant(variant.system(), true, variant.directory(), List.of())
        .run(List.of(BenchmarkVariant.formatStep("fill", table("t"), size.liveFiles())));
    variant.run(List.of(BenchmarkVariant.formatStep("open", table("t"), size.liveFiles())));
    report.addMeasurements(
        "Open and list " + size.liveFiles() + " files",
        variant.getLabel(),
        Measurements.of(table("t")));
  }

  private Dataset getDataset(DatasetSchema shape, int share) throws Exception {
    int rows = Math.max(size.files(), size.rows() / shape.fewer / share);
    return Dataset.of(duck, cache, shape, rows, size.files());
  }

  private String rewriteStep(Dataset data, Task task, String name) throws IOException {
    return BenchmarkVariant.formatStep(
        "rewrite", data.copyTable(table(name), variant.system()), task, data.changes(task));
  }

  /** Does every task on a small table to warm the JVM up, and then on the real one. */
  private void measureRewrite(DatasetSchema shape, Task... tasks) throws Exception {
    Dataset data = getDataset(shape, 1);
    List<String> steps = new ArrayList<>();
    for (Task task : tasks) {
      steps.add(0, rewriteStep(getDataset(shape, WARM_UP_SHARE), task, shape + "-warm-" + task));
      steps.add(rewriteStep(data, task, shape + "-" + task));
    }
    variant.run(steps);
    for (Task task : tasks) {
      report.addMeasurements(
          title(task, data),
          variant.getLabel(),
          runChecked(data, task, table(shape + "-" + task), 1));
    }
  }

  private static String title(Task task, Dataset data) {
    return "%s: %s, %d rows in %d files"
        .formatted(task, data.shape(), data.rows(), data.files())
        .toLowerCase(Locale.ROOT);
  }

  private static Measurements runChecked(Dataset data, Task task, Path table, int times)
      throws Exception {
    List<Path> live = Trial.liveFiles(table);
    data.checkRows(task, live, times);
    Measurements figures = Measurements.of(table);
    figures.put("files", live.size());
    figures.put("MB", live.stream().mapToLong(file -> file.toFile().length()).sum() / 1e6);
    return figures;
  }

  private void measureBusyTable() throws Exception {
    Dataset data = getDataset(DatasetSchema.TRIPS, 1);
    variant.run(List.of(rewriteStep(data, Task.BUSY, "t")));
    report.addMeasurements(
        title(Task.BUSY, data), variant.getLabel(), runChecked(data, Task.BUSY, table("t"), 1));
  }

  /** A processor each stands for a writer and a service on different machines. */
  private void measureLatency() throws Exception {
    Dataset data = getDataset(DatasetSchema.TRIPS, 1);
    String title = title(Task.LATENCY, data);
    variant
        .with("-D" + ClusteringLoad.PROCESSOR + "=1")
        .run(List.of("taskset", "-c", "0"), List.of(rewriteStep(data, Task.LATENCY, "apart")));
    report.addMeasurements(
        title, "a processor each", runChecked(data, Task.LATENCY, table("apart"), 1));
    variant.run(List.of(rewriteStep(data, Task.LATENCY, "together")));
    report.addMeasurements(
        title, "one process", runChecked(data, Task.LATENCY, table("together"), 1));
  }

  private void measureDataSkipping() throws Exception {
    Dataset data = getDataset(DatasetSchema.TRIPS, WARM_UP_SHARE);
    List<Task> orders = List.of(Task.LINEAR, Task.ZORDER, Task.HILBERT);
    List<String> steps = new ArrayList<>();
    for (Task order : orders) {
      steps.add(rewriteStep(data, order, order.name()));
    }
    variant.run(steps);
    skipped(data, "before", liveFiles(data.copyTable(table("before"), SystemUnderTest.GIVEWAY)));
    for (Task order : orders) {
      List<Path> live = Trial.liveFiles(table(order.name()));
      data.checkRows(order, live, 1);
      skipped(data, order.name().toLowerCase(Locale.ROOT), live);
    }
  }

  private void skipped(Dataset data, String layout, List<Path> live) throws Exception {
    Measurements figures = new Measurements();
    figures.put("fare", data.skipped(live, "fare"));
    figures.put("distance", data.skipped(live, "distance"));
    figures.put("both", data.skipped(live, "fare", "distance"));
    report.addMeasurements("Skipped by a query for a tenth of a column's range", layout, figures);
  }

  private static List<Path> liveFiles(Path directory) {
    try (dev.giveway.table.Table table = dev.giveway.table.Table.open(directory.toString())) {
      return table.snapshot().files().stream()
          .map(file -> directory.resolve(file.path().value()))
          .toList();
    }
  }

  private void shapes() throws Exception {
    for (DatasetSchema shape :
        List.of(
            DatasetSchema.WIDE, DatasetSchema.NESTED, DatasetSchema.STRINGS, DatasetSchema.TINY)) {
      measureRewrite(shape, Task.SORT);
      if (variant.system().isGiveway()) {
        Dataset data = getDataset(shape, 1);
        Path table = data.copyTable(table(shape + "-cli"), SystemUnderTest.GIVEWAY);
        measureGiveway("timeline", table.toString());
        Measurements figures = new Measurements();
        figures.put("s", measureGiveway("cluster", table.toString(), "--sort", "country,ts") / 1e3);
        figures.putLoad();
        data.checkRows(Task.SORT, liveFiles(table), 1);
        report.addMeasurements(title(Task.SORT, data), "giveway cluster, whole process", figures);
      }
    }
  }

  /** Sorts the table's rows once, then ten times over, as one group in a small heap. */
  private void measureSpill() throws Exception {
    Dataset data = getDataset(DatasetSchema.TRIPS, 1);
    List<String> steps =
        List.of(
            rewriteStep(getDataset(DatasetSchema.TRIPS, WARM_UP_SHARE), Task.SPILL, "warm"),
            rewriteStep(data, Task.SPILL, "once"),
            rewriteStep(data, Task.SPILL, "many"));
    for (int copy = 1; copy < SPILL_COPIES; copy++) {
      data.copyTable(table("many/copy" + copy), SystemUnderTest.GIVEWAY);
    }
    variant.with("-Xmx512m").with("-Djava.io.tmpdir=" + variant.directory()).run(steps);
    String title = "Sort one group in a heap of 512 MB";
    report.addMeasurements(
        title, data.rows() + " rows", runChecked(data, Task.SPILL, table("once"), 1));
    report.addMeasurements(
        title,
        data.rows() * SPILL_COPIES + " rows",
        runChecked(data, Task.SPILL, table("many"), SPILL_COPIES));
  }

  private void measureStartup() throws Exception {
    variant.run(List.of(BenchmarkVariant.formatStep("fill", table("t"), size.liveFiles() / 4)));
    String libraries =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry ->
                entry.matches(
                    ".*/(picocli|avro|jackson-(core|databind|annotations)|slf4j-api)-[^/]*|.*harness/target/classes"))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> bare =
        List.of(
            BenchmarkVariant.JAVA,
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            libraries,
            BareProgram.class.getName(),
            "t");
    List<Double> ours = new ArrayList<>();
    List<Double> theirs = new ArrayList<>();
    for (int i = 0; i < STARTS; i++) {
      theirs.add(variant.executeSteps(bare));
      ours.add(measureGiveway("timeline", "t"));
      if (!Files.readString(variant.directory().resolve("log")).contains("COMPLETED")) {
        throw new IllegalStateException("The timeline shows no commit");
      }
    }
    Measurements figures = new Measurements();
    figures.put("timeline ms", Measurements.computePercentile(ours, 0.5));
    figures.put("bare program ms", Measurements.computePercentile(theirs, 0.5));
    figures.putLoad();
    report.addMeasurements("Whole process, median of " + STARTS, variant.getLabel(), figures);
  }

  private double measureGiveway(String... arguments) throws Exception {
    String launcher = Engine.getProjectDirectory().resolve("bin/giveway").toString();
    return variant.executeSteps(Stream.concat(Stream.of(launcher), Stream.of(arguments)).toList());
  }
}
