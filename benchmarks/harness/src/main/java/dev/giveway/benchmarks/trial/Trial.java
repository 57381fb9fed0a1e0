package dev.giveway.benchmarks.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A system's JVM. The arguments are its adapter's class, whether it is tuned, and steps. Each step
 * is a verb, a table and the verb's values, joined by {@link #SEPARATOR}. A step leaves its results
 * beside its table.
 */
public final class Trial {
  public static final String SEPARATOR = "\t";

  private Trial() {}

  /** Exits even if a peer has left threads running. */
  public static void main(String[] arguments) {
    try {
      if (S3Relay.isOn()) {
        S3Relay.start();
      }
      Object system =
          Class.forName(arguments[0])
              .getConstructor(boolean.class)
              .newInstance(Boolean.parseBoolean(arguments[1]));
      for (int i = 2; i < arguments.length; i++) {
        step(system, arguments[i].split(SEPARATOR, -1));
      }
    } catch (Exception | LinkageError e) {
      e.printStackTrace(System.err);
      System.exit(1);
    }
    System.exit(0);
  }

  private static void step(Object system, String[] words) throws Exception {
    Path table = Path.of(words[1]);
    if (words[0].equals("rewrite")) {
      Measurements figures = new Measurements();
      List<Path> live =
          ((Rewrites) system)
              .run(Rewrites.Task.valueOf(words[2]), table, Path.of(words[3]), figures);
      Files.write(listOf(table), live.stream().map(Path::toString).toList());
      figures.save(table);
      return;
    }
    CommitTrials trials = new CommitTrials((Commits) system);
    int count = Integer.parseInt(words[2]);
    switch (words[0]) {
      case "commit" ->
          trials
              .commit(table, Integer.parseInt(words[3]), count, Duration.parse(words[4]))
              .save(table);
      case "meter" -> trials.meter(table, count).save(table);
      case "fill" -> trials.fillTable(table, count);
      case "open" -> trials.open(table, count).save(table);
      default -> throw new IllegalArgumentException("No such step: " + words[0]);
    }
  }

  /** The files that a rewrite left live, by the system's own account. */
  public static List<Path> liveFiles(Path table) throws IOException {
    return Files.readAllLines(listOf(table)).stream().map(Path::of).toList();
  }

  private static Path listOf(Path table) {
    return Path.of(table + ".live");
  }
}
