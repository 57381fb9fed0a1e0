package dev.giveway.benchmarks.trial;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/** Named results in the order that they were taken. They pass between JVMs as a file. */
public final class Measurements {
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final Map<String, String> values = new LinkedHashMap<>();

  public void put(String name, long count) {
    values.put(name, Long.toString(count));
  }

  public void put(String name, double value) {
    values.put(name, String.format(Locale.ROOT, value < 10 ? "%.2f" : "%.1f", value));
  }

  public void put(String name, String text) {
    values.put(name, text);
  }

  /** Records the wall and processor time of some work. */
  public <T> T measureTime(Callable<T> work) throws Exception {
    System.gc();
    long cpu = cpuNanos();
    long began = System.nanoTime();
    T result = work.call();
    put("s", (System.nanoTime() - began) / 1e9);
    put("CPU s", (cpuNanos() - cpu) / 1e9);
    putLoad();
    return result;
  }

  /** Records the machine's load average over the last minute, which includes this process. */
  public void putLoad() {
    put("load", SYSTEM.getSystemLoadAverage());
  }

  static long cpuNanos() {
    return SYSTEM.getProcessCpuTime();
  }

  /** The value that this share of the samples do not exceed. */
  public static double computePercentile(Collection<Double> samples, double share) {
    return samples.stream().sorted().toList().get((int) Math.ceil(share * samples.size()) - 1);
  }

  public static double millisSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e6;
  }

  public Map<String, String> values() {
    return Collections.unmodifiableMap(values);
  }

  void save(Path table) throws IOException {
    Files.write(
        fileOf(table),
        values.entrySet().stream().map(entry -> entry.getKey() + "=" + entry.getValue()).toList());
  }

  /** Reads what a trial measured on a table. */
  public static Measurements of(Path table) throws IOException {
    Measurements figures = new Measurements();
    for (String line : Files.readAllLines(fileOf(table))) {
      String[] parts = line.split("=", 2);
      figures.put(parts[0], parts[1]);
    }
    return figures;
  }

  private static Path fileOf(Path table) {
    return Path.of(table + ".figures");
  }
}
